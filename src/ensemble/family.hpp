#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "ensemble/record.hpp"

namespace infall::ensemble {

/// What the systems of one launch have in common. A system's family alone decides which kernel
/// takes it, so that its bits do not depend on the other systems.
struct Family {
  std::vector<int> partners;  ///< Of the bodies that are left, by their places.
  bool has_radii = false;

  void read(double const* record, Layout const& layout) {
    partners.clear();
    has_radii = false;
    for (int place = 0; place < record[head::bodies]; ++place) {
      partners.push_back(static_cast<int>(record[layout.body(place) + part::partner]));
      has_radii = has_radii || record[layout.body(place) + part::radius] > 0;
    }
  }

  [[nodiscard]] int bodies() const { return static_cast<int>(partners.size()); }
  /// Whether each body orbits all those before it.
  [[nodiscard]] bool is_chain() const {
    return std::all_of(partners.begin(), partners.end(), [](int place) { return place == 0; });
  }

  friend bool operator<(Family const& a, Family const& b) {
    return std::tie(a.partners, a.has_radii) < std::tie(b.partners, b.has_radii);
  }
};

}  // namespace infall::ensemble
