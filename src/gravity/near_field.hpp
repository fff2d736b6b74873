#pragma once

// Defines near_field and sample_field. Each precision and kind is compiled in a file of its own.

#include "gravity/row_walk.hpp"

namespace infall {

/// One lane group for each bucket.
template <class Real, bool Softened>
struct NearField {
  static constexpr int row_size = tuning::row_size(lanes::width);
  static constexpr int slices = lanes::width / row_size;
  using Scratch = RowScratch<Real, Softened>;
  static constexpr int registers = tuning::near_field_registers(sizeof(Real), Softened);

  Walk<Real> walk;
  int degree;
  Lists lists;
  Quad<Real> const* far;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int bucket, Scratch& scratch) const {
    if (lanes::once([&] { return walk.tally->has_coincident() ? 1 : 0; }) != 0) return;
    Span rest = walk.targets.contents[bucket];
    // Where lanes are sliced anyway, a short last row takes twice the slices and half the time.
    constexpr int short_row = slices > 1 ? row_size / 2 : 0;
    Counts counts{};
    INFALL_NO_UNROLL
    for (; rest.count > short_row; rest = {rest.first + row_size, rest.count - row_size}) {
      walk_row<slices>(bucket, {rest.first, min(int{row_size}, rest.count)}, scratch, counts);
    }
    if constexpr (short_row > 0) {
      if (rest.count > 0) walk_row<2 * slices>(bucket, rest, scratch, counts);
    }
    lanes::for_each_lane(1, [&](int, int) {
      Kokkos::atomic_add(&walk.tally->cell_particle, counts.multipoles);
      Kokkos::atomic_add(&walk.tally->pairs, counts.pairs);
    });
  }

  struct Counts {
    Tally::Count multipoles;
    Tally::Count pairs;
  };

  template <int Slices>
  INFALL_FUNCTION void walk_row(int bucket, Span targets, Scratch& scratch, Counts& counts) const {
    RowWalk<Real, Softened, Slices> row(walk, degree, bucket, targets, scratch);
    row.run(lists, [&](int particle, Quad<Real> field) {
      int const input_row = walk.targets.rows[particle];
      if (far != nullptr) field = field + far[particle];
      fields[input_row] = field;
      walk.tally->check_finite(field);
    });
    counts.multipoles += static_cast<Tally::Count>(row.multipoles) * targets.count;
    counts.pairs += static_cast<Tally::Count>(row.pairs) * targets.count;
  }
};

/// One lane group for each target, with a source for each lane.
template <class Real, bool Softened>
struct SampleField {
  using Walker = RowWalk<Real, Softened, lanes::width>;
  using Scratch = typename Walker::Scratch;
  static constexpr int registers = sizeof(Real) == 4 ? 96 : 255;

  Walk<Real> walk;
  int degree;
  int const* particles;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int sample, Scratch& scratch) const {
    int const particle = particles[sample];
    Walker walker(walk, degree, walk.targets.bucket_holding(particle), {particle, 1}, scratch);
    walker.run(Lists{}, [&](int, Quad<Real> const& field) { fields[sample] = field; });
  }
};

template <class Real, bool Softened>
void near_field(Exec const& exec, Walk<Real> const& walk, int degree, Lists const& lists,
                Quad<Real> const* far, Quad<Real>* fields) {
  lanes::for_each_group("infall::gravity::near_field", exec, walk.targets.buckets,
                        NearField<Real, Softened>{walk, degree, lists, far, fields});
}

template <class Real, bool Softened>
void sample_field(Exec const& exec, Walk<Real> const& walk, int degree, int const* particles,
                  int count, Quad<Real>* fields) {
  lanes::for_each_group("infall::gravity::sample_field", exec, count,
                        SampleField<Real, Softened>{walk, degree, particles, fields});
}

}  // namespace infall
