#include "io/file/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <optional>
#include <system_error>
#include <tuple>

#include "io/refuse.hpp"

namespace infall::io {
namespace {

namespace fs = std::filesystem;

/// Who may read and write a file.
struct Access {
  mode_t mode;
  uid_t owner;
  gid_t group;
};

std::mutex removed_files_mutex;
/// Of the files that `remove_for_replacement` took away, until they are replaced.
std::map<fs::path, Access> removed_files;

fs::path full_name(fs::path const& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

std::optional<Access> access_of(fs::path const& path) {
  if (struct stat file{}; stat(path.c_str(), &file) == 0) {
    return Access{file.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO), file.st_uid, file.st_gid};
  }
  std::scoped_lock const lock(removed_files_mutex);
  if (removed_files.empty()) return std::nullopt;
  auto const found = removed_files.find(full_name(path));
  return found == removed_files.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

fs::path followed(fs::path const& path) {
  std::error_code error;
  fs::path const target = fs::canonical(path, error);
  return error ? path : target;
}

// Failures are passed over: only root may give a file away, and some file systems have no modes.
std::optional<fs::perms> inherit_access(int descriptor, fs::path const& replaced) {
  std::optional<Access> const access = access_of(replaced);
  if (!access) return std::nullopt;
  if (fchown(descriptor, access->owner, access->group) != 0) {
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), access->group);
  }
  fchmod(descriptor, access->mode | S_IRUSR | S_IWUSR);
  return static_cast<fs::perms>(access->mode);
}

void remove_for_replacement(fs::path const& path) {
  std::optional<Access> const access = access_of(path);
  if (!fs::remove(path) || !access) return;
  std::scoped_lock const lock(removed_files_mutex);
  removed_files[full_name(path)] = {access->mode | S_IWUSR, access->owner, access->group};
}

OutputFile::OutputFile(fs::path const& path)
    : path_(path),
      target_(followed(path)),
      temporary_(target_.parent_path() /
                 fmt::format(".{}.{}.partial", target_.filename().string(), getpid())),
      stream_(std::fopen(temporary_.c_str(), "wb"), &std::fclose) {
  if (!stream_) fail();
  mode_ = inherit_access(fileno(stream_.get()), target_);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void OutputFile::write(std::span<std::byte const> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(stream_.get()) != 0 || fsync(fileno(stream_.get())) != 0) fail();
  if (mode_) fchmod(fileno(stream_.get()), static_cast<mode_t>(*mode_));
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  std::scoped_lock const lock(removed_files_mutex);
  if (!removed_files.empty()) removed_files.erase(full_name(target_));
}

void OutputFile::fail() const {
  std::string const cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void check_writable(fs::path const& path) {
  std::error_code ignored;
  if (auto const status = fs::status(path, ignored); exists(status)) {
    if (!is_regular_file(status)) {
      refuse("cannot write {}: it is a folder, a pipe or a device; name a file", path.string());
    }
    if (access(path.c_str(), W_OK) != 0) refuse("cannot write {}: it is read-only", path.string());
  }
  try {
    OutputFile const trial(path);
  } catch (Error const& error) {
    refuse("{}; choose an existing folder that you can write to", error.what());
  }
}

}  // namespace infall::io
