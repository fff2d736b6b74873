#include "analysis/pictures/frame.hpp"

#include <algorithm>
#include <cmath>

namespace infall::analysis {
namespace {

constexpr std::uint64_t most_samples = 1 << 16;
// The frame holds the bulk of the particles, and reaches a limited way towards the stragglers.
// Each of these two is the share of particles that lie beyond it on either side.
constexpr double beyond_bulk = 0.02;
constexpr double beyond_stragglers = 0.002;
// As shares of the bulk's range.
constexpr double most_reach = 0.35;
constexpr double padding = 0.08;
// As shares of a shared frame's size.
constexpr double most_overhang = 0.15;
constexpr double least_filling = 0.03;

std::vector<Vector3> sample_positions(Particles const& share, Communicator const& ranks) {
  std::uint64_t const stride = ranks.sum<std::uint64_t>(share.size()) / most_samples + 1;
  std::vector<Vector3> own;
  for (std::size_t row = 0; row < share.size(); row += stride) {
    // A fixed stride would pick the same few planes out of a lattice.
    std::size_t const shifted = row + (row * 0x9e3779b97f4a7c15ULL >> 32) % stride;
    own.push_back(share.positions[shifted < share.size() ? shifted : row]);
  }
  return ranks.concatenate(own);
}

}  // namespace

void Extent::include(Extent const& other) {
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = std::min(low[axis], other.low[axis]);
    high[axis] = std::max(high[axis], other.high[axis]);
  }
}

std::optional<Extent> extent_to_show(Particles const& share, std::optional<Vector3> const& box,
                                     Communicator const& ranks) {
  std::vector<Vector3> sample = sample_positions(share, ranks);
  if (sample.empty()) return std::nullopt;
  Extent extent;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(sample, {}, [&](Vector3 const& position) { return position[axis]; });
    auto const range_without = [&](double share_beyond) {
      auto const skipped = static_cast<std::size_t>(share_beyond * sample.size());
      return std::pair(sample[skipped][axis], sample[sample.size() - 1 - skipped][axis]);
    };
    auto const [low, high] = range_without(beyond_bulk);
    if (box) {
      // Tipsy's boxes are centred on the origin, and GADGET's start there.
      double const side = (*box)[axis];
      extent.low[axis] = low < -side / 8 ? -side / 2 : 0;
      extent.high[axis] = extent.low[axis] + side;
    } else {
      auto const [lowest, highest] = range_without(beyond_stragglers);
      double const bulk = high - low;
      extent.low[axis] = std::max(lowest, low - most_reach * bulk) - padding * bulk;
      extent.high[axis] = std::min(highest, high + most_reach * bulk) + padding * bulk;
    }
  }
  return extent;
}

Vector3 densest_place(Particles const& share, Communicator const& ranks) {
  std::vector<Vector3> sample = sample_positions(share, ranks);
  std::size_t const fewest = std::max<std::size_t>(sample.size() / 200, 16);
  for (Vector3 centre{};;) {
    if (sample.empty()) return centre;
    // Medians, so that the spheres start on a stream and not inside its curve.
    auto const middle = sample.begin() + std::ssize(sample) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::nth_element(sample, middle, {}, [&](Vector3 const& x) { return x[axis]; });
      centre[axis] = (*middle)[axis];
    }
    if (sample.size() <= fewest) return centre;
    auto const edge = sample.begin() + std::ssize(sample) * 9 / 10;
    std::ranges::nth_element(sample, edge, {}, [&](Vector3 const& x) {
      return std::hypot(x[0] - centre[0], x[1] - centre[1], x[2] - centre[2]);
    });
    sample.erase(edge, sample.end());
  }
}

void fit(Frame& frame, Extent const& extent) {
  frame.width = 0;
  for (int side = 0; side < 2; ++side) {
    int const axis = frame.axes[side];
    double const range = extent.high[axis] - extent.low[axis];
    frame.centre[side] = extent.low[axis] + range / 2;
    frame.width = std::max(frame.width, range * frame.pixels[0] / frame.pixels[side]);
  }
  if (frame.width == 0) frame.width = 1;
}

bool shows(Frame const& frame, Extent const& extent, Frame const& fitted) {
  for (int side = 0; side < 2; ++side) {
    int const axis = frame.axes[side];
    double const own_reach = fitted.pixel_size() * fitted.pixels[side] / 2;
    double const low = std::max(extent.low[axis], fitted.centre[side] - own_reach);
    double const high = std::min(extent.high[axis], fitted.centre[side] + own_reach);
    double const reach = frame.pixel_size() * frame.pixels[side] * (0.5 + most_overhang);
    if (low < frame.centre[side] - reach || high > frame.centre[side] + reach) return false;
  }
  return fitted.width >= least_filling * frame.width;
}

}  // namespace infall::analysis
