#include "gravity/walk/pairs.hpp"

namespace infall {
namespace {

/// One lane group for each tile of targets, which meets every bucket in turn. The buckets serve to
/// keep offsets small, and to show where the plain loop is safe.
template <class Real>
struct DirectSum {
  using V = lanes::Vec<Real>;
  using Tile =
      TargetTile<Real, tuning::direct_targets_per_lane, lanes::width <= 16 ? 1 : lanes::width / 16>;
  using Fields = typename Tile::Fields;
  static constexpr int per_lane = tuning::direct_targets_per_lane;
  static constexpr int run_size = SourceRun<Real>::longest;

  struct Scratch {
    lanes::Stage<Real, run_size> stage;
    // In scratch, since the pair loop has use for all the registers.
    lanes::Private<Fields> bucket_sum;
    lanes::Private<Fields> total;
  };
  [[maybe_unused]] static constexpr int registers = tuning::registers::direct_sum(sizeof(Real));

  Walk<Real> walk;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int group, Scratch& scratch) const {
    Cells<Real> const& cells = walk.targets;
    Cells<Real> const& sources = walk.sources;
    int const first = group * Tile::size;
    Tile const tile({first, min(int{Tile::size}, cells.bodies.count - first)});

    // A tile may straddle buckets, so each target is placed by the input, as the sum of two Reals.
    Triple<V> leading[per_lane];
    Triple<V> trailing[per_lane];
    V least = static_cast<Real>(cells.bodies.most_softening * cells.units.length);
    V most = Real(0);
    Tile::for_each_target([&](int k) {
      auto const particle = tile.particle(k);
      lanes::for_each_lane(lanes::all, [&](int lane, int) {
        int const input = cells.rows[lanes::at(particle, lane)];
        Triple<double> const exact = cells.bodies.position(input) * cells.units.length;
        set(leading[k], lane, as<Real>(exact));
        set(trailing[k], lane, as<Real>(exact - as<double>(as<Real>(exact))));
        Real const softening =
            static_cast<Real>(cells.bodies.softening(input) * cells.units.length);
        lanes::at(least, lane) = min(lanes::at(least, lane), softening);
        lanes::at(most, lane) = max(lanes::at(most, lane), softening);
      });
    });
    Real const least_softening = lanes::least(least);
    Real const most_softening = -lanes::least(-most);

    scratch.total.own() = Tile::no_fields();
    for (int bucket = 0; bucket < sources.buckets; ++bucket) {
      Quad<Real> const residual = sources.residual[bucket];
      if (residual.w == 0) continue;
      Quad<Real> const centre = sources.centre[bucket];
      Interior<Real> const interior = sources.interior(bucket);
      Triple<V> const half = as<V>(xyz(sources.half[bucket]));
      typename Tile::Positions positions;
      V gap2 = Real(1e30);
      Tile::for_each_target([&](int k) {
        positions[k] = (leading[k] - as<V>(xyz(sources.origin[bucket]))) +
                       (trailing[k] - as<V>(xyz(residual)));
        Triple<V> const outside = magnitudes(positions[k] - as<V>(xyz(centre))) - half;
        gap2 = min(gap2, norm2(upper(outside, {V(0), V(0), V(0)})));
      });
      Span const span = sources.contents[bucket];
      bool const meets_itself = walk.targets_are_sources && span.first < first + Tile::size &&
                                first < span.first + span.count;
      sum_bucket(tile, span, positions,
                 plan_pairs(walk, meets_itself ? 0 : lanes::least(gap2), 2 * centre.w,
                            walk.law.of_pair(interior.least_softening, least_softening),
                            walk.law.of_pair(interior.most_softening, most_softening)),
                 scratch);

      // Summing a bucket at a time keeps rounding errors from piling up.
      scratch.total.own().add(scratch.bucket_sum.own());
      if (lanes::once([&] { return walk.tally->has_coincident() ? 1 : 0; }) != 0) return;
    }

    tile.finish(scratch.total.own(), [&](int particle, Quad<Real> const& field) {
      walk.tally->check_finite(field);
      Quad<Real>& stored = fields[cells.rows[particle]];
      stored = walk.targets_are_sources ? field : stored + field;
    });
  }

  INFALL_FUNCTION void sum_bucket(Tile const& tile, Span bucket,
                                  typename Tile::Positions const& positions,
                                  PairPlan<Real> const& plan, Scratch& scratch) const {
    Quad<Real> const* const particles = walk.sources.particles;
    auto const run_of = [&](int turn) {
      int const done = min(turn * run_size, bucket.count);
      return Span{bucket.first + done, min(int{run_size}, bucket.count - done)};
    };
    scratch.bucket_sum.own() = Tile::no_fields();
    scratch.stage.request(0, particles + bucket.first, run_of(0).count);
    INFALL_NO_UNROLL
    for (int turn = 0; turn * run_size < bucket.count; ++turn) {
      Span const run = run_of(turn);
      scratch.stage.request(turn + 1, particles + run.first + run.count, run_of(turn + 1).count);
      SourceRun<Real> const staged{run,
                                   scratch.stage.receive(turn, particles + run.first, run.count)};
      scratch.bucket_sum.own().add(tile.field_of(walk, staged, positions, plan));
    }
  }

  INFALL_FUNCTION static void set(Triple<V>& vectors, int lane, Triple<Real> const& value) {
    lanes::at(vectors.x, lane) = value.x;
    lanes::at(vectors.y, lane) = value.y;
    lanes::at(vectors.z, lane) = value.z;
  }
};

}  // namespace

template <class Real>
void direct_field(Exec const& exec, Walk<Real> const& walk, Quad<Real>* fields) {
  int const tiles = (walk.targets.bodies.count - 1) / DirectSum<Real>::Tile::size + 1;
  lanes::for_each_group("infall::gravity::direct_sum", exec, tiles, DirectSum<Real>{walk, fields});
}

template void direct_field(Exec const&, Walk<float> const&, Quad<float>*);
template void direct_field(Exec const&, Walk<double> const&, Quad<double>*);

}  // namespace infall
