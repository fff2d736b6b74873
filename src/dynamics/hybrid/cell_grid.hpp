#pragma once

#include "dynamics/hybrid/star.hpp"

namespace infall::hybrid {

/// Cubic cells, hashed into lists of stars. It takes one kernel to fill, where a tree takes dozens.
struct CellGrid {
  Star const* stars;
  int count;
  double inverse_side;
  int bits;    ///< There are 2^bits lists.
  int* heads;  ///< One more than each list's first star. All are 0 at first.
  int* next;   ///< Likewise, for the star after each.

  INFALL_FUNCTION void insert(int star) const {
    Cell const cell = cell_of(stars[star].x);
    next[star] = Kokkos::atomic_exchange(heads + list_of(cell.x, cell.y, cell.z), star + 1);
  }

  /// Calls `visit` with all stars within `radius` of `x` and with some others, in any order, and
  /// perhaps more than once.
  template <class Visit>
  INFALL_FUNCTION void each_near(Vector const& x, double radius, Visit const& visit) const {
    double const across = 2 * radius * inverse_side;
    if (!(across * across * across < count)) {
      for (int star = 0; star < count; ++star) visit(star);
      return;
    }
    Cell const low = cell_of(x - Vector{radius, radius, radius});
    Cell const high = cell_of(x + Vector{radius, radius, radius});
    for (std::int64_t i = low.x; i <= high.x; ++i) {
      for (std::int64_t j = low.y; j <= high.y; ++j) {
        for (std::int64_t k = low.z; k <= high.z; ++k) {
          for (int link = heads[list_of(i, j, k)]; link > 0; link = next[link - 1]) visit(link - 1);
        }
      }
    }
  }

 private:
  using Cell = Triple<std::int64_t>;

  [[nodiscard]] INFALL_FUNCTION Cell cell_of(Vector const& x) const {
    auto const index = [this](double length) {
      return static_cast<std::int64_t>(std::floor(min(max(length * inverse_side, -1e15), 1e15)));
    };
    return {index(x.x), index(x.y), index(x.z)};
  }

  [[nodiscard]] INFALL_FUNCTION std::uint64_t list_of(std::uint64_t i, std::uint64_t j,
                                                      std::uint64_t k) const {
    return (i * 0x9e3779b97f4a7c15U + j * 0xc2b2ae3d27d4eb4fU + k * 0x165667b19e3779f9U) >>
           (64 - bits);
  }
};

}  // namespace infall::hybrid
