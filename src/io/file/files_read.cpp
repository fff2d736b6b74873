#include "io/file/files_read.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace infall::io {

void FilesRead::note(std::filesystem::path const& path) {
  if (innermost != nullptr) innermost->paths_.insert(path);
}

Paths FilesRead::so_far(Communicator const& ranks) {
  std::vector<char> own;
  if (innermost != nullptr) {
    for (std::filesystem::path const& path : innermost->paths_) {
      std::error_code absent;
      std::string const name = std::filesystem::canonical(path, absent);
      if (!absent) own.insert(own.end(), name.c_str(), name.c_str() + name.size() + 1);
    }
  }
  std::vector<char> const names = ranks.concatenate(own);
  std::set<std::filesystem::path> all;
  for (auto next = names.begin(); next != names.end(); ++next) {
    auto const first = std::exchange(next, std::find(next, names.end(), '\0'));
    all.emplace(first, next);
  }
  return {all.begin(), all.end()};
}

void FileSet::add(std::span<std::filesystem::path const> paths) {
  for (std::filesystem::path const& path : paths) {
    struct stat file{};
    if (stat(path.c_str(), &file) == 0) names_[{file.st_dev, file.st_ino}] = path;
  }
}

std::filesystem::path const* FileSet::find(std::filesystem::path const& path) const {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return nullptr;
  auto const found = names_.find({file.st_dev, file.st_ino});
  return found == names_.end() ? nullptr : &found->second;
}

std::string peek(std::filesystem::path const& path, std::size_t count) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string bytes(count, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace infall::io
