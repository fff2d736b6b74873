#include "gravity/direct/direct_solver.hpp"

#include "core/region.hpp"
#include "core/stopwatch.hpp"

namespace infall {
namespace {

/// Large buckets cost less to visit, and small ones keep offsets small.
int bucket_size_for(Bodies const& bodies) { return std::clamp(bodies.count / 128, 256, 4096); }

std::size_t packed_bytes(int count) { return count * (sizeof(Quad<double>) + sizeof(double)); }

void pack(Exec const& exec, Bodies const& bodies, void* room) {
  auto* const quads = static_cast<Quad<double>*>(room);
  auto* const softenings = reinterpret_cast<double*>(quads + bodies.count);
  for_each_index(
      "infall::gravity::pack_particles", exec, bodies.count, KOKKOS_LAMBDA(int i) {
        quads[i] = bodies.position_mass[i];
        softenings[i] = bodies.softening(i);
      });
}

}  // namespace

template <class Real>
Outcome DirectSolver<Real>::evaluate(Quad<Real>* fields, Evaluation& report) {
  Region const region("infall::gravity::direct_sum");
  Stopwatch watch(exec_);
  Bodies const& bodies = scene_.bodies;
  own_.build(exec_, bodies, {bucket_size_for(bodies)}, scene_.ranks);
  report.tree_seconds = watch.lap();

  Walk<Real> walk = make_walk(options_, own_.cells(), own_.cells(), true);
  walk.tally = tally_.reset(exec_);
  if (bodies.count > 0) direct_field(exec_, walk, fields);
  walk.targets_are_sources = false;
  std::vector<int> const counts = scene_.ranks.gather(bodies.count);
  for (int turn = 1; turn < scene_.ranks.size(); ++turn) {
    Bodies const visitors = swap_particles(turn, counts);
    if (bodies.count == 0 || visitors.count == 0) continue;
    visitors_.build(exec_, visitors, {bucket_size_for(visitors), false, 0, own_.cells().units});
    walk.sources = visitors_.cells();
    direct_field(exec_, walk, fields);
  }
  Tally const tally = tally_.read(exec_);
  report.near_seconds = watch.lap();
  return {scene_.ranks, own_.cells().units, tally};
}

/// Sends this rank's particles `turn` ranks on, and returns those from as far back.
template <class Real>
Bodies DirectSolver<Real>::swap_particles(int turn, std::vector<int> const& counts) {
  int const size = scene_.ranks.size();
  int const from = (scene_.ranks.rank() + size - turn) % size;
  Transit::Sizes sent(size);
  Transit::Sizes received(size);
  sent[(scene_.ranks.rank() + turn) % size] = packed_bytes(scene_.bodies.count);
  received[from] = packed_bytes(counts[from]);
  pack(exec_, scene_.bodies, transit_.outgoing(packed_bytes(scene_.bodies.count)));
  transit_.start(exec_, sent, received);
  transit_.finish(exec_);
  transit_.drain();

  Bodies visitors = scene_.bodies;
  visitors.count = counts[from];
  auto const* const quads = reinterpret_cast<Quad<double> const*>(transit_.from(from));
  visitors.position_mass = QuadArray(quads);
  if (visitors.softenings_differ()) {
    visitors.softenings = reinterpret_cast<double const*>(quads + visitors.count);
  }
  return visitors;
}

template class DirectSolver<float>;
template class DirectSolver<double>;

}  // namespace infall
