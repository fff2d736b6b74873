#pragma once

#include <filesystem>

namespace infall::io {

/// While it lives, no other can be had for the same output, which need not exist yet. It is held on
/// a hidden file beside the output, and ends with its process at the latest.
class OutputLock {
 public:
  /// Throws InputError if another process has it.
  explicit OutputLock(std::filesystem::path const& output);
  OutputLock(OutputLock const&) = delete;
  OutputLock& operator=(OutputLock const&) = delete;
  ~OutputLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace infall::io
