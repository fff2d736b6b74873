#pragma once

#include <kokkos_compat.hpp>

namespace infall {

/// Names a phase of the work to Kokkos Tools while it lives. Without a tool it does nothing.
class Region {
 public:
  explicit Region(char const* label) {
    if (is_watched_) Kokkos::Profiling::pushRegion(label);
  }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() {
    if (is_watched_) Kokkos::Profiling::popRegion();
  }

 private:
  bool is_watched_ = Kokkos::Profiling::profileLibraryLoaded();
};

}  // namespace infall
