#pragma once

// These tests run on any number of ranks. Every rank makes the whole set and gives its share.
// They use CHECK, not REQUIRE, so that a rank that fails does not leave the others waiting.

#include <cstdlib>
#include <infall/particles.hpp>

#include "core/ranks/communicator.hpp"

namespace infall::test {

inline Communicator const& ranks() {
  static Communicator const& world = []() -> Communicator const& {
    Communicator const& started = Communicator::world();
    std::atexit(Communicator::finish);
    return started;
  }();
  return world;
}

template <class T>
std::vector<T> own_share(std::vector<T> const& all) {
  Share const share = share_of(all.size(), ranks().rank(), ranks().size());
  auto const first = all.begin() + static_cast<std::ptrdiff_t>(share.first);
  return {first, first + static_cast<std::ptrdiff_t>(share.count)};
}

inline Particles own_share(Particles const& all) {
  return {own_share(all.positions),  own_share(all.masses), own_share(all.velocities),
          own_share(all.softenings), own_share(all.ids),    own_share(all.types)};
}

}  // namespace infall::test
