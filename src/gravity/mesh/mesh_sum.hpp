#pragma once

#include <vendor_fft.hpp>

#include "gravity/accuracy/audit.hpp"
#include "gravity/mesh/influence.hpp"
#include "gravity/mesh/pairs.hpp"
#include "gravity/mesh/plan.hpp"
#include "gravity/scene.hpp"

namespace infall {

/// Ewald's sum on a mesh in one precision, with whatever settings it is given. For one rank.
template <class Real>
class MeshSum {
 public:
  MeshSum(Exec const& exec, SolverOptions const& options, Scene const& scene);

  /// Writes `fields` in input order. `cells` is for the CellList. Rounding errors count against
  /// `least_acceleration`, and `most_mass` is any particle's; both are in the user's units.
  Outcome evaluate(MeshSettings const& settings, Triple<int> const& cells, double most_mass,
                   double least_acceleration, Quad<Real>* fields, Evaluation& report);
  /// Compares a sample of the `fields` just evaluated with those of `stricter` settings for the
  /// same mesh, whose pairs are summed in double. There is another sample for each `seed`.
  Audit audit(MeshSettings const& stricter, Quad<Real> const* fields, ErrorScale const& error_scale,
              std::uint64_t seed);

  /// The row of each particle in the order of the cells, on the device.
  [[nodiscard]] int const* rows() const { return cells_.grid().rows; }

 private:
  void prepare(MeshSettings const& settings);
  PairSum<Real> smooth_field(MeshSettings const& settings, InfluenceFunction& influence,
                             Evaluation& report);

  Exec exec_;
  SofteningLaw law_;
  double accuracy_;
  Scene const& scene_;
  MeshSettings settings_;
  double most_mass_ = 0;  ///< In the solver's units.

  CellList<Real> cells_;
  std::optional<vendor::RealFft> fft_;
  std::optional<InfluenceFunction> influence_;
  Buffer<Real> mesh_{"infall::mesh::mesh"};
  /// Serves the sort, then the transforms, and then holds the smooth field and the pairs' flags.
  Allocation scratch_{"infall::mesh::scratch"};
  TallyKeeper tally_;
  Auditor<Real> auditor_;
};

}  // namespace infall
