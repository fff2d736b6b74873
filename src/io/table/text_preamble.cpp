#include "io/table/text_preamble.hpp"

#include <algorithm>
#include <cmath>

#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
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
    bool const is_unfinished = separator == ' ' && !names.empty() &&
                               names.back().find('[') != std::string::npos &&
                               !names.back().ends_with(']');
    if (!is_unit && !is_unfinished) {
      names.emplace_back(field);
    } else if (!names.empty()) {
      names.back().append(" ").append(field);
    }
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
  std::size_t best_line = 0;
  char best_separator = ' ';
  for (std::size_t k = 0; k < lines.size(); ++k) {
    Line const& line = lines[k];
    for (char const separator : separators) {
      auto const names = names_of(line.text, separator);
      std::size_t const known = count_known(names);
      bool const as_wide = names.size() == preamble.width;
      bool const plain = !is_comment(line.text) && separator == preamble.separator;
      bool const plausible = known >= 3 || (as_wide && (known >= 2 || plain));
      // A row of units may have several that are also the name of the mass.
      bool const is_units = !best.empty() && std::ranges::count(names, "m") > 1;
      if (!plausible || is_units || rank(names) < rank(best)) continue;
      best = names;
      best_line = k;
      best_separator = separator;
    }
  }
  if (!best.empty() && best_line + 1 < lines.size()) {
    std::string_view below = lines[best_line + 1].text;
    if (is_comment(below))
      below.remove_prefix(std::min(below.find_first_not_of("#%! "), below.size()));
    add_row_of_units(best, fields_of(below, best_separator));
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

/// McLuster's columns of stellar evolution include a second mass and a Z, the metallicity.
void recognise_mcluster(Preamble& preamble) {
  std::vector<std::string>& names = preamble.header;
  constexpr std::size_t dynamical_columns = 7;
  preamble.is_mcluster = names.size() >= dynamical_columns && names[0] == "Mass_[Msun]" &&
                         names[1] == "x_[pc]" && names[6] == "vz_[km/s]";
  if (preamble.is_mcluster) std::fill(names.begin() + dynamical_columns, names.end(), "");
}

/// PeTar's rows start with the mass, position and velocity. Its builds add columns before the id.
std::vector<std::string> petar_header(std::size_t width, bool has_external_potential) {
  constexpr std::size_t plain_width = 20;
  constexpr std::size_t plain_id_column = 9;
  std::vector<std::string> names{"m", "x", "y", "z", "vx", "vy", "vz"};
  names.resize(width);
  for (std::size_t const added : {0, 4, 14}) {
    if (width == plain_width + added + (has_external_potential ? 1 : 0))
      names[plain_id_column + added] = "id";
  }
  return names;
}

/// The number of fields in the next line, which is left to be read.
std::size_t next_width(LineReader& lines) {
  std::uint64_t const offset = lines.position();
  std::uint64_t const lines_before = lines.line_number();
  auto const line = lines.next();
  std::size_t const width = line ? fields_of(*line, ' ').size() : 0;
  lines.seek(offset, lines_before);
  return width;
}

void add_lone_numbers(Preamble& preamble, std::span<std::string_view const> fields) {
  for (std::string_view const field : fields) {
    preamble.lone_numbers.push_back(
        {parse_table_number(field).value_or(0), parse_integer(field).has_value()});
  }
}

/// PeTar's first line has the file's number, the count and the time, and may have an offset.
bool read_petar_line(Fields const& fields, LineReader& lines, Preamble& preamble) {
  constexpr std::size_t least_width = 19;
  bool const may_be_so = preamble.lone_numbers.empty() &&
                         (fields.size() == 3 || fields.size() == 9) &&
                         count_numbers(fields) == fields.size() && parse_integer(fields[0]) &&
                         parse_integer(fields[1]);
  std::size_t const width = may_be_so ? next_width(lines) : 0;
  if (width < least_width) return false;
  add_lone_numbers(preamble, std::span(fields).subspan(1, 2));
  preamble.header = petar_header(width, fields.size() == 9);
  if (fields.size() == 3) return true;
  auto const number = [&](std::size_t k) { return parse_table_number(fields[k]).value_or(0); };
  preamble.offset = {{number(3), number(4), number(5)}, {number(6), number(7), number(8)}};
  return true;
}

}  // namespace

std::optional<double> time_in_remark(std::string_view line) {
  std::string spaced;
  for (char const letter : line.substr(std::min(line.find_first_not_of("#%! \t\""), line.size()))) {
    bool const is_mark = std::string_view(":=,;").find(letter) != std::string_view::npos;
    spaced += is_mark ? std::string{' ', letter, ' '} : std::string{letter};
  }
  Fields const words = fields_of(spaced, ' ');
  for (std::size_t k = 0; k + 1 < words.size(); ++k) {
    // After another word it may be any time, as in "crossing time".
    bool const leads = k == 0 || words[k - 1] == "," || words[k - 1] == ";" ||
                       words[k - 1] == "at" || parse_number(words[k - 1]) ||
                       lower_case(words[k - 1]) == "snapshot";
    if (!leads || !names_time(words[k])) continue;
    std::size_t value = k + 1;
    if (words[value].starts_with('[') || words[value].starts_with('(')) ++value;
    if (value < words.size() && (words[value] == ":" || words[value] == "=")) ++value;
    // The time of day has colons.
    if (value >= words.size() || (value + 1 < words.size() && words[value + 1] == ":")) continue;
    if (auto const time = parse_table_number(words[value]); time && std::isfinite(*time))
      return time;
  }
  return std::nullopt;
}

Preamble read_preamble(LineReader& lines) {
  Preamble preamble;
  std::vector<Line> above;
  while (auto const next = lines.next()) {
    // A copy, which outlasts a look at the next line.
    std::string const line(*next);
    if (preamble.lines == max_preamble_lines) {
      refuse("there is no row of three or more numbers in the first {} lines", max_preamble_lines);
    }
    char separator = find_separator(line);
    if (separator == ' ' && needs_tabs(above, line)) separator = '\t';
    Fields const fields = is_comment(line) ? Fields{} : fields_of(line, separator);
    std::size_t const numbers = count_numbers(fields);
    if (read_petar_line(fields, lines, preamble)) {
      ++preamble.lines;
      continue;
    }
    if (numbers >= 3) {
      preamble.separator = separator;
      preamble.width = fields.size();
      if (preamble.header.empty()) preamble.header = find_header(above, preamble);
      recognise_mcluster(preamble);
      // Between separators, the last cells of the first row may be empty.
      Fields cells;
      split_fields(line, separator, cells);
      preamble.width = std::clamp(preamble.header.size(), fields.size(), cells.size());
      check_first_row(above, fields, preamble);
      return preamble;
    }
    // A line of two has the count and the time, in either order.
    if (numbers > 0 && numbers == fields.size() &&
        preamble.lone_numbers.size() + numbers <= max_lone_numbers) {
      add_lone_numbers(preamble, fields);
    } else if (!trimmed(line).empty()) {
      if (auto const time = time_in_remark(line)) preamble.time = time;
      above.push_back({lines.line_number(), line});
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
