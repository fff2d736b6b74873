#pragma once

#include <atomic_sum.hpp>
#include <derivative_budgets.hpp>

#include "gravity/derivatives/harmonic_tide.hpp"
#include "gravity/direct/load_bodies.hpp"
#include "gravity/expansion/expansion.hpp"
#include "gravity/walk/tile_walk.hpp"
#include "gravity/walk/tiles.hpp"

namespace infall {

/// The near field of a `Sum`. A lane group takes a bucket or a tile of it, or else one target of a
/// sample.
template <class Real, int Order, bool Softened, class Sum, bool IsSample>
struct NearDerivatives {
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Series = Expansion<Order, Softened, true>;
  using Scratch = TileScratch<Real>;
  static constexpr int registers =
      tuning::registers::near_derivatives(sizeof(Real), Softened, Sum::series, lanes::width);
  static constexpr int unrolled =
      (tuning::pair_loop_unroll(lanes::width) + Sum::series - 1) / Sum::series;

  /// The guarded loops: for one Plummer softening, for any softenings, and for those with offsets
  /// in double from the input. That one leaves out an unsoftened source at the target's place.
  enum class Guarded : std::uint8_t { plummer, any, exact };

  Walk<Real> walk;
  DerivativeStep<Real> step;
  Tiles tiles;

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    if constexpr (IsSample) {
      int const particle = step.sample[group];
      walk_tile<lanes::width>(group, walk.targets.bucket_holding(particle), {particle, 1}, scratch);
    } else {
      if (lanes::once([&] { return walk.tally->has_coincident() ? 1 : 0; }) != 0) return;
      int const bucket = group >> tiles.splits;
      Tiles::for_each(
          tiles.targets_of(group, walk.targets.contents[bucket]),
          [&]<int Slices>(Span tile) { walk_tile<Slices>(group, bucket, tile, scratch); });
    }
  }

  template <int Slices>
  INFALL_FUNCTION void walk_tile(int group, int bucket, Span targets, Scratch& scratch) const {
    using Walker = TileWalk<Real, Softened, Slices>;
    using Tile = typename Walker::Tile;
    Walker walker(walk, Series::missing_degree - 1, bucket, targets, scratch);
    Tile const& tile = walker.tile();
    Sum sum(step.targets, tile.particle(0));
    bool const met_itself = walker.traverse(step.lists, [&](int cells, int end) {
      walker.for_each_cell(cells, [&](auto const&... cell) { add_m2p(sum, cell...); });
      walker.for_each_bucket(
          cells, end,
          [&](SourceRun<Real> const& run, typename Tile::Positions const& shifted,
              PairPlan<Real> const& plan) {
            sum.add(p2p(sum.empty(), tile, run, shifted[0], plan));
          });
    });
    if (Softened && !met_itself) sum.add(minus_itself<Slices>(sum.empty(), tile.particle(0)));
    if (!IsSample && step.far != nullptr) add_far_field<Slices>(sum, tile.particle(0));

    terms::ascending<0, Sum::quads>([&]<int K>() {
      tile.finish({{sum.template quad<K>()}}, [&](int particle, Quad<Real> const& quad) {
        int const row = IsSample ? group : walk.targets.rows[particle];
        Quad<Real>& result = step.results[std::ptrdiff_t{K} * step.count + row];
        result = step.adds ? result + quad : quad;
        walk.tally->check_finite(quad);
      });
    });
    if constexpr (Sum::has_field && !IsSample) {
      if (step.fields != nullptr) write_fields(tile, bucket, sum.field());
    }
    lanes::for_each_lane(1, [&](int, int) {
      auto const each = static_cast<Tally::Count>(targets.count);
      add_atomically(&walk.tally->m2p, each * walker.multipoles);
      add_atomically(&walk.tally->p2p, each * walker.pairs);
      if (walk.work != nullptr)
        walk.work[bucket] += each * (walker.pairs + multipole_work * walker.multipoles);
    });
  }

  template <class Tile>
  INFALL_FUNCTION void write_fields(Tile const& tile, int bucket, Quad<V> const& fields) const {
    tile.finish({{fields}}, [&](int particle, Quad<Real> field) {
      Quad<Real>& stored = step.fields[walk.targets.rows[particle]];
      if (step.adds) field = field + stored;
      stored = field;
      walk.tally->check_finite(field);
      if (step.reference_accelerations != nullptr &&
          walk.estimate_check.fails(field, step.reference_accelerations[bucket])) {
        walk.tally->is_overestimated = 1;
      }
    });
  }

  template <class Read>
  INFALL_FUNCTION void add_m2p(Sum& sum, Triple<V> const& offset, V const& strength,
                               V const& radius, V const& softening, Read const& read) const {
    if constexpr (!Softened && std::is_same_v<Sum, TideSum<Real>>) {
      static_assert(harmonic_tide_degree == Series::missing_degree - 1);
      sum.template add_series<0>(harmonic_tide(offset, strength, radius, read));
    } else {
      add_m2l(sum, offset, strength, radius, softening, read);
    }
  }

  /// M2L to the particle's own place. The compiler drops the terms that the sum does not read.
  template <class Read>
  INFALL_FUNCTION void add_m2l(Sum& sum, Triple<V> const& offset, V const& strength,
                               V const& radius, V const& softening, Read const& read) const {
    auto const radial =
        radial_derivatives<Order, Softened>(walk.law, norm2(offset), softening, radius);
    V const inverse = radial.inverse_scale;
    auto const kernel = Series::derivatives(offset * inverse, radial.value);
    terms::ascending<0, Sum::series>([&]<int S>() {
      auto const moments =
          Series::template unpack<V>([&](int k) { return read(S * Series::moment_quads + k); });
      typename Series::template Local<V> local;
      // Adding to minus zero costs nothing.
      terms::of_degrees<0, Order>([&]<int N>() { local[N] = Real(-0.0); });
      Series::m2l(local, moments, kernel, strength * inverse, radius * inverse, inverse);
      Series::unfold(local);
      Derivatives<V> there;
      terms::of_degrees<0, 2>([&]<int N>() { there[N] = local[N]; });
      sum.template add_series<S>(there);
    });
  }

  /// `position` is from the origin of the run's bucket.
  template <class Tile>
  [[nodiscard]] INFALL_FUNCTION Sum p2p(Sum sum, Tile const& tile, SourceRun<Real> const& run,
                                        Triple<V> const& position,
                                        PairPlan<Real> const& plan) const {
    auto const add_unguarded = [&]<int Unroll>(auto const& law) {
      Tile::template for_each_source<Unroll>(run, [&](auto const& place, Quad<V> const& source) {
        Triple<V> const offset = position - xyz(source);
        sum.add_pair(step.sources, place + run.span.first, offset,
                     law(Sum::weight(source.w), offset));
      });
      return sum;
    };
    if (plan.loop == PairLoop::plummer) {
      V const softening2 = plan.softening * plan.softening;
      return add_unguarded.template operator()<unrolled>(
          [&](V const& weight, Triple<V> const& offset) {
            return plummer_tide(weight, offset, norm2(offset, softening2));
          });
    }
    if (plan.loop == PairLoop::spline) {
      V const inverse_h = inverse_support(plan.softening);
      return add_unguarded.template operator()<1>([&](V const& weight, Triple<V> const& offset) {
        return spline_tide(weight, offset, spline_distance(norm2(offset), inverse_h));
      });
    }
    Index const target = tile.particle(0);
    V const closest2 = plan.loop == PairLoop::guarded_plummer
                           ? add_guarded<Tile, Guarded::plummer>(sum, target, run, position, plan)
                           : add_guarded<Tile, Guarded::any>(sum, target, run, position, plan);
    if (lanes::ballot(closest2 < V(plan.guard * plan.guard)) == 0) return sum;
    sum = sum.empty();
    add_guarded<Tile, Guarded::exact>(sum, target, run, position, plan);
    return sum;
  }

  /// Leaves out the target itself, and returns each lane's least squared distance.
  template <class Tile, Guarded Kind>
  INFALL_FUNCTION V add_guarded(Sum& sum, Index const& target, SourceRun<Real> const& run,
                                Triple<V> const& position, PairPlan<Real> const& plan) const {
    constexpr Real far_away2 = 1e20;
    constexpr bool is_plummer = Kind == Guarded::plummer;
    bool const is_variable =
        Kind == Guarded::exact || (!is_plummer && plan.loop == PairLoop::guarded_variable);
    bool const is_spline = !is_plummer && walk.law.is_spline();
    Index const itself = walk.targets_are_sources ? target : Index(-1);
    V const own = is_variable ? Tile::softening_of(walk.targets, target) : V(plan.softening);
    V softening = own;
    V inverse_h = is_spline ? inverse_support(own) : V(0);
    V closest2 = far_away2;
    Tile::template for_each_source<is_plummer ? (unrolled + 1) / 2 : 1>(
        run, [&](auto const& place, Quad<V> const& source) {
          auto const particle = place + run.span.first;
          if (is_variable) {
            softening = walk.law.of_pair(own, Tile::softening_of(walk.sources, particle));
            inverse_h = inverse_support(softening);
          }
          Triple<V> offset = position - xyz(source);
          V weight = select(itself == Index(particle), V(0), Sum::weight(source.w));
          if constexpr (Kind == Guarded::exact) {
            offset = exact_offset(target, Index(particle));
            auto const is_apart = largest(magnitudes(offset)) + softening > V(0);
            if (Sum::has_field && walk.targets_are_sources) {
              report_coincident(lanes::ballot(weight > V(0)) & ~lanes::ballot(is_apart), target,
                                Index(particle));
            }
            weight = select(is_apart, weight, V(0));
          }
          V const r2 = select(weight > V(0), norm2(offset), V(far_away2));
          closest2 = min(closest2, r2);
          sum.add_pair(step.sources, particle, offset,
                       is_spline ? spline_tide(weight, offset, spline_distance(r2, inverse_h))
                                 : plummer_tide(weight, offset, r2 + softening * softening));
        });
    return closest2;
  }

  INFALL_FUNCTION void report_coincident(lanes::Ballot chosen, Index const& target,
                                         Index const& source) const {
    lanes::for_each_lane(chosen, [&](int lane, int) {
      walk.tally->report_coincident(walk.targets.rows[lanes::at(target, lane)],
                                    walk.sources.row(lanes::at(source, lane)));
    });
  }

  [[nodiscard]] INFALL_FUNCTION Triple<V> exact_offset(Index const& target,
                                                       Index const& source) const {
    auto const position = [](Cells<Real> const& cells, Index const& particle) {
      return xyz(load_bodies(cells.bodies.position_mass,
                             lanes::gather(particle, [&](int k) { return cells.row(k); })));
    };
    auto const offset = (position(walk.targets, target) - position(walk.sources, source)) *
                        lanes::Vec<double>(walk.sources.units.length);
    return {lanes::convert<Real>(offset.x), lanes::convert<Real>(offset.y),
            lanes::convert<Real>(offset.z)};
  }

  /// Undoes what a particle adds to its own sum, if a softened expansion holds it. Each slice takes
  /// its share, as it does of the far field.
  template <int Slices>
  [[nodiscard]] INFALL_FUNCTION Sum minus_itself(Sum sum, Index const& target) const {
    using Tile = TargetTile<Real, 1, Slices>;
    V const weight = Sum::weight(lanes::load(walk.targets.particles, target).w);
    V const softening = select(weight > V(0), Tile::softening_of(walk.targets, target), V(1));
    Triple<V> const zero{V(0), V(0), V(0)};
    Pull<V> const own = pull(walk.law, weight * Real(-1.0 / Slices), V(0), softening);
    sum.add_pair(step.targets, target, zero, TidalPull<V>{own, zero, zero});
    return sum;
  }

  template <int Slices>
  INFALL_FUNCTION void add_far_field(Sum& sum, Index const& target) const {
    std::ptrdiff_t const targets = walk.targets.bodies.count;
    terms::ascending<0, Sum::series>([&]<int S>() {
      Derivatives<V> there;
      terms::of_degrees<0, 2>([&]<int N>() {
        there[N] = lanes::load(step.far + (S * derivative_terms + N) * targets, target) *
                   Real(1.0 / Slices);
      });
      sum.template add_series<S>(there);
    });
  }
};

template <class Real, int Order, bool Softened, class Sum>
void near_derivatives(Exec const& exec, Walk<Real> const& walk, DerivativeStep<Real> const& step) {
  if (step.sample != nullptr) {
    return lanes::for_each_group("infall::derivatives::sample", exec, step.count,
                                 NearDerivatives<Real, Order, Softened, Sum, true>{walk, step, {}});
  }
  Tiles const tiles = Tiles::for_walk(walk);
  lanes::for_each_group("infall::derivatives::near_field", exec,
                        walk.targets.buckets << tiles.splits,
                        NearDerivatives<Real, Order, Softened, Sum, false>{walk, step, tiles});
}

}  // namespace infall
