#include <infall/solver.hpp>

#include "core/device_choice.hpp"
#include "core/runtime.hpp"
#include "distributed/domain.hpp"
#include "distributed/force_outlet.hpp"
#include "gravity/accuracy/inaccurate.hpp"
#include "gravity/device_particles.hpp"

namespace infall {
namespace {

/// The solver audits itself once in this many moves, as a simulation does in as many steps.
constexpr int moves_per_review = 64;

}  // namespace

struct Solver::State {
  State(SolverOptions settings, Communicator communicator, Execution const& execution)
      : exec(start_runtime(communicator, execution)),
        options(std::move(settings)),
        ranks(std::move(communicator)) {}

  Exec exec;
  SolverOptions options;
  Communicator ranks;
  Intake intake{exec, ranks};
  std::optional<Domain> domain;
  std::size_t count = 0;
  bool has_forces = false;
  bool has_tides = false;  ///< Along with those.
  bool has_moved = false;
  int unaudited_moves = 0;

  void forget_particles() {
    enter_runtime();
    domain.reset();
    count = 0;
    has_forces = has_moved = false;
    unaudited_moves = 0;
  }

  Domain& with_particles() {
    enter_runtime();
    if (!domain) throw InputError("the solver has no particles; call set_particles first");
    return *domain;
  }

  /// The softening that the options give to particles of type 1, in place of their own.
  [[nodiscard]] std::optional<double> imposed_softening() const {
    auto const of_type = options.type_softening.find(1);
    return of_type != options.type_softening.end() ? of_type->second : options.softening;
  }

  Evaluation evaluate(Tides tides) {
    has_forces = false;
    Domain& particles = with_particles();
    Evaluation const report =
        has_moved ? particles.evaluate_after_move(++unaudited_moves >= moves_per_review, tides)
                  : particles.evaluate(false, tides);
    if (report.audit || unaudited_moves >= moves_per_review) unaudited_moves = 0;
    has_forces = true;
    has_tides = tides == Tides::with;
    has_moved = false;
    return report;
  }

  Domain& with_forces(Tides tides = Tides::without) {
    bool const is_current = has_forces && (has_tides || tides == Tides::without);
    // A caller who has not seen the evaluation's report could not know of a miss.
    if (!is_current && !evaluate(tides).is_accurate) {
      has_forces = false;
      throw Inaccurate();
    }
    return with_particles();
  }
};

Solver::Solver(SolverOptions const& options) : Solver(options, Communicator()) {}

Solver::Solver(SolverOptions const& options, Communicator const& ranks)
    : Solver(options, ranks, {}) {}

Solver::Solver(SolverOptions const& options, Communicator const& ranks,
               Execution const& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, ranks, execution);
}

Solver::Solver(Solver&&) noexcept = default;

Solver& Solver::operator=(Solver&& other) noexcept {
  Solver taken(std::move(other));
  state_.swap(taken.state_);
  return *this;
}

Solver::~Solver() { abandon_if_runtime_stopped(state_); }

void Solver::set_particles(Particles const& particles) {
  State& state = *state_;
  state.forget_particles();
  state.domain.emplace(state.exec, state.ranks, state.options, particles, false);
  state.count = particles.size();
}

void Solver::set_particles(InputArray const& positions, InputArray const& masses,
                           InputArray const& softenings) {
  State& state = *state_;
  state.forget_particles();
  // Its copies of host arrays are not worth keeping, unless the particles come to move.
  Intake intake(state.exec, state.ranks);
  ArrayParticles share = intake.particles(positions, masses, softenings);
  if (std::optional<double> const length = state.imposed_softening())
    share.totals.least_softening = share.totals.most_softening = *length;
  state.domain.emplace(state.exec, state.ranks, state.options, share);
  state.count = share.count;
}

void Solver::move_particles(InputArray const& positions, InputArray const& masses,
                            InputArray const& softenings) {
  State& state = *state_;
  Domain& domain = state.with_particles();
  ArrayParticles share = state.intake.particles(positions, masses, softenings, state.count);
  if (share.has_softenings && !state.options.type_softening.empty()) {
    throw InputError("with --type-softening, new softenings need set_particles");
  }
  if (state.options.softening) share.has_softenings = false;
  domain.move_to(share);
  state.has_forces = false;
  state.has_moved = true;
}

std::size_t Solver::size() const { return state_->count; }

Evaluation Solver::evaluate() { return state_->evaluate(Tides::without); }

Evaluation Solver::evaluate_with_tides() { return state_->evaluate(Tides::with); }

std::vector<Force> Solver::forces() {
  return state_->with_forces().forces(state_->options.gravitational_constant);
}

void Solver::write_forces(OutputArray const& accelerations, OutputArray const& potentials) {
  state_->with_forces().write_forces({accelerations, potentials},
                                     state_->options.gravitational_constant);
}

double Solver::potential_energy() { return state_->with_forces().potential_energy(); }

ErrorPercentiles Solver::check(std::size_t samples) { return state_->with_forces().check(samples); }

std::vector<Force> Solver::forces_at(std::span<Vector3 const> points) {
  return state_->with_particles().forces_at(points, state_->options.gravitational_constant);
}

void Solver::write_forces_at(InputArray const& points, OutputArray const& accelerations,
                             OutputArray const& potentials) {
  Domain& domain = state_->with_particles();
  domain.write_forces_at(state_->intake.points(points), {accelerations, potentials},
                         state_->options.gravitational_constant);
}

void Solver::write_tides(OutputArray const& tides) {
  state_->with_forces(Tides::with).write_tides(tides, state_->options.gravitational_constant);
}

Evaluation Solver::write_tides_at(InputArray const& points, OutputArray const& tides,
                                  OutputArray const& accelerations, OutputArray const& potentials) {
  Domain& domain = state_->with_particles();
  return domain.write_tides_at(state_->intake.points(points), tides, {accelerations, potentials},
                               state_->options.gravitational_constant);
}

Evaluation Solver::write_gradients(Cotangents const& cotangents, Gradients const& gradients) {
  return state_->with_particles().write_gradients(nullptr, cotangents, gradients,
                                                  state_->options.gravitational_constant);
}

Evaluation Solver::write_gradients_at(InputArray const& points, Cotangents const& cotangents,
                                      Gradients const& gradients) {
  Domain& domain = state_->with_particles();
  ArrayParticles const targets = state_->intake.points(points);
  return domain.write_gradients(&targets, cotangents, gradients,
                                state_->options.gravitational_constant);
}

ErrorPercentiles Solver::check_at(std::span<Vector3 const> points, std::span<Force const> forces,
                                  std::size_t samples) {
  Domain& domain = state_->with_particles();
  DeviceParticles targets;
  state_->ranks.together([&] {
    if (points.size() != forces.size()) throw InputError("check_at needs one force for each point");
    targets.upload(state_->exec, points);
  });
  double const g = state_->options.gravitational_constant;
  return domain.check_at(targets.bodies(), samples, [&](int row) {
    auto const [x, y, z] = forces[row].acceleration;
    return Quad<double>{x / g, y / g, z / g, forces[row].potential / g};
  });
}

}  // namespace infall
