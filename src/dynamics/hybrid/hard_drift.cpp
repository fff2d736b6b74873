#include "dynamics/hybrid/hard_drift.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/arrays/triples.hpp"
#include "dynamics/breakdown.hpp"
#include "dynamics/hybrid/cluster_kernels.hpp"
#include "dynamics/hybrid/scales.hpp"
#include "dynamics/merger_order.hpp"

namespace infall::hybrid {
namespace {

template <class T>
T* room_for(Allocation& memory, std::size_t count) {
  return static_cast<T*>(memory.reserve_with_headroom(count * sizeof(T)));
}

/// The tolerances follow the error of the steps, which is as eta^2.
DriftSettings settings_for(Changeover changeover, double span, double g, double eta, double thermal,
                           int rank) {
  double const error = std::clamp(std::pow(eta / default_eta, 2), 1e-3, 1.0);
  return {.changeover = changeover,
          .span = span,
          .g = g,
          .thermal = g * thermal,
          .pace = std::min(std::sqrt(eta), 0.15),
          .least_tide = 1e-5 * error,
          .accuracy = {1e-10 * error, 1e-5 * error},
          .rank = rank};
}

enum class Direction : std::uint8_t { pack, unpack };

void copy_unfinished(Exec const& exec, ClusterArrays const& all, Unfinished const* jobs, int count,
                     Star* packed, Direction direction) {
  for_each_index(
      "infall::hybrid::copy_unfinished", exec, count, KOKKOS_LAMBDA(int k) {
        Members const members = all.members_of(jobs[k].cluster);
        Star* const copies = packed + jobs[k].place;
        for (int i = 0; i < members.count; ++i) {
          if (direction == Direction::pack) {
            copies[i] = members[i];
          } else {
            members[i] = copies[i];
          }
        }
      });
}

/// Lends the unfinished clusters to the host's threads, which add to `counts` and return their
/// collisions.
std::vector<Collision> lend_to_host(Exec const& exec, ClusterArrays const& all,
                                    DriftSettings const& settings, Unfinished const* unfinished,
                                    Buffer<Star>& packed, Counts& counts) {
  std::size_t const size = counts.unfinished_stars;
  copy_unfinished(exec, all, unfinished, counts.unfinished, packed.reserve_with_headroom(size),
                  Direction::pack);
  std::vector<Star> stars = packed.download(exec, size);
  std::vector<Unfinished> jobs(counts.unfinished);
  copy_to_host(exec, jobs.data(), unfinished, jobs.size() * sizeof(Unfinished));
  std::vector<int> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<Body> bodies(size);
  std::vector<few_body::Perturber> perturbers(size);
  std::vector<Collision> collisions(size);
  finish_on_host(stars.data(), indices.data(), settings,
                 {bodies.data(), perturbers.data(), collisions.data(), jobs.data(), &counts},
                 counts.unfinished);
  copy_unfinished(exec, all, unfinished, counts.unfinished, packed.upload(exec, stars),
                  Direction::unpack);
  collisions.resize(counts.drift.collisions);
  return collisions;
}

/// Lone stars drift straight.
void store_stars(Exec const& exec, ClusterArrays const& all, double span, Quad<double>* bodies,
                 Vector* velocities, double* radii, std::uint8_t* is_lost) {
  for_each_index(
      "infall::hybrid::store_stars", exec, all.own.count, KOKKOS_LAMBDA(int i) {
        Star const& star = all.stars[all.own.first + i];
        bool const is_alone = all.sizes[all.roots[all.own.first + i]] == 1;
        bodies[i] = join(is_alone ? star.x + star.v * span : star.x, star.mass);
        velocities[i] = star.v;
        if (radii != nullptr) radii[i] = star.radius;
        is_lost[i] = star.is_lost != 0 ? 1 : 0;
      });
}

std::vector<Merger> mergers_of(std::vector<Collision> const& collisions) {
  std::vector<Merger> mergers;
  mergers.reserve(collisions.size());
  for (auto const& [time, star, lost_id, lost_mass, energy] : collisions) {
    mergers.push_back(
        {time, star.id, lost_id, lost_mass, star.mass, vector3(star.x), vector3(star.v), energy});
  }
  sort_by_time(mergers);
  return mergers;
}

}  // namespace

HardDrift::Outcome HardDrift::drift(System& system, ClusterArrays const& clusters,
                                    Changeover changeover, double span, double eta,
                                    double thermal) {
  Exec const& exec = system.exec();
  ParticleArrays const own = system.arrays();
  double* const radii = system.column(radius_column);
  int const members = clusters.member_count;
  Workspace room{room_for<Body>(bodies_, members), nullptr, nullptr,
                 room_for<Unfinished>(unfinished_, members / 2), room_for<Counts>(counts_, 1)};
  DriftSettings const settings =
      settings_for(changeover, span, own.g, eta, thermal, system.ranks().rank());
  clear(exec, room.counts, 1);
  if (members > 0) move_quickly(exec, clusters, settings, room);

  Counts counts = fetch(exec, room.counts);
  std::vector<Collision> collisions;
  // Ranks that share a cluster must round it alike.
  bool const are_many = system.ranks().any(counts.unfinished > tuning::hybrid_host_clusters);
  if (counts.unfinished > 0 && are_many) {
    room.perturbers = room_for<few_body::Perturber>(perturbers_, counts.unfinished_stars);
    room.collisions = room_for<Collision>(collisions_, counts.unfinished_stars);
    finish_on_device(exec, clusters, settings, room, counts.unfinished);
    counts = fetch(exec, room.counts);
    collisions.resize(counts.drift.collisions);
    copy_to_host(exec, collisions.data(), room.collisions, collisions.size() * sizeof(Collision));
  } else if (counts.unfinished > 0) {
    collisions = lend_to_host(exec, clusters, settings, room.unfinished, lent_, counts);
  }
  store_stars(exec, clusters, span, own.position_mass, own.velocity, radii,
              is_lost_.reserve_with_headroom(own.count + 1));

  Outcome outcome{};
  bool has_mergers = false;
  for (DriftCounts const& part : system.ranks().gather(counts.drift)) {
    if (part.stuck > 0) {
      throw Breakdown("no step is short enough for the stars about id " +
                      std::to_string(part.stuck_id) + "; give --integrator hermite4");
    }
    outcome.extra_steps += part.extra_steps;
    has_mergers = has_mergers || part.collisions > 0;
  }
  if (!has_mergers) return outcome;
  outcome.mergers = mergers_of(system.ranks().concatenate(collisions));
  system.domain().remove(ParticleFlags(is_lost_.data(), own.count));
  return outcome;
}

}  // namespace infall::hybrid
