#pragma once

// The pairs within the cut-off, each less the smooth part that the mesh has given it.

#include "gravity/direct/double_pairs.hpp"
#include "gravity/mesh/cell_list.hpp"
#include "gravity/mesh/splitting.hpp"
#include "gravity/mesh/tide.hpp"

namespace infall {

/// In the solver's units.
template <class Real>
struct PairSum {
  CellGrid<Real> grid;
  SofteningLaw law;
  double cutoff;
  Splitting const* splitting;      ///< On the host.
  Quad<Real> const* smooth;        ///< The mesh's field at each sorted particle.
  Tide<Real> const* smooth_tides;  ///< Likewise, or null if no tides are wanted.
  Tally* tally;
};

/// When the rounding of coordinates sends a particle's pairs through double.
struct PairRounding {
  /// The error that it may cause, over the larger of the particle's acceleration and the least.
  double tolerance;
  double least_acceleration;
  double most_mass;
};

/// Writes each particle's whole field, and any tide, at its row. `flags` is room for one each.
template <class Real>
void add_pairs(Exec const& exec, PairSum<Real> const& sum, PairRounding const& rounding,
               std::uint8_t* flags, Quad<Real>* fields, TideRows<Real> const& tides);

/// Likewise at row k for the sorted particle `particles[k]`, with all its pairs in double.
template <class Real>
void add_pairs_in_double(Exec const& exec, PairSum<Real> const& sum, int const* particles,
                         int count, Quad<Real>* fields, TideRows<Real> const& tides);

}  // namespace infall
