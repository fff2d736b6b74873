#include "run/observers/structure_columns.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "analysis/cluster/structure.hpp"

namespace infall::runner {
namespace {

std::string cells_of(analysis::Structure const& found, double binaries, double hard_binaries) {
  return fmt::format(",{},{},{},{},{},{}", fmt::join(found.centre, ","), found.core_radius,
                     found.core_density, fmt::join(found.lagrangian_radii, ","), binaries,
                     hard_binaries);
}

}  // namespace

StructureColumns::StructureColumns(double interval, double start_time, double time)
    : interval_(interval), start_time_(start_time) {
  falls_due(time);
}

bool StructureColumns::falls_due(double time) {
  // A step that misses a multiple only by rounding has reached it.
  double const intervals = std::floor(std::abs(time - start_time_) / interval_ + 1e-9);
  return std::exchange(intervals_, intervals) != intervals;
}

std::string StructureColumns::header() {
  return fmt::format(
      ",centre_x,centre_y,centre_z,core_radius,core_density,lagrangian_radius_{},binaries,"
      "hard_binaries",
      fmt::join(analysis::lagrangian_percents, ",lagrangian_radius_"));
}

std::string StructureColumns::measured(Simulation const& simulation, Communicator const& ranks) {
  analysis::Structure const found = analysis::measure_structure(
      simulation.particles(), simulation.options().gravity.gravitational_constant, ranks);
  return cells_of(found, static_cast<double>(found.binaries.size()),
                  static_cast<double>(found.hard_binaries()));
}

std::string StructureColumns::blank() { return cells_of({}, NAN, NAN); }

}  // namespace infall::runner
