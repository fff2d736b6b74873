// What ranks do together. Each judges its own share, so a fault in one link cannot hide in a mean.

#include <algorithm>
#include <infall/simulation.hpp>
#include <numeric>

#include "models/benchmark_sets.hpp"
#include "models/model.hpp"
#include "selftest/check.hpp"
#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

Particles rows_of(Particles const& all, Share const& share) {
  auto const cut = [&](auto const& column) {
    if (column.empty()) return column;
    auto const first = column.begin() + static_cast<std::ptrdiff_t>(share.first);
    return std::vector(first, first + static_cast<std::ptrdiff_t>(share.count));
  };
  return {cut(all.positions), cut(all.masses), cut(all.velocities), {}, cut(all.ids)};
}

/// The particles are in random order, so nearly all migrate to another rank and back.
double halo_error(Communicator const& ranks) {
  // The limit keeps the reference quick on very many ranks.
  std::size_t const count = std::min(8192 * ranks.size(), 1 << 21);
  Particles const all = models::benchmark_set("plummer", count);
  Share const own = share_of(count, ranks.rank(), ranks.size());
  SolverOptions const options{.accuracy = 1e-4, .method = Method::fmm};
  Solver solver(options, ranks);
  solver.set_particles(rows_of(all, own));
  Evaluation const report = solver.evaluate();
  std::vector<Force> const forces = solver.forces();
  if (report.exchange.halo_bytes == 0) return HUGE_VAL;
  return sampled_force_error(forces, all, options, own.first, 64);
}

/// A box tiled with copies of one cell has that cell's periodic field, however large it is.
double periodic_halo_error(Communicator const& ranks) {
  Particles const cell = models::benchmark_set("uniform", 128);
  SolverOptions options{.accuracy = 1e-4, .method = Method::fmm, .box = Vector3{1, 1, 1}};
  std::vector<std::size_t> rows(cell.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Force> const in_cell = ewald_forces(cell, options, rows);

  auto const side = static_cast<std::uint64_t>(std::ceil(std::cbrt(8.0 * ranks.size())));
  Share const copies = share_of(side * side * side, ranks.rank(), ranks.size());
  Particles own;
  std::vector<Force> exact;
  for (std::uint64_t copy = copies.first; copy < copies.first + copies.count; ++copy) {
    std::array const corner{copy % side, copy / side % side, copy / side / side};
    for (Vector3 position : cell.positions) {
      for (int axis = 0; axis < 3; ++axis) position[axis] += static_cast<double>(corner[axis]);
      own.positions.push_back(position);
    }
    std::ranges::copy(cell.masses, std::back_inserter(own.masses));
    std::ranges::copy(in_cell, std::back_inserter(exact));
  }
  options.box->fill(static_cast<double>(side));
  Solver solver(options, ranks);
  solver.set_particles(own);
  std::vector<Force> found = solver.forces();
  // A potential leaves out the particle's own images, and those differ between the two boxes.
  for (std::size_t row = 0; row < found.size(); ++row) found[row].potential = exact[row].potential;
  return force_error(found, exact);
}

/// Sub-steps send halos for some of the particles, and velocities and rungs migrate with them.
double shared_run_error(Communicator const& ranks) {
  constexpr double duration = 0.25;
  Particles const all = models::generate({.model = "plummer", .count = 600});
  Share const own = share_of(all.size(), ranks.rank(), ranks.size());
  SolverOptions const gravity{
      .accuracy = 1e-5, .method = Method::fmm, .kernel = Kernel::plummer, .softening = 0.1};
  Simulation simulation(
      rows_of(all, own),
      {.gravity = gravity, .time_step = 0.125, .stepping = Stepping::acceleration, .eta = 0.04},
      ranks);
  simulation.advance_to(duration);
  std::vector<Vector3> const exact = reference_orbits(all, gravity, duration, 16);
  return largest_distance(simulation.particles().positions,
                          std::span(exact).subspan(own.first, own.count));
}

}  // namespace

Checks rank_checks(Communicator const& ranks) {
  std::string const alone = ranks.size() > 1 ? "" : "one rank";
  return {{"halo exchange", 1e-4, [&] { return halo_error(ranks); }, alone},
          {"halo exchange, periodic", 1e-4, [&] { return periodic_halo_error(ranks); }, alone},
          {"block steps over ranks", 3e-4, [&] { return shared_run_error(ranks); }, alone}};
}

}  // namespace infall::selftest
