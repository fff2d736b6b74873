#pragma once

// How the clusters are shared between threads: first all, quickly, and then the unfinished ones.

#include <hermite_tuning.hpp>

#include "dynamics/hybrid/cluster_drift.hpp"
#include "dynamics/hybrid/clusters.hpp"

namespace infall::hybrid {

/// A cluster that a quick drift has left at some time.
struct Unfinished {
  Span cluster;
  int place;  ///< Of its first star, among those of all such clusters.
  double time;
};

struct Counts {
  DriftCounts drift;
  int unfinished;
  int unfinished_stars;
};

/// All in one memory space. A cluster has its part of `bodies` and `perturbers`, from its place.
struct Workspace {
  Body* bodies;
  few_body::Perturber* perturbers;
  Collision* collisions;
  Unfinished* unfinished;
  Counts* counts;

  template <Effort Kind>
  [[nodiscard]] INFALL_FUNCTION ClusterDrift<Kind> drift(DriftSettings const& settings, Crew crew,
                                                         Members members, int place,
                                                         double time) const {
    return {settings,
            members,
            {crew, bodies + place, members.count},
            Kind == Effort::quick ? nullptr : perturbers + place,
            collisions,
            &counts->drift,
            time};
  }
};

using ClusterTeams = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<tuning::cluster_team_size>,
                                        Kokkos::Schedule<Kokkos::Dynamic>>;

/// The first teams each look among `large` members for the start of a cluster of at least that
/// many stars, and share it. In the others, each thread looks at one member for the start of a
/// smaller one. A cluster is moved by every rank that has any of its stars.
inline void move_quickly(Exec const& exec, ClusterArrays const& all, DriftSettings const& settings,
                         Workspace const& room) {
  constexpr int team_size = tuning::cluster_team_size;
  constexpr int large = 4;
  int const whole_teams = team_size > 1 ? all.member_count / large : 0;
  ClusterTeams teams(exec, whole_teams + (all.member_count + team_size - 1) / team_size, team_size);
  teams.set_chunk_size(16);
  Kokkos::parallel_for(
      "infall::hybrid::move_quickly", teams, KOKKOS_LAMBDA(ClusterTeams::member_type const& team) {
        bool const is_shared = team.league_rank() < whole_teams;
        int const last = is_shared
                             ? (team.league_rank() + 1) * large - 1
                             : (team.league_rank() - whole_teams) * team_size + team.team_rank();
        if (last >= all.member_count) return;
        Span const cluster = all.cluster_of(all.members[last]);
        bool const is_large = team_size > 1 && cluster.count >= large;
        if (cluster.first + (is_shared ? large : 1) <= last || is_large != is_shared) return;
        Members const members = all.members_of(cluster);
        bool is_wanted = false;
        for (int k = 0; k < members.count; ++k) is_wanted |= members[k].owner == settings.rank;
        if (!is_wanted) return;

        Crew const crew{is_shared ? &team : nullptr};
        auto drift = room.drift<Effort::quick>(settings, crew, members, cluster.first, 0);
        drift.soft_kick().complete();
        drift.soft_kick().keep_binaries_adiabatic(all.flights);
        if (drift.run()) return;
        crew.once([&] {
          int const place = Kokkos::atomic_fetch_add(&room.counts->unfinished_stars, cluster.count);
          room.unfinished[Kokkos::atomic_fetch_add(&room.counts->unfinished, 1)] = {cluster, place,
                                                                                    drift.time};
        });
      });
}

inline void finish_on_device(Exec const& exec, ClusterArrays const& all,
                             DriftSettings const& settings, Workspace const& room, int count) {
  Kokkos::parallel_for(
      "infall::hybrid::finish", ClusterTeams(exec, count, tuning::cluster_team_size),
      KOKKOS_LAMBDA(ClusterTeams::member_type const& team) {
        Unfinished const job = room.unfinished[team.league_rank()];
        room.drift<Effort::thorough>(settings, {&team}, all.members_of(job.cluster), job.place,
                                     job.time)
            .run();
      });
}

/// Each cluster's `stars` start at its place, and `indices` counts from 0.
inline void finish_on_host(Star* stars, int const* indices, DriftSettings const& settings,
                           Workspace const& room, int count) {
  using Threads =
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(
      "infall::hybrid::finish_on_host", Threads(0, count, Kokkos::ChunkSize(1)), [&](int k) {
        Unfinished const job = room.unfinished[k];
        room.drift<Effort::thorough>(settings, {}, {stars + job.place, indices, job.cluster.count},
                                     job.place, job.time)
            .run();
      });
  Kokkos::DefaultHostExecutionSpace().fence();
}

}  // namespace infall::hybrid
