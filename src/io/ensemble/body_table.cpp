#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <cmath>
#include <unordered_set>

#include "io/ensemble/body_columns.hpp"
#include "io/ensemble/formats.hpp"
#include "io/ensemble/names.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/column_units.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

using Cells = std::vector<std::string_view>;

/// In order of preference.
constexpr std::string_view cell_separators = ";,|\t ";

struct TableHeader {
  std::string line;
  char separator;
  std::string below{};  ///< The next line, if it is not a row. It may have the units.
};

/// Those of a line that may be a header, such as "# m [Msun] a [au]".
Cells header_names(std::string_view line, char separator) {
  line.remove_prefix(std::min(line.find_first_not_of("#%! "), line.size()));
  Cells names;
  split_fields(line, separator, names);
  for (std::size_t k = names.size(); separator == ' ' && k-- > 1;) {
    if (!names[k].starts_with('[') && !names[k].starts_with('(')) continue;
    names[k - 1] = {names[k - 1].begin(), names[k].end()};
    names.erase(names.begin() + static_cast<std::ptrdiff_t>(k));
  }
  return names;
}

/// The separator under which most of a line's cells pass the test, and their number.
template <class Split, class Test>
std::pair<char, std::ptrdiff_t> best_separator(Split const& split, Test const& passes) {
  std::pair<char, std::ptrdiff_t> best{' ', 0};
  for (char const separator : cell_separators) {
    std::ptrdiff_t const count = std::ranges::count_if(split(separator), passes);
    if (count > best.second) best = {separator, count};
  }
  return best;
}

/// The line with the most known names before the first row, at which `lines` is left.
TableHeader find_table_header(LineReader& lines) {
  constexpr std::uint64_t max_title_lines = 10000;
  TableHeader header{"", ' '};
  std::ptrdiff_t most = 2;
  std::uint64_t header_line = 0;
  while (lines.line_number() < max_title_lines) {
    std::uint64_t const offset = lines.position();
    auto const line = lines.next();
    if (!line) break;
    auto const [separator, known] =
        best_separator([&](char by) { return header_names(*line, by); },
                       [](std::string_view name) { return body_quantity_named(name).has_value(); });
    if (known >= most) {
      header = {std::string(*line), separator};
      most = known;
      header_line = lines.line_number();
    } else if (!header.line.empty() && !is_comment(*line) &&
               line->find_first_of("0123456789") != std::string_view::npos) {
      lines.seek(offset, lines.line_number() - 1);
      break;
    } else if (lines.line_number() == header_line + 1) {
      header.below = *line;
    }
  }
  if (!header.line.empty()) return header;
  refuse(
      "it has neither the tag SwarmDataFile nor a line that names the columns, as in "
      "system,m,x,y,z,vx,vy,vz or system,m,a,e,i,node,peri,mean_anomaly");
}

/// Gathers rows into systems.
class BodyRows {
 public:
  BodyRows(BodyColumns const& columns, OrbitConvention const& convention)
      : columns_(&columns), convention_(convention) {}

  void add(Cells const& cells) {
    cells_ = &cells;
    if (cells.size() > columns_->factors.size()) {
      refuse("it has {} cells, and the header only {}", cells.size(), columns_->factors.size());
    }
    if (systems_.ids.empty() || cell(Q::system) != name_) start_system();
    if (masses_.size() == Systems::max_bodies) {
      refuse("a system has more than {} bodies; tell the systems apart with a column named system",
             Systems::max_bodies);
    }
    if (auto const body = parse_table_number(cell(Q::body))) {
      if (!masses_.empty() && *body <= last_body_) refuse("its system's bodies are out of order");
      last_body_ = *body;
    }
    if (number(Q::time) != systems_.times.back())
      refuse("its time is not that of its system's star");
    bool const is_star = masses_.empty();
    check_one_epoch(is_star);
    masses_.push_back(number(Q::m));
    systems_.radii.push_back(number(Q::radius));
    if (columns_->of(Q::x)) {
      systems_.positions.push_back({number(Q::x), number(Q::y), number(Q::z)});
      systems_.velocities.push_back({number(Q::vx), number(Q::vy), number(Q::vz)});
    } else if (is_star) {
      if (parse_table_number(cell(Q::a)).value_or(0) > 0) {
        refuse("a system's first row is its star, which has no orbit; add one with a = 0");
      }
      orbits_.emplace_back();
    } else {
      orbits_.push_back({number(Q::a), number(Q::e), number(Q::i), number(Q::node), number(Q::peri),
                         number(Q::mean_anomaly)});
      ensemble::state_from(orbits_.back(), 1);  // Refuses them while the line is known.
    }
  }

  SystemsFile finish() {
    if (systems_.ids.empty()) refuse("it has no rows below the names of the columns");
    end_system();
    SystemNames named = names_from_cells(name_cells_, systems_.ids);
    return {.systems = std::move(systems_), .names = std::move(named)};
  }

 private:
  using Q = BodyQuantity;

  [[nodiscard]] std::string_view cell(Q quantity) const {
    auto const column = columns_->of(quantity);
    return column && *column < cells_->size() ? (*cells_)[*column] : "";
  }

  /// A star given with elements may leave its epoch blank.
  void check_one_epoch(bool is_first) {
    if (is_first) epochs_.assign(columns_->epochs.size(), "");
    for (std::size_t k = 0; k < epochs_.size(); ++k) {
      std::size_t const column = columns_->epochs[k];
      std::string_view const epoch = column < cells_->size() ? (*cells_)[column] : "";
      if (epochs_[k].empty()) epochs_[k] = epoch;
      auto const value = parse_table_number(epoch);
      if (epoch.empty() || epoch == epochs_[k] ||
          (value && value == parse_table_number(epochs_[k])))
        continue;
      refuse("its epoch is {}, and that of its system {}; give all bodies at one epoch",
             in_quotes(epoch), in_quotes(epochs_[k]));
    }
  }

  /// 0 if the table has no such column.
  [[nodiscard]] double number(Q quantity) const {
    auto const column = columns_->of(quantity);
    if (!column) return 0;
    auto const value = parse_table_number(cell(quantity));
    if (!value)
      refuse("{} should be a number, but is {}", symbol(quantity), in_quotes(cell(quantity)));
    return *value * columns_->factors[*column];
  }

  /// Systems that have names get their numbers in the file.
  [[nodiscard]] std::uint64_t id() const {
    if (auto const whole = parse_integer(name_)) return *whole;
    double const value = parse_table_number(name_).value_or(-1);
    bool const is_whole = value >= 0 && value < 0x1p53 && value == std::floor(value);
    return is_whole ? static_cast<std::uint64_t>(value) : systems_.ids.size();
  }

  void start_system() {
    if (!systems_.ids.empty()) end_system();
    name_ = cell(Q::system);
    if (columns_->of(Q::system) && name_.empty()) refuse("its system is blank; fill it in");
    if (!names_.insert(name_).second) {
      refuse("system {} has come before; keep each system's rows together", in_quotes(name_));
    }
    systems_.ids.push_back(id());
    name_cells_.push_back(name_);
    systems_.times.push_back(number(Q::time));
    std::string const status = lower_case(columns_->of(Q::status) ? cell(Q::status) : "active");
    auto const known = named<SystemStatus>(status);
    if (!known) {
      refuse("status is one of {}, not {}", fmt::join(names<SystemStatus>, ", "),
             in_quotes(status));
    }
    systems_.statuses.push_back(*known);
  }

  void end_system() {
    int const bodies = static_cast<int>(masses_.size());
    if (systems_.bodies == 0) systems_.bodies = bodies;
    if (bodies != systems_.bodies) {
      refuse("system {} has {} bodies, and the first has {}; all need the same number",
             in_quotes(name_), bodies, systems_.bodies);
    }
    check_body_count(bodies);
    systems_.masses.insert(systems_.masses.end(), masses_.begin(), masses_.end());
    if (!orbits_.empty()) {
      if (!(masses_.front() > 0)) refuse("the star of system {} has no mass", in_quotes(name_));
      for (BodyState const& body : ensemble::assemble(masses_, orbits_, convention_.centre,
                                                      convention_.gravitational_constant)) {
        systems_.positions.push_back(body.position);
        systems_.velocities.push_back(body.velocity);
      }
    }
    masses_.clear();
    orbits_.clear();
  }

  BodyColumns const* columns_;
  OrbitConvention convention_;
  Cells const* cells_ = nullptr;
  Systems systems_;
  std::unordered_set<std::string> names_;
  std::vector<std::string> name_cells_;
  // Of the system being read.
  std::string name_;
  double last_body_ = 0;
  std::vector<std::string> epochs_;
  std::vector<double> masses_;
  std::vector<ensemble::Elements> orbits_;
};

void keep_share(Systems& systems, Share const& share) {
  auto const keep = [&](std::size_t each, auto&... columns) {
    ((columns.resize((share.first + share.count) * each),
      columns.erase(columns.begin(), columns.begin() + share.first * each)),
     ...);
  };
  keep(systems.bodies, systems.masses, systems.positions, systems.velocities, systems.radii);
  keep(1, systems.ids, systems.times, systems.statuses);
}

}  // namespace

SystemsFile read_body_table(LineReader& lines, OrbitConvention const& convention,
                            Communicator const& ranks) {
  TableHeader const header = find_table_header(lines);
  Cells const headings = header_names(header.line, header.separator);
  std::vector<std::string> names(headings.begin(), headings.end());
  add_row_of_units(names, header_names(header.below, header.separator));
  BodyColumns const columns(names);
  BodyRows rows(columns, convention);
  Cells cells;
  // Tabs that only align columns come in runs, and a header in a comment may have its own spacing.
  bool const is_aligned = header.line.find("\t\t") != std::string::npos || is_comment(header.line);
  while (auto const line = lines.next()) {
    if (is_comment(*line) || *line == header.line) continue;
    split_fields(*line, is_aligned && header.separator == '\t' ? ' ' : header.separator, cells);
    if (cells.size() == 1 && is_aligned) {
      auto const split = [&](char by) { return split_fields(*line, by, cells), cells; };
      split(best_separator(split, [](std::string_view cell) {
              return parse_table_number(cell).has_value();
            }).first);
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    try {
      if (!cells.empty()) rows.add(cells);
    } catch (InputError const& error) {
      refuse("line {}: {}", lines.line_number(), error.what());
    }
  }
  SystemsFile file = rows.finish();
  keep_share(file.systems, own_share(file.systems.size(), ranks));
  if (!columns.unused.empty()) {
    file.notes.push_back(
        fmt::format("these columns are not used: {}", fmt::join(columns.unused, ", ")));
  }
  return file;
}

std::string body_table_text(EnsembleResult const& result, bool is_first) {
  Systems const& systems = result.systems;
  fmt::memory_buffer text;
  fmt::appender const end(text);
  if (is_first)
    fmt::format_to(end, "system,body,time,status,energy_error,m,radius,x,y,z,vx,vy,vz\n");
  std::size_t i = 0;
  for (SystemSummary const& summary : result.summaries) {
    std::string const system = system_cell(result.names, summary.id);
    std::string const shared =
        fmt::format("{},{},{}", summary.time, name_of(summary.status), summary.energy_error);
    for (int body = 0; body < systems.bodies; ++body, ++i) {
      auto const& [x, y, z] = systems.positions[i];
      auto const& [vx, vy, vz] = systems.velocities[i];
      fmt::format_to(end, FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{}\n"), system, body, shared,
                     systems.masses[i], systems.radii[i], x, y, z, vx, vy, vz);
    }
  }
  return fmt::to_string(text);
}

}  // namespace infall::io
