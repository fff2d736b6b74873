#pragma once

// P2P: forces from one bucket of sources on a tile of targets.

#include <lanes.hpp>

#include "gravity/direct/double_pairs.hpp"
#include "gravity/expansion/terms.hpp"
#include "gravity/walk/walk.hpp"

namespace infall {

/// Which loop sums a bucket. The guarded ones leave out the target itself, and watch for pairs too
/// close for Reals to resolve.
enum class PairLoop : int {
  plummer,  ///< One softening, which may be zero.
  spline,   ///< One softening.
  guarded_plummer,
  guarded_spline,
  guarded_variable,  ///< A softening for each pair.
};

template <class Real>
struct PairPlan {
  Real softening;
  /// A bucket with a pair closer than this is summed again, in double, from the input.
  Real guard;
  PairLoop loop;
};

/// Chooses the cheapest loop that is right. `gap2` is the squared distance between the boxes of the
/// targets and the bucket, and `size` bounds the offsets from which distances will be computed.
/// A `Strict` plan takes all close pairs in double, so that an audit does not round as the walk
/// does.
template <bool Strict = false, class Real>
INFALL_FUNCTION PairPlan<Real> plan_pairs(Walk<Real> const& walk, Real gap2, Real size,
                                          Real least_softening, Real most_softening) {
  constexpr Real close = 0.125;
  bool const is_smooth = least_softening > (Strict ? close : walk.smooth_share) * size;
  Real guard = is_smooth ? 0 : max((Strict ? close : walk.resolution) * size, least_radius<Real>);
  bool is_spline = walk.law.is_spline();
  if (is_spline) {
    // A pair within a small support is so rare that it may as well be summed again.
    Real const support = Real(spline_support) * most_softening;
    bool const is_rare = support < Real(0.01) * size;
    if (is_rare) guard = max(guard, support);
    is_spline = !is_rare && gap2 <= support * support;
    if (!is_spline) least_softening = most_softening = 0;
  }
  PairLoop loop = is_spline ? PairLoop::spline : PairLoop::plummer;
  if (gap2 <= guard * guard)
    loop = is_spline ? PairLoop::guarded_spline : PairLoop::guarded_plummer;
  return {most_softening, guard,
          least_softening < most_softening ? PairLoop::guarded_variable : loop};
}

/// Consecutive particles of one bucket.
template <class Real>
struct SourceRun {
  static constexpr int longest = 128;

  Span span;
  Quad<Real> const* particles;  ///< The first of them, in the tree or staged.
};

/// Up to `size` consecutive targets. Each of `Slices` runs of lanes holds them
/// all, `PerLane` in a lane, and takes every `Slices`-th source.
template <class Real, int PerLane, int Slices>
class TargetTile {
 public:
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Positions = Triple<V>[PerLane];
  static constexpr int places = lanes::width / Slices;
  static constexpr int size = PerLane * places;

  /// Each slice's share of the field at each target.
  struct Fields {
    Quad<V> of[PerLane];

    INFALL_FUNCTION void add(Fields const& more) {
      for_each_target([&](int k) { of[k] = of[k] + more.of[k]; });
    }
  };

  INFALL_FUNCTION explicit TargetTile(Span targets) : targets_(targets) {}

  template <class Action>
  INFALL_FUNCTION static void for_each_target(Action const& action) {
    terms::ascending<0, PerLane>([&]<int K>() { action(K); });
  }

  /// Each lane's k-th target. Places past the end repeat the last.
  [[nodiscard]] INFALL_FUNCTION Index particle(int k) const {
    return min(lanes::place<Slices>() + k * places, Index(targets_.count - 1)) + targets_.first;
  }

  INFALL_FUNCTION static Fields no_fields() {
    Fields fields;
    for_each_target([&](int k) { fields.of[k] = {V(0), V(0), V(0), V(0)}; });
    return fields;
  }

  /// `positions` are the targets' offsets from the origin of the run's bucket. Summing a run apart
  /// from the rest keeps its small terms from being rounded away.
  [[nodiscard]] INFALL_FUNCTION Fields field_of(Walk<Real> const& walk, SourceRun<Real> const& run,
                                                Positions const& positions,
                                                PairPlan<Real> const& plan) const {
    V const softening2 = plan.softening * plan.softening;
    auto const plummer = [&](int, auto const&, V const& mass, Triple<V> const& offset) {
      return pull_from_inverse(mass, scaled_rsqrt(norm2(offset, softening2)));
    };
    if (plan.loop == PairLoop::plummer) {
      return unscaled(sum_unguarded<unrolled>(run, positions, plummer));
    }

    V const inverse_h =
        plan.loop == PairLoop::guarded_plummer ? 0 : inverse_support(plan.softening);
    if (plan.loop == PairLoop::spline) return sum_spline(run, positions, inverse_h);

    Fields fields;
    V closest2;
    if (plan.loop == PairLoop::guarded_plummer) {
      fields = sum_guarded<half_unrolled>(walk, run, positions, closest2,
                                          [&](int, auto const&, V const& mass, V const& r2) {
                                            return plummer_pull(mass, r2 + softening2);
                                          });
    } else if (plan.loop == PairLoop::guarded_spline) {
      fields = sum_guarded<1>(walk, run, positions, closest2,
                              [&](int, auto const&, V const& mass, V const& r2) {
                                return spline_pull(mass, spline_distance(r2, inverse_h));
                              });
    } else {
      V own[PerLane];
      for_each_target([&](int k) { own[k] = softening_of(walk.targets, particle(k)); });
      fields = sum_guarded<1>(
          walk, run, positions, closest2,
          [&](int k, auto const& index, V const& mass, V const& r2) {
            return pull(
                walk.law, mass, r2,
                walk.law.of_pair(own[k], softening_of(walk.sources, index + run.span.first)));
          });
    }
    if (lanes::ballot(closest2 < V(plan.guard * plan.guard)) != 0) {
      for_each_target([&](int k) { fields.of[k] = field_in_double(walk, run.span, particle(k)); });
    }
    return fields;
  }

  /// Sums the slices, and calls `write(particle, field)` for each target.
  template <class Write>
  INFALL_FUNCTION void finish(Fields const& fields, Write const& write) const {
    for_each_target([&](int k) {
      Quad<V> const total{
          lanes::sum_slices<Slices>(fields.of[k].x), lanes::sum_slices<Slices>(fields.of[k].y),
          lanes::sum_slices<Slices>(fields.of[k].z), lanes::sum_slices<Slices>(fields.of[k].w)};
      int const count = min(targets_.count - k * places, int{places});
      lanes::for_each_lane(lanes::ballot(lanes::index() < Index(count)), [&](int lane, int) {
        write(targets_.first + k * places + lane, lanes::at(total, lane));
      });
    });
  }

  template <class Indices>
  INFALL_FUNCTION static V softening_of(Cells<Real> const& cells, Indices const& particle) {
    if (cells.softenings != nullptr) return lanes::load(cells.softenings, particle);
    return static_cast<Real>(cells.bodies.most_softening * cells.units.length);
  }

  /// Calls `action(place in the run, source)`, with a source for each slice. Slices past the end
  /// repeat the last, without its mass.
  template <int Unroll, class Action>
  INFALL_FUNCTION static void for_each_source(SourceRun<Real> const& run, Action const& action) {
    auto const slice = lanes::slice<Slices>();
    int const count = run.span.count;
    Quad<Real> const* next = run.particles;
    int done = 0;
    auto const take = [&]<int Steps>() {
      terms::ascending<0, Steps>([&]<int K>() {
        action(slice + (done + K * Slices), lanes::load(next + K * Slices, slice));
      });
      next += Steps * Slices;
      done += Steps * Slices;
    };
    // Steps are powers of two, so the count's bits say which are needed.
    Quad<Real> const* const end_of_whole = next + (count & -(Unroll * Slices));
    INFALL_NO_UNROLL
    while (next != end_of_whole) take.template operator()<Unroll>();
    if constexpr (Unroll > 2) {
      if ((count & 2 * Slices) != 0) take.template operator()<2>();
    }
    if constexpr (Unroll > 1) {
      if ((count & Slices) != 0) take.template operator()<1>();
    }
    if constexpr (Slices > 1) {
      int const left = count & (Slices - 1);
      if (left == 0) return;
      Index const place = min(slice, Index(left - 1));
      Quad<V> source = lanes::load(next, place);
      source.w = select(slice < Index(left), source.w, V(0));
      action(place + done, source);
    }
  }

 private:
  static constexpr int unrolled = tuning::pair_loop_unroll(lanes::width);
  static constexpr int half_unrolled = PerLane > 1 ? 1 : (unrolled + 1) / 2;

  /// Takes `scaled_rsqrt`'s factor out of sums.
  INFALL_FUNCTION static Fields unscaled(Fields fields) {
    if constexpr (constexpr Real factor = 1 / rsqrt_scale<V>; factor != 1) {
      for_each_target([&](int k) {
        fields.of[k] =
            join(xyz(fields.of[k]) * V(factor * factor * factor), fields.of[k].w * factor);
      });
    }
    return fields;
  }

  template <int Unroll, class Law>
  INFALL_FUNCTION static Fields sum_unguarded(SourceRun<Real> const& run,
                                              Positions const& positions, Law const& law) {
    Fields fields = no_fields();
    for_each_source<Unroll>(run, [&](auto const& index, Quad<V> const& source) {
      for_each_target([&](int k) {
        Triple<V> const offset = xyz(source) - positions[k];
        add_pull(fields.of[k], law(k, index, source.w, offset), offset);
      });
    });
    return fields;
  }

  INFALL_FUNCTION static Fields sum_spline(SourceRun<Real> const& run, Positions const& positions,
                                           V const& inverse_h) {
    if constexpr (Slices == 1) {
      // A CPU cannot look far enough ahead to overlap such long chains, so it takes them in halves.
      SplineDistance<V> distances[SourceRun<Real>::longest][PerLane];
      for_each_source<1>(run, [&](int index, Quad<V> const& source) {
        for_each_target([&](int k) {
          distances[index][k] = spline_distance(norm2(xyz(source) - positions[k]), inverse_h);
        });
      });
      return sum_unguarded<1>(run, positions, [&](int k, int index, V const& mass, auto const&) {
        return spline_pull(mass, distances[index][k]);
      });
    } else {
      return sum_unguarded<half_unrolled>(
          run, positions, [&](int, auto const&, V const& mass, Triple<V> const& offset) {
            return spline_pull(mass, spline_distance(norm2(offset), inverse_h));
          });
    }
  }

  /// `law(k, index, mass, r2)` gives a pair's pull. Finds each lane's least squared distance.
  template <int Unroll, class Law>
  INFALL_FUNCTION Fields sum_guarded(Walk<Real> const& walk, SourceRun<Real> const& run,
                                     Positions const& positions, V& closest2,
                                     Law const& law) const {
    constexpr Real far_away2 = 1e20;
    Index itself[PerLane];
    for_each_target([&](int k) {
      itself[k] = walk.targets_are_sources ? particle(k) - run.span.first : Index(-1);
    });
    Fields fields = no_fields();
    closest2 = far_away2;
    for_each_source<Unroll>(run, [&](auto const& index, Quad<V> const& source) {
      for_each_target([&](int k) {
        auto const is_itself = itself[k] == index;
        Triple<V> const offset = xyz(source) - positions[k];
        V const r2 = select(is_itself, V(far_away2), norm2(offset));
        closest2 = min(closest2, r2);
        add_pull(fields.of[k], law(k, index, select(is_itself, V(0), source.w), r2), offset);
      });
    });
    return fields;
  }

  INFALL_FUNCTION static Quad<V> field_in_double(Walk<Real> const& walk, Span bucket,
                                                 Index const& target) {
    DoublePairs const pairs{walk.sources.bodies,      walk.targets.bodies,
                            walk.targets_are_sources, walk.law,
                            walk.sources.units,       walk.tally};
    auto const slice = lanes::slice<Slices>();
    Quad<V> field;
    lanes::for_each_lane(lanes::all, [&](int lane, int) {
      int const row = walk.targets.rows[lanes::at(target, lane)];
      Quad<double> sum{};
      // Once the input is known to be bad, a heap of coincident particles need not be summed.
      int const count = walk.tally->has_coincident() ? 0 : bucket.count;
      INFALL_NO_UNROLL
      for (int j = lanes::at(slice, lane); j < count; j += Slices) {
        pairs.add(sum, row, walk.sources.row(bucket.first + j));
      }
      lanes::at(field.x, lane) = static_cast<Real>(sum.x);
      lanes::at(field.y, lane) = static_cast<Real>(sum.y);
      lanes::at(field.z, lane) = static_cast<Real>(sum.z);
      lanes::at(field.w, lane) = static_cast<Real>(sum.w);
    });
    return field;
  }

  Span targets_;
};

}  // namespace infall
