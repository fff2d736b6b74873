#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <infall/particles.hpp>
#include <numbers>

#include "core/philox.hpp"

namespace infall::models {

/// The random numbers of one particle. They depend on the seed and the particle's index alone.
/// The constexpr members serve kernels too.
class RandomStream {
 public:
  /// A particle has an independent stream for each.
  enum class Use : std::uint8_t { phase, mass, orbit };

  constexpr RandomStream(std::uint64_t seed, std::uint64_t index, Use use = Use::phase)
      : key_{seed, static_cast<std::uint64_t>(use)}, counter_{index} {}

  /// Strictly between 0 and 1.
  constexpr double uniform() {
    if (used_ == block_.size()) {
      block_ = philox(counter_, key_);
      ++counter_[1];
      used_ = 0;
    }
    return (static_cast<double>(block_[used_++] >> 12) + 0.5) * 0x1p-52;
  }

  constexpr double angle() { return 2 * std::numbers::pi * uniform(); }

  /// Of mean 0 and variance 1.
  double normal() {
    double const length = std::sqrt(-2 * std::log(uniform()));
    return length * std::cos(angle());
  }

  /// A vector of the given length, in any direction.
  Vector3 isotropic(double length) {
    double const cosine = 2 * uniform() - 1;
    double const across = length * std::sqrt(1 - cosine * cosine);
    double const azimuth = angle();
    return {across * std::cos(azimuth), across * std::sin(azimuth), length * cosine};
  }

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = block_.size();
};

/// A point of phase space.
struct PhaseSpacePoint {
  Vector3 position;
  Vector3 velocity;
};

}  // namespace infall::models
