#include "dynamics/leapfrog.hpp"

#include <cmath>

namespace infall {

void kick(Exec const& exec, Phase const& phase, Field const& field, double kick) {
  for_each_index(
      "infall::dynamics::kick", exec, phase.count,
      KOKKOS_LAMBDA(int i) { phase.velocity[i] = phase.velocity[i] + xyz(field[i]) * kick; });
}

void kick_and_drift(Exec const& exec, Phase const& phase, Field const& field, double kick,
                    double drift) {
  for_each_index(
      "infall::dynamics::kick_and_drift", exec, phase.count, KOKKOS_LAMBDA(int i) {
        Triple<double> const velocity = phase.velocity[i] + xyz(field[i]) * kick;
        Quad<double> const body = phase.position_mass[i];
        phase.velocity[i] = velocity;
        phase.position_mass[i] = join(xyz(body) + velocity * drift, body.w);
      });
}

Diagnostics Diagnostician::diagnose(Exec const& exec, Phase const& phase, Field const& field,
                                    double g) {
  Sums<8> const sums = sums_.reduce(
      "infall::dynamics::diagnose", exec, phase.count, KOKKOS_LAMBDA(int i) {
        Quad<double> const x = phase.position_mass[i];
        Triple<double> const p = phase.velocity[i] * x.w;
        return Sums<8>{0.5 * dot(p, phase.velocity[i]),
                       0.5 * x.w * field[i].w,
                       p.x,
                       p.y,
                       p.z,
                       x.y * p.z - x.z * p.y,
                       x.z * p.x - x.x * p.z,
                       x.x * p.y - x.y * p.x};
      });
  auto const& sum = sums.values;
  return {sum[0], g * sum[1], {sum[2], sum[3], sum[4]}, {sum[5], sum[6], sum[7]}};
}

double Diagnostician::shortest_time(Exec const& exec, Bodies const& bodies, Field const& field,
                                    double g) {
  double const spacing = 0.1 / std::cbrt(bodies.count);
  Least const least = least_.reduce(
      "infall::dynamics::shortest_time", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        Quad<double> const own = field[i];
        double const acceleration = g * length(xyz(own));
        if (acceleration == 0) return Least{HUGE_VAL};
        double const size = (bodies.total_mass - bodies.position_mass[i].w) / abs(own.w);
        double const softening = bodies.softening(i);
        double const scale = softening > 0 ? softening : spacing * size;
        return Least{scale > 0 ? scale / acceleration : HUGE_VAL};
      });
  return std::sqrt(least.value);
}

}  // namespace infall
