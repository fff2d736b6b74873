#include <cmath>
#include <infall/simulation.hpp>

#include "core/arrays/triples.hpp"
#include "core/arrays/validate.hpp"
#include "core/device_choice.hpp"
#include "core/region.hpp"
#include "dynamics/background.hpp"
#include "dynamics/energy_balance.hpp"
#include "dynamics/fields/kinds.hpp"
#include "dynamics/fields/moving_fields.hpp"
#include "dynamics/membership.hpp"
#include "dynamics/method.hpp"
#include "dynamics/scheme.hpp"
#include "gravity/accuracy/inaccurate.hpp"

namespace infall {
namespace {

/// A time this close to a whole number of steps, in steps, counts as that number.
constexpr double step_slack = 1e-9;

}  // namespace

struct Simulation::State {
  State(Particles const& share, SimulationOptions settings, Communicator sharing)
      : asked(std::move(settings)),
        ranks(std::move(sharing)),
        history{options.start_time, options.start_time} {
    start_with(share);
  }

  State(SavedSimulation const& saved, SimulationOptions settings, Communicator sharing)
      : asked(std::move(settings)),
        ranks(std::move(sharing)),
        history(saved.history),
        scheme(entry_of(options.integrator).resume(context(), saved)) {
    balance.require_kept(totals());
  }

  [[nodiscard]] SchemeContext context() { return {ranks, options, history, phases, fields}; }

  /// Puts these particles in place of any others, unless they are refused.
  void start_with(Particles const& share) {
    require_same_columns(share, ranks);
    SimulationOptions before = std::exchange(options, with_method_chosen(asked, share, ranks));
    std::unique_ptr<Scheme> started;
    try {
      started = checked_scheme(share);
    } catch (Error const&) {
      options = std::move(before);
      throw;
    }
    balance.note_new_particles(scheme ? totals() : ConservedSums{}, started->totals());
    balance.allow_longer_steps(does_energy_see_all(options, share, ranks));
    scheme = std::move(started);
    history.time_step = options.time_step ? *options.time_step : scheme->choose_step();
  }

  [[nodiscard]] std::unique_ptr<Scheme> checked_scheme(Particles const& share) {
    std::unique_ptr<Scheme> started = entry_of(options.integrator).start(context(), share);
    if (!std::isfinite(started->totals().external)) {
      throw InputError("a particle lies at the singular centre of an --external field; move it");
    }
    if (!started->last_evaluation().is_accurate) throw Inaccurate();
    return started;
  }

  [[nodiscard]] ConservedSums const& totals() const { return scheme->totals(); }
  [[nodiscard]] double a() const { return background.expansion(history.time); }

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
    ConservedSums const before = totals();
    require_paths_to_reach(options.external_fields, end);
    fields.cover(history.time, end);
    is_in_step = true;
    Scheme& stepped = entered();
    Region const region("infall::dynamics::step");
    FieldWork work = stepped.step_to(end);
    mergers = stepped.take_mergers();
    for (Merger const& merger : mergers) {
      balance.note_merger(merger);
      work.energy -= merger.energy;
    }
    balance.note_step(before, totals(), work, end);
    history.time = end;
    ++history.steps;
    if (options.escape_radius) remove_escapers();
    if (!stepped.last_evaluation().is_accurate) throw Inaccurate();
    balance.adapt_steps(totals());
    balance.require_kept(totals());
    is_in_step = false;
  }

  void remove_escapers() {
    bool const has_centre = options.escape_centre == EscapeCentre::mass && totals().mass > 0;
    Triple<double> const centre = totals().moment * (has_centre ? 1 / totals().mass : 0);
    ConservedSums const before = totals();
    escapers = scheme->remove_outside(centre, *options.escape_radius);
    balance.note_escapers(before, totals());
  }

  SimulationOptions asked;
  SimulationOptions options = asked;  ///< With the method that suits the present particles.
  Communicator ranks;
  Background background{options.cosmology};
  History history;
  PhaseSeconds phases;
  MovingFields fields{options, history.time};
  EnergyBalance balance{options, history};
  std::unique_ptr<Scheme> scheme;
  Particles escapers;
  std::vector<Merger> mergers;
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
  state_->check_is_whole();
  if (time != this->time()) state_->step_to(state_->next_time(time));
}

void Simulation::advance_to(double time) {
  state_->check_is_whole();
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

void Simulation::update(std::span<double const> masses, std::span<Vector3 const> velocities,
                        std::span<double const> radii) {
  state_->check_is_whole();
  state_->start_with(with_values(state_->ranks, particles(), masses, velocities, radii));
}

double Simulation::next_time(double time) const {
  return time == this->time() ? time : state_->next_time(time);
}

SimulationOptions const& Simulation::options() const { return state_->options; }

double Simulation::time() const { return state_->history.time; }

double Simulation::time_step() const { return state_->history.time_step; }

std::uint64_t Simulation::steps() const { return state_->history.steps; }

std::uint64_t Simulation::substeps() const { return state_->history.substeps; }

std::uint64_t Simulation::particle_steps() const { return state_->history.particle_steps; }

int Simulation::eta_halvings() const { return state_->history.eta_halvings; }

PhaseSeconds const& Simulation::phase_seconds() const { return state_->phases; }

Diagnostics Simulation::diagnostics() const {
  ConservedSums const& totals = state_->totals();
  double const a = state_->a();
  return {.kinetic_energy = totals.kinetic / (a * a),
          .potential_energy = totals.potential / a,
          .momentum = vector3(totals.momentum),
          .angular_momentum = vector3(totals.angular_momentum),
          .external_energy = totals.external / a,
          .escaped_energy = state_->history.escaped_energy,
          .energy_error = state_->balance.error(totals),
          .mass = totals.mass,
          .count = state_->scheme->count(),
          .field_work = state_->history.field_work};
}

Evaluation const& Simulation::last_evaluation() const { return state_->scheme->last_evaluation(); }

ErrorPercentiles Simulation::check(std::size_t samples) const {
  return state_->entered().check(samples);
}

Particles Simulation::particles() const { return state_->entered().particles(); }

std::vector<Force> Simulation::forces() const { return state_->entered().forces(); }

std::vector<Vector3> Simulation::field_centres() const { return state_->fields.centres(time()); }

Particles const& Simulation::escapers() const { return state_->escapers; }

std::vector<Merger> const& Simulation::mergers() const { return state_->mergers; }

SavedSimulation Simulation::save() const { return state_->entered().save(); }

std::optional<ResidentParticles> Simulation::resident_particles() const {
  return state_->entered().resident_particles();
}

}  // namespace infall
