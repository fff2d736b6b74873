#include "dynamics/membership.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <infall/error.hpp>
#include <infall/simulation.hpp>

namespace infall {
namespace {

/// Calls `visit` with each column of `first`, and its like in `second`.
template <class Visit>
void for_each_column(Particles& first, Particles& second, Visit const& visit) {
  visit(first.positions, second.positions);
  visit(first.masses, second.masses);
  visit(first.velocities, second.velocities);
  visit(first.softenings, second.softenings);
  visit(first.ids, second.ids);
  visit(first.types, second.types);
  for (auto& [name, values] : first.columns) visit(values, second.columns[name]);
}

/// Writes out what empty columns stand for.
void fill_columns(Particles& particles, std::uint64_t first_id) {
  std::size_t const count = particles.size();
  particles.velocities.resize(count);
  particles.softenings.resize(count);
  particles.types.resize(count, 1);
  if (!particles.ids.empty()) return;
  particles.ids.resize(count);
  std::iota(particles.ids.begin(), particles.ids.end(), first_id);
}

}  // namespace

Particles with_particles(Communicator const& ranks, Particles share, Particles added) {
  ranks.together([&] {
    validate(added);
    auto const are_namesakes = [](auto const& a, auto const& b) { return a.first == b.first; };
    if (added.size() > 0 && !std::ranges::equal(added.columns, share.columns, are_namesakes)) {
      throw InputError("new particles need the same named columns as the others");
    }
  });
  fill_columns(share, 0);
  std::uint64_t const next_id =
      std::ranges::max(ranks.gather(share.ids.empty() ? 0 : std::ranges::max(share.ids) + 1));
  std::vector<std::uint64_t> counts = ranks.gather<std::uint64_t>(added.size());
  fill_columns(added, std::reduce(counts.begin(), counts.begin() + ranks.rank(), next_id));

  std::ranges::fill(counts, 0);
  counts.back() = added.size();
  for_each_column(share, added, [&](auto& column, auto const& more) {
    auto const arrived = ranks.exchange(more, counts);
    column.insert(column.end(), arrived.begin(), arrived.end());
  });
  return share;
}

Particles without_ids(Communicator const& ranks, Particles share,
                      std::span<std::uint64_t const> ids) {
  fill_columns(share, 0);
  std::vector<std::uint64_t> named = ranks.concatenate(std::vector(ids.begin(), ids.end()));
  std::ranges::sort(named);
  named.erase(std::unique(named.begin(), named.end()), named.end());

  std::vector<std::uint64_t> found(named.size());
  std::vector<std::size_t> kept_rows;
  for (std::size_t row = 0; row < share.size(); ++row) {
    auto const place = std::ranges::lower_bound(named, share.ids[row]);
    if (place != named.end() && *place == share.ids[row]) {
      ++found[place - named.begin()];
    } else {
      kept_rows.push_back(row);
    }
  }
  ranks.sum_each(std::span(found));
  if (auto const absent = std::ranges::find(found, 0); absent != found.end()) {
    throw InputError(fmt::format("no particle has the id {}", named[absent - found.begin()]));
  }
  Particles kept;
  for_each_column(share, kept, [&](auto const& all, auto& column) {
    for (std::size_t const row : kept_rows) column.push_back(all[row]);
  });
  return kept;
}

Particles with_values(Communicator const& ranks, Particles share, std::span<double const> masses,
                      std::span<Vector3 const> velocities, std::span<double const> radii) {
  fill_columns(share, 0);
  auto const is_given = [&](char const* name, std::size_t count) {
    if (!ranks.any(count > 0)) return false;
    ranks.together([&] {
      if (count == share.size()) return;
      throw InputError(fmt::format("there are {} {} for {} particles", count, name, share.size()));
    });
    return true;
  };
  if (is_given("masses", masses.size())) share.masses.assign(masses.begin(), masses.end());
  if (is_given("velocities", velocities.size())) {
    share.velocities.assign(velocities.begin(), velocities.end());
  }
  if (is_given("radii", radii.size())) {
    share.columns[radius_column].assign(radii.begin(), radii.end());
  }
  return share;
}

}  // namespace infall
