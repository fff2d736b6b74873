#pragma once

#include "core/arrays/arrays.hpp"
#include "gravity/derivatives/derivative_walk.hpp"
#include "gravity/tree_solver.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// Particles or points, with the cotangents of their accelerations and potentials, in arrays that
/// kernels can read. One without rows is zero.
struct Charged {
  Bodies bodies;
  Cotangents cotangents{};

  /// See Charges.
  [[nodiscard]] INFALL_FUNCTION Quad<double> dipole(int row) const {
    auto const& [u, w] = cotangents;
    Quad<double> quad{0, 0, 0, w.rows > 0 ? -element_of(w, row) : 0};
    if (u.rows == 0) return quad;
    return {element_of(u, row, 0), element_of(u, row, 1), element_of(u, row, 2), quad.w};
  }
};

/// The sums of the sizes of masses, dipoles and charges.
struct ChargeTotals {
  double mass;
  double dipole;
  double charge;

  INFALL_FUNCTION void include(ChargeTotals const& other) {
    mass += other.mass;
    dipole += other.dipole;
    charge += other.charge;
  }
};

/// The backward pass of the forces, for open boundaries on one rank.
class GradientSolver {
 public:
  struct Wanted {
    bool positions;
    bool masses;
  };

  GradientSolver(Exec const& exec, SolverOptions options)
      : exec_(exec), options_(std::move(options)) {}

  /// What the `sources` add to the gradients of the `targets`, or to their own if that is null:
  /// that by the position as the acceleration, and that by the mass as the potential. Neither set
  /// may be empty. Lasts until the next call.
  Field evaluate(Charged const& sources, Charged const* targets, Wanted wanted, Evaluation& report);

 private:
  template <class Real>
  struct Solvers {
    TreeSolver<Real> trees;
    DerivativeWalk<Real> walk;
    Buffer<Real> masses{"infall::derivatives::masses"};
    Buffer<Quad<Real>> dipoles{"infall::derivatives::dipoles"};
  };
  struct Request {
    Charged const& sources;
    Charged const* targets;
    Wanted wanted;
    ChargeTotals of_sources;
    ChargeTotals of_both;
  };

  template <class Real>
  bool attempt(Request const& request, Field& gradients, Evaluation& report);

  Exec exec_;
  SolverOptions options_;
  /// The sources, with their strengths as their masses.
  Scene scene_;
  std::tuple<std::unique_ptr<Solvers<float>>, std::unique_ptr<Solvers<double>>> solvers_;
  ReducePlan<ChargeTotals> totals_;
  ReducePlan<Sums<2>> logarithms_;
  Buffer<Quad<double>> strengths_{"infall::derivatives::strengths"};
  Buffer<Quad<float>> estimates_{"infall::derivatives::estimates"};
};

}  // namespace infall
