#include "dynamics/fields/spline.hpp"

#include "core/arrays/triples.hpp"

namespace infall {
namespace {

using Series = std::vector<Triple<double>>;

/// Of the not-a-knot spline, or through fewer than four rows of the line or the parabola.
Series spline_slopes(std::span<Waypoint const> path, Series const& values) {
  std::size_t const last = values.size() - 1;
  auto const h = [&](std::size_t k) { return path[k + 1].time - path[k].time; };
  auto const chord = [&](std::size_t k) { return (values[k + 1] - values[k]) * (1 / h(k)); };
  if (last == 1) return {chord(0), chord(0)};
  if (last == 2) {
    Triple<double> const bend = (chord(1) - chord(0)) * (1 / (h(0) + h(1)));
    return {chord(0) - bend * h(0), chord(0) + bend * h(0), chord(1) + bend * h(1)};
  }

  struct Row {
    double below, diagonal, above;
    Triple<double> sum;
  };
  auto const end_sum = [&](std::size_t outer, std::size_t inner) {
    double const both = h(outer) + h(inner);
    return chord(outer) * ((h(outer) + 2 * both) * h(inner) / both) +
           chord(inner) * (h(outer) * h(outer) / both);
  };
  std::vector<Row> rows{{0, h(1), h(0) + h(1), end_sum(0, 1)}};
  for (std::size_t k = 1; k < last; ++k) {
    rows.push_back(
        {h(k), 2 * (h(k - 1) + h(k)), h(k - 1), (chord(k - 1) * h(k) + chord(k) * h(k - 1)) * 3});
  }
  rows.push_back({h(last - 1) + h(last - 2), h(last - 2), 0, end_sum(last - 1, last - 2)});
  for (std::size_t k = 1; k <= last; ++k) {
    double const share = rows[k].below / rows[k - 1].diagonal;
    rows[k].diagonal -= share * rows[k - 1].above;
    rows[k].sum = rows[k].sum - rows[k - 1].sum * share;
  }
  Series slopes(last + 1);
  Triple<double> next{};
  for (std::size_t k = last + 1; k-- > 0;) {
    next = slopes[k] = (rows[k].sum - next * rows[k].above) * (1 / rows[k].diagonal);
  }
  return slopes;
}

}  // namespace

std::vector<Knot> knots_through(std::span<Waypoint const> path, Vector3 const& offset) {
  Series positions;
  Series velocities;
  for (Waypoint const& row : path) {
    positions.push_back(triple(row.position) + triple(offset));
    if (row.velocity) velocities.push_back(triple(*row.velocity));
  }
  if (velocities.empty()) velocities = spline_slopes(path, positions);
  Series const accelerations = spline_slopes(path, velocities);
  std::vector<Knot> knots(path.size());
  for (std::size_t k = 0; k < path.size(); ++k) {
    knots[k] = {path[k].time, positions[k], velocities[k], accelerations[k]};
  }
  return knots;
}

}  // namespace infall
