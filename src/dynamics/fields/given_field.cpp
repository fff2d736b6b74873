#include "dynamics/fields/given_field.hpp"

#include <string>

#include "core/parallel.hpp"

namespace infall {
namespace {

void gather_positions(Exec const& exec, ParticleArrays const& arrays, Active const& active,
                      Triple<double>* positions) {
  for_each_index(
      "infall::dynamics::gather_positions", exec, active.count,
      KOKKOS_LAMBDA(int k) { positions[k] = xyz(arrays.position_mass[active[k]]); });
}

void scatter_answers(Exec const& exec, Active const& active, Quad<double> const* answers,
                     Quad<double>* values) {
  for_each_index(
      "infall::dynamics::scatter_answers", exec, active.count,
      KOKKOS_LAMBDA(int k) { values[active[k]] = answers[k]; });
}

}  // namespace

void GivenField::call(Exec const& exec, Communicator const& ranks, FieldFunction const& function,
                      ParticleArrays const& arrays, double time, std::uint8_t const* is_active) {
  Active const active = Active::list(exec, listing_, arrays.count, is_active);
  std::size_t const count = active.count;
  gather_positions(exec, arrays, active, positions_.reserve_with_headroom(count));
  std::vector<Vector3> positions(count);
  copy_to_host(exec, positions.data(), positions_.data(), count * sizeof(Vector3));

  std::vector<Force> forces(count);
  ranks.together([&] {
    if (count > 0) function(time, positions, forces);
    for (auto const& [a, potential] : forces) {
      if (std::isfinite(a[0] + a[1] + a[2] + potential)) continue;
      throw InputError("the field function gave a value that is not finite at time " +
                       std::to_string(time));
    }
  });
  copy_to_device(exec, answers_.reserve_with_headroom(count), forces.data(), count * sizeof(Force));
  scatter_answers(exec, active, answers_.data(), values_.reserve_with_headroom(arrays.count + 1));
}

}  // namespace infall
