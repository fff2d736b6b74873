#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace infall::cli {

Report info_command(Settings settings) {
  io::Snapshot const snapshot = read_input(settings);
  Particles const& particles = snapshot.particles;

  // The wider type keeps the rounding of a long sum below the digits shown.
  long double mass = 0;
  long double kinetic_energy = 0;
  std::map<int, std::uint64_t> counts;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    ++counts[particles.type(row)];
    mass += particles.masses[row];
    if (particles.velocities.empty()) continue;
    auto const [vx, vy, vz] = particles.velocities[row];
    kinetic_energy += particles.masses[row] * (vx * vx + vy * vy + vz * vz) / 2;
  }

  Report report;
  report.add("format", snapshot.format);
  if (!snapshot.columns.empty()) report.add("columns", snapshot.columns);
  report.add("count", particles.size());
  for (auto const& [type, count] : counts) report.add("types." + std::to_string(type), count);
  report.add("time", snapshot.time);
  report.add("mass", static_cast<double>(mass));
  report.add("kinetic_energy", static_cast<double>(kinetic_energy));
  if (!particles.softenings.empty()) {
    auto const [least, most] = std::ranges::minmax(particles.softenings);
    report.add("softening.min", least);
    report.add("softening.max", most);
  }
  if (snapshot.gravitational_constant) report.add("G", *snapshot.gravitational_constant);
  if (snapshot.box) report.add("box", *snapshot.box);
  return report;
}

}  // namespace infall::cli
