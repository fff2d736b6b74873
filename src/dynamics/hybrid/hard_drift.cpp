#include "dynamics/hybrid/hard_drift.hpp"

#include <algorithm>
#include <hermite_tuning.hpp>
#include <string>

#include "core/arrays/triples.hpp"
#include "dynamics/breakdown.hpp"
#include "dynamics/hybrid/cluster_drift.hpp"
#include "dynamics/hybrid/scales.hpp"
#include "dynamics/merger_order.hpp"

namespace infall::hybrid {
namespace {

struct Workspace {
  Body* bodies;
  few_body::Perturber* perturbers;
  Collision* collisions;
  DriftCounts* counts;
};

template <class T>
T* room_for(Allocation& memory, std::size_t count) {
  return static_cast<T*>(memory.reserve_with_headroom(count * sizeof(T)));
}

/// The tolerances follow the error of the steps, which is as eta^2.
DriftSettings settings_for(Changeover changeover, double span, double g, double eta,
                           double thermal) {
  double const error = std::clamp(std::pow(eta / default_eta, 2), 1e-3, 1.0);
  return {.changeover = changeover,
          .span = span,
          .g = g,
          .thermal = g * thermal,
          .pace = std::min(std::sqrt(eta), 0.15),
          .least_tide = 1e-5 * error,
          .accuracy = {1e-10 * error, 1e-5 * error}};
}

/// A cluster of this many stars or more gets a whole team, if that has several threads.
constexpr int large_cluster = 4;

/// The first teams each look among `large_cluster` members for the start of a large cluster. In the
/// others, each thread looks at one member for the start of a small one. A cluster is moved by
/// every rank that has any of its stars.
void move_clusters(Exec const& exec, ClusterArrays const& all, DriftSettings const& settings,
                   Workspace const& room) {
  constexpr int team_size = tuning::cluster_team_size;
  using Policy =
      Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<team_size>, Kokkos::Schedule<Kokkos::Dynamic>>;
  int const whole_teams = team_size > 1 ? all.member_count / large_cluster : 0;
  Policy policy(exec, whole_teams + (all.member_count + team_size - 1) / team_size, team_size);
  policy.set_chunk_size(16);
  Kokkos::parallel_for(
      "infall::hybrid::move_clusters", policy, KOKKOS_LAMBDA(Policy::member_type const& team) {
        Crew const crew{team, team.league_rank() < whole_teams};
        int const looked_at = crew.is_whole_team ? large_cluster : 1;
        int const last = crew.is_whole_team
                             ? (team.league_rank() + 1) * large_cluster - 1
                             : (team.league_rank() - whole_teams) * team_size + team.team_rank();
        if (last >= all.member_count) return;
        Span const cluster = all.cluster_of(all.members[last]);
        bool const is_large = team_size > 1 && cluster.count >= large_cluster;
        if (cluster.first + looked_at <= last || is_large != crew.is_whole_team) return;
        bool is_wanted = false;
        for (int k = 0; k < cluster.count; ++k) {
          is_wanted |= all.is_own(all.members[cluster.first + k]);
        }
        if (!is_wanted) return;
        ClusterDrift drift{all,
                           settings,
                           cluster,
                           {crew, room.bodies + cluster.first, cluster.count},
                           room.perturbers + cluster.first,
                           room.collisions,
                           room.counts};
        drift.run();
      });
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
  Workspace const room{room_for<Body>(bodies_, members),
                       room_for<few_body::Perturber>(perturbers_, members),
                       room_for<Collision>(collisions_, radii != nullptr ? members : 0),
                       room_for<DriftCounts>(counts_, 1)};
  clear(exec, room.counts, 1);
  if (members > 0) {
    move_clusters(exec, clusters, settings_for(changeover, span, own.g, eta, thermal), room);
  }
  store_stars(exec, clusters, span, own.position_mass, own.velocity, radii,
              is_lost_.reserve_with_headroom(own.count + 1));

  DriftCounts const counts = fetch(exec, room.counts);
  Outcome outcome{};
  bool has_mergers = false;
  for (DriftCounts const& part : system.ranks().gather(counts)) {
    if (part.stuck > 0) {
      throw Breakdown("no step is short enough for the stars about id " +
                      std::to_string(fetch(exec, clusters.stars + (part.stuck - 1)).id) +
                      "; give --integrator hermite4");
    }
    outcome.extra_steps += part.extra_steps;
    has_mergers = has_mergers || part.collisions > 0;
  }
  if (!has_mergers) return outcome;
  std::vector<Collision> collisions(counts.collisions);
  copy_to_host(exec, collisions.data(), room.collisions, collisions.size() * sizeof(Collision));
  outcome.mergers = mergers_of(system.ranks().concatenate(collisions));
  system.domain().remove(ParticleFlags(is_lost_.data(), own.count));
  return outcome;
}

}  // namespace infall::hybrid
