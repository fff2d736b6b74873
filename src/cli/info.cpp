#include <array>

#include "cli/analysis/measures.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "io/external_text.hpp"
#include "io/ranks.hpp"
#include "setup/gravity.hpp"
#include "setup/values/in_force.hpp"

namespace infall::cli {
namespace {

void add_stated_physics(Report& report, Snapshot const& snapshot) {
  if (snapshot.periodic) {
    report.add("boundaries", std::string(*snapshot.periodic ? "periodic" : "open"));
  }
  for (auto const& [type, limit] : snapshot.max_physical_softening) {
    report.add("max_physical_softening." + std::to_string(type), limit);
  }
  if (snapshot.physical_softening_from) {
    report.add("physical_softening_from", *snapshot.physical_softening_from);
  }
  if (!snapshot.external_fields.empty()) {
    report.add("external", io::abridged(io::text_of(snapshot.external_fields)));
  }
  if (!snapshot.unsupported_physics.empty()) {
    report.add("unsupported_physics", snapshot.unsupported_physics);
  }
}

}  // namespace

Report info_command(setup::InfoSettings settings) {
  Communicator const& ranks = Communicator::world();
  setup::solver_options(
      settings);  // Bad options are refused before the time that a large file takes.
  Snapshot const snapshot = read_input(settings);
  settings = setup::with_numbers(settings, setup::units_in_force(settings, snapshot));
  Particles const& particles = snapshot.particles;

  // The wider type keeps the rounding of a long sum below the digits shown.
  long double mass = 0;
  long double kinetic_energy = 0;
  std::array<std::uint64_t, 256> counts{};
  for (std::size_t row = 0; row < particles.size(); ++row) {
    ++counts[particles.type(row)];
    mass += particles.masses[row];
    if (particles.velocities.empty()) continue;
    auto const [vx, vy, vz] = particles.velocities[row];
    kinetic_energy += particles.masses[row] * (vx * vx + vy * vy + vz * vz) / 2;
  }
  ranks.sum_each(counts);
  mass = ranks.sum(mass);
  // Of the velocities as the file stores them.
  kinetic_energy = ranks.sum(kinetic_energy) / snapshot.velocity_factor / snapshot.velocity_factor;

  Report report;
  report.add("format", snapshot.format);
  if (!snapshot.columns.empty()) report.add("columns", snapshot.columns);
  report.add("count", snapshot.total);
  for (std::size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] > 0) report.add("types." + std::to_string(type), counts[type]);
  }
  report.add("time", snapshot.time);
  report.add("mass", static_cast<double>(mass));
  report.add("kinetic_energy", static_cast<double>(kinetic_energy));
  add_energies(report, snapshot, static_cast<double>(kinetic_energy), settings);
  add_shape(report, snapshot);
  if (auto const softening = io::extent_of(particles.softenings, ranks)) {
    report.add("softening.min", softening->least);
    report.add("softening.max", softening->most);
  }
  if (snapshot.gravitational_constant) report.add("G", *snapshot.gravitational_constant);
  if (snapshot.box) report.add("box", *snapshot.box);
  add_stated_physics(report, snapshot);
  add_units(report, snapshot);
  return report;
}

}  // namespace infall::cli
