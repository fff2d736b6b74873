#include "io/file/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "io/refuse.hpp"

namespace infall::io {
namespace {

namespace fs = std::filesystem;

fs::path followed(fs::path const& path) {
  std::error_code error;
  fs::path const target = fs::canonical(path, error);
  return error ? path : target;
}

}  // namespace

OutputFile::OutputFile(fs::path const& path)
    : path_(path),
      target_(followed(path)),
      temporary_(target_.parent_path() /
                 fmt::format(".{}.{}.partial", target_.filename().string(), getpid())),
      stream_(std::fopen(temporary_.c_str(), "wb"), &std::fclose) {
  if (!stream_) fail();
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
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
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
