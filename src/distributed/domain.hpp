#pragma once

#include <cstdint>
#include <functional>
#include <infall/solver.hpp>
#include <memory>
#include <vector>

#include "core/bodies.hpp"
#include "core/columns.hpp"
#include "core/ranks/communicator.hpp"
#include "core/views.hpp"
#include "distributed/decomposition/homes.hpp"
#include "distributed/saved_domain.hpp"
#include "gravity/field.hpp"

namespace infall {

struct ArrayParticles;
struct ForceArrays;

/// Whether an evaluation finds the tides too.
enum class Tides : bool { without, with };

/// The particles that this rank owns, and their gravity.
///
/// A rank starts with its share of the input, in that order. `evaluate`, `sort_along_tree` and
/// `remove` change which particles it has and their order, and then all Views must be asked for
/// again. On one rank, `evaluate` changes neither. Members that are not marked as local are
/// collective.
class Domain {
 public:
  /// Only particles that `will_move` can be moved, removed or saved.
  Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
         Particles const& share, bool will_move);
  /// Particles that only `move_to` moves.
  Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
         ArrayParticles const& share);
  /// Ready to go on as the one that was saved would: to the bit, if each rank has what it saved.
  /// The particles may also be split between any number of ranks in any way. Keeps their order.
  Domain(Exec const& exec, Communicator const& ranks, SolverOptions const& options,
         SavedDomain const& saved);
  Domain(Domain const&) = delete;
  Domain& operator=(Domain const&) = delete;
  ~Domain();

  // Local. The total mass and the range of softenings are those of all ranks.
  [[nodiscard]] Bodies const& bodies() const;
  /// With the softenings as they were before any limit.
  [[nodiscard]] Bodies const& given_bodies() const;
  [[nodiscard]] DeviceView<Quad<double>> position_mass() const;
  [[nodiscard]] DeviceView<Label const> labels() const;
  [[nodiscard]] std::uint64_t total_count() const;
  /// Of the last evaluation that each particle had.
  [[nodiscard]] Field field() const;
  /// The rows along the curve of the last evaluation's tree, or null if it had none.
  [[nodiscard]] int const* tree_order();

  /// Local. Makes room in `column`, which must outlive this, and has it follow the particles.
  void attach(AnyColumn& column);

  /// Wraps the particles into the box if there is one, sends them to their owners, builds the tree
  /// from nothing and gives each its field. With `review`, the solver audits and corrects itself.
  Evaluation evaluate(bool review, Tides tides = Tides::without);
  /// Straight after an `evaluate`, stores particles that `will_move` in the order of its tree,
  /// which then reads and writes them nearly in sequence for many steps.
  void sort_along_tree();
  /// Gives a new field to the particles whose flag is set, if not to more, by refitting the last
  /// tree to the present positions. No particle changes its place.
  Evaluation evaluate_active(ParticleFlags const& is_active);

  /// Gives new values to this rank's share of the input, none of which may have been removed.
  void move_to(ArrayParticles const& share);
  /// As `evaluate`, but also reviews if the field turns out much weaker than the last.
  Evaluation evaluate_after_move(bool review, Tides tides);

  /// For each particle whose flag is set (each, if none are given), the inverse square of its local
  /// dynamical time for G = 1.
  void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates);

  /// Cuts each softening of the input to `factor` times its entry in `longest`, an attached column.
  /// Says whether that changed any, and `evaluate` or `rebuild_tree` must then come next.
  bool limit_softening(Column<double> const& longest, double factor);
  /// Changes the softening of particles that all have the same. `evaluate` must come next.
  void set_softening(double length);
  /// Builds the tree as `evaluate` would have left it, and keeps the field.
  void rebuild_tree();
  /// Drops the particles whose flag is set. `evaluate` must come next.
  void remove(ParticleFlags const& is_removed);

  [[nodiscard]] double potential_energy();
  /// Compares a sample of the field with a direct sum in double.
  [[nodiscard]] ErrorPercentiles check(std::size_t samples);
  /// At this rank's `points`, in their order, for this constant of gravity.
  [[nodiscard]] std::vector<Force> forces_at(std::span<Vector3 const> points, double g);
  void write_forces_at(ArrayParticles const& points, ForceArrays const& arrays, double g);
  Evaluation write_tides_at(ArrayParticles const& points, OutputArray const& tides,
                            ForceArrays const& arrays, double g);
  /// See Solver::write_gradients. Null `points` stand for the particles.
  Evaluation write_gradients(ArrayParticles const* points, Cotangents const& cotangents,
                             Gradients const& gradients, double g);
  /// As `check`, where `field(row)` is what was found at this rank's points, for G = 1.
  ErrorPercentiles check_at(Bodies const& points, std::size_t samples,
                            std::function<Quad<double>(int)> const& field);

  /// Takes a value on the device for each particle here, and returns those of this rank's share of
  /// the input, in input order, less any that were removed. After a restart the shares are equal.
  template <class T>
  [[nodiscard]] std::vector<std::remove_const_t<T>> in_input_order(DeviceView<T> const& values) {
    KOKKOS_EXPECTS(values.extent_int(0) == bodies().count)
    std::vector<std::remove_const_t<T>> share;
    bring_home(values.data(), sizeof(T), [&](std::size_t count) {
      share.resize(count);
      return share.data();
    });
    return share;
  }
  template <class T>
  [[nodiscard]] std::vector<T> in_input_order(Column<T> const& attached) {
    return in_input_order(DeviceView<T>(attached.data(), bodies().count));
  }
  /// Likewise the field, for this constant of gravity.
  [[nodiscard]] std::vector<Force> forces(double g);
  /// None may have been removed.
  void write_forces(ForceArrays const& arrays, double g);
  /// Likewise, after an `evaluate` with tides.
  void write_tides(OutputArray const& tides, double g);

  /// Straight after an `evaluate`, with no particle moved since. Changes nothing.
  [[nodiscard]] SavedDomain save() const;

 private:
  Evaluation evaluate_with_tides(bool review);
  void bring_home(void const* values, std::size_t item_bytes, Homes::MakeRoom const& make_room);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace infall
