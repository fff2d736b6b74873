#pragma once

// Defines far_field. Each precision and kind is compiled in a file of its own, to share the work.

#include <atomic_sum.hpp>

#include "gravity/expansion/expansion.hpp"
#include "gravity/expansion/radial.hpp"
#include "gravity/walk/acceptance.hpp"
#include "gravity/walk/traversal.hpp"

namespace infall {

/// One lane group for each target node of a level.
template <class Real, int Order, bool Softened, bool Signed = false>
struct FarField {
  using V = lanes::Vec<Real>;
  using Index = lanes::Vec<int>;
  using Series = Expansion<Order, Softened, Signed>;
  template <class T>
  using Local = typename Series::template Local<T>;

  struct Scratch {
    TraversalStack<lanes::width> stack;
    int accepted[2 * lanes::width];
  };
  static constexpr int registers = tuning::far_field_registers(sizeof(Real), Order, Softened);

  Walk<Real> walk;
  FarStep<Real> step;

  INFALL_FUNCTION void operator()(int i, Scratch& scratch) const {
    int const node = step.level == 0 ? walk.wanted_bucket(i) : step.own.level.first + i;
    if (!walk.wants(node)) return;
    if (step.finished != nullptr && step.level == 0 && !is_top() && parent_left_nothing(node))
      return finish(node);
    Local<Real> const local = local_of(node, scratch);
    if (step.level == 0) {
      l2p(node, local, walk.targets.centre[node], [&](int first, Quad<V> const& fields, int count) {
        lanes::store(step.fields + first, fields, count);
      });
    } else {
      store_local(node, local);
    }
  }

  /// What the node inherits, and what it accepts itself.
  INFALL_FUNCTION Local<Real> local_of(int node, Scratch& scratch) const {
    Local<V> const sums = collect(node, scratch);
    Local<Real> local = inherit(node);
    Series::template kept_terms<0, Order>([&]<int N>() { local[N] += lanes::sum(sums[N]); });
    return local;
  }

  INFALL_FUNCTION void store_local(int node, Local<Real> const& local) const {
    lanes::for_each_lane(1, [&](int, int) {
      Series::template kept_terms<0, Order>([&]<int N>() { stored_local(node)[N] = local[N]; });
    });
  }

  /// The level at which the descent starts takes the sources from their roots.
  [[nodiscard]] INFALL_FUNCTION bool is_top() const { return step.parents.blocks == nullptr; }

  [[nodiscard]] INFALL_FUNCTION bool parent_left_nothing(int bucket) const {
    return step.parents.blocks[walk.targets.parents[bucket] - step.parents.level.first].is_empty();
  }

  /// Straight from the parent's expansion, since the bucket has nothing to add to it.
  INFALL_FUNCTION void finish(int bucket) const {
    Cells<Real> const& targets = walk.targets;
    int const parent = targets.parents[bucket];
    Quad<Real> const centre = targets.centre[parent];
    l2p(bucket, load_local(parent),
        join(xyz(centre) - targets.separation(parent, bucket), centre.w),
        [&](int first, Quad<V> const& fields, int count) {
          lanes::for_each_lane(lanes::ballot(lanes::index() < Index(count)), [&](int lane, int) {
            int const row = targets.rows[first + lane];
            if (!walk.wants_row(row)) return;
            Quad<Real> const field = lanes::at(fields, lane) + step.earlier[first + lane];
            step.finished[row] = field;
            walk.check_result(bucket, field);
          });
        });
    lanes::for_each_lane(1, [&](int, int) { step.own.blocks[bucket].count = ListBlock::finished; });
  }

  /// Judges the sources that the parent left undecided. Returns each lane's share of the local
  /// expansion of those accepted.
  INFALL_FUNCTION Local<V> collect(int node, Scratch& scratch) const {
    TargetCell<Real> target(walk, node);
    target.trailing = target.trailing + xyz(walk.targets.centre[node]);
    target.radius = walk.targets.target_radius(node);
    int const parent = is_top() ? 0 : walk.targets.parents[node];
    // A bucket meets itself pair by pair, so that no particle's own mass swamps its potential.
    int const itself = walk.targets_are_sources && step.level == 0 ? node : -1;
    Traversal traversal(walk.sources, step.parents, parent, scratch.stack);
    ListWriter undecided(step.own, node, &walk.tally->extra_blocks[step.level]);

    Local<V> sums;
    Series::template kept_terms<0, Order>([&]<int N>() { sums[N] = Real(0); });
    int queued = 0;
    int translated = 0;
    while (true) {
      // Accepted sources queue until every lane has one.
      while (queued < lanes::width) {
        Index candidate;
        lanes::Ballot live = traversal.next(candidate);
        if (live == 0) break;
        SourceCell<V> const source = target.look_at(walk, candidate);
        live &= lanes::ballot(source.mass > V(0));
        lanes::Ballot const accepted =
            live & ~lanes::ballot(candidate == Index(itself)) &
            accepts<Softened>(walk.criterion, walk.law, Series::missing_degree,
                              target.allowed_error, target.radius, source, norm2(source.offset));
        lanes::Ballot const opened =
            live & ~accepted & lanes::ballot(candidate > Index(walk.sources.buckets - 1)) &
            lanes::ballot(source.radius > V(Real(opened_size) * target.radius)) &
            ~lanes::ballot(source.closed > V(0));
        traversal.open(opened, candidate);
        undecided.append(live & ~accepted & ~opened, candidate);
        lanes::for_each_lane(accepted, [&](int lane, int rank) {
          scratch.accepted[queued + rank] = lanes::at(candidate, lane);
        });
        queued += lanes::count(accepted);
      }
      if (queued == 0) break;
      int const taken = min(queued, int{lanes::width});
      queued -= taken;
      translated += taken;
      add_m2l(target, scratch.accepted + queued, taken, sums);
    }
    undecided.close();
    lanes::for_each_lane(1, [&](int, int) {
      add_atomically(&walk.tally->m2l, static_cast<Tally::Count>(translated));
      if (walk.work != nullptr) walk.work[node] = translated * translation_work(Order, Softened);
    });
    return sums;
  }

  /// Adds a source to each lane's sums. Lanes past `count` repeat the last, without its mass.
  INFALL_FUNCTION void add_m2l(TargetCell<Real> const& target, int const* nodes, int count,
                               Local<V>& sums) const {
    lanes::sync();
    Index const node = lanes::load(nodes, min(lanes::index(), Index(count - 1)));
    SourceCell<V> const source = target.look_at(walk, node);
    auto const moments = Series::template unpack<V>([&](std::ptrdiff_t k) {
      return lanes::load(walk.sources.moments + k * walk.sources.nodes, node);
    });
    auto const radial = radial_derivatives<Order, Softened>(
        walk.law, norm2(source.offset), source.softening(), source.radius + target.radius);
    V const inverse = radial.inverse_scale;
    V const mass = select(lanes::index() < Index(count), source.mass, V(0));
    Series::m2l(sums, moments, Series::derivatives(source.offset * -inverse, radial.value),
                mass * inverse, source.radius * inverse, target.radius * inverse);
  }

  [[nodiscard]] INFALL_FUNCTION Real* stored_local(int node) const {
    return step.locals + std::ptrdiff_t{node - walk.targets.buckets} * Series::local_terms;
  }

  [[nodiscard]] INFALL_FUNCTION Local<Real> load_local(int node) const {
    Local<Real> local{};
    Series::template kept_terms<0, Order>([&]<int N>() { local[N] = stored_local(node)[N]; });
    return local;
  }

  /// The parent's local expansion, about this node's centre.
  [[nodiscard]] INFALL_FUNCTION Local<Real> inherit(int node) const {
    Cells<Real> const& targets = walk.targets;
    if (is_top()) return {};
    int const parent = targets.parents[node];
    Local<Real> local = load_local(parent);
    Quad<Real> const from = targets.centre[parent];
    Quad<Real> const to = targets.centre[node];
    Real const per_radius = 1 / from.w;
    Series::unfold(local);
    Series::l2l(local, (targets.separation(parent, node) + xyz(to) - xyz(from)) * per_radius);
    Series::rescale(local, to.w * per_radius);
    return local;
  }

  /// Calls `write(first particle, fields, count)` with the field of a local expansion at a bucket's
  /// particles. `centre` is the expansion's, from the bucket's origin, with its radius.
  template <class Write>
  INFALL_FUNCTION void l2p(int bucket, Local<Real> const& local, Quad<Real> const& centre,
                           Write const& write) const {
    shift_to_particles(
        bucket, local, centre,
        [&](int first, Local<V> const& there, V const& per_radius, int count) {
          write(first, join(Triple<V>{there[1], there[2], there[3]} * per_radius, there[0]), count);
        });
  }

  /// Likewise `use(first particle, series, 1 / radius, count)`, with the series about each
  /// particle.
  template <class Use>
  INFALL_FUNCTION void shift_to_particles(int bucket, Local<Real> local, Quad<Real> const& centre,
                                          Use const& use) const {
    Series::unfold(local);
    Span const span = walk.targets.contents[bucket];
    V const per_radius = 1 / centre.w;
    INFALL_NO_UNROLL
    for (int done = 0; done < span.count; done += lanes::width) {
      Index const particle = min(lanes::index() + done, Index(span.count - 1)) + span.first;
      Triple<V> const offset =
          xyz(lanes::load(walk.targets.particles, particle)) - as<V>(xyz(centre));
      Local<V> there;
      terms::of_degrees<0, Order>([&]<int N>() { there[N] = local[N]; });
      Series::l2l(there, offset * per_radius);
      use(span.first + done, there, per_radius, span.count - done);
    }
  }
};

template <class Real, bool Softened>
void far_field(Exec const& exec, Walk<Real> const& walk, int order, FarStep<Real> const& step) {
  with_order(Orders<Real>(), order, [&]<int Order>() {
    lanes::for_each_group("infall::gravity::far_field", exec,
                          step.level == 0 ? walk.wanted_buckets() : step.own.level.count,
                          FarField<Real, Order, Softened>{walk, step});
  });
}

}  // namespace infall
