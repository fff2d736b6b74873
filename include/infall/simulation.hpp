#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <infall/cosmology.hpp>
#include <infall/external_field.hpp>
#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace infall {

/// One step for all, or block steps: each particle halves the big step until it is within
/// eta sqrt(1.4 softening / |a|), or within eta times its local dynamical time. `tidal` is the
/// first, less the part of a that neighbours share. `automatic` is `dynamical` if no particle is
/// softened, and else `tidal` in a comoving run and `acceleration` in any other.
enum class Stepping { fixed, acceleration, dynamical, tidal, automatic };

/// What an escaper's distance is measured from. Without mass, the first is the origin too.
enum class EscapeCentre { mass, origin };

/// Leapfrog uses the gravity options in full. The Hermite schemes, of fourth and sixth order, sum
/// all pairs directly, with Plummer softening, and give each particle a block step of its own.
/// `hybrid`, for many point masses, takes Hermite steps among neighbours and the rest from the
/// tree. `automatic` is a Hermite scheme for point masses, unless another option needs leapfrog.
enum class Integrator { leapfrog, hermite4, hermite6, hybrid, automatic };

/// Fills `forces` with the acceleration and potential at `positions`, which are in host memory and
/// in no particular order. What it throws passes through the step, and ends the simulation.
class FieldFunction {
 public:
  using Vectors = std::span<Vector3 const>;

  FieldFunction() = default;
  // NOLINTBEGIN(google-explicit-constructor): it is assigned to as a std::function is.
  FieldFunction(std::nullptr_t) {}
  /// From function(time, positions, forces).
  template <std::invocable<double, Vectors, std::span<Force>> Function>
  FieldFunction(Function function) : of_positions_(std::move(function)) {}
  /// From function(time, positions, velocities, forces).
  template <std::invocable<double, Vectors, Vectors, std::span<Force>> Function>
  FieldFunction(Function function) : of_motions_(std::move(function)) {}
  // NOLINTEND(google-explicit-constructor)

  explicit operator bool() const { return of_positions_ || of_motions_; }
  [[nodiscard]] bool takes_velocities() const { return static_cast<bool>(of_motions_); }

  /// Calls the function, with the velocities if it takes them.
  void call(double time, Vectors positions, Vectors velocities, std::span<Force> forces) const {
    if (of_motions_) return of_motions_(time, positions, velocities, forces);
    of_positions_(time, positions, forces);
  }

 private:
  std::function<void(double, Vectors, std::span<Force>)> of_positions_;
  std::function<void(double, Vectors, Vectors, std::span<Force>)> of_motions_;
};

struct SimulationOptions {
  SolverOptions gravity{};
  /// The length of a big step, positive whichever way time runs. Unset: chosen at the start.
  std::optional<double> time_step{};
  double start_time = 0;

  Stepping stepping = Stepping::automatic;  ///< For leapfrog.
  /// Unset: 0.1 by acceleration or tide, 0.03 by dynamical time, 0.01 for hybrid and hermite4,
  /// and 0.2 for hermite6. Where one mass dominates, the last two are 0.0002 and 0.05.
  std::optional<double> eta{};

  /// Makes positions and softenings comoving, and velocities peculiar (a dx/dt). Times are then
  /// expansion factors a, and the step is one in ln a.
  std::optional<Cosmology> cosmology{};
  /// The expansion factor from which softenings keep their physical length.
  std::optional<double> physical_softening_from{};

  std::vector<ExternalField> external_fields{};
  /// Particles that end a big step further out than this are removed.
  std::optional<double> escape_radius{};
  EscapeCentre escape_centre = EscapeCentre::mass;

  Integrator integrator = Integrator::automatic;
  /// A field of the caller's own, added to `external_fields`. Needs a `time_step`.
  FieldFunction field_function{};

  /// By type: comoving softenings are cut so that their physical length stays within this.
  std::map<int, double> max_physical_softening{};
  /// A step that ends with a larger `energy_error` throws Error. Unset: 0.01 for leapfrog, and 1e-4
  /// for the others.
  std::optional<double> max_energy_error{};
};

/// Throws InputError for a value out of range, naming the option as the command line spells it.
void validate(SimulationOptions const& options);

/// The conserved quantities. Angular momentum is about the origin. In a comoving run the energies
/// are the peculiar ones, and the momenta are those of a^2 dx/dt.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;  ///< Of self-gravity.
  Vector3 momentum{};
  Vector3 angular_momentum{};
  double external_energy = 0;
  double escaped_energy = 0;  ///< What removing escapers has taken from the total so far.
  /// The relative change since the start that escapers, expansion and `field_work` do not account
  /// for. For a satellite, or a system that moves as a whole, it is at least that of its own
  /// energy.
  double energy_error = 0;
  double mass = 0;
  std::uint64_t count = 0;
  /// What external fields have added to the total so far, by moving, growing or dragging.
  double field_work = 0;

  [[nodiscard]] double total_energy() const {
    return kinetic_energy + potential_energy + external_energy;
  }
};

/// The seconds that the solver has spent in each of its phases, as in Evaluation.
struct PhaseSeconds {
  double tree = 0;
  double upward = 0;
  double far = 0;
  double near = 0;
  double exchange = 0;  ///< Between ranks, and of the nearest periodic images.
};

/// Except with leapfrog, point masses with a column of this name merge when they touch.
inline constexpr char const* radius_column = "Radius";

/// Two stars that touched. The heavier goes on, with their mass, momentum and volume.
struct Merger {
  double time;
  std::uint64_t id;
  std::uint64_t lost_id;
  double lost_mass;
  // Of the star that they make.
  double mass;
  Vector3 position;
  Vector3 velocity;
  double energy;  ///< What the merger took from the total.
};

/// A rank's part of a checkpoint. Only the program `infall` can use one.
struct SavedSimulation;
/// A rank's particles where they lie on the device. Only Infall's own analysis can use them.
struct ResidentParticles;

/// An N-body system on the device. After a step has thrown, it takes no more, but one that only
/// lost energy or accuracy has ended, and its state can be read.
class Simulation {
 public:
  /// Copies the particles to the device and computes the first forces.
  explicit Simulation(Particles particles, SimulationOptions const& options = {});
  /// Every rank then calls every member. Each gives and gets its share of the rows; all else is
  /// about all ranks' particles.
  Simulation(Particles share, SimulationOptions const& options, Communicator const& ranks);
  /// Goes on from what `save` gave, which has the start time and the step too.
  Simulation(Communicator const& ranks, SavedSimulation const& saved, SimulationOptions options);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Takes one big step, forwards or backwards, to the next whole number of steps from the start or
  /// exactly to `time`, whichever is nearer. Does nothing at `time`.
  void step_towards(double time);
  /// Steps until `time()` equals `time`.
  void advance_to(double time);
  /// These two change the system between steps, and compute the forces anew. The energy that they
  /// bring or take does not count as an error. New particles come after all others; without ids
  /// they are numbered on from the largest. An id that is absent is an InputError.
  void add(Particles const& particles);
  void remove(std::span<std::uint64_t const> ids);
  /// Likewise gives the particles new values, in the order of `particles()`. An empty span leaves
  /// them as they are.
  void update(std::span<double const> masses, std::span<Vector3 const> velocities = {},
              std::span<double const> radii = {});
  /// Where a step towards `time` would end. Here `time` may be infinite.
  [[nodiscard]] double next_time(double time) const;

  /// Those given, with the integrator, the stepping and any eta that were chosen for the particles.
  [[nodiscard]] SimulationOptions const& options() const;
  [[nodiscard]] double time() const;
  [[nodiscard]] double time_step() const;
  /// The big steps so far, the sub-steps that made them up, and the steps of single particles.
  [[nodiscard]] std::uint64_t steps() const;
  [[nodiscard]] std::uint64_t substeps() const;
  [[nodiscard]] std::uint64_t particle_steps() const;
  /// How often leapfrog has halved an eta that the caller left unset, to keep the energy. It is -1
  /// while a well-kept energy allows twice the default.
  [[nodiscard]] int eta_halvings() const;

  /// Of this object's steps. All are 0 for a Hermite scheme, which has no such phases.
  [[nodiscard]] PhaseSeconds const& phase_seconds() const;

  [[nodiscard]] Diagnostics diagnostics() const;
  /// Its `audit` and `is_accurate` cover the whole of the last big step.
  [[nodiscard]] Evaluation const& last_evaluation() const;
  /// Compares a sample of the present forces with a direct sum in double.
  [[nodiscard]] ErrorPercentiles check(std::size_t samples = 4096) const;
  /// The present state in input order, with the softenings in force, before any cosmic scaling.
  [[nodiscard]] Particles particles() const;
  /// In the same order, with the external fields. In a comoving run, for the comoving positions.
  [[nodiscard]] std::vector<Force> forces() const;
  /// Where the external fields with a path or an orbit are now, one for each rigid body.
  [[nodiscard]] std::vector<Vector3> field_centres() const;
  /// The positions, masses, velocities and ids of those that the last step removed.
  [[nodiscard]] Particles const& escapers() const;
  /// Those of the last step, in order of time.
  [[nodiscard]] std::vector<Merger> const& mergers() const;

  [[nodiscard]] SavedSimulation save() const;
  /// Until the next change. Unset for an integrator that keeps them in another form.
  [[nodiscard]] std::optional<ResidentParticles> resident_particles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall
