#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

namespace infall::runner {

/// A CSV file that grows as a run goes. Its second column is the step. Failures throw Error.
class StepTable {
 public:
  /// Keeps the rows that the file has up to `last_step`, and drops all others.
  StepTable(std::filesystem::path path, std::string_view header,
            std::optional<std::uint64_t> last_step);

  /// Whole lines, which reach the file at once.
  void append(std::string_view lines);
  /// Waits for them to reach the disk.
  void sync();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

}  // namespace infall::runner
