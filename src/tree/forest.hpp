#pragma once

#include <scalar.hpp>

namespace infall {

/// Disjoint sets that many threads join at once. A parent never exceeds its child, so a set's root
/// ends as its least member, in whatever order the joins came.
struct Forest {
  int* parents;

  [[nodiscard]] INFALL_FUNCTION int root(int member) const {
    // Any ancestor will do as a parent, so these stores may race.
    int volatile* const links = parents;
    for (int parent = links[member]; parent != member; parent = links[member]) {
      int const grandparent = links[parent];
      if (grandparent != parent) links[member] = grandparent;
      member = grandparent;
    }
    return member;
  }

  INFALL_FUNCTION void join(int a, int b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      int const higher = max(a, b);
      if (Kokkos::atomic_compare_exchange(parents + higher, higher, min(a, b)) == higher) return;
    }
  }
};

}  // namespace infall
