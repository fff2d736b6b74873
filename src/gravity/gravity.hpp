#pragma once

#include <functional>
#include <infall/solver.hpp>
#include <optional>
#include <string>

#include "core/views.hpp"
#include "gravity/direct/direct_solver.hpp"
#include "gravity/direct/reference_solver.hpp"
#include "gravity/field_store.hpp"
#include "gravity/mesh/settings.hpp"
#include "gravity/tree_solver.hpp"

namespace infall {

class MeshSolver;

/// What Gravity has learnt, besides the field.
struct GravityTuning {
  bool needs_double = false;
  TreeTuning tree;
  bool is_field_narrow = false;
  bool is_field_from_tree = false;
  Units field_units;
  MeshTuning mesh;
};

/// Self-gravity of the particles in a scene: chooses the method and the precision. Members that
/// compute are collective.
class Gravity {
 public:
  /// Describes a row of this rank's, for messages.
  using NameOf = std::function<std::string(int)>;

  /// `scene` must outlive this, and be kept up to date.
  Gravity(Exec const& exec, SolverOptions options, Scene const& scene, NameOf name_of);
  Gravity(Gravity const&) = delete;
  Gravity& operator=(Gravity const&) = delete;
  ~Gravity();

  /// With `review`, the solver measures its error and corrects its settings, as it does the first
  /// time.
  Evaluation evaluate(bool review, TideRequest const& tides = {});
  /// Renews the field at the flagged rows, if not at more. Since the last `evaluate`, particles may
  /// have moved but not changed places.
  Evaluation evaluate_active(ParticleFlags const& is_active);
  /// For when the particles have moved, and `field_at` may come before `evaluate`.
  void forget_trees();
  /// Straight after an `evaluate` by the tree or the mesh, has `reorder` put the particles in the
  /// order of the rows that it is given, and builds any tree anew. Otherwise does nothing.
  void adopt_tree_order(std::function<void(int const* rows)> const& reorder);
  /// Builds the tree as `evaluate` left it, if that used one.
  void rebuild_tree();
  /// The rows along the curve of the last evaluation's tree, or null if it had none.
  [[nodiscard]] int const* tree_order();
  /// See TreeSolver::trees_for.
  template <class Real>
  LentTrees<Real> trees_for(Bodies const* points);
  /// See Domain::dynamical_rates.
  void dynamical_rates(ParticleFlags const& is_active, DeviceView<double> const& rates);

  // For balancing the load: see TreeSolver. The direct sums count no work.
  double take_work();
  void note_particle_work();

  [[nodiscard]] Field field() const { return fields_.field().value_or(Field{}); }
  /// What must follow the particles from rank to rank. Null before the first evaluation.
  [[nodiscard]] AnyColumn* field_column() { return fields_.field() ? &fields_.column() : nullptr; }
  [[nodiscard]] double potential_energy();

  /// Positions must not have changed since the last evaluation.
  Evaluation field_at(Bodies const& points, FieldStore& fields, TideRequest const& tides = {});

  /// Compares a sample of the last evaluation with a direct sum in double.
  ErrorPercentiles check(std::size_t samples);
  /// Likewise, where `field(row)` is what was found at each point, for G = 1.
  ErrorPercentiles check_at(Bodies const& points, std::size_t samples,
                            std::function<Quad<double>(int)> const& field);

  [[nodiscard]] GravityTuning tuning() const;
  /// Returns to the state after an `evaluate`, whose `field` is given with the potential reversed.
  void restore(GravityTuning const& tuning, Quad<double> const* field);
  /// For other particles, which `evaluate` takes next. The `estimate` must last until then.
  void start_afresh(GravityTuning const& tuning, Field const& estimate);

 private:
  template <class Real>
  struct Solvers {
    TreeSolver<Real> tree;
    DirectSolver<Real> direct;
  };

  template <class Real>
  Solvers<Real>& solvers(TreeTuning const& tuning = {});
  template <class Action>
  void with_tree(Action const& action);
  template <class Attempt>
  Outcome in_enough_precision(bool& needs_double, FieldStore& fields, int count,
                              Attempt const& attempt);

  [[nodiscard]] bool is_free() const;
  [[nodiscard]] bool prefers_direct_sum(bool is_single_call) const;
  bool is_direct_sum_accurate();
  bool has_vanishing_field();
  [[nodiscard]] bool is_field_from_mesh() const;
  bool evaluate_on_mesh(bool review, TideRequest const& tides, Evaluation& report);
  void evaluate_by_reference(Evaluation& report);
  void require_sound(Outcome const& outcome) const;
  std::vector<int> choose_rows(int count, std::size_t samples);
  ErrorPercentiles compare(Bodies const* points, std::vector<Quad<double>> const& found,
                           double vanishing = 1e-12);
  std::vector<Quad<double>> sample_field(std::size_t samples);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  NameOf name_of_;
  bool needs_double_;
  FieldStore fields_;
  bool is_field_from_tree_ = false;
  std::tuple<std::unique_ptr<Solvers<float>>, std::unique_ptr<Solvers<double>>> solvers_;
  std::unique_ptr<MeshSolver> mesh_;  ///< Null unless the options allow it.
  ReferenceSolver reference_;
  ErrorScaleMaker error_scales_;
  ReducePlan<Sums<1>> sum_;
  IndexList active_rows_;
  Buffer<Quad<double>> few_fields_{"infall::gravity::few_fields"};
  Buffer<int> sample_rows_{"infall::gravity::sample_rows"};
};

}  // namespace infall
