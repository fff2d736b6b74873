#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace infall::io {

/// A file that is written under a temporary name, so that its own name never shows half of it and
/// an earlier file of that name outlives a failure. It gets that one's mode. Failures throw Error.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path const& path);
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  /// Removes a file that was not committed.
  ~OutputFile();

  void write(std::span<std::byte const> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// For a library that writes the file itself.
  [[nodiscard]] std::filesystem::path const& temporary_path() const { return temporary_; }
  /// Waits for the data to reach the disk, and gives the file its name.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< `path_` with links followed.
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::optional<std::filesystem::perms> mode_;  ///< Of the file that it replaces.
};

/// Where the links lead, or `path` itself if there is no such file.
std::filesystem::path followed(std::filesystem::path const& path);

/// Gives an open file the owner, group and mode of the one that it is to replace, and returns that
/// mode. Its owner may write it whatever the mode says.
std::optional<std::filesystem::perms> inherit_access(int descriptor,
                                                     std::filesystem::path const& replaced);

/// Removes a file, whose mode passes to the next that this process writes under its name.
/// That one is writable by its owner, who may have more to add.
void remove_for_replacement(std::filesystem::path const& path);

/// Throws InputError unless a file can be written at `path`. Leaves nothing there.
void check_writable(std::filesystem::path const& path);

}  // namespace infall::io
