#pragma once

// Defines near_field and sample_field. Each precision and kind is compiled in a file of its own.

#include <atomic_sum.hpp>

#include "gravity/walk/tile_walk.hpp"
#include "gravity/walk/tiles.hpp"

namespace infall {

/// One lane group for each bucket, or for each of its tiles.
template <class Real, bool Softened>
struct NearField {
  struct Scratch {
    TileScratch<Real> tile;
    // The bucket's interactions, kept here because the walk has use for all the registers.
    Tally::Count multipoles;
    Tally::Count pairs;
  };
  static constexpr int registers = tuning::registers::near_field(sizeof(Real), Softened);

  Walk<Real> walk;
  NearStep<Real> step;
  Tiles tiles;

  INFALL_FUNCTION void operator()(int i, Scratch& scratch) const {
    int const bucket = walk.wanted_bucket(i >> tiles.splits);
    Span const rest = tiles.targets_of(i, walk.targets.contents[bucket]);
    if (rest.count <= 0) return;
    if (step.earlier != nullptr && step.lists.blocks != nullptr) {
      ListBlock const& list = step.lists.blocks[bucket];
      if (list.count == ListBlock::finished) return;
      if (list.is_empty()) return write_without_near_field(bucket, rest);
    }
    if (lanes::once([&] { return walk.tally->has_coincident() ? 1 : 0; }) != 0) return;
    lanes::for_each_lane(1, [&](int, int) { scratch.multipoles = scratch.pairs = 0; });
    Tiles::for_each(rest, [&]<int Slices>(Span tile) { walk_tile<Slices>(bucket, tile, scratch); });
    lanes::for_each_lane(1, [&](int, int) {
      add_atomically(&walk.tally->m2p, scratch.multipoles);
      add_atomically(&walk.tally->p2p, scratch.pairs);
      if (walk.work != nullptr)
        walk.work[bucket] += scratch.pairs + multipole_work * scratch.multipoles;
    });
  }

  template <int Slices>
  INFALL_FUNCTION void walk_tile(int bucket, Span targets, Scratch& scratch) const {
    if (walk.active.rows != nullptr && !has_active(targets)) return;
    TileWalk<Real, Softened, Slices> tile(walk, step.degree, bucket, targets, scratch.tile);
    tile.run(step.lists,
             [&](int particle, Quad<Real> const& field) { write(bucket, particle, field); });
    lanes::for_each_lane(1, [&](int, int) {
      scratch.multipoles += static_cast<Tally::Count>(tile.multipoles) * targets.count;
      scratch.pairs += static_cast<Tally::Count>(tile.pairs) * targets.count;
    });
  }

  [[nodiscard]] INFALL_FUNCTION bool has_active(Span targets) const {
    lanes::Vec<int> flags = 0;
    lanes::for_each_lane(first_lanes(targets.count), [&](int lane, int) {
      lanes::at(flags, lane) = walk.active.rows[walk.targets.rows[targets.first + lane]];
    });
    return lanes::ballot(flags > lanes::Vec<int>(0)) != 0;
  }

  INFALL_FUNCTION void write_without_near_field(int bucket, Span targets) const {
    for (int done = 0; done < targets.count; done += lanes::width) {
      lanes::for_each_lane(first_lanes(targets.count - done),
                           [&](int lane, int) { write(bucket, targets.first + done + lane, {}); });
    }
  }

  INFALL_FUNCTION void write(int bucket, int particle, Quad<Real> field) const {
    int const row = walk.targets.rows[particle];
    if (!walk.wants_row(row)) return;
    if (step.far != nullptr) field = field + step.far[particle];
    if (step.earlier != nullptr) field = field + step.earlier[particle];
    step.fields[step.is_last ? row : particle] = field;
    if (step.is_last) walk.check_result(bucket, field);
  }

  INFALL_FUNCTION static lanes::Ballot first_lanes(int count) {
    return lanes::ballot(lanes::index() < lanes::Vec<int>(count));
  }
};

/// One lane group for each target, with a source for each lane.
template <class Real, bool Softened>
struct SampleField {
  using Walker = TileWalk<Real, Softened, lanes::width>;
  using Scratch = typename Walker::Scratch;
  static constexpr int registers = tuning::registers::sample_field(sizeof(Real));

  Walk<Real> walk;
  int degree;
  int const* particles;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int sample, Scratch& scratch) const {
    int const particle = particles[sample];
    Walker walker(walk, degree, walk.targets.bucket_holding(particle), {particle, 1}, scratch);
    walker.run(Lists{},
               [&](int, Quad<Real> const& field) { fields[sample] = fields[sample] + field; });
  }
};

template <class Real, bool Softened>
void near_field(Exec const& exec, Walk<Real> const& walk, NearStep<Real> const& step) {
  Tiles const tiles = Tiles::for_walk(walk);
  lanes::for_each_group("infall::gravity::near_field", exec, walk.wanted_buckets() << tiles.splits,
                        NearField<Real, Softened>{walk, step, tiles});
}

template <class Real, bool Softened>
void sample_field(Exec const& exec, Walk<Real> const& walk, int degree, int const* particles,
                  int count, Quad<Real>* fields) {
  lanes::for_each_group("infall::gravity::sample_field", exec, count,
                        SampleField<Real, Softened>{walk, degree, particles, fields});
}

}  // namespace infall
