#pragma once

#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <span>

#include "core/bodies.hpp"
#include "core/buffer.hpp"

namespace infall {

/// The softening that the options give a particle.
double softening_in_force(Particles const& particles, SolverOptions const& options,
                          std::size_t row);

/// Owns what Bodies points to.
class DeviceParticles {
 public:
  /// Particles that will not move are stored as floats, if that loses nothing.
  void upload(Exec const& exec, Particles const& particles, SolverOptions const& options,
              bool will_move);
  /// As massless, unsoftened particles.
  void upload(Exec const& exec, std::span<Vector3 const> points);

  [[nodiscard]] Bodies const& bodies() const { return bodies_; }
  /// Only of particles that will move.
  [[nodiscard]] Quad<double>* position_mass() const { return wide_.data(); }

 private:
  Bodies bodies_;
  Buffer<Quad<float>> narrow_{"infall::gravity::input"};
  Buffer<Quad<double>> wide_{"infall::gravity::input"};
  Buffer<double> softenings_{"infall::gravity::input_softenings"};
};

}  // namespace infall
