#include "dynamics/leapfrog/rungs.hpp"

#include <array>
#include <cmath>
#include <string>

#include "dynamics/breakdown.hpp"

namespace infall {
namespace {

constexpr int rung_count = Rungs::deepest_rung + 1;
constexpr std::uint64_t nobody = ~std::uint64_t{0};

double default_eta(Stepping stepping) {
  if (stepping == Stepping::fixed) return 0.2 / std::sqrt(1.4);
  return stepping == Stepping::acceleration ? 0.1 : 0.03;
}

struct Turn {
  int active_rung;
  bool is_start;        ///< Then nobody has a rung yet, or a step to close.
  double const* kicks;  ///< The closing halves by rung, and then the opening ones.
  double urgency;       ///< Times a rate: the square of the number of steps in a big one.
  FieldWork* works;     ///< For each active particle. Null without external fields.
};

/// Closes the steps of the active particles, chooses their next, and opens those.
void turn_active(Exec const& exec, ParticleArrays const& arrays, Active const& active,
                 Rungs::Pace const& pace, Turn const& turn) {
  for_each_index(
      "infall::dynamics::turn", exec, active.count, KOKKOS_LAMBDA(int k) {
        int const i = active[k];
        Triple<double> const velocity = arrays.velocity[i];
        double const closing = turn.is_start ? 0 : turn.kicks[arrays.rung[i]];
        TotalForce const force = arrays.force_on(i);
        double needed = pace.rate(i, force, arrays) * turn.urgency;
        int rung = 0;
        for (; rung < turn.active_rung || (needed > 1 && rung < rung_count); ++rung) needed /= 4;
        arrays.rung[i] = static_cast<std::uint8_t>(rung);
        if (rung == rung_count) return;
        double const kick = closing + turn.kicks[rung_count + rung];
        if (turn.works != nullptr) turn.works[k] = arrays.field_work(i, force, kick);
        arrays.velocity[i] = velocity + force.acceleration() * kick;
      });
}

Rungs::Census take_census(Exec const& exec, ReducePlan<Rungs::Census>& plan,
                          std::uint8_t const* rungs, Active const& active, Label const* labels,
                          FieldWork const* works) {
  return plan.reduce(
      "infall::dynamics::census", exec, active.count, KOKKOS_LAMBDA(int k) {
        int const rung = rungs[active[k]];
        return Rungs::Census{1, rung == rung_count ? labels[active[k]].id : nobody, 1U << rung,
                             works != nullptr ? works[k] : FieldWork{}};
      });
}

void flag_point_masses(Exec const& exec, Bodies const& bodies, std::uint8_t const* is_active,
                       std::uint8_t* flags) {
  for_each_index(
      "infall::dynamics::flag_point_masses", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        flags[i] = bodies.softening(i) == 0 && (is_active == nullptr || is_active[i] != 0) ? 1 : 0;
      });
}

Rungs::Survey survey(Exec const& exec, ParticleArrays const& arrays, Rungs::Pace const& pace) {
  return ReducePlan<Rungs::Survey>().reduce(
      "infall::dynamics::survey", exec, arrays.count, KOKKOS_LAMBDA(int i) {
        double const rate = pace.rate(i, arrays.force_on(i), arrays);
        return rate > 0 ? Rungs::Survey{1, std::log(rate), rate} : Rungs::Survey{0, 0, 0};
      });
}

}  // namespace

Rungs::Rungs(System& system, SimulationOptions const& options)
    : system_(&system),
      background_(options.cosmology),
      stepping_(options.stepping),
      first_eta_(options.eta.value_or(default_eta(stepping_))),
      box_(options.gravity.box) {}

/// Collective.
Rungs::Pace Rungs::pace(ParticleFlags const& is_active) {
  Domain& domain = system_->domain();
  Bodies const& bodies = domain.bodies();
  bool const is_dynamical = stepping_ == Stepping::dynamical;
  double* rates = nullptr;
  if (is_dynamical || (stepping_ == Stepping::acceleration && bodies.least_softening == 0)) {
    ParticleFlags chosen = is_active;
    if (!is_dynamical) {
      std::uint8_t* const flags = point_masses_.reserve_with_headroom(bodies.count + 1);
      flag_point_masses(system_->exec(), bodies, is_active.data(), flags);
      chosen = ParticleFlags(flags, bodies.count);
    }
    rates = rates_.reserve_with_headroom(bodies.count + 1);
    domain.dynamical_rates(chosen, DeviceView<double>(rates, bodies.count));
  }
  double spacing = 0.1 / std::cbrt(static_cast<double>(domain.total_count()));
  for (double const side : box_.value_or(Vector3{1, 1, 1})) spacing *= std::cbrt(side);
  return {bodies, rates, is_dynamical, spacing, box_.has_value()};
}

double Rungs::natural_step(double s) {
  ParticleArrays const arrays = system_->arrays();
  Pace const now = pace({});
  std::optional<Survey> own;
  if (arrays.count > 0) own = survey(system_->exec(), arrays, now);
  Survey const all = system_->ranks().combine(own).value_or(Survey{});
  double const step = stepping_ == Stepping::fixed
                          ? eta_ / std::sqrt(all.highest)
                          : 4 * eta_ * std::exp(-0.5 * all.sum_of_logs / all.count);
  return step / std::sqrt(background_.rate_scale(s));
}

/// Leaves on the device, for the rungs from `active` down, those that end and start at s.
double const* Rungs::half_kicks(double s, double span, int active) {
  std::array<double, 2 * rung_count> kicks{};
  for (int rung = active; rung < rung_count; ++rung) {
    double const half = std::ldexp(span, -rung - 1);
    kicks[rung] = background_.kick(s - half, half);
    kicks[rung_count + rung] = background_.kick(s, half);
  }
  return kicks_.upload(system_->exec(), kicks);
}

/// Returns a bit for each rung that the active particles now occupy.
std::uint32_t Rungs::turn(double s, double span, std::uint32_t tick,
                          ParticleFlags const& is_active) {
  ParticleArrays const arrays = system_->arrays();
  Exec const& exec = system_->exec();
  Active const active = Active::list(exec, listing_, arrays.count, is_active.data());
  Pace const paced = pace(is_active);
  std::optional<Census> own;
  if (active.count > 0) {
    int const rung = active_rung(tick);
    FieldWork* const works =
        arrays.has_external() ? works_.reserve_with_headroom(arrays.count) : nullptr;
    turn_active(exec, arrays, active, paced,
                {rung, tick == 0, half_kicks(s, span, rung),
                 std::pow(span / eta_, 2) * background_.rate_scale(s), works});
    own = take_census(exec, census_, arrays.rung, active, system_->domain().labels().data(), works);
    field_work_.include(own->work);
  }
  Census const all = system_->ranks().combine(own).value_or(Census{0, nobody, 1, {}});
  if (all.occupied >> rung_count != 0) {
    throw Breakdown("at time " + std::to_string(background_.time(s)) + ", the particle with id " +
                    std::to_string(all.too_fast) +
                    " needs a step under 2^-30 of --dt; give more --softening or a shorter --dt");
  }
  particle_steps_ += all.count;
  return all.occupied;
}

void Rungs::note_work(Kick const& kick) {
  field_work_.include(field_work_of(system_->exec(), adding_work_, system_->arrays(), kick));
}

Kick Rungs::advance(double s, double span, Evaluate const& evaluate) {
  Exec const& exec = system_->exec();
  particle_steps_ = 0;
  field_work_ = {};
  if (stepping_ == Stepping::fixed) {
    Kick const opening{background_.kick(s, span / 2)};
    note_work(opening);
    kick_and_drift(exec, system_->arrays(), opening.for_all, background_.drift(s, span));
    particle_steps_ = system_->domain().total_count();
    return {background_.kick(s + span / 2, span / 2)};
  }

  double const tick_length = span / whole_step;
  std::uint32_t occupied = turn(s, span, 0, {});
  for (std::uint32_t tick = 0;;) {
    std::uint32_t const ticks = whole_step >> (std::bit_width(occupied) - 1);
    double const drift = background_.drift(s + tick * tick_length, ticks * tick_length);
    tick += ticks;
    int const active = active_rung(tick);
    std::uint32_t const waiting = occupied & ((std::uint32_t{1} << active) - 1);
    ParticleArrays const arrays = system_->arrays();
    // One more than the count, so that a rank without particles has flags too.
    std::uint8_t* const flags =
        waiting != 0 ? flags_.reserve_with_headroom(arrays.count + 1) : nullptr;
    drift_and_flag(exec, arrays, drift, active, flags);
    ParticleFlags const is_active(flags, flags != nullptr ? arrays.count : 0);
    if (tick == whole_step) return {0, half_kicks(s + span, span, 0)};
    evaluate(background_.time(s + tick * tick_length), is_active);
    occupied = waiting | turn(s + tick * tick_length, span, tick, is_active);
  }
}

}  // namespace infall
