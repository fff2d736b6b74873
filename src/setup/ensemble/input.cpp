#include "setup/ensemble/input.hpp"

#include <cmath>

#include "io/ensemble/names.hpp"
#include "io/file/line_reader.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/ensemble/library_options.hpp"

namespace infall::setup {
namespace {

/// The number that starts each line. Titles may come before the first.
std::vector<double> read_listed_times(std::string const& path) try {
  io::InputFile file(path);
  io::LineReader lines(file);
  std::vector<double> times;
  while (auto const line = lines.next()) {
    std::string_view const text = io::trimmed(*line);
    if (io::is_comment(text) || text.find_first_not_of(",; \t") == std::string_view::npos) continue;
    std::size_t const first = text.starts_with('"') ? 1 : 0;
    // Among semicolons, a comma is a decimal one.
    char const* const ends = text.find(';') == std::string_view::npos ? "\", \t" : "\"; \t";
    std::string_view const word = text.substr(first, text.find_first_of(ends, first) - first);
    auto const time = io::parse_table_number(word);
    if (time && std::isfinite(*time)) {
      times.push_back(*time);
    } else if (!times.empty()) {
      io::refuse("line {} should start with a time, not {}", lines.line_number(),
                 io::in_quotes(word));
    }
  }
  if (times.empty()) io::refuse("no line starts with a time");
  return times;
} catch (InputError const& error) {
  io::refuse("{}: {}", path, error.what());
}

void check_sources(EnsembleRunSettings const& settings, bool generates) {
  if (settings.input.empty() == settings.bodies.empty()) {
    io::refuse(
        "name a file of systems after the command, or describe one with --body, but not both");
  }
  if (!settings.scatter.empty() && !settings.clones && settings.grid.empty()) {
    io::refuse("--scatter needs --clones, the number of systems to make");
  }
  if (settings.seed && !generates) io::refuse("--seed is for --scatter");
}

}  // namespace

EnsembleInput load_ensemble(EnsembleRunSettings& settings, Communicator const& ranks) {
  bool const generates = settings.clones || !settings.grid.empty() || !settings.bodies.empty();
  check_sources(settings, generates);
  validate(ensemble_options_from(settings));
  if (!settings.rv_file.empty()) {
    auto const times = io::together(ranks, [&] { return read_listed_times(settings.rv_file); });
    settings.rv_times.insert(settings.rv_times.end(), times.begin(), times.end());
  }

  io::OrbitConvention convention{settings.frame.value_or(ensemble::Centre::astrocentric),
                                 ensemble_options_from(settings).gravitational_constant};
  io::SystemsFile file =
      settings.bodies.empty()
          ? io::read_systems(settings.input, convention, generates ? Communicator() : ranks)
          : io::SystemsFile{system_from_bodies(settings.bodies, convention)};
  if (file.gravitational_constant && !settings.gravitational_constant && settings.units.empty()) {
    convention.gravitational_constant = *file.gravitational_constant;
  }
  settings.gravitational_constant = convention.gravitational_constant;

  EnsembleInput input{std::move(file.systems)};
  for (std::string const& note : file.notes) input.notes.add("note: {}: {}", settings.input, note);
  if (generates) {
    if (input.systems.size() != 1) {
      io::refuse("{} has {} systems, and --grid and --clones start from one", settings.input,
                 input.systems.size());
    }
    Generator const& generator =
        input.generator.emplace(settings, std::move(input.systems), convention);
    input.systems =
        io::together(ranks, [&] { return generator.make(io::own_share(generator.size(), ranks)); });
  } else {
    input.names = std::move(file.names);
  }
  Systems& systems = input.systems;
  if (ranks.sum(systems.size()) == 0) io::refuse("{} has no systems", settings.input);
  if (std::ssize(settings.radii) > systems.bodies) {
    io::refuse("--radii has {} values for {} bodies", settings.radii.size(), systems.bodies);
  }
  for (std::size_t i = 0; i < systems.radii.size() && !settings.radii.empty(); ++i) {
    systems.radii[i] = settings.radii[std::min(i % systems.bodies, settings.radii.size() - 1)];
  }
  return input;
}

}  // namespace infall::setup
