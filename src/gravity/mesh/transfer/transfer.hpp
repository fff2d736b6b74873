#pragma once

// Between the particles and the mesh.

#include "gravity/mesh/cell_list.hpp"
#include "gravity/mesh/tide.hpp"

namespace infall {

/// No side of a cell may span more spacings of the mesh, or its patch might not fit in scratch.
inline constexpr double widest_cell = 4.9;

/// A periodic mesh, laid out as vendor::RealFft has it.
template <class Real>
struct Mesh {
  Triple<int> points;
  Real* values;

  [[nodiscard]] INFALL_FUNCTION int row_length() const { return points.x + 2; }
  [[nodiscard]] INFALL_FUNCTION int size() const { return row_length() * points.y * points.z; }
  [[nodiscard]] INFALL_FUNCTION int index(int x, int y, int z) const {
    return (z * points.y + y) * row_length() + x;
  }
};

/// In the solver's units.
struct MassScales {
  double most;  ///< Of any particle.
  double mean;  ///< Of a point of the mesh.
};

/// Sets the mesh to the masses that the window of this `order` gives its points, less their mean.
/// They are summed in fixed point, so that the order of the terms does not matter. A window reaches
/// upwards only, so the layers above the targets' are left out.
template <class Real>
void spread_masses(Exec const& exec, CellList<Real> const& cells, MassScales const& masses,
                   int order, Mesh<Real> const& mesh);

/// What a particle's potential on the mesh has too much of: `constant + per_mass * mass`.
struct PotentialOffset {
  double constant;
  double per_mass;
};

/// Gives each sorted target the mesh's potential, less the `offset`, and its gradient. Unless
/// `tides` is null, also its second derivatives.
template <class Real>
void interpolate_field(Exec const& exec, CellGrid<Real> const& grid, int order,
                       Mesh<Real> const& mesh, PotentialOffset const& offset, Quad<Real>* fields,
                       Tide<Real>* tides);

}  // namespace infall
