#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "io/ensemble/event_log.hpp"
#include "io/ensemble/names.hpp"
#include "io/file/output_file.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"

namespace infall::cli {
namespace {

/// Values and ranges, as in 1,5..7,10.. Long double holds every id exactly.
class ValueRanges {
 public:
  /// A name stands for its id.
  ValueRanges(std::string_view text, std::string_view option, io::SystemNames const& names = {}) {
    if (text.empty() || text == "ALL" || text == "all") text = "..";
    std::vector<std::string_view> pieces;
    io::split_fields(text, ',', pieces);
    auto const named = [&](std::string_view name) {
      return std::ranges::find(names, name, &io::SystemNames::value_type::second);
    };
    if (named(text) != names.end()) pieces = {text};
    for (std::string_view const piece : pieces) {
      if (auto const found = named(piece); found != names.end()) {
        ranges_.emplace_back(found->first, found->first);
        continue;
      }
      std::size_t const dots = piece.find("..");
      bool const is_range = dots != std::string_view::npos;
      auto const end = [&](std::string_view word, double open) -> long double {
        word = io::trimmed(word);
        if (word.empty() && is_range) return open;
        if (auto const whole = io::parse_integer(word)) return *whole;
        if (auto const value = io::parse_number(word); value && !std::isnan(*value)) return *value;
        io::refuse("{} needs {}values or ranges, as in 1,5..7, not {}", option,
                   names.empty() ? "" : "names that the log has, or ", io::in_quotes(piece));
      };
      ranges_.emplace_back(end(piece.substr(0, dots), -HUGE_VAL),
                           end(is_range ? piece.substr(dots + 2) : piece, HUGE_VAL));
      if (ranges_.back().first <= ranges_.back().second) continue;
      io::refuse("{}: the range {} is empty; put the lower end first", option,
                 io::in_quotes(piece));
    }
  }

  [[nodiscard]] bool has(long double value, long double slack = 0) const {
    return std::ranges::any_of(ranges_, [&](auto const& range) {
      return value + slack >= range.first && value - slack <= range.second;
    });
  }

 private:
  std::vector<std::pair<long double, long double>> ranges_;
};

std::vector<EventKind> kinds_named(std::string_view text) {
  std::vector<std::string> const known(io::names<EventKind>.begin(), io::names<EventKind>.end());
  std::vector<std::string_view> words(known.begin(), known.end());
  if (!text.empty()) io::split_fields(text, ',', words);
  std::vector<EventKind> kinds;
  for (std::string_view const word : words) {
    auto const kind = io::named<EventKind>(word);
    if (!kind) {
      io::refuse("--event is one of {}, not {}{}", fmt::join(known, ", "), io::in_quotes(word),
                 setup::suggestion(word, known));
    }
    kinds.push_back(*kind);
  }
  return kinds;
}

class EventQuery {
 public:
  EventQuery(setup::QuerySettings const& settings, io::SystemNames const& names)
      : names_(&names),
        times_(settings.query_times, "--time"),
        systems_(settings.query_systems, "--system", names),
        bodies_(settings.query_bodies, "--body"),
        kinds_(kinds_named(settings.query_events)),
        as_elements_(settings.elements),
        centre_(settings.frame.value_or(as_elements_ ? ensemble::Centre::astrocentric
                                                     : ensemble::Centre::origin)) {}

  /// A time such as 0.3 matches 3 times 0.1.
  [[nodiscard]] bool selects(Event const& event) const {
    return times_.has(event.time, 1e-15 * std::abs(event.time)) && systems_.has(event.system) &&
           std::ranges::count(kinds_, event.kind) > 0;
  }

  [[nodiscard]] std::string header() const {
    return fmt::format("event,time,system,body,other,distance,speed,m,{}\n",
                       as_elements_ ? "a,e,i,node,peri,mean_anomaly" : "x,y,z,vx,vy,vz");
  }

  /// Appends a row for each selected body, and returns their number.
  std::uint64_t print(Event const& event, double gravitational_constant, std::string& text) const {
    auto const states = event.bodies.empty() ? std::vector<ensemble::RelativeState>()
                                             : ensemble::relative_to(centre_, event.bodies);
    auto const print_row = [&](int body) {
      if (!bodies_.has(body)) return 0;
      text +=
          fmt::format("{},{},{},{},{},{}\n", io::name_of(event.kind), event.time,
                      io::system_cell(*names_, event.system), body, part_in(event, body),
                      states.empty() ? ",,,,,," : state_text(states[body], gravitational_constant));
      return 1;
    };
    std::uint64_t rows = states.empty() ? print_row(event.body) : 0;
    for (int body = 0; body < std::ssize(states); ++body) rows += print_row(body);
    return rows;
  }

 private:
  /// The cells other, distance and speed, for a body that the event is about.
  static std::string part_in(Event const& event, int body) {
    if (body != event.body && body != event.other) return ",,";
    if (event.kind == EventKind::radial_velocity) return fmt::format(",,{}", event.speed);
    int const other = body == event.body ? event.other : event.body;
    return fmt::format("{},{},{}", other < 0 ? "" : fmt::to_string(other), event.distance,
                       event.speed);
  }

  [[nodiscard]] std::string state_text(ensemble::RelativeState const& relative, double g) const {
    auto const& [mass, position, velocity] = relative.state;
    if (!as_elements_) {
      return fmt::format("{},{},{}", mass, fmt::join(position, ","), fmt::join(velocity, ","));
    }
    if (!(relative.mass > 0) || position == Vector3{}) return fmt::format("{},,,,,,", mass);
    auto const [a, e, i, node, peri, mean] =
        ensemble::elements_of(relative.state, g * relative.mass);
    return fmt::format("{},{},{},{},{},{},{}", mass, a, e, i, node, peri, mean);
  }

  io::SystemNames const* names_;
  ValueRanges times_;
  ValueRanges systems_;
  ValueRanges bodies_;
  std::vector<EventKind> kinds_;
  bool as_elements_;
  ensemble::Centre centre_;
};

/// Prints by system, and then as the events happened.
Report answer_query(setup::QuerySettings const& settings) {
  constexpr std::size_t batch_bytes = 1 << 20;
  io::EventReader log(settings.input);
  EventQuery const query(settings, log.system_names());
  std::vector<std::pair<std::uint64_t, std::uint64_t>> selected;
  Event event;
  for (std::uint64_t at = log.position(); log.read(event); at = log.position()) {
    if (query.selects(event)) selected.emplace_back(event.system, at);
  }
  std::ranges::sort(selected);

  std::optional<io::OutputFile> file;
  if (!settings.output.empty()) file.emplace(settings.output);
  std::string text = query.header();
  auto const flush = [&] {
    if (file) {
      file->write(text);
    } else {
      print_result(text);
    }
    text.clear();
  };
  std::uint64_t rows = 0;
  for (auto const& [system, at] : selected) {
    log.seek(at);
    log.read(event);
    rows += query.print(event, log.gravitational_constant(), text);
    if (text.size() > batch_bytes) flush();
  }
  flush();
  Report report;
  if (!file) return report;
  file->commit();
  report.add("rows", rows);
  report.add("output", settings.output);
  return report;
}

}  // namespace

Report query_command(setup::QuerySettings settings) {
  if (settings.input.empty()) io::refuse("name an event log after the command");
  if (settings.json && settings.output.empty()) io::refuse("--json needs -o, a file for the rows");
  if (!settings.output.empty()) plan_outputs({settings.output}, {settings.input});
  Report report;
  on_first_rank([&] {
    try {
      report = answer_query(settings);
    } catch (InputError const& error) {
      io::refuse("{}: {}", settings.input, error.what());
    }
  });
  return report;
}

}  // namespace infall::cli
