#pragma once

#include <infall/ensemble.hpp>
#include <span>
#include <vector>

namespace infall::ensemble {

/// Finds a system's nested orbits, as for Beust's (2003) hierarchical Jacobi coordinates. The bound
/// pair with the shortest period is joined into one body, and so on until one is left. A group goes
/// by the star if it holds it, and else by its heavier part.
class Hierarchy {
 public:
  /// The group of `body` orbits that of `partner`, which stands for both from then on.
  struct Orbit {
    int body;
    int partner;
  };

  /// Inner orbits first. Each body but the star is the `body` of one. Valid until the next call.
  std::span<Orbit const> orbits_of(std::span<BodyState const> bodies,
                                   double gravitational_constant);

 private:
  // Kept between calls, of which an ensemble makes millions.
  std::vector<BodyState> groups_;
  std::vector<int> left_;
  std::vector<double> ties_;
  std::vector<Orbit> orbits_;
};

}  // namespace infall::ensemble
