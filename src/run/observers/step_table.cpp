#include "run/observers/step_table.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <infall/error.hpp>
#include <system_error>

#include "io/table/text_fields.hpp"

namespace infall::runner {
namespace {

/// The length of the header and the whole rows up to that step.
std::uint64_t bytes_through(std::filesystem::path const& path, std::uint64_t last_step) {
  std::ifstream file(path, std::ios::binary);
  std::uint64_t bytes = 0;
  std::vector<std::string_view> cells;
  for (std::string line; std::getline(file, line) && !file.eof(); bytes += line.size() + 1) {
    io::split_fields(line, ',', cells);
    if (cells.size() > 1 && io::parse_integer(cells[1]).value_or(0) > last_step) break;
  }
  return bytes;
}

}  // namespace

StepTable::StepTable(std::filesystem::path path, std::string_view header,
                     std::optional<std::uint64_t> last_step)
    : path_(std::move(path)), stream_(std::fopen(path_.c_str(), "ab"), &std::fclose) {
  std::uint64_t const kept = last_step ? bytes_through(path_, *last_step) : 0;
  if (!stream_ || ftruncate(fileno(stream_.get()), static_cast<off_t>(kept)) != 0) fail();
  if (kept == 0) append(fmt::format("{}\n", header));
}

void StepTable::append(std::string_view lines) {
  if (std::fwrite(lines.data(), 1, lines.size(), stream_.get()) != lines.size() ||
      std::fflush(stream_.get()) != 0) {
    fail();
  }
}

void StepTable::sync() {
  if (fsync(fileno(stream_.get())) != 0) fail();
}

void StepTable::fail() const {
  std::string const cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot write {}: {}", path_.string(), cause));
}

}  // namespace infall::runner
