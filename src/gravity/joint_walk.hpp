#pragma once

// What a tree solver shares with the walks for tides and gradients.

#include <functional>
#include <tuple>

#include "gravity/periodic/far_images.hpp"
#include "gravity/walk/walker.hpp"

namespace infall {

/// A solver's current trees, with what it walks and times them by.
template <class Real>
struct LentTrees {
  Tree<Real>& sources;
  Tree<Real>& targets;  ///< The same object, for a walk to the particles.
  bool is_softened;     ///< Whether the sources' tree was built for softened expansions.
  Walker<Real>& walker;
  FarImages* far_images;  ///< Null with open boundaries.
  PhaseClock& clock;
};

/// Asks for the field without the far images, at targets that have been weighed for it.
template <class Real>
struct FieldRequest {
  Quad<Real>* fields;
  double tolerance;
  EstimateCheck<Real> estimate_check;
};

/// A dearer walk that finds something more, and so can stand in for the field's own. Collective.
template <class Real>
using JointWalk =
    std::function<Outcome(LentTrees<Real> const&, FieldRequest<Real> const&, Evaluation&)>;

/// Asks for tides along with the field, from whichever method gives that.
struct TideRequest {
  std::tuple<JointWalk<float>, JointWalk<double>> walks;  ///< For the tree. Either may be empty.
  std::function<void(Tensors const&)> take_from_mesh;
};

}  // namespace infall
