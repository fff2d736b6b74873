#include "analysis/haloes/spheres.hpp"

#include <atomic_sum.hpp>
#include <limits>
#include <numbers>

#include "analysis/mass_quanta.hpp"
#include "analysis/matter_view.hpp"
#include "core/arrays/triples.hpp"
#include "core/region.hpp"

namespace infall::analysis {
namespace {

/// Group k, from 1, has at most 1/k of all particles as members. If its sphere takes in this many
/// times that, it lies in something far larger, and is given up. That keeps the total work linear.
constexpr std::uint64_t most_overlap = 64;

/// The threads of a large sphere share out the subtrees of up to this many particles.
constexpr int subtree_size = 512;
constexpr std::uint64_t most_threads_a_sphere = device_is_host ? 4 : 1024;

struct Sphere {
  Triple<double> centre;
  double squared_radius;
  Span threads;
};

/// For all particles before each one along the curve, and then for all.
void sum_quanta(Exec const& exec, NeighbourCells const& cells, int exponent,
                std::uint64_t* before) {
  for_each_index(
      "infall::analysis::quanta", exec, cells.count + 1, KOKKOS_LAMBDA(int i) {
        double const mass = i < cells.count ? cells.particles[i].w : 0;
        before[i] = static_cast<std::uint64_t>(std::rint(std::ldexp(mass, exponent)));
      });
  sum_earlier(exec, before, cells.count + 1);
}

/// Adds the number and the quanta of each sphere's particles to its two `sums`.
void weigh_spheres(Exec const& exec, NeighbourCells const& cells, std::uint64_t const* before,
                   Sphere const* spheres, int count, int threads, unsigned long long* sums) {
  for_each_index(
      "infall::analysis::weigh_spheres", exec, threads, KOKKOS_LAMBDA(int thread) {
        int const index =
            partition_point(0, count, [&](int k) { return spheres[k].threads.first <= thread; }) -
            1;
        Sphere const sphere = spheres[index];
        Triple<double> const centre = cells.metric.nearest_image(sphere.centre);
        std::uint64_t inside = 0;
        std::uint64_t quanta = 0;
        auto const take = [&](Span run) {
          inside += run.count;
          quanta += before[run.first + run.count] - before[run.first];
        };
        int subtree_end = 0;
        auto const enters = [&](int node) {
          NeighbourNode const& cell = cells.geometry[node];
          if (cells.metric.least_squared(centre, cell.box) > sphere.squared_radius) return false;
          bool const is_inside =
              cells.metric.most_squared(centre, cell.box) <= sphere.squared_radius;
          bool const is_top = cell.particles.first >= subtree_end;
          if (is_top && (is_inside || cell.particles.count <= subtree_size)) {
            if (node % sphere.threads.count != thread - sphere.threads.first) return false;
            subtree_end = cell.particles.first + cell.particles.count;
          }
          if (is_inside) take(cell.particles);
          return !is_inside;
        };
        cells.walk(cells.root(), enters, [&](int i) {
          if (cells.metric.squared(centre, cells.position(i)) <= sphere.squared_radius)
            take({i, 1});
        });
        if (inside == 0) return;
        add_atomically(sums + 2 * index, inside);
        add_atomically(sums + 2 * index + 1, quanta);
      });
}

/// Repeats r <- (M(r) / (4/3 pi density))^(1/3). As M never falls with r, this moves one way only,
/// and stops at the first radius on its way that encloses just that mean density.
struct Search {
  Group* group;
  std::uint64_t most;  ///< Of the particles that it may take in.
  std::uint64_t inside = 0;
  bool has_started = false;
  bool grows = false;

  /// Takes what lies within the present radius, and says whether that was the last.
  bool step(std::uint64_t count, double mass, double radius_per_root_mass, double widest) {
    double const radius = std::cbrt(mass) * radius_per_root_mass;
    if (!has_started) grows = radius > group->sphere_radius;
    bool const is_settled = has_started && (grows ? count <= inside : count >= inside);
    bool const is_lost = count > most || ((grows || is_settled) && radius > widest);
    constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
    group->sphere_mass = is_lost ? unknown : mass;
    group->sphere_radius = is_lost ? unknown : radius;
    inside = count;
    has_started = true;
    return is_settled || is_lost;
  }
};

}  // namespace

void settle_spheres(Exec const& exec, Matter const& matter, NeighbourCells const& cells,
                    GroupOptions const& options, std::vector<Group>& groups) {
  Region const region("infall::analysis::spheres");
  double const radius_per_root_mass =
      1 / std::cbrt(4 * std::numbers::pi / 3 * options.threshold_density);
  double const widest = options.box ? std::ranges::min(*options.box) / 2 : HUGE_VAL;
  MassQuanta const unit(matter.census().mass);
  Buffer<std::uint64_t> before("infall::analysis::quanta");
  sum_quanta(exec, cells, unit.exponent(), before.reserve(cells.count + 1));

  std::vector<Search> searches;
  searches.reserve(groups.size());
  for (Group& group : groups) {
    // Just past the farthest of the core, so that rounding cannot leave it out.
    group.sphere_radius = group.core_radius * (1 + 1e-14);
    std::uint64_t const number = searches.size() + 1;
    searches.push_back(
        {&group, matter.census().count * most_overlap / std::max(number, most_overlap)});
  }

  std::vector<Sphere> spheres;
  Buffer<Sphere> on_device("infall::analysis::spheres");
  Buffer<std::uint64_t> own_sums("infall::analysis::sphere_sums");
  while (!searches.empty()) {
    spheres.clear();
    int threads = 0;
    std::uint64_t const most_threads =
        std::min<std::uint64_t>(most_threads_a_sphere, (1U << 30) / searches.size() + 1);
    for (Search const& search : searches) {
      Group const& group = *search.group;
      auto const own = static_cast<int>(
          std::min(std::max(group.members, search.inside) / subtree_size + 1, most_threads));
      spheres.push_back(
          {triple(group.centre), group.sphere_radius * group.sphere_radius, {threads, own}});
      threads += own;
    }
    own_sums.reserve_cleared(exec, 2 * spheres.size());
    weigh_spheres(exec, cells, before.data(), on_device.upload(exec, spheres),
                  static_cast<int>(spheres.size()), cells.count > 0 ? threads : 0,
                  reinterpret_cast<unsigned long long*>(own_sums.data()));
    std::vector<std::uint64_t> sums = own_sums.download(exec, 2 * spheres.size());
    matter.ranks().sum_each(std::span(sums));

    std::size_t kept = 0;
    for (std::size_t k = 0; k < searches.size(); ++k) {
      double const mass = unit.mass(static_cast<double>(sums[2 * k + 1]));
      if (!searches[k].step(sums[2 * k], mass, radius_per_root_mass, widest))
        searches[kept++] = searches[k];
    }
    searches.resize(kept);
  }
}

}  // namespace infall::analysis
