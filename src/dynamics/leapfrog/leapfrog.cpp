#include "dynamics/leapfrog/leapfrog.hpp"

namespace infall {

FieldWork field_work_of(Exec const& exec, ReducePlan<FieldWork>& plan, ParticleArrays const& arrays,
                        Kick const& kick) {
  if (arrays.count == 0 || !arrays.has_external()) return {};
  return plan.reduce(
      "infall::dynamics::field_work", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        return arrays.field_work(i, arrays.force_on(i), kick.of(i, arrays));
      });
}

void kick_and_drift(Exec const& exec, ParticleArrays const& arrays, double kick, double drift) {
  for_each_index(
      "infall::dynamics::kick_and_drift", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        Quad<double> const body = arrays.position_mass[i];
        Triple<double> const before = arrays.velocity[i];
        Triple<double> const velocity = before + arrays.force_on(i).acceleration() * kick;
        arrays.velocity[i] = velocity;
        arrays.position_mass[i] = join(xyz(body) + velocity * drift, body.w);
      });
}

void drift_and_flag(Exec const& exec, ParticleArrays const& arrays, Drift drift, int active_rung,
                    std::uint8_t* is_active, int flags) {
  for_each_index(
      "infall::dynamics::drift_and_flag", exec, flags, KOKKOS_LAMBDA(int i) {
        int const rung = i < arrays.count ? arrays.rung[i] : -1;
        if (is_active != nullptr) is_active[i] = rung >= active_rung ? 1 : 0;
        if (rung < 0) return;
        Quad<double> const body = arrays.position_mass[i];
        double const span = rung == 0 ? drift.on_first_rung : drift.deeper;
        arrays.position_mass[i] = join(xyz(body) + arrays.velocity[i] * span, body.w);
      });
}

void kick_all(Exec const& exec, ParticleArrays const& arrays, Kick const& kick) {
  for_each_index(
      "infall::dynamics::kick", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        arrays.velocity[i] =
            arrays.velocity[i] + arrays.force_on(i).acceleration() * kick.of(i, arrays);
      });
}

std::optional<ConservedSums> kick_and_sum(Exec const& exec, ReducePlan<ConservedSums>& plan,
                                          ParticleArrays const& arrays, Kick const& kick) {
  if (arrays.count == 0) return std::nullopt;
  return plan.reduce(
      "infall::dynamics::kick_and_sum", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        Quad<double> const x = arrays.position_mass[i];
        Triple<double> v = arrays.velocity[i];
        double const span = kick.of(i, arrays);
        TotalForce const force = arrays.force_on(i);
        if (span != 0) {
          v = v + force.acceleration() * span;
          arrays.velocity[i] = v;
        }
        return ConservedSums::of(x.w, xyz(x), v, force.own.w, force.external.potential,
                                 force.external.rate);
      });
}

}  // namespace infall
