#include "setup/analysis/density.hpp"

#include <algorithm>
#include <bit>

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"

namespace infall::cli {
namespace {

/// The value that `below` others come before, over all ranks. None is negative, so their bits are
/// in their order, and are found one at a time.
double ranked_value(std::span<double> values, std::uint64_t below, Communicator const& ranks) {
  std::uint64_t found = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 62; bit != 0; bit >>= 1) {
    auto const lacks_bit = [bit](double value) {
      return (std::bit_cast<std::uint64_t>(value) & bit) == 0;
    };
    std::size_t const lower = values.size() - std::ranges::partition(values, lacks_bit).size();
    auto const all_lower = ranks.sum<std::uint64_t>(lower);
    if (below < all_lower) {
      values = values.first(lower);
    } else {
      values = values.subspan(lower);
      below -= all_lower;
      found |= bit;
    }
  }
  return std::bit_cast<double>(found);
}

}  // namespace

Report density_command(setup::DensitySettings settings) {
  Communicator const& ranks = Communicator::world();
  setup::smoothing_of(settings);
  Inputs const inputs(settings);
  std::vector<io::Destination> outputs;
  if (inputs.is_run || settings.format || !settings.output.empty()) {
    outputs = inputs.plan(settings, "density", io::OutputFormat::npy);
  }
  analysis::Densities last;
  auto const fill = [&](std::size_t row, std::span<double> to) {
    to[0] = last.values[row];
    to[1] = last.radii[row];
  };
  for (std::size_t k = 0; k < inputs.snapshots.size(); ++k) {
    setup::Notes notes;
    last = setup::densities_of(inputs.read(settings, k), settings, ranks, notes);
    program_log().new_lines(notes);
    if (outputs.empty()) continue;
    io::write_results(outputs[k], {{{"density", "radius"}, last.values.size(), fill}}, ranks);
    if (inputs.is_run) log_line("wrote {}", outputs[k].path.string());
  }

  Report report;
  auto const count = ranks.sum<std::uint64_t>(last.values.size());
  report.add("snapshots", inputs.snapshots.size());
  report.add("count", count);
  if (auto const extent = io::extent_of(last.values, ranks)) {
    report.add("density.min", extent->least);
    report.add("density.median", ranked_value(last.values, count / 2, ranks));
    report.add("density.max", extent->most);
  }
  if (!outputs.empty()) report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
