#include "io/table/power_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/file/line_reader.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::uint64_t max_power_table_bytes = 1 << 26;

char power_table_separator(std::string_view line) {
  line = line.substr(0, line.find('#'));
  if (line.find(';') != std::string_view::npos) return ';';
  return line.find(',') != std::string_view::npos && line.find('\t') == std::string_view::npos
             ? ','
             : ' ';
}

std::vector<std::array<double, 2>> read_power_rows(InputFile& file) {
  if (file.size() > max_power_table_bytes) {
    refuse("the table is past the limit of {} bytes", max_power_table_bytes);
  }
  std::vector<std::array<double, 2>> rows;
  std::vector<std::string_view> fields;
  LineReader lines(file);
  bool may_be_header = true;
  while (auto const line = lines.next()) {
    std::string_view const text = trimmed(*line);
    if (text.empty() || is_comment(text)) continue;
    split_fields(text, power_table_separator(text), fields);
    fields.resize(2);
    auto const k = parse_table_number(fields[0]);
    auto const power = parse_table_number(fields[1]);
    if (std::exchange(may_be_header, false) && !k && !power) continue;
    if (!(k > 0 && power > 0 && std::isfinite(*k + *power))) {
      refuse("line {}: a row needs a positive k and P(k), not their logarithms, but is {}",
             lines.line_number(), in_quotes(text));
    }
    rows.push_back({*k, *power});
  }
  std::ranges::sort(rows);
  auto const twin = std::ranges::adjacent_find(rows, {}, [](auto const& row) { return row[0]; });
  if (twin != rows.end()) refuse("k = {} has two rows; keep one", twin->front());
  if (rows.size() < 2) refuse("a spectrum needs at least two rows of k and P(k)");
  return rows;
}

}  // namespace

std::vector<std::array<double, 2>> read_power_table(std::filesystem::path const& path) {
  try {
    InputFile file(path);
    return read_power_rows(file);
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace infall::io
