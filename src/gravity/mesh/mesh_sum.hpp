#pragma once

#include "gravity/accuracy/audit.hpp"
#include "gravity/mesh/pairs/pairs.hpp"
#include "gravity/mesh/plan.hpp"
#include "gravity/mesh/poisson.hpp"
#include "gravity/mesh/slab.hpp"

namespace infall {

struct MeshJob {
  MeshSettings settings;
  Triple<int> cells;
  int ghost_planes;  ///< For a Slab. They must also suit any audit that follows.
  // In the user's units.
  double most_mass;
  double least_acceleration;  ///< What rounding errors count against.
  bool has_tides;
};

struct MeshAudit {
  Audit field;
  std::optional<Audit> tides;
};

/// Ewald's sum on a mesh in one precision, with whatever settings it is given. Members that are not
/// const are collective.
template <class Real>
class MeshSum {
 public:
  MeshSum(Exec const& exec, SolverOptions const& options, Scene const& scene);

  /// Writes `fields` in input order.
  Outcome evaluate(MeshJob const& job, Quad<Real>* fields, Evaluation& report);
  /// Compares a sample of the `fields` just evaluated with those of `stricter` settings for the
  /// same mesh, whose pairs are summed in double. There is another sample for each `seed`.
  MeshAudit audit(MeshSettings const& stricter, Quad<Real> const* fields,
                  ErrorScale const& error_scale, std::uint64_t seed);

  /// Those of the last evaluation, if its job had them.
  [[nodiscard]] std::optional<Tensors> tensors() const;

  /// The scene's rows in an order that the next evaluation reads quickly, on the device.
  [[nodiscard]] int const* rows() const { return slab_ ? slab_->home_rows() : cells_.grid().rows; }

 private:
  void sort(MeshJob const& job, Evaluation& report);
  [[nodiscard]] std::unique_ptr<InfluenceFunction> influence_for(
      MeshSettings const& settings) const;
  PairSum<Real> smooth_field(MeshSettings const& settings, InfluenceFunction& influence,
                             Evaluation& report);
  [[nodiscard]] Audit judge_tides(typename Auditor<Real>::Sample const& sample,
                                  TideRows<Real> const& references);

  Exec exec_;
  SofteningLaw law_;
  double accuracy_;
  Scene const& scene_;
  MeshSettings settings_;
  Units units_;
  double most_mass_ = 0;  ///< In those units.

  std::optional<Slab> slab_;  ///< On several ranks.
  Buffer<Quad<Real>> slab_fields_{"infall::mesh::slab_fields"};
  CellList<Real> cells_;
  Mesh<Real> mesh_{};  ///< The whole, or the slab's planes.
  Buffer<Real> mesh_values_{"infall::mesh::mesh"};
  std::optional<PoissonSolver<Real>> poisson_;
  std::unique_ptr<InfluenceFunction> influence_;
  /// Serves the sort, then the transforms, and then holds the smooth field and the pairs' flags.
  Allocation scratch_{"infall::mesh::scratch"};
  TallyKeeper tally_;
  Auditor<Real> auditor_;

  /// Of the cells' particles, so on several ranks of the slab's. Null unless the job has tides.
  TideRows<Real> tides_;
  Buffer<Tide<Real>> smooth_tides_{"infall::mesh::smooth_tides"};
  Buffer<Quad<Real>> slab_tides_{"infall::mesh::slab_tides"};
  Buffer<Quad<Real>> home_tides_{"infall::mesh::tides"};
};

}  // namespace infall
