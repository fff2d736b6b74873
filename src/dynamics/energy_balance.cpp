#include "dynamics/energy_balance.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "dynamics/breakdown.hpp"
#include "dynamics/integrators.hpp"

namespace infall {
namespace {

/// An energy whose terms cancel counts as at least this share of their sizes.
constexpr double least_share = 0.1;
/// Eta is halved when the error passes this, and again each time that it doubles. A halving slows
/// the drift four to eight times.
constexpr double first_halving_error = 5e-4;
/// A comoving run's error is up to 5e-4 at any eta, from summing the expansion's work in big steps.
constexpr double first_comoving_halving_error = 2e-3;
constexpr int most_halvings = 3;
/// Steps by acceleration are far shorter than a smooth field needs. Eta is doubled, to about what
/// ChaNGa and GADGET take, if the first big step errs by less than the first of these, and stays so
/// until the error passes the second.
constexpr double doubling_error = 1e-6;
constexpr double most_error_while_doubled = 4e-6;

double bulk_energy(ConservedSums const& sums) {
  return sums.mass > 0 ? 0.5 * dot(sums.momentum * (1 / sums.mass), sums.momentum) : 0;
}

double own_scale(ConservedSums const& sums) {
  double const kinetic = std::max(sums.kinetic - bulk_energy(sums), 0.0);
  return std::max(std::abs(kinetic + sums.potential), least_share * (kinetic - sums.potential));
}

char const* remedy(SimulationOptions const& options) {
  if (options.integrator == Integrator::hybrid) {
    return "give a smaller --eta and --accuracy, or --integrator hermite4";
  }
  if (options.integrator != Integrator::leapfrog) {
    return "the steps are too long, most likely for a close pair; give --softening or a smaller "
           "--eta";
  }
  if (options.stepping == Stepping::fixed) {
    return "the step is too long; leave out --fixed-step, or give a shorter --dt";
  }
  if (options.gravity.theta) return "give a smaller --theta or --eta";
  return "the steps are too long; give a small --eta, such as 0.01, or more --softening";
}

}  // namespace

/// a^2 times the total energy, which only expansion and escapers change (Layzer and Irvine).
double EnergyBalance::scaled_energy(ConservedSums const& sums) const {
  return sums.kinetic + a() * sums.potential + a() * sums.external;
}

double EnergyBalance::magnitude(ConservedSums const& sums) const {
  return sums.kinetic + a() * (std::abs(sums.potential) + std::abs(sums.external));
}

void EnergyBalance::note_new_particles(ConservedSums const& before, ConservedSums const& after) {
  history_->first_energy += scaled_energy(after) - scaled_energy(before);
  double const energy = std::abs(scaled_energy(after));
  history_->energy_scale =
      energy != 0 ? std::max(energy, least_share * magnitude(after)) : magnitude(after);
  if (history_->own_energy_scale > 0 && own_scale(after) > 0) {
    history_->own_energy_scale = own_scale(after);
  }
}

void EnergyBalance::note_escapers(ConservedSums const& before, ConservedSums const& after) {
  history_->escaped_energy += scaled_energy(before) - scaled_energy(after);
}

/// Whether the system has an orbit that could hide its own energy, and is denser than the tide.
bool EnergyBalance::is_satellite(ConservedSums const& sums) const {
  if (options_->cosmology || options_->gravity.box || !(sums.potential < 0)) return false;
  if (options_->external_fields.empty() && !options_->field_function) {
    return bulk_energy(sums) > own_scale(sums);
  }
  double const gm = options_->gravity.gravitational_constant * sums.mass;
  double const virial_radius = gm * (sums.mass / (-2 * sums.potential));
  return gm / std::pow(virial_radius, 3) > sums.tide / sums.mass;
}

void EnergyBalance::note_step(ConservedSums const& before, ConservedSums const& after,
                              FieldWork const& work, double end) {
  // In a box the potential energy grows about as a^2, and in a bound system as a.
  double const last = background_.expansion(end);
  double const weight = options_->gravity.box ? (2 * a() + last) / (3 * (a() + last)) : 0.5;
  history_->expansion_work += (last - a()) * std::lerp(before.potential + before.external,
                                                       after.potential + after.external, weight);
  history_->field_work += work.input;
  if (!is_satellite(before)) return;

  if (history_->own_energy_scale == 0) history_->own_energy_scale = own_scale(before);
  // Self-gravity's errors leave a little momentum, whose energy depends on the frame.
  Triple<double> const stray_momentum = after.momentum - before.momentum - work.impulse;
  Triple<double> const velocity = (before.momentum + after.momentum) * (0.5 / before.mass);
  history_->own_energy_drift += (after.kinetic - before.kinetic) - work.energy +
                                (after.potential - before.potential) -
                                dot(velocity, stray_momentum);
}

double EnergyBalance::total_scale(ConservedSums const& now) const {
  if (options_->cosmology) return magnitude(now);
  // An external potential's zero is arbitrary, so the first energy may say nothing of the orbits.
  bool const has_field = !options_->external_fields.empty() || options_->field_function;
  return std::max({history_->energy_scale, has_field ? least_share * now.kinetic : 0,
                   least_share * std::abs(history_->field_work)});
}

double EnergyBalance::total_error(ConservedSums const& now) const {
  double const kept = scaled_energy(now) + history_->escaped_energy - history_->expansion_work -
                      history_->field_work;
  double const scale = total_scale(now);
  return scale == 0 ? 0 : std::abs(kept - history_->first_energy) / scale;
}

double EnergyBalance::own_error() const {
  double const scale = history_->own_energy_scale;
  return scale == 0 ? 0 : std::abs(history_->own_energy_drift) / scale;
}

double EnergyBalance::error(ConservedSums const& now) const {
  return std::max(total_error(now), own_error());
}

/// The share of the total's scale by which the solver's promise lets two potential energies differ.
double EnergyBalance::solver_noise(ConservedSums const& now) const {
  SolverOptions const& gravity = options_->gravity;
  if (!entry_of(options_->integrator).uses_solver || total_scale(now) == 0) return 0;
  double energy = std::abs(now.potential);
  if (gravity.box) {
    auto const [x, y, z] = *gravity.box;
    double const side = std::cbrt(x) * std::cbrt(y) * std::cbrt(z);
    energy = std::max(energy, 0.01 * gravity.gravitational_constant * now.mass / side * now.mass);
  }
  return 0.2 * gravity.accuracy * a() * energy / total_scale(now);
}

/// The caller's field may change with time, and the total energy with it.
double EnergyBalance::judged_error(ConservedSums const& now) const {
  return options_->field_function ? own_error() : error(now);
}

void EnergyBalance::allow_longer_steps(bool is_allowed) {
  allows_longer_steps_ = is_allowed;
  if (!is_allowed) history_->eta_halvings = std::max(history_->eta_halvings, 0);
}

void EnergyBalance::adapt_steps(ConservedSums const& now) {
  // With an opening angle, the error may be the forces', which shorter steps would not lessen.
  if (options_->integrator != Integrator::leapfrog || options_->stepping == Stepping::fixed ||
      options_->eta || options_->gravity.theta) {
    return;
  }
  double const drift = judged_error(now);
  int& halvings = history_->eta_halvings;
  if (allows_longer_steps_ && history_->steps == 1 && drift < doubling_error) {
    halvings = -1;
  }
  if (halvings < 0 && drift > most_error_while_doubled) halvings = 0;
  if (halvings < 0 || drift <= solver_noise(now)) return;
  double const first = options_->cosmology ? first_comoving_halving_error : first_halving_error;
  while (halvings < most_halvings && drift > std::ldexp(first, halvings)) ++halvings;
}

void EnergyBalance::require_kept(ConservedSums const& now) const {
  double const usual = entry_of(options_->integrator).max_energy_error;
  double const limit = options_->max_energy_error.value_or(usual + solver_noise(now));
  double const judged = judged_error(now);
  if (judged <= limit && std::isfinite(scaled_energy(now))) return;

  std::ostringstream text;
  text.precision(7);
  text << "at t = " << history_->time;
  text.precision(2);
  if (!std::isfinite(scaled_energy(now))) {
    text << ", the energy is " << scaled_energy(now) << "; give --softening or a shorter --dt";
    throw Breakdown(text.str());
  }
  text << ", the energy error is " << judged << ", past the --max-energy-error of " << limit << ": "
       << remedy(*options_);
  throw EnergyDrift(text.str());
}

}  // namespace infall
