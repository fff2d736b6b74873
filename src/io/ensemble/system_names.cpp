#include "io/ensemble/system_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::string_view name_line_start = "# name ";

/// Programs write 7 as 7.0 or 7e+00 too, but 007 is a name.
bool spells(std::string_view cell, std::uint64_t id) {
  if (cell.empty()) return true;
  if (parse_integer(cell)) return cell == fmt::to_string(id);
  return parse_table_number(cell) == static_cast<double>(id);
}

/// A quoted cell has each of its own quotes twice.
std::string with_single_quotes(std::string cell) {
  for (std::size_t at = 0; (at = cell.find("\"\"", at)) != std::string::npos;) cell.erase(++at, 1);
  return cell;
}

}  // namespace

SystemNames names_from_cells(std::span<std::string const> cells, std::span<std::uint64_t> ids) {
  bool are_numbers = true;
  for (std::size_t k = 0; k < ids.size(); ++k)
    are_numbers = are_numbers && spells(cells[k], ids[k]);
  std::vector<std::uint64_t> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) {
    std::iota(ids.begin(), ids.end(), 0);
  } else if (are_numbers) {
    return {};
  }
  SystemNames names;
  for (std::size_t k = 0; k < ids.size(); ++k) names[ids[k]] = with_single_quotes(cells[k]);
  return names;
}

std::string system_label(SystemNames const& names, std::uint64_t id) {
  auto const found = names.find(id);
  return found == names.end() ? fmt::to_string(id) : found->second;
}

std::string system_cell(SystemNames const& names, std::uint64_t id) {
  std::string label = system_label(names, id);
  if (label.find_first_of(",\"'#%!") == std::string::npos) return label;
  std::string cell = "\"";
  for (char const letter : label) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string name_lines(SystemNames const& names) {
  std::string text;
  for (auto const& [id, name] : names) text += fmt::format("{}{} {}\n", name_line_start, id, name);
  return text;
}

void add_name_line(SystemNames& names, std::string_view line) {
  if (!line.starts_with(name_line_start)) return;
  line.remove_prefix(name_line_start.size());
  std::size_t const space = line.find(' ');
  auto const id = parse_integer(line.substr(0, space));
  if (id && space != std::string_view::npos) names[*id] = line.substr(space + 1);
}

}  // namespace infall::io
