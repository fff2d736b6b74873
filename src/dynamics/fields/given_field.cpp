#include "dynamics/fields/given_field.hpp"

#include <string>

#include "core/arrays/triples.hpp"
#include "core/parallel.hpp"

namespace infall {
namespace {

/// A unit vector that lies in no plane of symmetry which a field is likely to have.
constexpr Triple<double> probe_direction{12.0 / 25, 15.0 / 25, 16.0 / 25};
/// Of an orbit's size. It is long enough for a field that is computed in floats.
constexpr double probe_share = 0x1p-16;

/// With each particle's speed in place of its mass.
void gather_positions(Exec const& exec, ParticleArrays const& arrays, Active const& active,
                      Quad<double>* positions) {
  for_each_index(
      "infall::dynamics::gather_positions", exec, active.count, KOKKOS_LAMBDA(int k) {
        int const i = active[k];
        positions[k] = join(xyz(arrays.position_mass[i]), length(arrays.velocity[i]));
      });
}

void scatter_answers(Exec const& exec, Active const& active, ExternalPull const* answers,
                     ExternalPull* values) {
  for_each_index(
      "infall::dynamics::scatter_answers", exec, active.count,
      KOKKOS_LAMBDA(int k) { values[active[k]] = answers[k]; });
}

std::vector<Force> forces_at(FieldFunction const& function, double time,
                             std::vector<Vector3> const& positions) {
  std::vector<Force> forces(positions.size());
  function(time, positions, forces);
  for (auto const& [a, potential] : forces) {
    if (std::isfinite(a[0] + a[1] + a[2] + potential)) continue;
    throw InputError("the field function gave a value that is not finite at time " +
                     std::to_string(time));
  }
  return forces;
}

std::vector<ExternalPull> pulls_at(SimulationOptions const& options, double time,
                                   std::vector<Quad<double>> const& position_speed) {
  std::size_t const count = position_speed.size();
  std::vector<Vector3> points(count);
  for (std::size_t k = 0; k < count; ++k) points[k] = vector3(xyz(position_speed[k]));
  std::vector<Force> const forces = forces_at(options.field_function, time, points);

  double const step = *options.time_step;
  std::vector<double> offsets(count);
  for (std::size_t k = 0; k < count; ++k) {
    Triple<double> const x = xyz(position_speed[k]);
    double const reach =
        step * (position_speed[k].w + step * length(triple(forces[k].acceleration)));
    offsets[k] = probe_share * (length(x) > probe_share * reach ? length(x) : reach);
    points[k] = vector3(x + probe_direction * offsets[k]);
  }
  std::vector<Force> const beside = forces_at(options.field_function, time, points);

  std::vector<ExternalPull> pulls(count);
  for (std::size_t k = 0; k < count; ++k) {
    Triple<double> const a = triple(forces[k].acceleration);
    double const change = length(triple(beside[k].acceleration) - a);
    pulls[k] = {a, forces[k].potential, offsets[k] > 0 ? change / offsets[k] : 0};
  }
  return pulls;
}

}  // namespace

void GivenField::call(Exec const& exec, Communicator const& ranks, SimulationOptions const& options,
                      ParticleArrays const& arrays, double time, std::uint8_t const* is_active) {
  Active const active = Active::list(exec, listing_, arrays.count, is_active);
  std::size_t const count = active.count;
  gather_positions(exec, arrays, active, positions_.reserve_with_headroom(count));
  std::vector<Quad<double>> const positions = positions_.download(exec, count);

  std::vector<ExternalPull> pulls;
  ranks.together([&] {
    if (count > 0) pulls = pulls_at(options, time, positions);
  });
  copy_to_device(exec, answers_.reserve_with_headroom(count), pulls.data(),
                 count * sizeof(ExternalPull));
  scatter_answers(exec, active, answers_.data(), values_.reserve_with_headroom(arrays.count + 1));
}

}  // namespace infall
