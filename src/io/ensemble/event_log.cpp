#include "io/ensemble/event_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sstream>
#include <system_error>

#include "io/ensemble/names.hpp"
#include "io/file/files_read.hpp"
#include "io/file/output_file.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Version 2 is for systems with names. The length of their lines follows the header, and then
/// those.
constexpr std::uint64_t named_log_version = 2;

struct LogHeader {
  std::array<char, 8> signature{'I', 'N', 'F', 'A', 'L', 'L', 'E', 'V'};
  std::uint64_t version = 1;
  double gravitational_constant = 1;
};

/// Its bodies follow, each as m x y z vx vy vz.
struct LogEntry {
  std::uint64_t system;
  double time;
  double distance;
  double speed;
  std::int16_t kind;
  std::int16_t body;
  std::int16_t other;
  std::int16_t bodies;
};
static_assert(sizeof(LogEntry) == 40 && sizeof(BodyState) == 56);

template <class Value>
std::string_view raw_bytes(Value const* values, std::size_t count = 1) {
  return {reinterpret_cast<char const*>(values), count * sizeof(Value)};
}

std::string log_start(double gravitational_constant, SystemNames const& system_names) {
  LogHeader header{.gravitational_constant = gravitational_constant};
  if (system_names.empty()) return std::string(raw_bytes(&header));
  header.version = named_log_version;
  std::string const lines = name_lines(system_names);
  std::uint64_t const length = lines.size();
  return std::string(raw_bytes(&header)).append(raw_bytes(&length)).append(lines);
}

}  // namespace

bool is_event_log(std::filesystem::path const& path) {
  LogHeader const known;
  return std::ranges::equal(peek(path, known.signature.size()), known.signature);
}

std::filesystem::path partial_log_path(std::filesystem::path const& log) {
  return log.string() + ".partial";
}

EventWriter::EventWriter(std::filesystem::path path, double gravitational_constant,
                         std::uint64_t kept_bytes, Communicator const& ranks,
                         SystemNames const& system_names)
    : path_(std::move(path)), partial_(partial_log_path(path_)), ranks_(ranks), bytes_(kept_bytes) {
  std::string const start = kept_bytes > 0 ? "" : log_start(gravitational_constant, system_names);
  bytes_ += start.size();
  auto const open_partial = [&](int flags) {
    descriptor_ = open(partial_.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor_ < 0) fail();
  };
  ranks_.together([&] {
    if (ranks_.rank() != 0) return;
    if (kept_bytes > 0) {
      std::filesystem::path const& earlier = exists(partial_) ? partial_ : path_;
      if (!is_regular_file(earlier) || file_size(earlier) < kept_bytes) {
        refuse(
            "{} lacks events from before the checkpoint; restore it, or start anew with "
            "--overwrite",
            earlier.string());
      }
      rename(earlier, partial_);
    }
    open_partial(O_CREAT);
    if (ftruncate(descriptor_, static_cast<off_t>(kept_bytes)) != 0) fail();
    inherit_access(descriptor_, path_);
    write_at(0, start);
  });
  ranks_.together([&] {
    if (ranks_.rank() != 0) open_partial(0);
  });
}

EventWriter::~EventWriter() {
  if (descriptor_ >= 0) close(descriptor_);
}

void EventWriter::fail() const {
  std::string const cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot write {}: {}", partial_.string(), cause));
}

void EventWriter::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    ssize_t const written =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail();
    bytes.remove_prefix(written);
    offset += written;
  }
}

void EventWriter::append(std::span<Event const> events) {
  std::string bytes;
  for (Event const& event : events) {
    auto const narrow = [](auto value) { return static_cast<std::int16_t>(value); };
    LogEntry const entry{
        event.system,       event.time,         event.distance,      event.speed,
        narrow(event.kind), narrow(event.body), narrow(event.other), narrow(event.bodies.size())};
    bytes += raw_bytes(&entry);
    bytes += raw_bytes(event.bodies.data(), event.bodies.size());
  }
  Place const place = place_of(bytes.size(), ranks_);
  ranks_.together([&] { write_at(bytes_ + place.first, bytes); });
  bytes_ += place.total;
}

std::uint64_t EventWriter::sync() {
  ranks_.together([&] {
    if (fsync(descriptor_) != 0) fail();
  });
  return bytes_;
}

void EventWriter::finish() {
  sync();
  ranks_.together([&] {
    if (ranks_.rank() == 0 && std::rename(partial_.c_str(), path_.c_str()) != 0) fail();
  });
}

EventReader::EventReader(std::filesystem::path const& path)
    : file_(path), is_partial_(path.extension() == ".partial"), position_(sizeof(LogHeader)) {
  LogHeader const known;
  LogHeader header{.signature = {}};
  if (char const* const bytes = bytes_at(0, sizeof(header)))
    std::memcpy(&header, bytes, sizeof(header));
  if (header.signature != known.signature) {
    refuse("it is not an event log; give the .events file that infall ensemble wrote");
  }
  if (header.version > named_log_version) {
    refuse("it has format version {}, and this Infall reads up to {}; use a newer one",
           header.version, named_log_version);
  }
  gravitational_constant_ = header.gravitational_constant;
  if (header.version == named_log_version) read_names();
}

void EventReader::read_names() {
  auto const length = decode<std::uint64_t>(file_.read(position_, sizeof(std::uint64_t)).data(),
                                            std::endian::little);
  position_ += sizeof(length);
  if (length > file_.size() - position_) refuse("it is cut short within the systems' names");
  std::istringstream lines(file_.read(position_, length));
  position_ += length;
  for (std::string line; std::getline(lines, line);) add_name_line(system_names_, line);
}

char const* EventReader::bytes_at(std::uint64_t offset, std::size_t count) {
  constexpr std::uint64_t window_bytes = 4096;
  if (offset + count > file_.size()) return nullptr;
  if (offset < window_start_ || offset + count > window_start_ + window_.size()) {
    window_ = file_.read(offset, std::min(file_.size() - offset, window_bytes));
    window_start_ = offset;
  }
  return &window_[offset - window_start_];
}

bool EventReader::read(Event& event) {
  if (position_ == file_.size()) return false;
  auto const take = [&](std::uint64_t offset, void* to, std::size_t count) {
    char const* const bytes = bytes_at(offset, count);
    if (bytes == nullptr && !is_partial_)
      refuse("it is cut short within the event at byte {}", position_);
    if (bytes != nullptr && count > 0) std::memcpy(to, bytes, count);
    return bytes != nullptr;
  };
  LogEntry entry{};
  if (!take(position_, &entry, sizeof(entry))) return false;
  if (entry.kind < 0 || entry.kind >= std::ssize(names<EventKind>) || entry.bodies < 0 ||
      entry.bodies > Systems::max_bodies || std::min(entry.body, entry.other) < -1 ||
      std::max(entry.body, entry.other) >= Systems::max_bodies) {
    refuse("the event at byte {} is damaged", position_);
  }
  event = {static_cast<EventKind>(entry.kind),
           entry.system,
           entry.time,
           entry.body,
           entry.other,
           entry.distance,
           entry.speed,
           std::move(event.bodies)};
  event.bodies.resize(entry.bodies);
  std::size_t const rest = event.bodies.size() * sizeof(BodyState);
  if (!take(position_ + sizeof(entry), event.bodies.data(), rest)) return false;
  position_ += sizeof(entry) + rest;
  return true;
}

}  // namespace infall::io
