#pragma once

#include "gravity/accuracy/error_scale.hpp"
#include "gravity/field_store.hpp"
#include "gravity/mesh/mesh_sum.hpp"

namespace infall {

/// The mesh method: decides whether it beats the tree, chooses its settings, and audits them. Each
/// choice follows from the particles, the last field and the tuning, so a resumed run repeats it.
class MeshSolver {
 public:
  MeshSolver(Exec const& exec, SolverOptions options, Scene const& scene,
             MeshTuning const& tuning = {});

  /// Nothing if the particles are left to the tree. `fields` may hold the last field, and then
  /// holds that one or a newer estimate. `release_tree` is called before the mesh takes over.
  std::optional<Outcome> evaluate(bool review, bool with_tides, FieldStore& fields,
                                  Evaluation& report, std::function<void()> const& release_tree);

  /// See MeshSum. These give nothing unless this has just evaluated.
  [[nodiscard]] std::optional<int const*> rows() const;
  [[nodiscard]] std::optional<Tensors> tensors() const;
  [[nodiscard]] MeshTuning const& tuning() const { return tuning_; }

 private:
  /// Why these particles are not for the mesh, however they lie, or nothing if they may be.
  [[nodiscard]] std::string obstacle() const;
  std::optional<Outcome> give_up(std::string const& reason);
  [[nodiscard]] double allowed_error() const;
  [[nodiscard]] std::optional<MeshSettings> choose(MeshPlanner const& planner,
                                                   double handicap) const;
  [[nodiscard]] bool is_still_accurate(MeshPlanner const& planner, Census const& census) const;
  Outcome sum(MeshPlanner const& planner, Census const& census, bool review, FieldStore& fields,
              Evaluation& report);
  void turn_to_double();
  MeshAudit audit(MeshPlanner const& planner, FieldStore const& fields);

  Exec exec_;
  SolverOptions options_;
  Scene const& scene_;
  MeshTuning tuning_;
  bool has_tides_ = false;  ///< Whether the last evaluation had, or the present one has.
  ErrorScale error_scale_;  ///< Of the last sum.
  CensusTaker census_;
  ErrorScaleMaker error_scales_;
  std::optional<MeshSum<float>> narrow_;
  std::optional<MeshSum<double>> wide_;
};

}  // namespace infall
