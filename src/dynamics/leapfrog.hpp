#pragma once

#include <infall/simulation.hpp>

#include "core/bodies.hpp"
#include "gravity/field.hpp"
#include "primitives/reduce.hpp"

namespace infall {

/// The particles' state on the device, in input order.
struct Phase {
  int count = 0;
  Quad<double>* position_mass = nullptr;
  Triple<double>* velocity = nullptr;
};

/// v += a `kick`, where `kick` is G times a time.
void kick(Exec const& exec, Phase const& phase, Field const& field, double kick);

/// v += a `kick`, and then x += v `drift`, in one pass over memory.
void kick_and_drift(Exec const& exec, Phase const& phase, Field const& field, double kick,
                    double drift);

/// Sums over the particles. Each waits for the device, and needs at least one particle.
class Diagnostician {
 public:
  Diagnostics diagnose(Exec const& exec, Phase const& phase, Field const& field, double g);
  /// The least over the particles of sqrt(length / |a|), where the length is a particle's softening
  /// or, without one, a tenth of the spacing of particles in a system that its potential implies.
  double shortest_time(Exec const& exec, Bodies const& bodies, Field const& field, double g);

  struct Least {
    double value;
    INFALL_FUNCTION void include(Least const& other) { value = min(value, other.value); }
  };

 private:
  ReducePlan<Sums<8>> sums_;
  ReducePlan<Least> least_;
};

}  // namespace infall
