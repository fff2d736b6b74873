#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/ranks/communicator.hpp"

namespace infall::io {

using Paths = std::vector<std::filesystem::path>;

/// While it lives, lists the files that this thread opens to read. Only a reader knows which pieces
/// and side files belong to its input. Of nested lists, the innermost alone is added to.
class FilesRead {
 public:
  FilesRead() : outer_(std::exchange(innermost, this)) {}
  FilesRead(FilesRead const&) = delete;
  FilesRead& operator=(FilesRead const&) = delete;
  ~FilesRead() { innermost = outer_; }

  /// For whatever opens a file.
  static void note(std::filesystem::path const& path);
  /// Collective. The files in all ranks' innermost lists, each once and with links followed.
  static Paths so_far(Communicator const& ranks);

 private:
  static inline thread_local FilesRead* innermost = nullptr;

  FilesRead* outer_;
  std::set<std::filesystem::path> paths_;
};

/// Tells files apart by what they are, whatever names and links lead to them.
class FileSet {
 public:
  FileSet() = default;
  explicit FileSet(std::span<std::filesystem::path const> paths) { add(paths); }

  /// Passes over those that do not exist.
  void add(std::span<std::filesystem::path const> paths);
  /// The name under which that file was added. Null if it was not.
  [[nodiscard]] std::filesystem::path const* find(std::filesystem::path const& path) const;
  [[nodiscard]] bool contains(std::filesystem::path const& path) const {
    return find(path) != nullptr;
  }

 private:
  /// By device and inode.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::filesystem::path> names_;
};

/// The first `count` bytes, or fewer. Empty for what is not a readable file. It does not count as
/// reading the file.
std::string peek(std::filesystem::path const& path, std::size_t count);

}  // namespace infall::io
