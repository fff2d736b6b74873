#pragma once

// Defines near_field and sample_field. Each precision and kind is compiled in a file of its own.

#include "gravity/acceptance.hpp"
#include "gravity/multipole.hpp"
#include "gravity/pairs.hpp"
#include "gravity/traversal.hpp"

namespace infall {

/// Walks the tree for one row of a bucket's particles. A source is judged by its distance to the
/// nearest of them, and so passes as a multipole far sooner than it would for the whole bucket.
template <class Real, bool Softened, int PerLane, int Slices>
class RowWalk {
 public:
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Row = TargetRow<Real, PerLane, Slices>;

  struct PairJob {
    Quad<Real> origin_softening;
    Span bucket;
    Real guard;
    PairLoop loop;
  };
  struct Scratch {
    TraversalStack stack;
    Quad<Real> targets[Row::size];
    PairJob jobs[lanes::width];
    Quad<Real> cells[lanes::width];  ///< Origin and mass.
    Quad<Real> cell_sizes[lanes::width];  ///< Radius and softening.
    int cell_nodes[lanes::width];
  };

  int multipoles = 0;  ///< Met by each target.
  int pairs = 0;

  INFALL_FUNCTION RowWalk(Walk<Real> const& walk, int degree, int bucket, Span targets,
                          Scratch& scratch)
      : walk_(walk), degree_(degree), bucket_(bucket), scratch_(scratch), row_(targets) {
    lanes::sync();
    Row::for_each_target([&](int k) {
      Quad<V> const particle = lanes::load(walk.targets.particles, row_.particle(k));
      positions_[k] = xyz(particle);
      lanes::store(scratch.targets + k * Row::places, particle, Row::places);
    });
  }

  /// Calls `write(particle, field)` for each target, with the field of the sources in `lists`.
  template <class Write>
  INFALL_FUNCTION void run(Lists const& lists, Write const& write) {
    Traversal traversal(walk_.sources, lists, bucket_, scratch_.stack);
    bool met_itself = !walk_.targets_are_sources;
    Index node;
    while (lanes::Ballot live = traversal.next(node)) {
      TargetCell<Real> const target(walk_, bucket_);
      SourceCell<V> const source = target.look_at(walk_, node);
      live &= lanes::ballot(source.mass > V(0));
      lanes::Ballot const itself = walk_.targets_are_sources ? live & lanes::ballot(node == Index(bucket_)) : 0;
      lanes::Ballot const accepted = live & ~itself & judge(target, source);
      lanes::Ballot const paired = live & ~accepted & lanes::ballot(node < Index(walk_.sources.buckets));
      met_itself = met_itself || itself != 0;

      traversal.open(live & ~accepted & ~paired, node);
      queue_cells(accepted, node, source);
      if (paired != 0) queue_pairs(paired, node, source);
      lanes::sync();
      add_cells(lanes::count(accepted));
      add_pairs(lanes::count(paired));
    }
    row_.finish([&](int particle, Quad<Real> field) {
      if (Softened && !met_itself) field.w -= own_potential(particle);
      write(particle, field);
    });
  }

 private:
  [[nodiscard]] INFALL_FUNCTION lanes::Ballot judge(TargetCell<Real> const& target,
                                                    SourceCell<V> const& source) const {
    V distance2 = norm2(source.offset - as<V>(xyz(scratch_.targets[0])));
    for (int k = 1; k < Row::size; ++k) {
      distance2 = min(distance2, norm2(source.offset - as<V>(xyz(scratch_.targets[k]))));
    }
    // The offsets of a wide bucket's particles are too coarse to place a very near source.
    Real const unresolved = 2 * walk_.resolution * walk_.targets.centre[bucket_].w;
    V const smoothed2 = Softened ? source.least_softening * source.least_softening : V(0);
    return accepts<Softened>(walk_, max(degree_, 1) + 1, target, source, distance2) &
           lanes::ballot(distance2 + smoothed2 > V(unresolved * unresolved));
  }

  INFALL_FUNCTION void queue_cells(lanes::Ballot chosen, Index const& node,
                                   SourceCell<V> const& source) const {
    Quad<V> const cell = join(source.offset, source.mass);
    V const softening = source.softening();
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      scratch_.cells[rank] = lanes::at(cell, lane);
      scratch_.cell_sizes[rank].x = lanes::at(source.radius, lane);
      if (Softened) scratch_.cell_sizes[rank].y = lanes::at(softening, lane);
      scratch_.cell_nodes[rank] = lanes::at(node, lane) * walk_.sources.record_quads;
    });
  }

  INFALL_FUNCTION void queue_pairs(lanes::Ballot chosen, Index const& node,
                                   SourceCell<V> const& source) const {
    Quad<Real> const own_centre = walk_.targets.centre[bucket_];
    Quad<V> const centre = lanes::load(walk_.sources.centre, node);
    Triple<V> const gap = magnitudes(source.offset + xyz(centre) - as<V>(xyz(own_centre))) -
                          xyz(lanes::load(walk_.sources.half, node)) -
                          as<V>(xyz(walk_.targets.half[bucket_]));
    Quad<V> const origin_gap2 = join(source.offset, norm2(upper(gap, {V(0), V(0), V(0)})));
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      Quad<Real> const own = lanes::at(origin_gap2, lane);
      PairPlan<Real> const plan =
          plan_pairs(walk_, own.w, lanes::at(centre.w, lane) + own_centre.w,
                     lanes::at(source.least_softening, lane), lanes::at(source.most_softening, lane));
      scratch_.jobs[rank] = {join(xyz(own), plan.softening),
                             walk_.sources.contents[lanes::at(node, lane)], plan.guard, plan.loop};
    });
  }

  INFALL_FUNCTION void add_cells(int count) {
    multipoles += count;
    if (degree_ == 2) return add_cells<2>(count);
    if (degree_ == 3) return add_cells<3>(count);
    if (degree_ == 4) return add_cells<4>(count);
    add_cells<0>(count);
  }

  /// A cell for each slice. Slices past the end repeat the last, without its mass.
  template <int Degree>
  INFALL_FUNCTION void add_cells(int count) {
    using Places = decltype(lanes::slice<Slices>());
    INFALL_NO_UNROLL
    for (int done = 0; done < count; done += Slices) {
      Places const place = lanes::slice<Slices>() + done;
      Places const entry = min(place, Places(count - 1));
      Quad<V> const cell = lanes::load(scratch_.cells, entry);
      Quad<V> const size = lanes::load(scratch_.cell_sizes, entry);
      Places const record = lanes::load(scratch_.cell_nodes, entry);
      V const mass = Slices == 1 ? cell.w : select(place == entry, cell.w, V(0));
      auto const read = [&](int quad) { return lanes::load(walk_.sources.records + quad, record); };
      Row::for_each_target([&](int k) {
        multipole::Evaluation<V, Degree, Softened> evaluation(walk_.law, positions_[k] - xyz(cell), size.x, size.y);
        terms::ascending<2, Degree + 1>([&]<int K>() { evaluation.add(multipole::read_tensor<V, K>(read)); });
        evaluation.finish(mass, row_.fields[k]);
      });
    }
  }

  INFALL_FUNCTION void add_pairs(int count) {
    INFALL_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      PairJob const job = scratch_.jobs[k];
      typename Row::Positions shifted;
      Row::for_each_target([&](int t) { shifted[t] = positions_[t] - as<V>(xyz(job.origin_softening)); });
      row_.add_bucket(walk_, job.bucket, shifted, {job.origin_softening.w, job.guard, job.loop});
      pairs += job.bucket.count;
    }
  }

  /// What a particle adds to its own potential, if a softened expansion holds it.
  [[nodiscard]] INFALL_FUNCTION Real own_potential(int particle) const {
    Cells<Real> const& cells = walk_.targets;
    Real const mass = cells.particles[particle].w;
    Real const softening = cells.softenings != nullptr ? cells.softenings[particle] : cells.detail[bucket_].x;
    return mass > 0 ? mass / softening : 0;
  }

  Walk<Real> const& walk_;
  int degree_;
  int bucket_;
  Scratch& scratch_;
  Row row_;
  typename Row::Positions positions_;
};

/// One lane group for each bucket.
template <class Real, bool Softened>
struct NearField {
  static constexpr int per_lane = tuning::near_targets_per_lane;
  static constexpr int row_size = tuning::row_size(lanes::width);
  using Walker = RowWalk<Real, Softened, per_lane, lanes::width * per_lane / row_size>;
  using Scratch = typename Walker::Scratch;
  static constexpr int registers = tuning::near_field_registers(sizeof(Real), Softened);

  Walk<Real> walk;
  int degree;
  Lists lists;
  Quad<Real> const* far;
  Quad<Real>* fields;

  INFALL_FUNCTION void operator()(int bucket, Scratch& scratch) const {
    if (lanes::once([&] { return walk.tally->has_coincident() ? 1 : 0; }) != 0) return;
    Span const span = walk.targets.contents[bucket];
    Tally::Count multipoles = 0;
    Tally::Count pairs = 0;
    INFALL_NO_UNROLL
    for (int done = 0; done < span.count; done += row_size) {
      Span const targets{span.first + done, min(int{row_size}, span.count - done)};
      Walker walker(walk, degree, bucket, targets, scratch);
      walker.run(lists, [&](int particle, Quad<Real> field) {
        if (far != nullptr) field = field + far[particle];
        walk.tally->check_finite(field);
        fields[walk.targets.rows[particle]] = field;
      });
      multipoles += static_cast<Tally::Count>(walker.multipoles) * targets.count;
      pairs += static_cast<Tally::Count>(walker.pairs) * targets.count;
    }
    lanes::for_each_lane(1, [&](int, int) {
      Kokkos::atomic_add(&walk.tally->cell_particle, multipoles);
      Kokkos::atomic_add(&walk.tally->pairs, pairs);
    });
  }
};

/// One lane group for each target, with a source for each lane.
template <class Real, bool Softened>
struct SampleField {
  using Walker = RowWalk<Real, Softened, 1, lanes::width>;
  using Scratch = typename Walker::Scratch;
  static constexpr int registers = sizeof(Real) == 4 ? 128 : 255;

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
