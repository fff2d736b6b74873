#include "analysis/ranks/slabs.hpp"

#include "core/region.hpp"
#include "gravity/device_particles.hpp"
#include "tree/neighbour_search.hpp"

namespace infall::analysis {
namespace {

/// Balances the slabs to a few percent.
constexpr std::uint64_t samples_per_rank = 1024;
/// Rounding must never hide a neighbour.
constexpr double margin = 1e-12;

INFALL_FUNCTION double coordinate(Triple<double> const& point, int axis) {
  return axis == 0 ? point.x : (axis == 1 ? point.y : point.z);
}

/// Where the slabs meet.
struct Cuts {
  Metric metric;
  int axis;
  int ranks;
  double const* edges;  ///< The start of each slab but the first.

  [[nodiscard]] INFALL_FUNCTION double height(Triple<double> const& point) const {
    return std::remainder(coordinate(point, axis), coordinate(metric.period, axis));
  }
  [[nodiscard]] INFALL_FUNCTION int owner(double at) const {
    return partition_point(0, ranks - 1, [&](int k) { return edges[k] <= at; });
  }
  /// The ranks whose slabs a sphere touches, as on a ring.
  [[nodiscard]] INFALL_FUNCTION Span touched(Triple<double> const& centre, double radius) const {
    double const period = coordinate(metric.period, axis);
    double const at = height(centre);
    double const reach = radius + margin * (radius + abs(at));
    if (2 * reach >= period) return {owner(at), ranks};
    int const first =
        at - reach < -period / 2 ? owner(at - reach + period) - ranks : owner(at - reach);
    int const last =
        at + reach > period / 2 ? owner(at + reach - period) + ranks : owner(at + reach);
    return {first, last - first + 1};
  }
};

struct SampleOf {
  Bodies bodies;
  Metric metric;
  int samples;

  INFALL_FUNCTION Triple<double> operator()(int k) const {
    return metric.nearest_image(bodies.position(part_of(bodies.count, k, samples).first));
  }
};

/// Across the axis along which the middle half of the particles is widest.
Cuts choose_cuts(Exec const& exec, Matter const& matter, Metric const& metric,
                 Buffer<double>& memory) {
  Communicator const& ranks = matter.ranks();
  Bodies const& bodies = matter.view().bodies;
  std::uint64_t const stride = matter.census().count / (samples_per_rank * ranks.size()) + 1;
  auto const samples = static_cast<int>((bodies.count + stride - 1) / stride);
  Buffer<Triple<double>> own("infall::analysis::sample");
  pack_items(exec, nullptr, samples, SampleOf{bodies, metric, samples}, own.reserve(samples));
  std::vector<Triple<double>> sample = ranks.concatenate(own.download(exec, samples));
  if (sample.empty()) sample.push_back({0, 0, 0});

  Cuts cuts{metric, 0, ranks.size(), nullptr};
  std::vector<double> edges(ranks.size() - 1);
  double widest = -1;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(sample, {},
                      [axis](Triple<double> const& point) { return coordinate(point, axis); });
    auto const quantile = [&](int part, int parts) {
      return coordinate(sample[sample.size() * part / parts], axis);
    };
    double const width = quantile(3, 4) - quantile(1, 4);
    if (width <= widest) continue;
    widest = width;
    cuts.axis = axis;
    for (int rank = 1; rank < ranks.size(); ++rank) edges[rank - 1] = quantile(rank, ranks.size());
  }
  cuts.edges = memory.upload(exec, edges);
  return cuts;
}

struct OwnerOf {
  Bodies bodies;
  Cuts cuts;

  INFALL_FUNCTION Span operator()(int i) const {
    return {cuts.owner(cuts.height(bodies.position(i))), 1};
  }
};

/// A sphere whose particles a rank asks for.
struct Request {
  Triple<double> centre;
  double radius;
  std::int64_t rank;
};

/// A particle's neighbours are no further than those within its own slab, if there are enough.
void make_requests(Exec const& exec, NeighbourCells const& cells, NeighbourRows const& block,
                   int neighbours, Cuts const& cuts, int rank, Request* requests, Span* asked) {
  for_each_index(
      "infall::analysis::requests", exec, block.rows.count, KOKKOS_LAMBDA(int row) {
        int const i = block.rows.first + row;
        double const radius =
            cells.count < neighbours ? HUGE_VAL : block.values[block.offsets[row]];
        requests[i] = {cells.position(i), radius * (1 + margin), rank};
        asked[i] = cuts.touched(cells.position(i), radius);
      });
}

/// How many ranks on either side of its owner need a particle.
struct Spread {
  int below;
  int above;
};

void spread_by_radius(Exec const& exec, NeighbourCells const& cells, Cuts const& cuts, int rank,
                      double radius, Spread* by_row) {
  for_each_index(
      "infall::analysis::spread_by_radius", exec, cells.count, KOKKOS_LAMBDA(int i) {
        Span const run = radius > 0 ? cuts.touched(cells.position(i), radius) : Span{rank, 1};
        by_row[cells.row(i)] = {rank - run.first, run.first + run.count - 1 - rank};
      });
}

void grant_requests(Exec const& exec, NeighbourCells const& cells, Request const* requests,
                    int count, int rank, int ranks, Spread* by_row) {
  for_each_index(
      "infall::analysis::grant_requests", exec, cells.count > 0 ? count : 0, KOKKOS_LAMBDA(int k) {
        Request const request = requests[k];
        auto const upwards = static_cast<int>((request.rank - rank + ranks) % ranks);
        int const steps = min(upwards, ranks - upwards);
        auto const grant = [&](Span run, double) {
          for (int i = run.first; i < run.first + run.count; ++i) {
            Spread& spread = by_row[cells.row(i)];
            Kokkos::atomic_fetch_max(steps == upwards ? &spread.above : &spread.below, steps);
          }
        };
        static_cast<void>(
            cells.gather(request.centre, request.radius * request.radius, cells.count, grant));
      });
}

struct RunOfSpread {
  Spread const* spreads;
  int rank;

  INFALL_FUNCTION Span operator()(int row) const {
    return {rank - spreads[row].below, spreads[row].below + 1 + spreads[row].above};
  }
};

/// The ranks that need each of a slab's particles, by row.
void find_ghosts(Exec const& exec, Communicator const& ranks, NeighbourCells const& cells,
                 Cuts const& cuts, Reach const& reach, Span* runs) {
  Buffer<Spread> spreads("infall::analysis::spreads");
  spread_by_radius(exec, cells, cuts, ranks.rank(), reach.radius, spreads.reserve(cells.count));
  if (reach.neighbours > 0) {
    Buffer<Request> made("infall::analysis::requests");
    made.reserve(cells.count);
    find_nearest(exec, cells, reach.neighbours, [&](NeighbourRows const& block) {
      make_requests(exec, cells, block, reach.neighbours, cuts, ranks.rank(), made.data(), runs);
    });
    Route route(exec, ranks);
    route.address(runs, cells.count, false);
    Buffer<Request> received("infall::analysis::requests");
    route.send(ElementOf<Request const*>{made.data()}, received.reserve(route.arrivals()));
    grant_requests(exec, cells, received.data(), route.arrivals(), ranks.rank(), ranks.size(),
                   spreads.data());
    fence(exec);
  }
  pack_items(exec, nullptr, cells.count, RunOfSpread{spreads.data(), ranks.rank()}, runs);
  fence(exec);
}

}  // namespace

Slabs::Slabs(Exec const& exec, Matter const& matter, std::optional<Vector3> const& box,
             Reach const& reach)
    : ranks_(matter.ranks()),
      home_count_(matter.view().bodies.count),
      to_owners_(exec, ranks_),
      to_ghosts_(exec, ranks_) {
  Region const region("infall::analysis::slabs");
  Bodies const& home = matter.view().bodies;
  if (ranks_.size() == 1) {
    to_owners_.follow(nullptr, {static_cast<std::uint64_t>(home.count)});
    if (home.count > 0) own_tree_.emplace(exec, home, box);
    return;
  }

  Buffer<double> edges("infall::analysis::edges");
  Cuts const cuts = choose_cuts(exec, matter, metric_of(box), edges);
  Buffer<Span> runs("infall::analysis::destinations");
  pack_items(exec, nullptr, home.count, OwnerOf{home, cuts}, runs.reserve(home.count));
  to_owners_.address(runs.data(), home.count, true);
  Column<Quad<double>> particles("infall::analysis::slab");
  particles.reserve(exec, own_count());
  collect(ElementOf<QuadArray>{home.position_mass}, particles.data());
  ranks_.together([&] {
    if (own_count() > 0)
      own_tree_.emplace(exec, Bodies{own_count(), QuadArray(particles.data())}, box);
  });

  find_ghosts(exec, ranks_, own_cells(), cuts, reach, runs.reserve(own_count()));
  to_ghosts_.address(runs.data(), own_count(), false);
  std::size_t const count = std::size_t{0} + own_count() + to_ghosts_.arrivals();
  particles.reserve(exec, count, own_count());
  update_ghosts(particles.data());
  ranks_.together([&] {
    if (to_ghosts_.arrivals() == 0) return;
    tree_.emplace(exec, Bodies{checked_count(count), QuadArray(particles.data())}, box);
  });
}

}  // namespace infall::analysis
