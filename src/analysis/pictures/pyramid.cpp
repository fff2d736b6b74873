#include "analysis/pictures/pyramid.hpp"

#include <atomic_sum.hpp>

#include "core/runtime.hpp"
#include "tree/neighbour_search.hpp"

namespace infall::analysis {
namespace {

using Quanta = unsigned long long;

/// In cells, so that a kernel never falls between their centres.
constexpr double least_radius = 1.5;
constexpr double most_radius = 8;

struct Depositor {
  NeighbourCells cells;
  PyramidLevel finest;
  int axes[2];
  double centre[2];
  double period[2];  ///< 0 if open.
  double pixel_size;
  int quanta_exponent;
  Quanta* sums;

  /// Spreads the mass as (1 - r^2 / radius^2)^3, about a place in pixels from the lower left.
  INFALL_FUNCTION void spread(double x, double y, double radius, double quanta) const {
    PyramidLevel level = finest;
    for (int k = 1; k < PyramidLevel::count && radius > most_radius; ++k) {
      level = level.coarser();
      x /= 2;
      y /= 2;
      radius /= 2;
    }
    radius = min(max(radius, double{least_radius}), double{most_radius});
    bool const is_seen = x + radius > -1 && x - radius < level.columns + 1 && y + radius > -1 &&
                         y - radius < level.rows + 1;
    if (!is_seen) return;

    // Measured from the first cell's centre, cells lie at whole numbers.
    auto const across = static_cast<float>(x - std::floor(x) - 0.5);
    auto const up = static_cast<float>(y - std::floor(y) - 0.5);
    auto const scale = static_cast<float>(1 / (radius * radius));
    int const reach = static_cast<int>(std::rint(radius));
    auto const weight = [&](int i, int j) {
      float const rest = max(1 - ((i - across) * (i - across) + (j - up) * (j - up)) * scale, 0.F);
      return static_cast<double>(rest * rest * rest);
    };
    double total = 0;
    for (int j = -reach; j <= reach; ++j) {
      for (int i = -reach; i <= reach; ++i) total += weight(i, j);
    }
    double const quanta_per_weight = quanta / total;
    int const column = static_cast<int>(std::floor(x));
    int const row = static_cast<int>(std::floor(y));
    for (int j = max(-reach, -1 - row); j <= min(reach, level.rows - row); ++j) {
      for (int i = max(-reach, -1 - column); i <= min(reach, level.columns - column); ++i) {
        auto const part = static_cast<Quanta>(weight(i, j) * quanta_per_weight);
        if (part > 0) add_atomically(sums + level.cell(column + i, row + j), part);
      }
    }
  }

  INFALL_FUNCTION void add(int particle, double radius) const {
    Quad<double> const own = cells.particles[particle];
    double offset[2];
    for (int side = 0; side < 2; ++side) {
      offset[side] = (axes[side] == 0 ? own.x : axes[side] == 1 ? own.y : own.z) - centre[side];
      if (period[side] > 0) offset[side] -= period[side] * std::rint(offset[side] / period[side]);
    }
    int const images = period[0] > 0 ? 1 : 0;
    // So that the next images are all that can reach into the box.
    if (images > 0) radius = min(radius, min(period[0], period[1]) / 2);
    for (int j = -images; j <= images; ++j) {
      for (int i = -images; i <= images; ++i) {
        spread((offset[0] + i * period[0]) / pixel_size + finest.columns * 0.5,
               (offset[1] + j * period[1]) / pixel_size + finest.rows * 0.5, radius / pixel_size,
               std::ldexp(own.w, quanta_exponent));
      }
    }
  }
};

void deposit_rows(Exec const& exec, Depositor const& depositor, NeighbourRows const& block) {
  for_each_index(
      "infall::analysis::deposit", exec, block.rows.count, KOKKOS_LAMBDA(int row) {
        depositor.add(block.rows.first + row, block.values[block.offsets[row]]);
      });
}

}  // namespace

void deposit(Particles const& particles, std::optional<Vector3> const& box, Frame const& frame,
             int neighbours, MassQuanta const& unit, std::vector<std::uint64_t>& cells) {
  static_assert(sizeof(Quanta) == sizeof(std::uint64_t));
  Exec const exec = start_runtime();
  NeighbourTree const tree(exec, particles, box);
  Buffer<Quanta> sums("infall::analysis::pyramid");
  copy_to_device(exec, sums.reserve(cells.size()), cells.data(), cells.size() * sizeof(Quanta));

  Vector3 const sides = box.value_or(Vector3{});
  auto const [right, up] = frame.axes;
  Depositor const depositor{tree.cells(),
                            {frame.pixels[0], frame.pixels[1]},
                            {right, up},
                            {frame.centre[0], frame.centre[1]},
                            {sides[right], sides[up]},
                            frame.pixel_size(),
                            unit.exponent(),
                            sums.data()};
  find_nearest(exec, tree.cells(), neighbours,
               [&](NeighbourRows const& block) { deposit_rows(exec, depositor, block); });
  copy_to_host(exec, cells.data(), sums.data(), cells.size() * sizeof(Quanta));
}

}  // namespace infall::analysis
