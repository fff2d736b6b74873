#include "io/table/text_preamble.hpp"

#include <algorithm>

#include "io/refuse.hpp"
#include "io/table/columns.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

constexpr std::uint64_t max_preamble_lines = 10000;
constexpr std::size_t max_lone_numbers = 3;
/// In order of preference.
constexpr std::string_view separators = ";,|\t ";

using Fields = std::vector<std::string_view>;

/// Without the empty fields that spreadsheets leave at the end.
Fields fields_of(std::string_view line, char separator) {
  Fields fields;
  split_fields(line, separator, fields);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

std::size_t count_numbers(Fields const& fields) {
  return std::ranges::count_if(
      fields, [](std::string_view field) { return parse_table_number(field).has_value(); });
}

std::size_t count_filled(Fields const& fields) {
  return fields.size() - std::ranges::count(fields, "");
}

/// The separator that finds the most numbers in a line.
char find_separator(std::string_view line) {
  // Tabs that only align columns come in runs.
  bool const aligned = line.starts_with('\t') || line.find("\t\t") != std::string_view::npos;
  char best = ' ';
  std::size_t most = 0;
  for (char const separator : separators) {
    if (separator == '\t' && aligned) continue;
    if (auto const numbers = count_numbers(fields_of(line, separator)); numbers > most) {
      best = separator;
      most = numbers;
    }
  }
  return best;
}

/// Splits a line that may be a header, such as "# columns: m [Msun] x [pc] y [pc]".
std::vector<std::string> names_of(std::string_view line, char separator) {
  if (is_comment(line)) {
    line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
    if (auto const colon = line.find(':'); colon != std::string_view::npos) {
      line.remove_prefix(colon + 1);
    }
  }
  std::vector<std::string> names;
  for (std::string_view const field : fields_of(line, separator)) {
    bool const is_unit = separator == ' ' && (field.starts_with('[') || field.starts_with('('));
    if (!is_unit) names.emplace_back(field);
  }
  return names;
}

std::size_t count_known(std::vector<std::string> const& names) {
  return std::ranges::count_if(
      names, [](std::string const& name) { return quantity_named(name).has_value(); });
}

struct Line {
  std::uint64_t number;
  std::string text;
};

/// The line with the most known names, in which the separator need not be that of the rows.
/// Failing that, one with a word for each column, so that unknown names are not passed over.
std::vector<std::string> find_header(std::vector<Line> const& lines, Preamble const& preamble) {
  std::vector<std::string> best;
  auto const rank = [&](std::vector<std::string> const& names) {
    return std::pair(count_known(names), names.size() == preamble.width);
  };
  for (Line const& line : lines) {
    for (char const separator : separators) {
      auto const names = names_of(line.text, separator);
      std::size_t const known = count_known(names);
      bool const as_wide = names.size() == preamble.width;
      bool const plain = !is_comment(line.text) && separator == preamble.separator;
      bool const plausible = known >= 3 || (as_wide && (known >= 2 || plain));
      if (plausible && rank(names) >= rank(best)) best = names;
    }
  }
  return best;
}

/// Whether a header shows that only tabs separate the cells of `row`, as some are empty or have
/// spaces in them.
bool needs_tabs(std::vector<Line> const& above, std::string_view row) {
  Fields cells;
  split_fields(row, '\t', cells);
  if (is_comment(row) || count_numbers(cells) < 3) return false;
  return std::ranges::any_of(above, [&](Line const& line) {
    std::vector<std::string> const names = names_of(line.text, '\t');
    return count_known(names) >= 3 && names.size() == cells.size() &&
           names.size() - std::ranges::count(names, "") != fields_of(row, ' ').size();
  });
}

/// A damaged first row must not pass for a title, nor pandas's column numbers for a row.
void check_first_row(std::vector<Line> const& above, Fields const& first,
                     Preamble const& preamble) {
  for (Line const& line : above) {
    Fields const fields = fields_of(line.text, preamble.separator);
    if (is_comment(line.text) || count_numbers(fields) == 0) continue;
    if (fields.size() == preamble.width || count_numbers(fields) == count_filled(fields)) {
      refuse("line {} is neither a title nor a full row of numbers; mend it, or start it with #",
             line.number);
    }
  }
  bool counts_columns = preamble.header.empty() && preamble.separator == ',' && first.size() > 3;
  for (std::size_t k = 0; k < first.size(); ++k) {
    counts_columns = counts_columns && first[k] == std::to_string(k);
  }
  if (counts_columns) {
    refuse("line {} may be column numbers or a particle; remove it, or write 0.0 for its 0",
           preamble.lines + 1);
  }
}

}  // namespace

Preamble read_preamble(LineReader& lines) {
  Preamble preamble;
  std::vector<Line> above;
  while (auto const line = lines.next()) {
    if (preamble.lines == max_preamble_lines) {
      refuse("there is no row of three or more numbers in the first {} lines", max_preamble_lines);
    }
    char separator = find_separator(*line);
    if (separator == ' ' && needs_tabs(above, *line)) separator = '\t';
    Fields const fields = is_comment(*line) ? Fields{} : fields_of(*line, separator);
    std::size_t const numbers = count_numbers(fields);
    if (numbers >= 3) {
      preamble.separator = separator;
      preamble.width = fields.size();
      preamble.header = find_header(above, preamble);
      // Between separators, the last cells of the first row may be empty.
      Fields cells;
      split_fields(*line, separator, cells);
      preamble.width = std::clamp(preamble.header.size(), fields.size(), cells.size());
      check_first_row(above, fields, preamble);
      return preamble;
    }
    if (numbers == 1 && fields.size() == 1 && preamble.lone_numbers.size() < max_lone_numbers) {
      preamble.lone_numbers.push_back(parse_table_number(fields.front()).value_or(0));
    } else if (!trimmed(*line).empty()) {
      above.push_back({lines.line_number(), std::string(*line)});
    }
    ++preamble.lines;
  }

  // A header with nothing below it is a table of no particles.
  if (!above.empty()) preamble.header = find_header({above.back()}, preamble);
  preamble.width = preamble.header.size();
  if (count_known(preamble.header) < 3) {
    refuse("there is no row of three or more numbers; a table has one particle a line");
  }
  return preamble;
}

}  // namespace infall::io
