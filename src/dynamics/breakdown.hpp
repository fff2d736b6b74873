#pragma once

#include <infall/error.hpp>

namespace infall {

/// A run cannot go on, because of where its particles have got to. All ranks throw this together,
/// so they can still finish their output.
class Breakdown : public Error {
 public:
  using Error::Error;
};

/// The last step has ended, but with more than the energy error that is allowed.
class EnergyDrift : public Breakdown {
 public:
  using Breakdown::Breakdown;
};

}  // namespace infall
