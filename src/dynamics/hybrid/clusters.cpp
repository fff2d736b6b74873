#include "dynamics/hybrid/clusters.hpp"

#include <bit>

#include "dynamics/hybrid/cell_grid.hpp"
#include "few_body/conic.hpp"
#include "gravity/device_particles.hpp"
#include "tree/forest.hpp"

namespace infall::hybrid {
namespace {

/// In changeover radii. A usual search then reads eight cells or fewer.
constexpr double cell_side = 3;
/// In changeover radii. A star that flies further in one step is hardly deflected on its way.
constexpr double longest_flight = 4;
/// In changeover radii. The widest apocentre of a close binary.
constexpr double close_share = 0.25;
/// Clusters are sorted by this many bits of their size.
constexpr int size_bits = 6;
constexpr int few_bodies = 4;

void copy_stars(Exec const& exec, ParticleArrays const& from, Label const* labels,
                double const* radii, bool with_pulls, int rank, Star* stars) {
  Quad<double> const* const bodies = from.position_mass;
  Vector const* const velocities = from.velocity;
  for_each_index(
      "infall::hybrid::copy_stars", exec, from.count, KOKKOS_LAMBDA(int i) {
        double const radius = radii != nullptr ? radii[i] : 0;
        Vector const pull = with_pulls ? from.force_on(i).acceleration() : Vector{};
        stars[i] = {xyz(bodies[i]), velocities[i], pull, bodies[i].w,
                    radius,         labels[i].id,  rank, 0};
      });
}

void plant(Exec const& exec, CellGrid const& grid, int* parents, int* sizes, int* bodies) {
  for_each_index(
      "infall::hybrid::plant", exec, grid.count, KOKKOS_LAMBDA(int i) {
        grid.insert(i);
        parents[i] = i;
        sizes[i] = bodies[i] = 0;
      });
}

/// A star of a close binary flies with the binary's centre, however fast it orbits.
INFALL_FUNCTION Flight flight_of(CellGrid const& grid, int i, double widest, double g) {
  Star const& star = grid.stars[i];
  int nearest = -1;
  double least2 = widest * widest;
  grid.each_near(star.x, widest, [&](int j) {
    double const r2 = norm2(grid.stars[j].x - star.x);
    if (r2 > least2 || (r2 == least2 && j > nearest) || j == i) return;
    if (star.mass + grid.stars[j].mass == 0) return;
    nearest = j;
    least2 = r2;
  });
  if (nearest < 0) return {star.v, star.radius, -1};
  Star const& other = grid.stars[nearest];
  few_body::Conic const orbit{g * (star.mass + other.mass), other.x - star.x, other.v - star.v};
  double const apocentre = orbit.apocentre();
  if (!(apocentre < widest)) return {star.v, star.radius, -1};
  double const share = other.mass / (star.mass + other.mass);
  return {star.v + orbit.v * share, star.radius + 2 * share * apocentre, nearest};
}

void plan_flights(Exec const& exec, CellGrid const& grid, double widest, double g,
                  Flight* flights) {
  for_each_index(
      "infall::hybrid::plan_flights", exec, grid.count,
      KOKKOS_LAMBDA(int i) { flights[i] = flight_of(grid, i, widest, g); });
}

Vector mean_of(Sums<3> const& sums, int count) {
  return Vector{sums.values[0], sums.values[1], sums.values[2]} * (1.0 / count);
}

Sums<3> sum_velocities(Exec const& exec, ReducePlan<Sums<3>>& plan, Flight const* flights,
                       int count) {
  return plan.reduce(
      "infall::hybrid::sum_velocities", exec, count,
      KOKKOS_LAMBDA(int i) { return Sums<3>{{flights[i].v.x, flights[i].v.y, flights[i].v.z}}; });
}

Sums<3> sum_positions(Exec const& exec, ReducePlan<Sums<3>>& plan, Star const* stars, int count) {
  return plan.reduce(
      "infall::hybrid::sum_positions", exec, count,
      KOKKOS_LAMBDA(int i) { return Sums<3>{{stars[i].x.x, stars[i].x.y, stars[i].x.z}}; });
}

/// The sum of the logarithms of the distances that are not 0, and their number.
Sums<3> sum_log_distances(Exec const& exec, ReducePlan<Sums<3>>& plan, Star const* stars, int count,
                          Vector const& centre) {
  return plan.reduce(
      "infall::hybrid::sum_log_distances", exec, count, KOKKOS_LAMBDA(int i) {
        double const r = length(stars[i].x - centre);
        return r > 0 ? Sums<3>{{std::log(r), 1, 0}} : Sums<3>{};
      });
}

/// Each star searches twice as far as it flies, so the faster of a pair finds the slower.
void link(Exec const& exec, CellGrid const& grid, Flight const* flights,
          Vector const& mean_velocity, double radius, double span, Forest forest) {
  double const reach_share = span != 0 ? 1 : 0;
  for_each_index(
      "infall::hybrid::link", exec, grid.count, KOKKOS_LAMBDA(int i) {
        Vector const x = grid.stars[i].x;
        Flight const own = flights[i];
        double const flown =
            min(sqrt(norm2((own.v - mean_velocity) * span)), longest_flight * radius);
        double const search = radius + 2 * (flown + reach_share * own.reach);
        grid.each_near(x, search, [&](int j) {
          Vector const d = grid.stars[j].x - x;
          if (norm2(d) > search * search || j == i) return;
          Vector const path = (flights[j].v - own.v) * span;
          double const closing = -dot(d, path);
          double const share = closing > 0 ? min(closing / norm2(path), 1.0) : 0;
          double const limit = radius + reach_share * (own.reach + flights[j].reach);
          if (norm2(d + path * share) < limit * limit) forest.join(i, j);
        });
      });
}

void count_members(Exec const& exec, int count, Forest forest, Flight const* flights, int* roots,
                   int* sizes, int* bodies) {
  for_each_index(
      "infall::hybrid::count_members", exec, count, KOKKOS_LAMBDA(int i) {
        int const root = forest.root(i);
        roots[i] = root;
        Kokkos::atomic_add(sizes + root, 1);
        bool const is_companion = flights[i].partner >= 0 && flights[i].partner < i;
        if (!is_companion) Kokkos::atomic_add(bodies + root, 1);
      });
}

void flag_members(Exec const& exec, ClusterArrays const& all, std::uint8_t* is_member) {
  for_each_index(
      "infall::hybrid::flag_members", exec, all.count,
      KOKKOS_LAMBDA(int i) { is_member[i] = all.sizes[all.roots[i]] > 1 ? 1 : 0; });
}

void write_keys(Exec const& exec, ClusterArrays const& all, int const* stars, int root_bits,
                std::uint64_t* keys, int* values) {
  for_each_index(
      "infall::hybrid::write_keys", exec, all.member_count, KOKKOS_LAMBDA(int k) {
        int const root = all.roots[stars[k]];
        auto const rank = static_cast<std::uint64_t>(max((1 << size_bits) - all.sizes[root], 0));
        keys[k] = rank << root_bits | static_cast<std::uint64_t>(root);
        values[k] = stars[k];
      });
}

void note_starts(Exec const& exec, ClusterArrays const& all, int* starts) {
  for_each_index(
      "infall::hybrid::note_starts", exec, all.member_count,
      KOKKOS_LAMBDA(int k) { starts[all.members[k]] = k; });
}

Clusters::Tally tally(Exec const& exec, ReducePlan<Clusters::Tally>& plan, ClusterArrays const& all,
                      Flight const* flights, int const* bodies, Vector const& velocity) {
  return plan.reduce(
      "infall::hybrid::tally", exec, all.count, KOKKOS_LAMBDA(int i) {
        Star const& star = all.stars[i];
        double const crowd = bodies[all.roots[i]];
        return Clusters::Tally{
            {{norm2(flights[i].v - velocity), star.radius, crowd > few_bodies ? crowd : 0.0}},
            star.mass,
            crowd};
      });
}

}  // namespace

void Clusters::gather(System& system, bool with_pulls) {
  Exec const& exec = system.exec();
  Communicator const& ranks = system.ranks();
  ParticleArrays const own = system.arrays();
  arrays_ = {stars_.reserve(checked_count(system.total_count())),
             static_cast<int>(system.total_count()),
             {0, own.count}};
  copy_stars(exec, own, system.labels(), system.column(radius_column), with_pulls, ranks.rank(),
             arrays_.stars);
  if (ranks.size() == 1) return;
  std::vector<int> const counts = ranks.gather(own.count);
  arrays_.own.first = std::reduce(counts.begin(), counts.begin() + ranks.rank());
  stars_.upload(exec, ranks.concatenate(stars_.download(exec, own.count)));
}

void Clusters::find(System& system, Changeover changeover, double span) {
  gather(system, span != 0);
  Exec const& exec = system.exec();
  int const count = arrays_.count;
  if (count == 0) return;
  auto const bits = static_cast<int>(std::bit_width(static_cast<unsigned>(count)));
  CellGrid const grid{arrays_.stars,
                      count,
                      1 / (cell_side * changeover.radius),
                      bits,
                      heads_.reserve_cleared(exec, std::size_t{1} << bits),
                      next_.reserve(count)};
  Forest const forest{parents_.reserve(count)};
  Flight* const flights = flights_.reserve(count);
  plant(exec, grid, forest.parents, sizes_.reserve(count), bodies_.reserve(count));
  plan_flights(exec, grid, close_share * changeover.radius, system.arrays().g, flights);
  mean_velocity_ = mean_of(sum_velocities(exec, averaging_, flights, count), count);
  link(exec, grid, flights, mean_velocity_, changeover.radius, span, forest);
  count_members(exec, count, forest, flights, roots_.reserve(count), sizes_.data(), bodies_.data());
  arrays_.flights = flights;
  arrays_.roots = roots_.data();
  arrays_.sizes = sizes_.data();
  list_members(exec);
}

void Clusters::list_members(Exec const& exec) {
  flag_members(exec, arrays_, clustered_.flags(arrays_.count));
  arrays_.member_count = clustered_.compact(exec, arrays_.count);
  if (arrays_.member_count == 0) return;
  auto const root_bits = static_cast<int>(std::bit_width(static_cast<unsigned>(arrays_.count)));
  sorted_.reserve(arrays_.count);
  write_keys(exec, arrays_, clustered_.indices(), root_bits, sorted_.keys(), sorted_.values());
  sorted_.sort(exec, arrays_.member_count, root_bits + size_bits);
  arrays_.members = sorted_.values();
  note_starts(exec, arrays_, starts_.reserve(arrays_.count));
  arrays_.starts = starts_.data();
}

double Clusters::size(Exec const& exec) {
  int const count = arrays_.count;
  if (count == 0) return 0;
  Vector const centre = mean_of(sum_positions(exec, averaging_, arrays_.stars, count), count);
  Sums<3> const logs = sum_log_distances(exec, averaging_, arrays_.stars, count, centre);
  return logs.values[1] > 0 ? std::exp(logs.values[0] / logs.values[1]) : 0;
}

double Clusters::size_of(System& system) {
  gather(system, false);
  return size(system.exec());
}

Census Clusters::census(Exec const& exec) {
  if (arrays_.count == 0) return {};
  Tally const all =
      tally(exec, tallying_, arrays_, flights_.data(), bodies_.data(), mean_velocity_);
  auto const [speeds2, radii, crowds] = all.sums.values;
  return {.size = size(exec),
          .speed2 = speeds2 / arrays_.count,
          .heaviest = all.heaviest,
          .mean_radius = radii / arrays_.count,
          .crowding = crowds / arrays_.count,
          .most_bodies = all.most_bodies};
}

}  // namespace infall::hybrid
