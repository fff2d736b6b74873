#include "dynamics/leapfrog/escapers.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace infall {
namespace {

using Escaper = EscapePlan::Escaper;

void flag_outside(Exec const& exec, ParticleArrays const& arrays, Triple<double> const& centre,
                  double radius, std::uint8_t* is_outside) {
  for_each_index(
      "infall::dynamics::flag_outside", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        is_outside[i] = norm2(xyz(arrays.position_mass[i]) - centre) > radius * radius ? 1 : 0;
      });
}

void collect(Exec const& exec, ParticleArrays const& arrays, Label const* labels,
             int const* indices, int count, Escaper* escapers) {
  for_each_index(
      "infall::dynamics::collect_escapers", exec, count, KOKKOS_LAMBDA(int k) {
        int const i = indices[k];
        escapers[k] = {arrays.position_mass[i], arrays.velocity[i], labels[i]};
      });
}

}  // namespace

Particles EscapePlan::remove(System& system, Triple<double> const& centre, double radius) {
  Exec const& exec = system.exec();
  ParticleArrays const arrays = system.arrays();
  std::uint8_t* const is_outside = outside_.flags(arrays.count);
  flag_outside(exec, arrays, centre, radius, is_outside);
  int const count = outside_.compact(exec, arrays.count);
  if (!system.ranks().any(count > 0)) return {};

  collect(exec, arrays, system.domain().labels().data(), outside_.indices(), count,
          escapers_.reserve_cleared(exec, count));
  std::vector<Escaper> all = system.ranks().concatenate(escapers_.download(exec, count));
  system.domain().remove(ParticleFlags(is_outside, arrays.count));

  std::sort(all.begin(), all.end(),
            [](Escaper const& a, Escaper const& b) { return a.label.row < b.label.row; });
  Particles removed;
  for (auto const& [body, v, label] : all) {
    removed.positions.push_back({body.x, body.y, body.z});
    removed.masses.push_back(body.w);
    removed.velocities.push_back({v.x, v.y, v.z});
    removed.ids.push_back(label.id);
  }
  return removed;
}

}  // namespace infall
