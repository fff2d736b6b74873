#include "dynamics/leapfrog/rungs.hpp"

#include <cmath>
#include <numbers>
#include <string>
#include <tuning.hpp>

#include "dynamics/breakdown.hpp"

namespace infall {
namespace {

/// Of the mean mass. Few particles can be this heavy.
constexpr double heavy_share = 32;

double default_eta(SimulationOptions const& options) {
  if (options.stepping == Stepping::fixed) return 0.2 / std::sqrt(1.4);
  return options.stepping == Stepping::dynamical ? 0.03 : 0.1;
}

}  // namespace

Rungs::Rungs(SteppedSystem& system, SimulationOptions const& options, History& history)
    : system_(&system),
      options_(&options),
      history_(&history),
      background_(options.cosmology),
      first_eta_(options.eta.value_or(default_eta(options))),
      pacer_(system, options) {}

double Rungs::natural_step(double s) {
  RateSurvey const all = system_->ranks().combine(
      turns_.survey_rates(system_->exec(), system_->arrays(), pacer_.pace({})));
  double const step = options_->stepping == Stepping::fixed
                          ? first_eta_ / std::sqrt(all.highest)
                          : 4 * first_eta_ * std::exp(-0.5 * all.sum_of_logs / all.count);
  return step / std::sqrt(background_.rate_scale(s));
}

void Rungs::note_work(Kick const& kick) {
  field_work_.include(field_work_of(system_->exec(), adding_work_, system_->arrays(), kick));
}

double Rungs::mean_density() const {
  auto const [x, y, z] = *options_->gravity.box;
  return system_->bodies().total_mass / x / y / z;
}

/// Whether the particles are the matter of a comoving box, and so follow linear theory.
bool Rungs::holds_mean_density() const {
  if (!options_->cosmology || !options_->gravity.box) return false;
  double const expected = 3 * options_->cosmology->omega_matter *
                          std::pow(options_->cosmology->hubble_constant, 2) /
                          (8 * std::numbers::pi * options_->gravity.gravitational_constant);
  return std::abs(mean_density() - expected) < 0.02 * expected;
}

Kick Rungs::advance(double s, double span, Evaluate const& evaluate) {
  field_work_ = {};
  StepFactors const whole =
      holds_mean_density() ? background_.growth_factors(s, span) : background_.factors(s, span);
  if (options_->stepping != Stepping::fixed) {
    double const mean_mass =
        system_->bodies().total_mass / static_cast<double>(system_->total_count());
    return take_block_steps({s, span, whole, 0, heavy_share * mean_mass}, evaluate);
  }
  note_work({{whole.opening}});
  kick_and_drift(system_->exec(), system_->arrays(), whole.opening, whole.drift);
  ++history_->substeps;
  history_->particle_steps += system_->total_count();
  return {{whole.closing}};
}

Kick Rungs::take_block_steps(Step const& step, Evaluate const& evaluate) {
  step_ = step;
  RungChoice const first_choice = rung_choice(0, {});
  cap_ = choose_cap(first_choice);
  std::uint32_t occupied = std::max(turn(0, first_choice, {}), 1U);
  for (std::uint32_t tick = 0;;) {
    int const deepest = static_cast<int>(std::bit_width(occupied)) - 1;
    std::uint32_t const ticks = whole_step >> std::min(deepest, cap_);
    double const drift = background_.drift(step.at(tick), ticks * (step.span / whole_step));
    bool const is_parted = deepest > cap_;
    if (is_parted) {
      advance_fast(tick, evaluate);
    } else {
      ++history_->substeps;
    }
    tick += ticks;

    int const active = active_rung(tick);
    std::uint32_t const waiting = occupied & ((std::uint32_t{1} << active) - 1);
    int const bodies = system_->bodies().count;
    // One more than the count, so that a rank without particles has flags too.
    std::uint8_t* const flags = waiting != 0 ? flags_.reserve_with_headroom(bodies + 1) : nullptr;
    drift_and_flag(system_->exec(), system_->arrays(), {drift, drift * step.whole.drift_ratio},
                   active, flags, bodies);
    if (is_parted) fast_system_->give_back();
    if (tick == whole_step) return half_kicks(tick, false);

    ParticleFlags const is_active(flags, flags != nullptr ? bodies : 0);
    tick_ = tick;
    evaluate(*system_, background_.time(step.at(tick)), is_active);
    occupied = waiting | turn(tick, rung_choice(tick, is_active), is_active);
  }
}

/// Collective.
RungChoice Rungs::rung_choice(std::uint32_t tick, ParticleFlags const& is_active) {
  return {pacer_.pace(is_active),
          std::pow(step_.span / eta(), 2) * background_.rate_scale(step_.at(tick)),
          active_rung(tick), deepest_rung - step_.depth, step_.heavy_mass};
}

/// Collective.
int Rungs::choose_cap(RungChoice const& choice) {
  auto const& box = options_->gravity.box;
  ParticleArrays const arrays = system_->arrays();
  // A fast system has neither the caller's field function, nor the true velocities that friction
  // would need, nor the positions for a field in a box.
  if (options_->field_function || depends_on_velocity(*options_) ||
      (box && arrays.has_external())) {
    return deepest_rung;
  }

  Communicator const& ranks = system_->ranks();
  RungCounts counts;
  double speed2 = 0;
  double speed4 = 0;
  double least_speed2 = 0;
  for (Wishes const& wishes : ranks.gather(turns_.count_wishes(system_->exec(), arrays, choice))) {
    double from = 0;
    for (int rung = deepest_rung; rung >= 0; --rung) {
      from += wishes.of_rung[rung];
      counts.from[rung] += from;
      counts.at_busiest[rung] = std::max(counts.at_busiest[rung], from * ranks.size());
    }
    counts.heavy += wishes.heavy;
    speed2 += wishes.speed2;
    speed4 += wishes.speed4;
    least_speed2 += wishes.least_speed2;
  }
  // The speeds of particles that have yet to fall do not say how far ghosts must reach.
  if (box && speed2 < least_speed2 * background_.expansion(background_.time(step_.s))) {
    return deepest_rung;
  }
  SplitCosts costs{tuning::substep_latency * ranks.size(), box && !step_.is_fast};
  costs.is_on_mesh = costs.is_periodic && !ranks.any(system_->tree_order() != nullptr);
  if (costs.is_periodic) {
    // The mean density's own frequency bounds the slow step as an orbit's would, with a margin.
    double const rate = 4 * std::numbers::pi * arrays.g * mean_density();
    while (4 * rate * choice.urgency > std::ldexp(1, 2 * costs.least_cap)) ++costs.least_cap;
  }
  if (box) {
    costs.reach = FastSystem::reach(speed2, speed4, step_.whole.drift) / std::ranges::min(*box);
  }
  return cheapest_cap(counts, costs);
}

/// Of the step on `rung` that starts or ends on a tick.
double Rungs::half_kick(std::uint32_t tick, int rung, bool is_opening) const {
  if (rung == 0) return is_opening ? step_.whole.opening : step_.whole.closing;
  double const half = std::ldexp(step_.span, -rung - 1);
  return background_.kick(step_.at(tick) - (is_opening ? 0 : half), half);
}

/// For the rungs that are active on a tick, less what a larger system gives there.
Kick Rungs::half_kicks(std::uint32_t tick, bool is_opening) const {
  double given = is_opening ? step_.opening_given : step_.closing_given;
  if (tick % whole_step != 0) given = 0;
  Kick kick;
  for (int rung = active_rung(tick); rung <= deepest_rung; ++rung) {
    kick.by_rung[rung] =
        rung <= cap_ ? half_kick(tick, rung, is_opening) - given : kick.by_rung[cap_];
  }
  return kick;
}

/// Collective. Returns a bit for each rung that the active particles now occupy.
std::uint32_t Rungs::turn(std::uint32_t tick, RungChoice const& choice,
                          ParticleFlags const& is_active) {
  Census const own =
      turns_.turn(system_->exec(), system_->arrays(), system_->labels(),
                  {choice, is_active.data(), tick == 0, cap_,
                   tick == 0 ? Kick{} : half_kicks(tick, false), half_kicks(tick, true)});
  field_work_.include(own.work);
  Census const all = system_->ranks().combine(own);
  if (all.too_fast != Census::nobody) {
    throw Breakdown("at time " + std::to_string(background_.time(step_.at(tick))) +
                    ", the particle with id " + std::to_string(all.too_fast) +
                    " needs a step under 2^-30 of --dt; give more --softening or a shorter --dt");
  }
  history_->particle_steps += all.count;
  return all.occupied;
}

/// Collective. Takes those beyond the cap through the cap's step that starts on a tick.
void Rungs::advance_fast(std::uint32_t tick, Evaluate const& evaluate) {
  if (!fast_system_) {
    fast_system_ = std::make_unique<FastSystem>(*system_, options_->gravity, *history_);
    fast_rungs_ = std::make_unique<Rungs>(*fast_system_, *options_, *history_);
  }
  std::uint32_t const end = tick + (whole_step >> cap_);
  double const s = step_.at(tick);
  double const span = std::ldexp(step_.span, -cap_);
  Step const step{s,
                  span,
                  background_.factors(s, span),
                  step_.depth + cap_,
                  step_.heavy_mass,
                  true,
                  half_kick(tick, cap_, true),
                  half_kick(end, cap_, false)};

  FastSystem& fast = *fast_system_;
  fast.take(cap_, step.whole.drift);
  evaluate(fast, background_.time(s), {});
  fast_rungs_->field_work_ = {};
  Kick const closing = fast_rungs_->take_block_steps(step, evaluate);
  evaluate(fast, background_.time(step_.at(end)), {});
  fast_rungs_->note_work(closing);
  kick_all(fast.exec(), fast.arrays(), closing);
  field_work_.include(fast_rungs_->field_work_);
}

}  // namespace infall
