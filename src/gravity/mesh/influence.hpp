#pragma once

#include "gravity/mesh/splitting.hpp"
#include "gravity/mesh/transfer/transfer.hpp"

namespace infall {

/// Turns the waves of the masses on a mesh into those of the smooth part of their potential.
class InfluenceFunction {
 public:
  /// The lengths are in the solver's units.
  InfluenceFunction(Exec const& exec, Triple<double> const& sides, Triple<int> const& points,
                    Window const& window, double cutoff);

  [[nodiscard]] Splitting const& splitting() const { return splitting_; }

  /// `waves` has the whole mesh's rows along y from `first_row`. Returns their share of the mean
  /// potential that a unit mass has from itself. Waits for the device.
  template <class Real>
  double apply(Exec const& exec, Mesh<Real> const& waves, int first_row);
  /// What the potentials must lose, to have zero mean and leave out each particle's own images.
  [[nodiscard]] PotentialOffset offset(double total_mass, double own_potential) const;

 private:
  Triple<int> points_;
  double cutoff_;
  double volume_;
  Splitting splitting_;
  double steps_per_wavenumber_ = 0;
  Buffer<AliasSums> axes_{"infall::mesh::alias_sums"};
  Buffer<double> shapes_{"infall::mesh::shapes"};
  ReducePlan<Sums<1>> own_potential_;
};

}  // namespace infall
