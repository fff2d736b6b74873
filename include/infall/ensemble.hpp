#pragma once

#include <cstddef>
#include <cstdint>
#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace infall {

enum class EnsembleIntegrator {
  hermite,
  hermite_adaptive,
  rkck,
  wh,
  verlet,
  midpoint,
  gauss,
  regularised
};

/// What a monitor does when its condition becomes true. `merge` is for collisions: it logs one,
/// and the system goes on with the two bodies as one.
enum class Response { ignore, log, stop, both, merge };

/// Whether a system has a lane to itself or shares its bodies among a team of lanes.
enum class EnsembleMapping { automatic, lane, team };

/// Only active systems advance. `unresolved`: the step cannot follow the system.
enum class SystemStatus { active, disabled, ejected, encounter, collision, crossing, unresolved };

enum class EventKind {
  snapshot,
  ejection,
  encounter,
  collision,
  crossing,
  transit,
  occultation,
  radial_velocity
};

struct EnsembleOptions {
  EnsembleIntegrator integrator = EnsembleIntegrator::hermite_adaptive;
  /// The step, or the longest one if it adapts. Unset: from each system's first orbits.
  std::optional<double> time_step{};
  double min_time_step = 0;
  /// An adaptive step over the system's shortest time scale. Unset: 0.005 for adaptive Hermite,
  /// and a fixed step for Verlet.
  std::optional<double> eta{};
  double tolerance = 1e-13;  ///< Of the relative error of a Cash-Karp step.
  int gauss_stages = 6;
  double gravitational_constant = 1;
  /// Adds the first post-Newtonian terms among all bodies.
  std::optional<double> speed_of_light{};

  /// A body is ejected once it is this far from a heavier rest, receding and unbound.
  std::optional<double> escape_radius{};
  Response on_ejection = Response::both;
  /// Two planets have an encounter within this many mutual Hill radii.
  std::optional<double> hill_radii{};
  Response on_encounter = Response::both;
  /// Two bodies collide within the sum of their radii, or within this if it is more.
  double collision_distance = 0;
  Response on_collision = Response::both;
  Response on_crossing = Response::ignore;

  /// The observer is on the +z axis.
  bool transits = false;
  bool occultations = false;
  std::vector<double> radial_velocity_times{};
  /// Logs every system at the multiples of this time.
  std::optional<double> snapshot_interval{};
  bool megno = false;

  EnsembleMapping mapping = EnsembleMapping::automatic;
  /// The device's room for events. Systems pause while it is full, so no result depends on it.
  std::size_t event_buffer_bytes = std::size_t{1} << 25;
  /// The relative energy error past which `Ensemble::check` fails.
  double max_energy_error = 0.01;
};

/// Throws InputError for a value out of range, naming the option as the command line spells it.
void validate(EnsembleOptions const& options);

/// Systems of equally many bodies, in host memory. Body 0 of each is its star. A body that has
/// merged into another has no mass and no radius, and moves with that one.
struct Systems {
  static constexpr int max_bodies = 64;

  int bodies = 0;
  // One entry a body: those of system s start at s * bodies.
  std::vector<double> masses{};
  std::vector<Vector3> positions{};
  std::vector<Vector3> velocities{};
  std::vector<double> radii{};  ///< Empty: zero.
  // One entry a system.
  std::vector<std::uint64_t> ids{};      ///< Empty: the system's number, from 0.
  std::vector<double> times{};           ///< Empty: zero.
  std::vector<SystemStatus> statuses{};  ///< Empty: active.

  [[nodiscard]] std::size_t size() const { return bodies > 0 ? masses.size() / bodies : 0; }
};

/// How one system has fared.
struct SystemSummary {
  std::uint64_t id = 0;
  double time = 0;
  SystemStatus status = SystemStatus::active;
  std::uint64_t steps = 0;
  double energy_error = 0;  ///< Relative, since the start, about the centre of mass.
  double megno = 0;         ///< Tends to 2 on a regular orbit. 0 unless asked for.
  int mergers = 0;          ///< How many of its bodies have merged into others.
};

struct BodyState {
  double mass = 0;
  Vector3 position{};
  Vector3 velocity{};
};

struct Event {
  EventKind kind = EventKind::snapshot;
  std::uint64_t system = 0;  ///< Its id.
  double time = 0;
  int body = -1;   ///< -1 in a snapshot.
  int other = -1;  ///< The second body of an encounter, collision or crossing.
  /// A separation; for a transit or occultation, that on the sky in the star's radii.
  double distance = 0;
  /// Its pair's relative speed, likewise; for a radial velocity, the star's vz.
  double speed = 0;
  /// The whole system, except for transits, occultations and radial velocities.
  std::vector<BodyState> bodies{};
};

/// Sums over all ranks.
struct EnsembleProgress {
  std::uint64_t systems = 0;
  std::uint64_t running = 0;  ///< Those still short of the time last asked for.
  std::uint64_t steps = 0;
  double kernel_seconds = 0;  ///< The slowest rank's.
  double time_left = 0;       ///< What the running systems have still to go, summed.
};

/// A rank's part of a checkpoint. Only the program `infall` can use one.
struct SavedEnsemble;

/// Many independent few-body systems on the device, each with its own time, step and status. A
/// system's result depends neither on the other systems nor on the times stopped at on the way.
class Ensemble {
 public:
  /// Throws InputError, naming the system and the body, for a state that cannot be integrated.
  explicit Ensemble(Systems systems, EnsembleOptions const& options = {});
  /// Every rank then calls `step_towards`, `advance_to` and `check`. The rest is about its share.
  Ensemble(Systems share, EnsembleOptions const& options, Communicator const& ranks);
  /// Goes on from what `save` gave.
  Ensemble(Communicator const& ranks, SavedEnsemble saved, EnsembleOptions const& options);
  Ensemble(Ensemble&&) noexcept;
  Ensemble& operator=(Ensemble&&) noexcept;
  ~Ensemble();

  /// Works for a fraction of a second, forwards or backwards. Returns true once every system is
  /// exactly at `time` or has stopped.
  bool step_towards(double time);
  /// Calls that until it is done, and then `check`.
  void advance_to(double time);
  /// Throws Error if any system's energy error is over `max_energy_error`, or that of most is over
  /// a tenth of it. Those that a close approach stopped are passed over. The ensemble stays usable.
  void check() const;

  [[nodiscard]] EnsembleProgress progress() const;
  /// These two are in input order. Every column is filled.
  [[nodiscard]] Systems systems() const;
  [[nodiscard]] std::vector<SystemSummary> summaries() const;
  /// The events since the last call, by system in input order and then as they happened.
  [[nodiscard]] std::vector<Event> take_events();

  [[nodiscard]] SavedEnsemble save() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall
