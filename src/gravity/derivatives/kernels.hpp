#pragma once

// The kernels of the walks for tides and for gradients. They descend, traverse and accept as the
// force's do, with signed expansions, and differ in what they sum: see sums.hpp.

#include "gravity/walk/walk.hpp"

namespace infall {

enum class Derivative : std::uint8_t { tides, gradients };

/// What the particles of a tree carry for gradients, in curve order. The tree itself then weighs
/// them by a strength that counts all of these. For tides both are null.
template <class Real>
struct Charges {
  Real const* masses = nullptr;
  /// An acceleration's cotangent, and as the charge, minus the potential's.
  Quad<Real> const* dipoles = nullptr;
};

/// A potential with its first and second derivatives, numbered as in terms.hpp.
inline constexpr int derivative_terms = 10;

template <class Real>
struct DerivativeStep {
  Charges<Real> sources;
  Charges<Real> targets;
  Lists lists;
  /// The far field's, or null. A term is at [(series * derivative_terms + term) * targets +
  /// particle].
  Real const* far;
  /// If not null, just these particles are wanted, and the results are in their order.
  int const* sample;
  int count;  ///< Of the results.
  /// The k-th quad of each result is at [k * count + row].
  Quad<Real>* results;
  bool adds;
  /// If not null, a walk for tides leaves the field here, in input order.
  Quad<Real>* fields = nullptr;
  /// If not null the fields are then whole, and are checked against these of each bucket.
  Real const* reference_accelerations = nullptr;
};

template <class Real>
struct DerivativeKernels {
  int order;
  bool softened;
  int series;        ///< The masses' expansion, and for gradients that of the dipoles.
  int moment_quads;  ///< Of each series.
  int result_quads;
  /// Fills in one series of a level's moments and records.
  void (*upward)(Exec const&, Cells<Real> const&, Charges<Real> const&, int series, Span level);
  /// Level 0 writes the walk's first series to `derivatives`.
  void (*far)(Exec const&, Walk<Real> const&, FarStep<Real> const&, Real* derivatives);
  void (*near)(Exec const&, Walk<Real> const&, DerivativeStep<Real> const&);
};

template <class Real, bool Softened>
DerivativeKernels<Real> derivative_kernels(Derivative wanted);

}  // namespace infall
