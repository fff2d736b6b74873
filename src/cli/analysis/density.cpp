#include "analysis/density.hpp"

#include <algorithm>
#include <cmath>

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"

namespace infall::cli {

Report density_command(setup::DensitySettings settings) {
  require_one_rank("density");
  analysis::Smoothing smoothing{.radius = settings.smoothing_radius};
  smoothing.neighbours =
      setup::checked_neighbours(settings.neighbours).value_or(smoothing.neighbours);
  if (smoothing.radius && settings.neighbours)
    io::refuse("give --radius or --neighbours, not both");
  if (smoothing.radius && *smoothing.radius <= 0) io::refuse("--radius must be positive");
  std::optional<TableOutput> output;
  if (!settings.output.empty()) output.emplace(settings.output, settings);
  Snapshot snapshot = read_input(settings);
  settle_analysis_box(snapshot, settings);

  analysis::Densities densities =
      analysis::smoothed_densities(snapshot.particles, snapshot.box, smoothing);
  std::vector<double>& values = densities.values;
  double const widest = values.empty() ? 0 : std::ranges::max(densities.radii);
  if (snapshot.box && 2 * widest > std::ranges::min(*snapshot.box)) {
    io::refuse("a kernel of radius {:.6g} reaches past half of the box; give a lower {}", widest,
               smoothing.radius ? "--radius" : "--neighbours");
  }
  if (auto const infinite = std::ranges::count(values, HUGE_VAL); infinite > 0) {
    log_line(
        "note: {} particles lie in heaps with an infinite density; --radius gives a finite one",
        infinite);
  }
  if (output) {
    output->write(
        {{"density", "radius"}, values.size(), [&](std::size_t row, std::span<double> to) {
           to[0] = values[row];
           to[1] = densities.radii[row];
         }});
  }

  Report report;
  report.add("count", values.size());
  if (!values.empty()) {
    auto const middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    report.add("density.min", std::ranges::min(values));
    report.add("density.median", *middle);
    report.add("density.max", std::ranges::max(values));
  }
  if (output) report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
