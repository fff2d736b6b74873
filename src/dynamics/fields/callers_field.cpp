#include "dynamics/fields/callers_field.hpp"

#include <infall/error.hpp>
#include <string>

#include "core/arrays/triples.hpp"

namespace infall {
namespace {

/// A unit vector that lies in no plane of symmetry which a field is likely to have.
constexpr Triple<double> probe_direction{12.0 / 25, 15.0 / 25, 16.0 / 25};
/// Of an orbit's size. It is long enough for a field that is computed in floats.
constexpr double probe_share = 0x1p-16;

double probe_offset(PhasePoint<double> const& point, double acceleration, double step) {
  double const reach = step * (length(point.velocity) + step * acceleration);
  double const distance = length(point.position);
  return probe_share * (distance > probe_share * reach ? distance : reach);
}

}  // namespace

std::vector<Force> callers_forces(SimulationOptions const& options, double time,
                                  std::span<PhasePoint<double> const> points) {
  std::vector<Force> forces(points.size());
  if (points.empty()) return forces;
  std::vector<Vector3> positions;
  std::vector<Vector3> velocities;
  positions.reserve(points.size());
  for (PhasePoint<double> const& point : points) {
    positions.push_back(vector3(point.position));
    if (options.field_function.takes_velocities()) velocities.push_back(vector3(point.velocity));
  }
  options.field_function.call(time, positions, velocities, forces);
  for (auto const& [a, potential] : forces) {
    if (std::isfinite(a[0] + a[1] + a[2] + potential)) continue;
    throw InputError("the field function gave a value that is not finite at time " +
                     std::to_string(time));
  }
  return forces;
}

std::vector<ExternalPull> callers_pulls(SimulationOptions const& options, double time,
                                        std::span<PhasePoint<double> const> points) {
  std::vector<Force> const forces = callers_forces(options, time, points);
  std::vector<double> offsets(points.size());
  std::vector<PhasePoint<double>> probes(points.begin(), points.end());
  for (std::size_t k = 0; k < points.size(); ++k) {
    offsets[k] =
        probe_offset(points[k], length(triple(forces[k].acceleration)), *options.time_step);
    probes[k].position = points[k].position + probe_direction * offsets[k];
  }
  std::vector<Force> const beside = callers_forces(options, time, probes);

  std::vector<ExternalPull> pulls(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    Triple<double> const a = triple(forces[k].acceleration);
    double const change = length(triple(beside[k].acceleration) - a);
    pulls[k] = {a, forces[k].potential, offsets[k] > 0 ? change / offsets[k] : 0};
  }
  return pulls;
}

TidalTensor callers_tide(SimulationOptions const& options, double time,
                         PhasePoint<double> const& point) {
  double const own = probe_offset(point, 0, *options.time_step);
  double const offset = own > 0 ? own : probe_share;
  std::vector<PhasePoint<double>> probes;
  for (Triple<double> const& shift :
       {Triple<double>{offset, 0, 0}, {0, offset, 0}, {0, 0, offset}}) {
    probes.push_back({point.position + shift, point.velocity});
    probes.push_back({point.position - shift, point.velocity});
  }
  std::vector<Force> const forces = callers_forces(options, time, probes);
  auto const along = [&](std::size_t axis) {
    return (triple(forces[2 * axis].acceleration) - triple(forces[2 * axis + 1].acceleration)) *
           (0.5 / offset);
  };
  return {along(0), along(1), along(2)};
}

}  // namespace infall
