#include <cmath>
#include <infall/simulation.hpp>

#include "core/device_choice.hpp"
#include "core/region.hpp"
#include "core/triples.hpp"
#include "core/validate.hpp"
#include "dynamics/background.hpp"
#include "dynamics/membership.hpp"
#include "dynamics/scheme.hpp"

namespace infall {
namespace {

/// A time this close to a whole number of steps, in steps, counts as that number.
constexpr double step_slack = 1e-9;

}  // namespace

struct Simulation::State {
  State(Particles const& share, SimulationOptions settings, Communicator sharing)
      : options(std::move(settings)),
        ranks(std::move(sharing)),
        history{options.start_time, options.start_time} {
    start_with(share);
  }

  State(SavedSimulation const& saved, SimulationOptions settings, Communicator sharing)
      : options(std::move(settings)),
        ranks(std::move(sharing)),
        history(saved.history),
        scheme(entry_of(options.integrator).resume(context(), saved)) {}

  [[nodiscard]] SchemeContext context() { return {ranks, options, history}; }

  /// Puts these particles in place of any others, unless they are refused.
  void start_with(Particles const& share) {
    require_same_columns(share, ranks);
    std::unique_ptr<Scheme> started = entry_of(options.integrator).start(context(), share);
    if (!std::isfinite(started->totals().external)) {
      throw InputError("a particle lies at the singular centre of an --external field; move it");
    }
    double const energy_before = scheme ? scaled_energy() : 0;
    scheme = std::move(started);
    history.time_step = options.time_step ? *options.time_step : scheme->choose_step();
    history.first_energy += scaled_energy() - energy_before;
    history.energy_scale = scaled_energy() != 0 ? std::abs(scaled_energy()) : magnitude();
  }

  [[nodiscard]] ConservedSums const& totals() const { return scheme->totals(); }
  [[nodiscard]] double a() const { return background.expansion(history.time); }
  [[nodiscard]] double comoving_potential() const { return totals().potential + totals().external; }
  /// a^2 times the total energy, which only expansion and escapers change (Layzer and Irvine).
  [[nodiscard]] double scaled_energy() const {
    return totals().kinetic + a() * totals().potential + a() * totals().external;
  }
  [[nodiscard]] double magnitude() const {
    return totals().kinetic + a() * (std::abs(totals().potential) + std::abs(totals().external));
  }

  [[nodiscard]] double energy_error() const {
    double const kept = scaled_energy() + history.escaped_energy - history.expansion_work;
    double const scale = options.cosmology ? magnitude() : history.energy_scale;
    return scale == 0 ? 0 : std::abs(kept - history.first_energy) / scale;
  }

  /// Counted from the start, so that rounding does not build up.
  [[nodiscard]] double next_time(double goal) const {
    double const start = background.coordinate(history.start_time);
    double const now = background.coordinate(history.time);
    double const step = goal > history.time ? history.time_step : -history.time_step;
    double const slack = step_slack + 1e-15 * (std::abs(now) + std::abs(start)) / history.time_step;
    if (slack > 0.01) throw InputError("--dt is too small to advance the time; give a larger one");
    double const next = std::floor((now - start) / step + slack) + 1;
    bool const is_last =
        std::isfinite(goal) && next >= (background.coordinate(goal) - start) / step - slack;
    return is_last ? goal : background.time(start + next * step);
  }

  /// For work on the device, which any thread may ask for.
  [[nodiscard]] Scheme& entered() const {
    enter_runtime();
    return *scheme;
  }

  void check_is_whole() const {
    if (is_in_step) throw Error("a step of this simulation failed, so it cannot go on");
  }

  void step_to(double end) {
    check_is_whole();
    double const potential_before = comoving_potential();
    is_in_step = true;
    Scheme& stepped = entered();
    Region const region("infall::dynamics::step");
    stepped.step_to(end);
    history.expansion_work +=
        0.5 * (potential_before + comoving_potential()) * (background.expansion(end) - a());
    history.time = end;
    ++history.steps;
    if (options.escape_radius) remove_escapers();
    is_in_step = false;
  }

  void remove_escapers() {
    bool const has_centre = options.escape_centre == EscapeCentre::mass && totals().mass > 0;
    Triple<double> const centre = totals().moment * (has_centre ? 1 / totals().mass : 0);
    double const energy_before = scaled_energy();
    escapers = scheme->remove_outside(centre, *options.escape_radius);
    history.escaped_energy += energy_before - scaled_energy();
  }

  SimulationOptions options;
  Communicator ranks;
  Background background{options.cosmology};
  History history;
  std::unique_ptr<Scheme> scheme;
  Particles escapers;
  bool is_in_step = false;
};

Simulation::Simulation(Particles particles, SimulationOptions const& options)
    : Simulation(std::move(particles), options, Communicator()) {}

Simulation::Simulation(Particles share, SimulationOptions const& options,
                       Communicator const& ranks) {
  validate(options);
  state_ = std::make_unique<State>(share, options, ranks);
}

Simulation::Simulation(Communicator const& ranks, SavedSimulation const& saved,
                       SimulationOptions options) {
  options.start_time = saved.history.start_time;
  validate(options);
  state_ = std::make_unique<State>(saved, options, ranks);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() { abandon_if_runtime_stopped(state_); }

void Simulation::step_towards(double time) {
  if (!std::isfinite(time)) throw InputError("--t-end is not finite");
  if (time != this->time()) state_->step_to(state_->next_time(time));
}

void Simulation::advance_to(double time) {
  while (this->time() != time) step_towards(time);
}

void Simulation::add(Particles const& particles) {
  state_->check_is_whole();
  state_->start_with(with_particles(state_->ranks, this->particles(), particles));
}

void Simulation::remove(std::span<std::uint64_t const> ids) {
  state_->check_is_whole();
  state_->start_with(without_ids(state_->ranks, particles(), ids));
}

double Simulation::next_time(double time) const {
  return time == this->time() ? time : state_->next_time(time);
}

double Simulation::time() const { return state_->history.time; }

double Simulation::time_step() const { return state_->history.time_step; }

std::uint64_t Simulation::steps() const { return state_->history.steps; }

std::uint64_t Simulation::substeps() const { return state_->history.substeps; }

std::uint64_t Simulation::particle_steps() const { return state_->history.particle_steps; }

Diagnostics Simulation::diagnostics() const {
  ConservedSums const& totals = state_->totals();
  double const a = state_->a();
  return {.kinetic_energy = totals.kinetic / (a * a),
          .potential_energy = totals.potential / a,
          .momentum = vector3(totals.momentum),
          .angular_momentum = vector3(totals.angular_momentum),
          .external_energy = totals.external / a,
          .escaped_energy = state_->history.escaped_energy,
          .energy_error = state_->energy_error(),
          .mass = totals.mass,
          .count = state_->scheme->count()};
}

Evaluation const& Simulation::last_evaluation() const { return state_->scheme->last_evaluation(); }

ErrorPercentiles Simulation::check(std::size_t samples) const {
  return state_->entered().check(samples);
}

Particles Simulation::particles() const { return state_->entered().particles(); }

std::vector<Force> Simulation::forces() const { return state_->entered().forces(); }

Particles const& Simulation::escapers() const { return state_->escapers; }

SavedSimulation Simulation::save() const { return state_->entered().save(); }

}  // namespace infall
