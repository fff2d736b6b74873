#include "io/file/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "io/refuse.hpp"

namespace infall::io {
namespace {

constexpr off_t large_write = 1 << 19;

}  // namespace

SharedFile::SharedFile(std::filesystem::path const& path, Communicator const& ranks)
    : path_(path), ranks_(ranks) {
  ranks.together([&] {
    if (ranks.rank() == 0) temporary_ = owner_.emplace(path).temporary_path();
  });
  ranks.broadcast(temporary_);
  try {
    ranks.together([&] {
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
      if (descriptor_ < 0) fail("; choose a folder that all ranks share");
    });
  } catch (...) {
    if (descriptor_ >= 0) ::close(descriptor_);
    throw;
  }
}

SharedFile::~SharedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void SharedFile::write_at(std::uint64_t offset, std::string_view bytes) {
  auto const first = static_cast<off_t>(offset);
  auto const size = static_cast<off_t>(bytes.size());
  while (!bytes.empty()) {
    ssize_t const done =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail();
    bytes.remove_prefix(done);
    offset += done;
  }
  // The disk then works while the next piece is made, and `close` has little left to wait for.
  if (size >= large_write) sync_file_range(descriptor_, first, size, SYNC_FILE_RANGE_WRITE);
}

void SharedFile::close() {
  if (descriptor_ < 0) return;
  if (fsync(descriptor_) != 0 || ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void SharedFile::commit() {
  ranks_.together([&] { close(); });
  ranks_.together([&] {
    if (owner_) owner_->commit();
  });
}

void SharedFile::fail(std::string_view remedy) const {
  std::string const cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot write {}: {}{}", path_.string(), cause, remedy));
}

}  // namespace infall::io
