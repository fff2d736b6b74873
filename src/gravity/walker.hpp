#pragma once

#include <infall/solver.hpp>

#include "gravity/tree.hpp"
#include "gravity/walk.hpp"

namespace infall {

/// One pass over all targets.
template <class Real>
struct Pass {
  Walk<Real> walk;
  ExpansionKind kind;
  /// Without local expansions, every row starts at the root: the classical tree method.
  bool uses_locals;
  int multipole_degree;
  Criterion<Real> near_criterion;  ///< The walk's own is for the far field.
};

/// Launches the walk's stages, and owns what passes between them.
template <class Real>
class Walker {
 public:
  /// Writes `fields` in input order, and the times and counts to `report`. Waits for the device.
  Tally run(Exec const& exec, Pass<Real> pass, Tree<Real>& targets, Quad<Real>* fields,
            Evaluation& report);

 private:
  Lists descend(Exec const& exec, Pass<Real> const& pass, std::vector<Span> const& levels,
                Quad<Real>* fields);

  TallyKeeper tally_;
  /// For even and odd levels.
  Buffer<ListBlock> lists_[2] = {Buffer<ListBlock>("infall::gravity::lists"),
                                 Buffer<ListBlock>("infall::gravity::lists")};
  Buffer<Real> locals_{"infall::gravity::locals"};
};

}  // namespace infall
