#include "dynamics/leapfrog/turn.hpp"

namespace infall {

Census TurnPlan::turn(Exec const& exec, ParticleArrays const& arrays, Label const* labels,
                      Turn const& turn) {
  if (arrays.count == 0) return {0, Census::nobody, 0, {}};
  return census_.reduce(
      "infall::dynamics::turn", exec, turn.choice.pace.bodies.count, KOKKOS_LAMBDA(int place) {
        Census own{0, Census::nobody, 0, {}};
        int const i = turn.choice.pace.row(place);
        if (i >= arrays.count || (turn.is_active != nullptr && turn.is_active[i] == 0)) return own;

        Triple<double> const velocity = arrays.velocity[i];
        double const closing = turn.is_start ? 0 : turn.closing.of(i, arrays);
        TotalForce const force = arrays.force_on(i);
        int rung = turn.choice.of(place, force, arrays);
        if (rung > turn.choice.last_rung) return Census{0, labels[i].id, 0, {}};
        if (turn.cap < deepest_rung && arrays.position_mass[i].w > turn.choice.heavy_mass) {
          rung = max(rung, turn.cap + 1);
        }

        arrays.rung[i] = static_cast<std::uint8_t>(rung);
        double const kick = closing + turn.opening.by_rung[rung];
        if (arrays.has_external()) own.work = arrays.field_work(i, force, kick);
        arrays.velocity[i] = velocity + force.acceleration() * kick;
        own.count = rung <= turn.cap ? 1 : 0;
        own.occupied = 1U << rung;
        return own;
      });
}

Wishes TurnPlan::count_wishes(Exec const& exec, ParticleArrays const& arrays,
                              RungChoice const& choice) {
  if (arrays.count == 0) return {};
  return wishes_.reduce(
      "infall::dynamics::count_wishes", exec, choice.pace.bodies.count, KOKKOS_LAMBDA(int place) {
        Wishes own{};
        int const i = choice.pace.row(place);
        if (i >= arrays.count) return own;
        TotalForce const force = arrays.force_on(i);
        int const wish = min(choice.of(place, force, arrays), choice.last_rung);
        // Constant indices keep the counts in registers.
        for (int rung = 0; rung <= deepest_rung; ++rung) own.of_rung[rung] = rung == wish ? 1 : 0;
        own.heavy = arrays.position_mass[i].w > choice.heavy_mass ? 1 : 0;
        if (wish == 0) return own;
        double const softening = choice.pace.bodies.softening(i);
        own.speed2 = norm2(arrays.velocity[i]);
        own.speed4 = own.speed2 * own.speed2;
        own.least_speed2 =
            length(xyz(force.own)) * (softening > 0 ? softening : choice.pace.spacing);
        return own;
      });
}

RateSurvey TurnPlan::survey_rates(Exec const& exec, ParticleArrays const& arrays,
                                  Pace const& pace) {
  if (arrays.count == 0) return {};
  return rates_.reduce(
      "infall::dynamics::survey", exec, arrays.count, KOKKOS_LAMBDA(int place) {
        double const rate = pace.rate(place, arrays.force_on(pace.row(place)), arrays);
        return rate > 0 ? RateSurvey{1, std::log(rate), rate} : RateSurvey{0, 0, 0};
      });
}

}  // namespace infall
