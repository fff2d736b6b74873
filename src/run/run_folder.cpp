#include "run/run_folder.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "io/hdf5/object.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::runner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view snapshot_prefix = "snapshot_";
constexpr std::string_view diagnostics_name = "diagnostics.csv";
constexpr std::string_view escapers_name = "escapers.csv";
constexpr std::string_view checkpoint_name = "checkpoint";
constexpr std::string_view previous_name = "checkpoint.previous";
constexpr std::string_view damaged_name = "checkpoint.damaged";

std::string snapshot_name(std::uint64_t number) {
  return fmt::format("{}{:04}.hdf5", snapshot_prefix, number);
}

std::optional<std::uint64_t> snapshot_number(fs::path const& name) {
  std::string const stem = name.stem().string();
  if (!stem.starts_with(snapshot_prefix)) return std::nullopt;
  auto const number = io::parse_integer(stem.substr(snapshot_prefix.size()));
  return number && name == snapshot_name(*number) ? number : std::nullopt;
}

bool is_run_file(fs::path const& name) {
  bool const is_companion = (name.extension() == ".png" || name.extension() == ".xdmf") &&
                            snapshot_number(fs::path(name).replace_extension(".hdf5"));
  return snapshot_number(name) || is_companion || name == diagnostics_name ||
         name == escapers_name || name == checkpoint_name || name == previous_name ||
         name == damaged_name;
}

/// As OutputFile names them: .NAME.PROCESS.partial
bool is_unfinished_run_file(fs::path const& name) {
  std::string const inner = name.stem().stem().string();
  return name.extension() == ".partial" && inner.starts_with('.') && is_run_file(inner.substr(1));
}

std::vector<fs::path> files_in(fs::path const& folder, bool (*is_wanted)(fs::path const&)) {
  std::vector<fs::path> files;
  if (!is_directory(folder)) return files;
  for (fs::path const& file : fs::directory_iterator(folder)) {
    if (is_wanted(file.filename())) files.push_back(file);
  }
  return files;
}

}  // namespace

RunFolder::RunFolder(setup::RunSettings const& settings, Communicator const& ranks)
    : ranks_(ranks),
      folder_(settings.output),
      input_(settings.input),
      may_overwrite_(settings.overwrite),
      may_resume_(settings.resume) {
  io::on_first_rank(ranks_, [&] { claim(); });
}

fs::path RunFolder::snapshot(std::uint64_t number) const { return folder_ / snapshot_name(number); }
fs::path RunFolder::diagnostics() const { return folder_ / diagnostics_name; }
fs::path RunFolder::escapers() const { return folder_ / escapers_name; }
fs::path RunFolder::checkpoint() const { return folder_ / checkpoint_name; }

void RunFolder::claim() {
  std::string const name = folder_.string();
  std::error_code ignored;
  fs::path existing = fs::absolute(folder_);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!is_directory(existing) || access(existing.c_str(), R_OK | W_OK | X_OK) != 0) {
    io::refuse("cannot write to {}: {} is not a writable folder; give -o another", name,
               existing.string());
  }
  if (!lock_) lock_.reset(opendir(name.c_str()));
  // A file system without locks fails in other ways, and is taken on trust.
  if (lock_ && flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    io::refuse("another run is writing to {}; wait for it to end, or give -o another folder", name);
  }

  if (may_resume_ && (exists(checkpoint()) || exists(folder_ / previous_name))) return;
  std::vector<fs::path> const earlier = files_in(folder_, is_run_file);
  for (fs::path const& file : earlier) {
    if (fs::equivalent(file, input_, ignored)) {
      io::refuse("{} holds the input, which this run would replace; give -o another folder", name);
    }
  }
  if (may_overwrite_ || earlier.empty()) return;
  io::refuse("{} holds an earlier run{}; give -o another folder, {}or --overwrite to replace it",
             name, may_resume_ ? " but no checkpoint" : "",
             exists(checkpoint()) ? "--resume to go on with it, " : "");
}

std::optional<io::Checkpoint> RunFolder::find_checkpoint(Log& log) {
  if (!may_resume_) return std::nullopt;
  std::string damage;
  for (fs::path const& path : {checkpoint(), folder_ / previous_name}) {
    if (!ranks_.any(ranks_.rank() == 0 && exists(path))) continue;
    auto outcome = io::read_checkpoint(path, ranks_);
    if (auto* const sound = std::get_if<io::Checkpoint>(&outcome)) {
      is_newest_damaged_ = !damage.empty();
      if (is_newest_damaged_) log.line("warning: {}; using {}", damage, path.string());
      count_later_snapshots(sound->run);
      return std::move(*sound);
    }
    damage += fmt::format("{}{} is damaged: {}", damage.empty() ? "" : ", and ", path.string(),
                          std::get<io::Damage>(outcome).cause);
  }
  if (!damage.empty()) io::refuse("{}; start a new run from the last snapshot", damage);
  may_resume_ = false;
  return std::nullopt;
}

void RunFolder::count_later_snapshots(io::RunRecord& record) const {
  io::on_first_rank(ranks_, [&] {
    std::uint64_t const recorded = record.snapshots;
    for (fs::path const& file : files_in(folder_, is_run_file)) {
      auto const number = snapshot_number(file.filename());
      if (number) record.snapshots = std::max(record.snapshots, *number + 1);
    }
    if (record.snapshots == recorded) return;
    fs::path const last = snapshot(record.snapshots - 1);
    try {
      record.last_snapshot_time =
          io::h5::read_number(io::h5::open_file(last), "Header", "Time").value();
    } catch (std::exception const&) {
      io::refuse("{} is not one of this run's snapshots, or is damaged; move it away",
                 last.string());
    }
  });
  ranks_.broadcast(record.snapshots);
  ranks_.broadcast(record.last_snapshot_time);
}

void RunFolder::clear() {
  io::on_first_rank(ranks_, [&] {
    fs::create_directories(folder_);
    // Another job may have taken the folder while this one computed its first forces.
    claim();
    // These go first, so that a run which is half removed is never resumed.
    fs::remove(folder_ / previous_name);
    fs::remove(checkpoint());
    for (fs::path const& file : files_in(folder_, is_run_file)) fs::remove(file);
  });
}

void RunFolder::tidy() const {
  io::on_first_rank(ranks_, [&] {
    for (fs::path const& file : files_in(folder_, is_unfinished_run_file)) fs::remove(file);
    if (is_newest_damaged_) fs::rename(checkpoint(), folder_ / damaged_name);
  });
}

void RunFolder::write(io::Checkpoint const& state) const {
  io::write_checkpoint(checkpoint(), folder_ / previous_name, state, ranks_);
}

}  // namespace infall::runner
