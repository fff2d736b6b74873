#pragma once

#include <infall/error.hpp>

namespace infall {

/// A run cannot go on, because of where its particles have got to. All ranks throw this together,
/// so they can still finish their output.
class Breakdown : public Error {
 public:
  using Error::Error;
};

/// A step was given up, and the particles are as they were before it.
class Stall : public Breakdown {
 public:
  using Breakdown::Breakdown;
};

/// The last step has ended, but with more than the energy error that is allowed.
class EnergyDrift : public Breakdown {
 public:
  using Breakdown::Breakdown;
};

}  // namespace infall
