#pragma once

#include <optional>

#include "gravity/mesh/census.hpp"
#include "gravity/mesh/settings.hpp"
#include "gravity/mesh/window.hpp"

namespace infall {

/// Predicts the error and the cost of the mesh's settings, and chooses among them.
class MeshPlanner {
 public:
  MeshPlanner(Scene const& scene, SolverOptions const& options, Census const& census);

  /// A guess at the median acceleration, for G = 1.
  [[nodiscard]] double likely_acceleration() const;
  /// The rms error of the accelerations, for G = 1.
  [[nodiscard]] double error(MeshSettings const& settings) const;
  /// Whether their rounding is well under such an error.
  [[nodiscard]] bool floats_resolve(double error) const;
  /// Whether the settings suit the box, can be audited, and have all that is softened in the pairs.
  /// Those from a checkpoint need not.
  [[nodiscard]] bool allows(MeshSettings const& settings) const;

  /// For each particle, in units of one pair.
  [[nodiscard]] double cost(MeshSettings const& settings) const;
  /// Likewise the tree's, where errors count against `least_acceleration`.
  [[nodiscard]] double tree_cost(double accuracy, double least_acceleration, bool is_double) const;

  /// Nothing if the box is too small for any cut-off that would do.
  [[nodiscard]] std::optional<MeshSettings> cheapest(double most_error, bool is_double,
                                                     std::array<int, 3> const& points_in_use) const;
  /// Settings with this share of the error, on the same mesh.
  static constexpr double strictness = 0.1;
  [[nodiscard]] std::optional<MeshSettings> stricter(MeshSettings const& settings) const;
  /// For a Slab.
  [[nodiscard]] int ghost_planes(MeshSettings const& settings) const;
  /// For the CellList.
  [[nodiscard]] Triple<int> cells(MeshSettings const& settings) const;

 private:
  [[nodiscard]] double power() const;
  [[nodiscard]] double mesh_error(MeshSettings const& settings) const;
  [[nodiscard]] double softening_error(double cutoff) const;
  [[nodiscard]] double mesh_spacing(MeshSettings const& settings) const;
  [[nodiscard]] std::optional<MeshSettings> with_cutoff_for(double most_error,
                                                            MeshSettings settings) const;

  Triple<double> sides_;
  double count_;
  int ranks_;
  double spacing_;            ///< The particles' mean one.
  double unit_acceleration_;  ///< Of the mean mass at that distance.
  double support_;            ///< The least cut-off for the widest softening.
  double plummer_;            ///< That softening, if the kernel is Plummer's.
  Census census_;
};

}  // namespace infall
