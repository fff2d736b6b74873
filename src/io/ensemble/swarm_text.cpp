#include <fmt/compile.h>

#include <cmath>

#include "io/ensemble/formats.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

// Swarm-NG's states of a system.
constexpr int swarm_active = 0;
constexpr int swarm_inactive = 1;
constexpr int swarm_disabled = -1;

/// The words of a file, wherever its lines break.
class SwarmWords {
 public:
  explicit SwarmWords(LineReader& lines) : lines_(&lines) {}

  std::optional<std::string_view> next() {
    while (used_ == words_.size()) {
      auto const line = lines_->next();
      if (!line) return std::nullopt;
      add_name_line(names_, *line);
      split_fields(*line, ' ', words_);
      used_ = 0;
    }
    return words_[used_++];
  }

  std::string_view word(char const* what) {
    if (auto const text = next()) return *text;
    refuse("it is cut short: it ends at line {}, where {} should follow", line(), what);
  }

  double number(char const* what) {
    std::string_view const text = word(what);
    if (auto const value = parse_table_number(text)) return *value;
    refuse("line {}: {} should be a number, but is {}", line(), what, in_quotes(text));
  }

  std::uint64_t count(char const* what) {
    std::string_view const text = word(what);
    if (auto const value = parse_integer(text)) return *value;
    refuse("line {}: {} should be a whole number, but is {}", line(), what, in_quotes(text));
  }

  Vector3 vector(char const* what) { return {number(what), number(what), number(what)}; }

  /// Reads so many, and returns the first, or 0.
  double attributes(std::uint64_t many) {
    double first = 0;
    for (std::uint64_t k = 0; k < many; ++k) {
      double const value = number("an attribute");
      if (k == 0) first = value;
    }
    // Swarm-NG writes attributes that were never set, as subnormal numbers.
    return std::fpclassify(first) == FP_SUBNORMAL ? 0 : first;
  }

  [[nodiscard]] std::uint64_t line() const { return lines_->line_number(); }
  /// Those of the comments so far.
  [[nodiscard]] SystemNames const& names() const { return names_; }

 private:
  LineReader* lines_;
  std::vector<std::string_view> words_;
  std::size_t used_ = 0;
  SystemNames names_;
};

SystemStatus read_swarm_state(SwarmWords& words) {
  double const state = words.number("a system's state");
  if (state == swarm_active || state == swarm_inactive) return SystemStatus::active;
  if (state == std::floor(state)) return SystemStatus::disabled;
  refuse("line {}: a system's state is {}; check the counts in the header", words.line(), state);
}

}  // namespace

SystemsFile read_swarm_text(LineReader& lines, Communicator const& ranks) {
  SwarmWords words(lines);
  while (words.word("the tag SwarmDataFile") != swarm_tag) {
  }
  if (std::uint64_t const version = words.count("the format's version"); version != 2) {
    refuse("it is version {} of Swarm-NG's text format, and only version 2 is known", version);
  }
  std::uint64_t const bodies = words.count("the number of bodies");
  std::uint64_t const total = words.count("the number of systems");
  std::uint64_t const system_attributes = words.count("the number of system attributes");
  std::uint64_t const body_attributes = words.count("the number of body attributes");
  check_body_count(static_cast<double>(bodies));

  SystemsFile file{{.bodies = static_cast<int>(bodies)}};
  if (body_attributes > 1)
    file.notes.emplace_back("of a body's attributes, only the radius is kept");
  Share const share = own_share(total, ranks);
  for (std::uint64_t row = 0; row < total; ++row) {
    Systems of_others;
    Systems& systems =
        row >= share.first && row - share.first < share.count ? file.systems : of_others;
    systems.ids.push_back(words.count("a system's id"));
    systems.times.push_back(words.number("a system's time"));
    systems.statuses.push_back(read_swarm_state(words));
    words.attributes(system_attributes);
    for (std::uint64_t body = 0; body < bodies; ++body) {
      systems.masses.push_back(words.number("a mass"));
      systems.positions.push_back(words.vector("a position"));
      systems.velocities.push_back(words.vector("a velocity"));
      systems.radii.push_back(words.attributes(body_attributes));
    }
  }
  if (words.next()) {
    refuse("line {}: there is more after the {} systems that the header counts", words.line(),
           total);
  }
  file.names = words.names();
  return file;
}

std::string swarm_text(EnsembleResult const& result, std::uint64_t total, bool is_first) {
  Systems const& systems = result.systems;
  fmt::memory_buffer text;
  fmt::appender const end(text);
  if (is_first) fmt::format_to(end, "{} 2\n{} {} 1 1\n\n", swarm_tag, systems.bodies, total);
  std::size_t i = 0;
  for (SystemSummary const& summary : result.summaries) {
    fmt::format_to(end, "\n{} {} {}\n{}\n", summary.id, summary.time,
                   summary.status == SystemStatus::active ? swarm_inactive : swarm_disabled,
                   std::isfinite(summary.energy_error) ? summary.energy_error : 0);
    for (int body = 0; body < systems.bodies; ++body, ++i) {
      auto const& [x, y, z] = systems.positions[i];
      auto const& [vx, vy, vz] = systems.velocities[i];
      fmt::format_to(end, FMT_COMPILE("\t{}\n\t{} {} {}\n\t{} {} {}\n\t{}\n\n"), systems.masses[i],
                     x, y, z, vx, vy, vz, systems.radii[i]);
    }
  }
  return fmt::to_string(text);
}

}  // namespace infall::io
