#pragma once

#include "gravity/expansion/multipole.hpp"
#include "gravity/walk/acceptance.hpp"
#include "gravity/walk/pairs.hpp"
#include "gravity/walk/traversal.hpp"

namespace infall {

/// A tile's targets, and what one batch of sources leaves to be summed: first the cells, then the
/// buckets. Its size decides how many warps most GPUs hold.
template <class Real>
struct TileScratch {
  static constexpr int batch = tuning::near_batch(lanes::width);
  static constexpr int tile_size = tuning::tile_size(lanes::width);

  struct Cell {
    int record;
    Real radius;
    Real softening;
  };
  struct alignas(16) Pairs {
    Span bucket;
    Real guard;
    PairLoop loop;
  };
  union Source {
    Cell cell;
    Pairs pairs;
  };

  lanes::Stage<Real, tuning::bucket_size> stage;
  Real x[tile_size], y[tile_size], z[tile_size];
  Quad<Real> origins[batch];  ///< With a cell's mass, or a bucket's softening.
  Source sources[batch];
  TraversalStack<batch> stack;
  Triple<Real> centre, half;  ///< Of a box that holds the targets.

  [[nodiscard]] INFALL_FUNCTION Triple<Real> target(int k) const { return {x[k], y[k], z[k]}; }
};

/// Walks the tree for one tile of a bucket's particles. A source is judged by its distance to the
/// nearest of them, and so passes as a multipole far sooner than it would for the whole bucket.
template <class Real, bool Softened, int Slices>
class TileWalk {
 public:
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Tile = TargetTile<Real, 1, Slices>;
  using Scratch = TileScratch<Real>;

  int multipoles = 0;  ///< Met by each target.
  int pairs = 0;

  INFALL_FUNCTION TileWalk(Walk<Real> const& walk, int degree, int bucket, Span targets,
                           Scratch& scratch)
      : walk_(walk), degree_(degree), bucket_(bucket), scratch_(scratch), tile_(targets) {
    position_ = xyz(lanes::load(walk.targets.particles, tile_.particle(0)));
    lanes::sync();
    lanes::store(scratch.x, position_.x, Tile::size);
    lanes::store(scratch.y, position_.y, Tile::size);
    lanes::store(scratch.z, position_.z, Tile::size);
    bound_targets();
  }

  /// Calls `write(particle, field)` for each target, with the field of the sources in `lists`.
  template <class Write>
  INFALL_FUNCTION void run(Lists const& lists, Write const& write) {
    bool const met_itself = traverse(lists, [&](int cells, int end) {
      add_m2p(cells);
      add_p2p(cells, end);
    });
    tile_.finish({{field_}}, [&](int particle, Quad<Real> field) {
      if (Softened && !met_itself) field.w -= own_potential(particle);
      write(particle, field);
    });
  }

  /// Queues each batch of sources, and calls `sum(cells, end)`: the entries before `cells` are for
  /// `for_each_cell`, and the rest for `for_each_bucket`. Returns false if a softened expansion
  /// holds the targets themselves.
  template <class Sum>
  INFALL_FUNCTION bool traverse(Lists const& lists, Sum const& sum) {
    Traversal traversal(walk_.sources, lists, bucket_, scratch_.stack);
    int const own_bucket = walk_.targets_are_sources ? bucket_ : -1;
    bool met_itself = !walk_.targets_are_sources;
    Index node;
    while (lanes::Ballot live = traversal.next(node)) {
      TargetCell<Real> const target(walk_, bucket_);
      SourceCell<V> const source = target.look_at(walk_, node);
      live &= lanes::ballot(source.mass > V(0));
      lanes::Ballot const itself = live & lanes::ballot(node == Index(own_bucket));
      // The rank that closed a cell has made sure that it passes.
      lanes::Ballot const accepted =
          live & ~itself & (judge(target, source) | lanes::ballot(source.closed > V(0)));
      lanes::Ballot const paired =
          live & ~accepted & lanes::ballot(node < Index(walk_.sources.buckets));
      met_itself = met_itself || itself != 0;

      int const cells = lanes::count(accepted);
      int const end = cells + lanes::count(paired);
      traversal.open(live & ~accepted & ~paired, node);
      queue_m2p(accepted, node, source);
      if (paired != 0) queue_p2p(paired, cells, node, source);
      lanes::sync();
      request_sources(cells, end);
      multipoles += cells;
      sum(cells, end);
    }
    return met_itself;
  }

  /// Calls `action(offset from the cell, mass, radius, softening, read)`, where `read(k)` gives the
  /// k-th quad of its record, with a cell for each slice. Slices past the end repeat the last,
  /// without its mass.
  template <class Action>
  INFALL_FUNCTION void for_each_cell(int count, Action const& action) const {
    using Places = decltype(lanes::slice<Slices>());
    INFALL_NO_UNROLL
    for (int done = 0; done < count; done += Slices) {
      Places const place = lanes::slice<Slices>() + done;
      Places const entry = min(place, Places(count - 1));
      Quad<V> const origin = lanes::load(scratch_.origins, entry);
      auto const* const sources = scratch_.sources;
      Places const record = lanes::gather(entry, [&](int k) { return sources[k].cell.record; });
      V const radius = lanes::gather(entry, [&](int k) { return sources[k].cell.radius; });
      V const softening =
          lanes::gather(entry, [&](int k) { return Softened ? sources[k].cell.softening : 0; });
      auto const read = [&](int quad) { return lanes::load(walk_.sources.records + quad, record); };
      action(position_ - xyz(origin),
             Slices == 1 ? origin.w : select(place == entry, origin.w, V(0)), radius, softening,
             read);
    }
  }

  /// Calls `action(run, the targets' offsets from its origin, plan)`.
  template <class Action>
  INFALL_FUNCTION void for_each_bucket(int begin, int end, Action const& action) {
    INFALL_NO_UNROLL
    for (int entry = begin; entry < end; ++entry) {
      Quad<Real> const origin = scratch_.origins[entry];
      auto const job = scratch_.sources[entry].pairs;
      request_sources(entry + 1, end);
      SourceRun<Real> const run{
          job.bucket, scratch_.stage.receive(
                          entry, walk_.sources.particles + static_cast<unsigned>(job.bucket.first),
                          job.bucket.count)};
      Triple<V> const shifted[] = {position_ - as<V>(xyz(origin))};
      action(run, shifted, PairPlan<Real>{origin.w, job.guard, job.loop});
      pairs += job.bucket.count;
    }
  }

  [[nodiscard]] INFALL_FUNCTION Tile const& tile() const { return tile_; }

 private:
  /// Only the audit gives all lanes to one target.
  static constexpr bool is_audit = Slices == lanes::width && sizeof(Real) == 4;

  /// A tight box spares more buckets the spline's loop. Otherwise the bucket's own will do.
  INFALL_FUNCTION void bound_targets() const {
    Quad<Real> const bucket_centre = walk_.targets.centre[bucket_];
    Triple<Real> centre = xyz(bucket_centre);
    Triple<Real> half = xyz(walk_.targets.half[bucket_]);
    if (walk_.law.is_spline()) {
      auto const& [x, y, z] = position_;
      Box<Real> const box{{lanes::least(x), lanes::least(y), lanes::least(z)},
                          {-lanes::least(-x), -lanes::least(-y), -lanes::least(-z)}};
      // Rounding must not open a gap between the targets and their own bucket.
      Real const margin = Real(1e-3) * bucket_centre.w;
      centre = box.centre();
      half = box.half() + Triple<Real>{margin, margin, margin};
    }
    lanes::for_each_lane(1, [&](int, int) {
      scratch_.centre = centre;
      scratch_.half = half;
    });
  }

  [[nodiscard]] INFALL_FUNCTION lanes::Ballot judge(TargetCell<Real> const& target,
                                                    SourceCell<V> const& source) const {
    V distance2 = norm2(source.offset - as<V>(scratch_.target(0)));
    for (int k = 1; k < Tile::size; ++k) {
      distance2 = min(distance2, norm2(source.offset - as<V>(scratch_.target(k))));
    }
    return accepts<Softened>(walk_.criterion, walk_.law, missing_degree(degree_),
                             target.allowed_error, Real(0), source, distance2) &
           is_resolved<Softened>(walk_.resolution * walk_.targets.target_radius(bucket_), source,
                                 distance2);
  }

  INFALL_FUNCTION void queue_m2p(lanes::Ballot chosen, Index const& node,
                                 SourceCell<V> const& source) const {
    Quad<V> const origin = join(source.offset, source.mass);
    V const softening = source.softening();
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      scratch_.origins[rank] = lanes::at(origin, lane);
      scratch_.sources[rank].cell.record = lanes::at(node, lane) * walk_.sources.record_quads;
      scratch_.sources[rank].cell.radius = lanes::at(source.radius, lane);
      if (Softened) scratch_.sources[rank].cell.softening = lanes::at(softening, lane);
    });
  }

  INFALL_FUNCTION void queue_p2p(lanes::Ballot chosen, int first_entry, Index const& node,
                                 SourceCell<V> const& source) const {
    Real const own_radius = walk_.targets.target_radius(bucket_);
    Quad<V> const centre = lanes::load(walk_.sources.centre, node);
    Triple<V> const gap = magnitudes(source.offset + xyz(centre) - as<V>(scratch_.centre)) -
                          xyz(lanes::load(walk_.sources.half, node)) - as<V>(scratch_.half);
    Quad<V> const origin_gap2 = join(source.offset, norm2(upper(gap, {V(0), V(0), V(0)})));
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      Span const bucket = walk_.sources.contents[lanes::at(node, lane)];
      Quad<Real> const own = lanes::at(origin_gap2, lane);
      PairPlan<Real> const plan = plan_pairs<is_audit>(
          walk_, own.w, lanes::at(centre.w, lane) + own_radius,
          lanes::at(source.least_softening, lane), lanes::at(source.most_softening, lane));
      scratch_.origins[first_entry + rank] = join(xyz(own), plan.softening);
      scratch_.sources[first_entry + rank].pairs = {bucket, plan.guard, plan.loop};
    });
  }

  INFALL_FUNCTION void add_m2p(int count) {
    if (degree_ == 4) return add_m2p<4>(count);
    if (degree_ == 3) return add_m2p<3>(count);
    if (degree_ == 2) return add_m2p<2>(count);
    add_m2p<0>(count);
  }

  template <int Degree>
  INFALL_FUNCTION void add_m2p(int count) {
    for_each_cell(count, [&](Triple<V> const& offset, V const& mass, V const& radius,
                             V const& softening, auto const& read) {
      multipole::Kind<Softened>::template add_field<Degree>(walk_.law, offset, mass, radius,
                                                            softening, read, field_);
    });
  }

  INFALL_FUNCTION void request_sources(int entry, int end) const {
    Span const bucket = entry < end ? scratch_.sources[entry].pairs.bucket : Span{0, 0};
    scratch_.stage.request(entry, walk_.sources.particles + static_cast<unsigned>(bucket.first),
                           bucket.count);
  }

  INFALL_FUNCTION void add_p2p(int begin, int end) {
    for_each_bucket(begin, end,
                    [&](SourceRun<Real> const& run, typename Tile::Positions const& shifted,
                        PairPlan<Real> const& plan) {
                      field_ = field_ + tile_.field_of(walk_, run, shifted, plan).of[0];
                    });
  }

  /// What a particle adds to its own potential, if a softened expansion holds it.
  [[nodiscard]] INFALL_FUNCTION Real own_potential(int particle) const {
    Cells<Real> const& cells = walk_.targets;
    Real const mass = cells.particles[particle].w;
    Real const softening = cells.softenings != nullptr ? cells.softenings[particle]
                                                       : cells.interior(bucket_).least_softening;
    return mass > 0 ? mass / softening : 0;
  }

  Walk<Real> const& walk_;
  int degree_;
  int bucket_;
  Scratch& scratch_;
  Tile tile_;
  Triple<V> position_;
  Quad<V> field_{V(0), V(0), V(0), V(0)};
};

}  // namespace infall
