#include "analysis/cluster/structure.hpp"

#include <algorithm>

#include "analysis/shape.hpp"
#include "ensemble/algebra.hpp"

namespace infall::analysis {
namespace {

using namespace ensemble;  // NOLINT(google-build-using-namespace): for its vector operators.

/// Returns false if no star has a density.
bool find_core(Particles const& stars, std::span<Surroundings const> around, Structure& found) {
  // As shares of the highest, whose squares cannot overflow.
  double const highest = std::ranges::max(around, {}, &Surroundings::density).density;
  if (!(highest > 0 && std::isfinite(highest))) return false;
  double sum = 0;
  Vector3 moment{};
  for (std::size_t row = 0; row < stars.size(); ++row) {
    double const density = around[row].density / highest;
    sum += density;
    moment = moment + density * stars.positions[row];
  }
  found.centre = 1 / sum * moment;
  double squares = 0;
  double spread = 0;
  for (std::size_t row = 0; row < stars.size(); ++row) {
    double const density = around[row].density / highest;
    Vector3 const offset = stars.positions[row] - found.centre;
    squares += density * density;
    spread += density * density * inner(offset, offset);
  }
  found.core_radius = std::sqrt(spread / squares);
  found.core_density = highest * squares / sum;
  return true;
}

template <class T>
void send_to_first_rank(std::vector<T>& column, std::size_t rows, Communicator const& ranks) {
  if (!ranks.any(!column.empty())) return;
  column.resize(rows);
  std::vector<std::uint64_t> counts(ranks.size());
  counts[0] = rows;
  column = ranks.exchange(column, counts);
}

}  // namespace

std::uint64_t Structure::hard_binaries() const {
  return std::ranges::count_if(binaries, &Binary::is_hard);
}

Structure measure_structure(Particles stars, double gravitational_constant) {
  Structure found;
  if (std::ranges::none_of(stars.masses, [](double mass) { return mass > 0; })) return found;
  std::vector<Surroundings> const around = surroundings_of(stars);
  if (!find_core(stars, around, found)) {
    found.centre = measure_shape(stars, {}).value_or(Shape{}).centre_of_mass;
  }
  found.lagrangian_radii = radii_holding(lagrangian_percents, stars, found.centre, {});
  stars.velocities.resize(stars.size());
  found.binaries = find_binaries(stars, around, gravitational_constant);
  return found;
}

Structure measure_structure(Particles share, double gravitational_constant,
                            Communicator const& ranks) {
  share.types.clear();
  share.columns.clear();
  if (std::size_t const rows = share.size(); ranks.size() > 1) {
    send_to_first_rank(share.positions, rows, ranks);
    send_to_first_rank(share.masses, rows, ranks);
    send_to_first_rank(share.velocities, rows, ranks);
    send_to_first_rank(share.softenings, rows, ranks);
    send_to_first_rank(share.ids, rows, ranks);
  }
  Structure found;
  ranks.together([&] { found = measure_structure(std::move(share), gravitational_constant); });
  return found;
}

}  // namespace infall::analysis
