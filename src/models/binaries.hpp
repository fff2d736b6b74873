#pragma once

#include <cstdint>
#include <infall/particles.hpp>

namespace infall::models {

/// Primordial binaries, which are the first stars of a model, as adjacent rows. Semi-major axes are
/// uniform in the logarithm, and eccentricities thermal up to 0.99.
class PrimordialBinaries {
 public:
  /// `share` of the `count` stars are in binaries. Throws InputError for values out of range.
  PrimordialBinaries(double share, std::uint64_t count, double least_axis, double greatest_axis);

  [[nodiscard]] std::uint64_t count() const { return count_; }

  /// Puts each pair on an orbit whose centre moves as its first star did, with G = 1. The stars
  /// are a run of the model's, by their ids, that splits no pair.
  void pair_up(Particles& stars, std::uint64_t seed) const;

 private:
  std::uint64_t count_ = 0;
  double least_axis_;
  double greatest_axis_;
};

}  // namespace infall::models
