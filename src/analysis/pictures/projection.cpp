#include "analysis/pictures/projection.hpp"

#include <algorithm>
#include <set>

#include "analysis/pictures/pyramid.hpp"

namespace infall::analysis {
namespace {

Particles of_type(Particles const& particles, int type) {
  Particles chosen;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (particles.type(row) != type) continue;
    chosen.positions.push_back(particles.positions[row]);
    chosen.masses.push_back(particles.masses[row]);
  }
  return chosen;
}

int neighbours_suiting(std::size_t count) {
  // So few are bodies, to be drawn as points, and not samples of a smooth density.
  if (count <= 32) return 1;
  return std::clamp(static_cast<int>(std::sqrt(count) / 3), 3, 32);
}

/// Shares out a grid's masses among the cells of the next finer, by bilinear interpolation.
/// Repeated, this tends to a quadratic spline, so coarse cells leave no edges.
void hand_down(PyramidLevel const& coarse, PyramidLevel const& fine, std::vector<double>& masses) {
  auto const beside = [](int index) { return (index >> 1) + (index % 2 == 0 ? -1 : 1); };
  for (int row = -1; row <= fine.rows; ++row) {
    for (int column = -1; column <= fine.columns; ++column) {
      auto const along = [&](int coarse_row) {
        return 3 * masses[coarse.cell(column >> 1, coarse_row)] +
               masses[coarse.cell(beside(column), coarse_row)];
      };
      masses[fine.cell(column, row)] += (3 * along(row >> 1) + along(beside(row))) / 64;
    }
  }
}

}  // namespace

std::vector<double> project(Particles const& share, std::optional<Vector3> const& box,
                            Frame const& frame, std::optional<int> neighbours,
                            Communicator const& ranks) {
  std::vector<PyramidLevel> levels{{frame.pixels[0], frame.pixels[1]}};
  while (levels.size() < PyramidLevel::count) levels.push_back(levels.back().coarser());
  MassQuanta const unit(share, ranks);
  std::vector<std::uint64_t> cells(levels.back().end());
  ranks.together([&] {
    std::set<int> types;
    for (std::size_t row = 0; row < share.size(); ++row) types.insert(share.type(row));
    // Type by type: among a disc's many light particles, a halo's heavy ones would show as specks.
    for (int const type : types) {
      Particles const chosen = of_type(share, type);
      deposit(chosen, box, frame, neighbours.value_or(neighbours_suiting(chosen.size())), unit,
              cells);
    }
  });
  ranks.sum_each(cells);

  std::vector<double> quanta(cells.begin(), cells.end());
  for (std::size_t k = levels.size() - 1; k > 0; --k) hand_down(levels[k], levels[k - 1], quanta);
  std::vector<double> densities;
  densities.reserve(static_cast<std::size_t>(frame.pixels[0]) * frame.pixels[1]);
  for (int row = 0; row < frame.pixels[1]; ++row) {
    for (int column = 0; column < frame.pixels[0]; ++column) {
      double const mass = unit.mass(quanta[levels[0].cell(column, row)]);
      densities.push_back(mass / frame.pixel_size() / frame.pixel_size());
      if (std::isfinite(densities.back())) continue;
      throw InputError("the mass per area overflows; use a larger unit of mass, or a wider view");
    }
  }
  return densities;
}

}  // namespace infall::analysis
