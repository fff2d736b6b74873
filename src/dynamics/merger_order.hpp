#pragma once

#include <algorithm>
#include <cmath>
#include <infall/simulation.hpp>
#include <tuple>

namespace infall {

/// Their times count from the start of a step, forwards or backwards.
inline void sort_by_time(std::vector<Merger>& mergers) {
  std::ranges::sort(mergers, {}, [](Merger const& merger) {
    return std::tuple(std::abs(merger.time), merger.mass, merger.lost_id);
  });
}

}  // namespace infall
