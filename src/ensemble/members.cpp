#include "ensemble/members.hpp"

#include <algorithm>

#include "ensemble/algebra.hpp"

namespace infall::ensemble {

bool have_merged(BodyState const& a, BodyState const& b) {
  return (a.mass == 0 || b.mass == 0) && a.position == b.position && a.velocity == b.velocity;
}

void Members::assign(Systems const& systems, std::size_t row) {
  for (int k = 0; k < size(); ++k) {
    std::size_t const i = row * size() + k;
    states[k] = {systems.masses[i], systems.positions[i], systems.velocities[i]};
    radii[k] = systems.radii.empty() ? 0 : systems.radii[i];
    carriers[k] = k;
  }
}

void Members::merge(int first, int second) {
  int kept = std::min(carriers[first], carriers[second]);
  int gone = std::max(carriers[first], carriers[second]);
  if (kept == gone) return;
  if (kept != 0 && states[gone].mass > states[kept].mass) std::swap(kept, gone);
  if (states[gone].mass > 0) states[kept] = barycentre(std::array{states[kept], states[gone]});
  if (radii[gone] > 0) radii[kept] = std::cbrt(std::pow(radii[kept], 3) + std::pow(radii[gone], 3));
  radii[gone] = 0;
  std::ranges::replace(carriers, gone, kept);
  for (int k = 0; k < size(); ++k) {
    if (k != kept && carriers[k] == kept) {
      states[k] = {0, states[kept].position, states[kept].velocity};
    }
  }
}

void Members::merge_coincident() {
  for (int second = 1; second < size(); ++second) {
    for (int first = 0; first < second; ++first) {
      if (!have_merged(states[first], states[second])) continue;
      // Its volume is in the other's radius already.
      radii[states[second].mass == 0 ? second : first] = 0;
      merge(first, second);
    }
  }
}

}  // namespace infall::ensemble
