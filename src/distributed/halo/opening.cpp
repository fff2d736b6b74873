#include "distributed/halo/opening.hpp"

#include "gravity/walk/acceptance.hpp"
#include "gravity/walk/traversal.hpp"

namespace infall {
namespace {

using Index = lanes::Vec<int>;

/// The part of a pass that decides what it opens.
template <class Real>
struct Opener {
  using V = lanes::Vec<Real>;

  using Stack = TraversalStack<lanes::width>;

  struct Source {
    Quad<Real> origin, residual, interior;
    bool is_bucket;
  };

  explicit Opener(Pass<Real> const& pass)
      : far(pass.walk.criterion),
        near(pass.near_criterion),
        law(pass.walk.law),
        kind(pass.kind),
        uses_locals(pass.uses_locals),
        degree(pass.multipole_degree),
        resolution(pass.walk.resolution) {}

  /// Goes down the boundary tree, a node for each lane, wherever the source fails against a box.
  [[nodiscard]] INFALL_FUNCTION bool opens(LetQuery<Real> const& query, Source source,
                                           Stack& stack) const {
    if (source.residual.w == 0) return false;
    Triple<double> const moved = as<double>(xyz(source.origin)) + query.shift;
    source.origin = join(as<Real>(moved), source.origin.w);
    source.residual = source.residual + join(as<Real>(moved - as<double>(xyz(source.origin))), 0);

    BoundaryNode<Real> const* const nodes = query.targets.nodes;
    int height = 0;
    for (Span run{query.targets.count - 1, 1};;) {
      Index const node = min(lanes::index(), Index(run.count - 1)) + run.first;
      lanes::Ballot const failed = lanes::ballot(lanes::index() < Index(run.count)) &
                                   (kind.softened ? failing<true>(nodes, node, source)
                                                  : failing<false>(nodes, node, source));
      // Siblings are all leaves, or none is.
      if (failed != 0 && nodes[run.first].children.count == 0) return true;
      if (run.count > lanes::width) {
        lanes::for_each_lane(1, [&](int, int) {
          stack.spans[height] = {run.first + lanes::width, run.count - lanes::width};
        });
        ++height;
      }
      lanes::for_each_lane(failed, [&](int lane, int rank) {
        stack.spans[height + rank] = nodes[lanes::at(node, lane)].children;
      });
      height += lanes::count(failed);
      if (height == 0) return false;
      run = stack.spans[--height];
      lanes::sync();
    }
  }

  template <bool Softened>
  [[nodiscard]] INFALL_FUNCTION lanes::Ballot failing(BoundaryNode<Real> const* nodes,
                                                      Index const& node, Source const& own) const {
    Index const quad = node * int{sizeof(BoundaryNode<Real>) / sizeof(Quad<Real>)};
    Quad<V> const centre = lanes::load(&nodes->centre, quad);
    Quad<V> const residual = lanes::load(&nodes->residual, quad);
    Quad<V> const half = lanes::load(&nodes->half, quad);
    V const least_softening = lanes::gather(node, [&](int k) { return nodes[k].least_softening; });
    V const most_softening = lanes::gather(node, [&](int k) { return nodes[k].most_softening; });

    // The mass is in units of each node's acceleration, which makes the allowed error the
    // tolerance.
    auto const interior = Interior<Real>::from(own.interior);
    SourceCell<V> const source{
        (as<V>(xyz(own.origin)) - xyz(centre)) + (as<V>(xyz(own.residual)) - xyz(residual)),
        own.origin.w,
        V(own.residual.w) / residual.w,
        interior.spread,
        law.of_pair(V(interior.least_softening), least_softening),
        law.of_pair(V(interior.most_softening), most_softening),
        V(0)};
    V const distance2 = norm2(upper(magnitudes(source.offset) - xyz(half), {V(0), V(0), V(0)}));

    lanes::Ballot passed =
        accepts<Softened>(near, law, missing_degree(degree), near.tolerance, Real(0), source,
                          distance2) &
        is_resolved<Softened>(-lanes::least(-centre.w) * resolution, source, distance2);
    if (uses_locals && !own.is_bucket) {
      // The largest target that would open the source.
      V const radius = min(source.radius * Real(1 / opened_size), centre.w);
      passed &= accepts<Softened>(far, law, kind.order, far.tolerance, radius, source, distance2);
    }
    return lanes::ballot(half.w > V(0)) & ~passed;
  }

  Criterion<Real> far;
  Criterion<Real> near;
  SofteningLaw law;
  ExpansionKind kind;
  bool uses_locals;
  int degree;
  Real resolution;
};

/// A lane group for each child.
template <class Real>
struct OpenGeneration {
  using Scratch = typename Opener<Real>::Stack;
  [[maybe_unused]] static constexpr int registers = tuning::registers::halo_opening;

  Opener<Real> opener;
  Cells<Real> tree;
  LetQuery<Real> const* queries;
  Generation children;

  INFALL_FUNCTION void operator()(int child, Scratch& stack) const {
    auto const [node, query] = children.entries[child];
    bool const is_opened = opener.opens(
        queries[query],
        {tree.origin[node], tree.residual[node], tree.interiors[node], node < tree.buckets}, stack);
    int const size = is_opened ? tree.contents[node].count : 0;
    lanes::for_each_lane(1, [&](int, int) { children.sizes[child] = size; });
  }
};

void list_children(Exec const& exec, Span const* contents, Generation const& parents,
                   Generation const& children) {
  for_each_index(
      "infall::halo::list_children", exec, parents.count, KOKKOS_LAMBDA(int parent) {
        int const first = parents.sizes[parent];
        Entry const entry = parents.entries[parent];
        int const first_node = contents[entry.node].first;
        for (int k = 0, count = parents.sizes[parent + 1] - first; k < count; ++k) {
          children.entries[first + k] = {first_node + k, entry.query};
        }
      });
}

/// For each query, a lane group for each run of leaves.
template <class Real>
struct FindNeeds {
  using Scratch = typename Opener<Real>::Stack;
  [[maybe_unused]] static constexpr int registers = tuning::registers::halo_opening;
  /// A CPU's group stops early, and a GPU needs many.
  static constexpr int leaves_per_group = device_is_host ? 256 : 1;

  Opener<Real> opener;
  LetQuery<Real> const* queries;
  TreeTop<Real> const* tree_tops;
  int groups;
  Need* needs;

  INFALL_FUNCTION void operator()(int task, Scratch& stack) const {
    LetQuery<Real> const& query = queries[task / groups];
    LetMessage<Real> const& message = tree_tops[query.rank].message;
    auto const opens = [&](int place) {
      return opener.opens(
          query, {message.quad(place, 0), message.quad(place, 1), message.quad(place, 4), false},
          stack);
    };
    // Leaves matter only if their root is opened.
    if (!opens(0)) return;
    Need& need = needs[task / groups];
    int const group = task % groups;
    lanes::for_each_lane(group == 0 ? 1 : 0, [&](int, int) { need.tree_top = 1; });
    int const first = tree_tops[query.rank].first_leaf + group * leaves_per_group;
    for (int place = first; place < min(first + leaves_per_group, message.shape.uppers); ++place) {
      if (!opens(place)) continue;
      return lanes::for_each_lane(1, [&](int, int) { Kokkos::atomic_fetch_max(&need.more, 1); });
    }
  }
};

}  // namespace

template <class Real>
void open_generation(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries,
                     Generation const& parents, Generation const& children) {
  list_children(exec, pass.walk.sources.contents, parents, children);
  lanes::for_each_group(
      "infall::halo::open", exec, children.count,
      OpenGeneration<Real>{Opener<Real>(pass), pass.walk.sources, queries, children});
}

template <class Real>
void find_needs(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries, int count,
                TreeTop<Real> const* tree_tops, int most_leaves, Need* needs) {
  int const groups = 1 + (most_leaves - 1) / FindNeeds<Real>::leaves_per_group;
  if (count == 0) return;
  lanes::for_each_group("infall::halo::needs", exec, count * groups,
                        FindNeeds<Real>{Opener<Real>(pass), queries, tree_tops, groups, needs});
}

template void open_generation(Exec const&, Pass<float> const&, LetQuery<float> const*,
                              Generation const&, Generation const&);
template void open_generation(Exec const&, Pass<double> const&, LetQuery<double> const*,
                              Generation const&, Generation const&);
template void find_needs(Exec const&, Pass<float> const&, LetQuery<float> const*, int,
                         TreeTop<float> const*, int, Need*);
template void find_needs(Exec const&, Pass<double> const&, LetQuery<double> const*, int,
                         TreeTop<double> const*, int, Need*);

}  // namespace infall
