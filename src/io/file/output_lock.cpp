#include "io/file/output_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "io/file/output_file.hpp"
#include "io/refuse.hpp"

namespace infall::io {

OutputLock::OutputLock(std::filesystem::path const& output) : path_(followed(output)) {
  path_.replace_filename(fmt::format(".{}.lock", path_.filename().string()));
  for (;;) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      refuse("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
    }
    // A file system without locks fails in other ways, and is taken on trust.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      refuse("another run is writing {}; wait for it to end, or give another name",
             output.string());
    }
    // The last holder may have removed the file since it was opened here.
    struct stat file{};
    if (fstat(descriptor_, &file) == 0 ? file.st_nlink > 0 : errno != ESTALE) return;
    close(descriptor_);
  }
}

OutputLock::~OutputLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace infall::io
