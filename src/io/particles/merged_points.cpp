#include "io/particles/merged_points.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "io/checkpoint/layout.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

struct RoundedPoint {
  std::uint32_t cube;  ///< A hash, which points that are a float's step apart may share.
  std::array<float, 3> stored;
  Vector3 exact;

  explicit RoundedPoint(Vector3 const& position = {}) : exact(position) {
    float largest = std::numeric_limits<float>::min();
    for (int axis = 0; axis < 3; ++axis) {
      stored[axis] = static_cast<float>(position[axis]);
      largest = std::max(largest, std::abs(stored[axis]));
    }
    double const step = std::ldexp(std::numeric_limits<float>::epsilon(), std::ilogb(largest));
    Vector3 corner;
    // Adding 0 gives the two zeros the same bits.
    for (int axis = 0; axis < 3; ++axis) corner[axis] = std::floor(stored[axis] / step) * step + 0;
    cube = checkpoint::checksum({reinterpret_cast<char const*>(&corner), sizeof(corner)}, 0);
  }

  bool operator<(RoundedPoint const& other) const {
    return std::tie(cube, stored, exact) < std::tie(other.cube, other.stored, other.exact);
  }
};

bool lose_their_separation(RoundedPoint const& a, RoundedPoint const& b) {
  double separation = 0;
  double change = 0;
  for (int axis = 0; axis < 3; ++axis) {
    double const exact = a.exact[axis] - b.exact[axis];
    separation = std::max(separation, std::abs(exact));
    change = std::max(change, std::abs(double{a.stored[axis]} - b.stored[axis] - exact));
  }
  return change > separation / 2;
}

/// Brings the points of each cube together on one rank.
std::vector<RoundedPoint> sorted_by_cube(std::vector<Vector3> const& positions,
                                         Communicator const& ranks) {
  std::vector<RoundedPoint> points;
  ranks.together([&] {
    points = std::vector<RoundedPoint>(positions.begin(), positions.end());
    std::sort(points.begin(), points.end());
  });
  if (ranks.size() == 1) return points;
  std::vector<std::uint64_t> leaving(ranks.size());
  for (RoundedPoint const& point : points) ++leaving[point.cube * leaving.size() >> 32];
  points = ranks.exchange(points, leaving);
  std::sort(points.begin(), points.end());
  return points;
}

}  // namespace

void refuse_merged_points(Destination const& destination, Particles const& particles,
                          Communicator const& ranks) {
  bool const has_floats = destination.format == OutputFormat::tipsy ||
                          destination.format == OutputFormat::gadget ||
                          destination.format == OutputFormat::gadget2;
  if (!has_floats || destination.double_precision) return;
  auto const is_rounded = [](Vector3 const& position) {
    return std::ranges::any_of(position, [](double x) { return static_cast<float>(x) != x; });
  };
  if (!ranks.any(std::ranges::any_of(particles.positions, is_rounded))) return;

  std::vector<RoundedPoint> const points = sorted_by_cube(particles.positions, ranks);
  ranks.together([&] {
    auto const found = std::ranges::adjacent_find(points, [](auto const& a, auto const& b) {
      return a.cube == b.cube && lose_their_separation(a, b);
    });
    if (found == points.end()) return;
    refuse(
        "the single precision of {} cannot tell the particles at {} and {} apart; give --double, "
        "or write .hdf5",
        destination.path.string(), fmt::join(found->exact, ","),
        fmt::join(std::next(found)->exact, ","));
  });
}

}  // namespace infall::io
