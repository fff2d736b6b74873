#include "gravity/walk/dynamical_rate.hpp"

namespace infall {
namespace {

/// A thread for each target, which skips every node that could not beat what it has found.
template <class Real>
struct StrongestPull {
  Walk<Real> walk;
  double* rates;

  struct Target {
    int particle;
    int bucket;
    Quad<Real> offset_mass;
    Real softening;
  };

  INFALL_FUNCTION void operator()(int particle) const {
    Cells<Real> const& targets = walk.targets;
    Cells<Real> const& sources = walk.sources;
    int const row = targets.rows[particle];
    if (!walk.wants_row(row)) return;
    int const bucket = targets.bucket_holding(particle);
    Target const target{particle, bucket, targets.particles[particle],
                        softening_of(targets, particle, bucket)};
    double const length = sources.units.length;
    double const unit = length / sources.units.mass * length * length;
    double best = walk.targets_are_sources ? of_bucket(target, bucket) : rates[row] / unit;

    Span stack[max_levels] = {
        {sources.nodes - sources.roots, sources.nodes > 0 ? sources.roots : 0}};
    for (int height = 0; height >= 0;) {
      if (stack[height].count == 0) {
        --height;
        continue;
      }
      int const node = stack[height].first + --stack[height].count;
      Real const distance = sqrt(norm2(offset_to(target, node)));
      Real const radius = sources.source_radius(node);
      double const mass = sources.mass(node);
      double const gap = max(distance - radius, Real(0));
      if (mass == 0 || mass + target.offset_mass.w <= best * gap * gap * gap) continue;
      bool const is_own = walk.targets_are_sources && node == bucket;
      if (is_own) continue;
      if (radius < Real(dynamical_rate_opening) * distance || sources.interior(node).closed > 0) {
        best = max(best,
                   rate(target, mass, distance * distance, sources.interior(node).most_softening));
      } else if (node < sources.buckets) {
        best = max(best, of_bucket(target, node));
      } else {
        stack[++height] = sources.contents[node];
      }
    }
    rates[row] = best * unit;
  }

  [[nodiscard]] INFALL_FUNCTION Triple<Real> offset_to(Target const& target, int node) const {
    return (xyz(walk.sources.origin[node]) - xyz(walk.targets.origin[target.bucket])) +
           (xyz(walk.sources.residual[node]) - xyz(walk.targets.residual[target.bucket])) -
           xyz(target.offset_mass);
  }

  [[nodiscard]] INFALL_FUNCTION double of_bucket(Target const& target, int bucket) const {
    Triple<Real> const origin = offset_to(target, bucket);
    Span const span = walk.sources.contents[bucket];
    double best = 0;
    for (int k = span.first; k < span.first + span.count; ++k) {
      Quad<Real> const source = walk.sources.particles[k];
      if (source.w == 0 || (walk.targets_are_sources && k == target.particle)) continue;
      best = max(best, rate(target, source.w, norm2(origin + xyz(source)),
                            softening_of(walk.sources, k, bucket)));
    }
    return best;
  }

  [[nodiscard]] INFALL_FUNCTION double rate(Target const& target, double mass, double r2,
                                            Real source_softening) const {
    double const softening = walk.law.of_pair(target.softening, source_softening);
    if (r2 == 0 && softening == 0) return 0;
    return pull(walk.law, mass + target.offset_mass.w, r2, softening).force;
  }

  INFALL_FUNCTION static Real softening_of(Cells<Real> const& cells, int particle, int bucket) {
    return cells.softenings != nullptr ? cells.softenings[particle]
                                       : cells.interior(bucket).most_softening;
  }
};

}  // namespace

template <class Real>
void find_dynamical_rates(Exec const& exec, Walk<Real> const& walk, double* rates) {
  for_each_index("infall::gravity::dynamical_rates", exec, walk.targets.bodies.count,
                 StrongestPull<Real>{walk, rates});
}

template void find_dynamical_rates(Exec const&, Walk<float> const&, double*);
template void find_dynamical_rates(Exec const&, Walk<double> const&, double*);

}  // namespace infall
