#pragma once

#include <infall/particles.hpp>

#include "dynamics/leapfrog/system.hpp"
#include "primitives/plans.hpp"

namespace infall {

class EscapePlan {
 public:
  /// Removes the particles further than `radius` from `centre`, and returns those of all ranks in
  /// input order. Collective. If there are any, an evaluation must come next.
  Particles remove(System& system, Triple<double> const& centre, double radius);

  struct Escaper {
    Quad<double> position_mass;
    Triple<double> velocity;
    Label label;
  };

 private:
  IndexList outside_;
  Buffer<Escaper> escapers_{"infall::dynamics::escapers"};
};

}  // namespace infall
