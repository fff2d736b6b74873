#pragma once

#include <cstddef>
#include <cstdint>
#include <infall/arrays.hpp>
#include <infall/error.hpp>
#include <infall/execution.hpp>
#include <infall/particles.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace infall {

enum class Method { automatic, fmm, tree, direct, mesh };
enum class Precision { mixed, double_ };
enum class Kernel { spline, plummer };
enum class PairSoftening { max, mean };
enum class Curve { hilbert, morton };

/// The MPI ranks that share a calculation. A `Ranks`, from <infall/ranks.hpp>, converts to one.
class Communicator;

struct SolverOptions {
  /// 99% of particles get |a - exact| / |exact| of at most this.
  double accuracy = 1e-3;
  Method method = Method::automatic;
  /// Accepts cells by this opening angle, in place of `accuracy`. With `automatic` it means `tree`.
  std::optional<double> theta{};
  /// For `fmm`, the order of the local expansions; for `tree`, that of the multipoles, from 0
  /// (monopole) to 4 (hexadecapole). Unset: chosen from `accuracy`.
  std::optional<int> order{};
  Precision precision = Precision::mixed;
  Kernel kernel = Kernel::spline;
  /// A Plummer-equivalent length that replaces the particles' own.
  std::optional<double> softening{};
  /// Lengths by particle type, which override `softening` and the particles' own.
  std::map<int, double> type_softening{};
  PairSoftening pair_softening = PairSoftening::max;
  double gravitational_constant = 1;
  /// The sides of a periodic box. Unset: boundaries are open.
  std::optional<Vector3> box{};
  /// The curve along which particles are divided between ranks.
  Curve curve = Curve::hilbert;
};

/// Throws InputError for a value out of range, naming the option as the command line spells it.
void validate(SolverOptions const& options);

struct Force {
  Vector3 acceleration;
  double potential;
};

/// Percentiles of |a - exact| / |exact| over a sample of the particles.
struct ErrorPercentiles {
  std::size_t samples = 0;
  double median = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};

/// What sharing an evaluation between ranks took. Each figure is the largest of any rank.
struct Exchange {
  double migration_seconds = 0;
  double halo_seconds = 0;  ///< Choosing, packing and unpacking cells, and waiting for them.
  std::uint64_t migrated = 0;
  std::uint64_t halo_bytes = 0;  ///< Received from partners.
  std::uint64_t top_bytes = 0;   ///< Of the top tree, which all ranks hold.
  int partners = 0;
  double work_imbalance = 1;  ///< Counted work over its mean.
  double time_imbalance = 1;  ///< Time in the tree and the walk over its mean.
};

/// What one force evaluation did, on all ranks together. Times are in seconds.
struct Evaluation {
  Method method = Method::direct;  ///< Never `automatic`.
  Precision precision = Precision::mixed;
  int order = 0;
  double tolerance = 0;  ///< The relative error allowed to one interaction.

  /// From unsorted particles on the device to results on the device, in input order.
  double seconds = 0;
  double tree_seconds = 0;
  double upward_seconds = 0;
  double far_seconds = 0;
  double near_seconds = 0;

  std::uint64_t cell_cell_interactions = 0;
  std::uint64_t cell_particle_interactions = 0;
  std::uint64_t pair_interactions = 0;
  std::size_t device_bytes = 0;  ///< Held by the solver, its input and output included.

  /// Set when the solver measured its own error during this evaluation.
  std::optional<ErrorPercentiles> audit{};
  /// False if that audit found the error above the promise, and no setting could bring it down.
  bool is_accurate = true;

  Exchange exchange{};
  /// As `audit`, for tides.
  std::optional<ErrorPercentiles> tide_audit{};
};

/// The derivatives of one number, such as a loss, by the accelerations and the potentials. They
/// have three columns and one, and either may be left out.
struct Cotangents {
  InputArray accelerations{};
  InputArray potentials{};
};

/// Where that number's derivatives by the solver's input go. Any may be left out.
struct Gradients {
  OutputArray positions{};
  OutputArray masses{};
  OutputArray points{};  ///< Only for `write_gradients_at`.
};

/// Self-gravity of a set of particles. Use one solver from one thread at a time.
class Solver {
 public:
  explicit Solver(SolverOptions const& options = {});
  /// Every rank then calls every member. Each gives its own particles or points, and gets their
  /// forces; energies and errors are those of all ranks.
  Solver(SolverOptions const& options, Communicator const& ranks);
  Solver(SolverOptions const& options, Communicator const& ranks, Execution const& execution);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Copies the particles to the device and forgets all about earlier ones.
  void set_particles(Particles const& particles);
  /// Likewise from arrays on the host or the device, of three columns, one and one. The particles
  /// have type 1. Members that take arrays have finished with them when they return.
  void set_particles(InputArray const& positions, InputArray const& masses,
                     InputArray const& softenings = {});
  /// Gives the same particles new positions, and new masses or softenings unless those are left
  /// out. Keeps the calibration, so that a time loop runs at the speed of a repeated evaluation.
  void move_particles(InputArray const& positions, InputArray const& masses = {},
                      InputArray const& softenings = {});
  /// How many particles this rank gave.
  [[nodiscard]] std::size_t size() const;

  /// Builds the tree from nothing and leaves the forces on the device. The first call calibrates
  /// the solver; later ones reuse that and the last accelerations.
  Evaluation evaluate();
  /// Likewise the forces and their tides, which share a walk.
  Evaluation evaluate_with_tides();

  // The members below evaluate first if they need to.

  /// In input order.
  [[nodiscard]] std::vector<Force> forces();
  /// Likewise into arrays of three columns and one. Either may be left out.
  void write_forces(OutputArray const& accelerations, OutputArray const& potentials = {});
  [[nodiscard]] double potential_energy();
  /// Compares a sample of the forces with a direct sum in double.
  [[nodiscard]] ErrorPercentiles check(std::size_t samples = 4096);

  /// The field at other points, which take each source's own softening. Reuses the sources' tree.
  [[nodiscard]] std::vector<Force> forces_at(std::span<Vector3 const> points);
  void write_forces_at(InputArray const& points, OutputArray const& accelerations,
                       OutputArray const& potentials = {});
  /// As `check`, for `forces` that `forces_at` gave at `points`.
  [[nodiscard]] ErrorPercentiles check_at(std::span<Vector3 const> points,
                                          std::span<Force const> forces,
                                          std::size_t samples = 4096);

  /// The tidal tensors d a_i / d x_j, in nine columns: xx, xy, xz, yx and so on. 99% are within ten
  /// times the accuracy in the Frobenius norm. Ask for them before the forces, which then cost
  /// nothing more.
  void write_tides(OutputArray const& tides);
  Evaluation write_tides_at(InputArray const& points, OutputArray const& tides,
                            OutputArray const& accelerations = {},
                            OutputArray const& potentials = {});

  /// The backward passes of `write_forces` and `write_forces_at`, for open boundaries on one rank.
  /// They need no evaluation before them.
  Evaluation write_gradients(Cotangents const& cotangents, Gradients const& gradients);
  Evaluation write_gradients_at(InputArray const& points, Cotangents const& cotangents,
                                Gradients const& gradients);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall
