#include "setup/analysis/spectrum.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "io/refuse.hpp"
#include "primitives/fourier/quick_side.hpp"
#include "setup/gravity.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {
namespace {

constexpr std::uint64_t least_mesh = 8;
constexpr std::uint64_t most_mesh = 16384;
constexpr std::uint64_t most_folds = 8;

/// The least side that is quick to transform and has a point for each particle.
std::uint64_t default_mesh(std::uint64_t particles) {
  std::uint64_t side = 2 * least_mesh;
  while (side * side * side < particles) side += 2;
  return quick_side(static_cast<int>(side), 2);
}

}  // namespace

io::Results MeasuredSpectrum::results() const {
  auto const fill = [this](std::size_t row, std::span<double> values) {
    values[0] = bins[row].k;
    values[1] = bins[row].power;
    values[2] = static_cast<double>(bins[row].modes);
  };
  io::Results table{{{"k", "power", "modes"}, bins.size(), fill}, facts_of(description), {"modes"}};
  table.facts.insert(table.facts.end(), own_facts.begin(), own_facts.end());
  return table;
}

void check_power_settings(PowerSettings const& settings) {
  if (auto const mesh = settings.mesh;
      mesh && (*mesh < least_mesh || *mesh > most_mesh || *mesh % 2 != 0)) {
    io::refuse("--mesh is the number of points along a side: an even one from {} to {}", least_mesh,
               most_mesh);
  }
  if (settings.folds > most_folds) io::refuse("--folds must be from 0 to {}", most_folds);
}

void check_spectrum_box(Snapshot const& description, std::string_view name) {
  if (!description.box)
    io::refuse("a spectrum needs a periodic box, and {} has none; give --box L", name);
  if (sides_of(*description.box).size() != 1) {
    io::refuse("a spectrum needs a cubic box, not one of {}", fmt::join(*description.box, " x "));
  }
}

MeasuredSpectrum spectrum_of(Snapshot snapshot, SpectrumSettings const& given,
                             Communicator const& ranks, Notes& notes) {
  SpectrumSettings const settings = with_numbers(given, units_in_force({}, {}, snapshot));
  check_power_settings(settings);
  settle_analysis_box(snapshot, settings, notes);
  check_spectrum_box(snapshot, name_of_input(settings));
  snapshot.particles.velocities = {};
  snapshot.fields = {};
  analysis::Matter const matter(std::exchange(snapshot.particles, {}), ranks);
  return spectrum_of(matter, snapshot, settings);
}

MeasuredSpectrum spectrum_of(analysis::Matter const& matter, Snapshot const& description,
                             PowerSettings const& settings) {
  analysis::Census const& census = matter.census();
  if (census.mass == 0) io::refuse("there is no mass, and so no spectrum of its density");
  double const box = description.box->front();
  double const volume = box * box * box;
  if (!std::isnormal(volume))
    io::refuse("the box's volume is {}; use another unit of length", volume);
  std::uint64_t const mesh = settings.mesh.value_or(default_mesh(census.count));
  std::uint64_t const folds = settings.folds.value_or(1);
  return {
      analysis::measure_spectrum(matter, {box, static_cast<int>(mesh), static_cast<int>(folds)}),
      description,
      {{"count", census.count},
       {"shot_noise", volume / census.effective_count},
       {"mesh", mesh},
       {"nyquist", std::numbers::pi * static_cast<double>(mesh) / box},
       {"folds", folds}}};
}

}  // namespace infall::setup
