#include "distributed/halo/opening.hpp"

#include "gravity/walk/acceptance.hpp"

namespace infall {
namespace {

using Index = lanes::Vec<int>;

/// The part of a pass that decides what it opens.
template <class Real>
struct Opener {
  using V = lanes::Vec<Real>;

  /// A node for each lane.
  struct Sources {
    Quad<V> origin, residual, interior;
    bool are_buckets;
  };

  explicit Opener(Pass<Real> const& pass)
      : far(pass.walk.criterion),
        near(pass.near_criterion),
        law(pass.walk.law),
        kind(pass.kind),
        uses_locals(pass.uses_locals),
        degree(pass.multipole_degree),
        resolution(pass.walk.resolution) {}

  /// Goes down the boundary tree wherever a source fails against a node's box.
  [[nodiscard]] INFALL_FUNCTION lanes::Ballot opened(LetQuery<Real> const& query,
                                                     Sources const& sources,
                                                     lanes::Ballot live) const {
    live &= lanes::ballot(sources.residual.w > V(0));
    lanes::Ballot undecided = live;
    for (int place = query.targets.count - 1; place >= 0 && undecided != 0;) {
      BoundaryNode<Real> const node = query.targets.nodes[place];
      lanes::Ballot failed = 0;
      if (node.is_wanted != 0) {
        failed = undecided & ~(kind.softened ? passing<true>(node, query.shift, sources)
                                             : passing<false>(node, query.shift, sources));
      }
      if (node.first_child < 0) undecided &= ~failed;
      place = failed != 0 && node.first_child >= 0 ? node.first_child : node.next;
    }
    return live & ~undecided;
  }

  template <bool Softened>
  [[nodiscard]] INFALL_FUNCTION lanes::Ballot passing(BoundaryNode<Real> const& node,
                                                      Triple<double> const& shift,
                                                      Sources const& sources) const {
    TargetCell<Real> target;
    target.leading = as<Real>(node.centre - shift);
    target.trailing = as<Real>((node.centre - shift) - as<double>(target.leading));
    target.least_softening = node.least_softening;
    target.most_softening = node.most_softening;
    SourceCell<V> const source =
        target.look_at(law, sources.origin, sources.residual, sources.interior);
    V const distance2 =
        norm2(upper(magnitudes(source.offset) - as<V>(node.half), {V(0), V(0), V(0)}));

    lanes::Ballot passed =
        accepts<Softened>(near, law, missing_degree(degree), near.tolerance * node.acceleration,
                          Real(0), source, distance2) &
        is_resolved<Softened>(resolution * node.radius, source, distance2);
    if (uses_locals && !sources.are_buckets) {
      // The largest target that would open the source.
      V const radius = min(source.radius * Real(1 / opened_size), V(node.radius));
      passed &= accepts<Softened>(far, law, kind.order, far.tolerance * node.acceleration, radius,
                                  source, distance2);
    }
    return passed;
  }

  Criterion<Real> far;
  Criterion<Real> near;
  SofteningLaw law;
  ExpansionKind kind;
  bool uses_locals;
  int degree;
  Real resolution;
};

/// A lane group for each parent, with a lane for each child.
template <class Real>
struct OpenGeneration {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::halo_opening;

  Opener<Real> opener;
  Cells<Real> tree;
  LetQuery<Real> const* queries;
  Generation parents;
  Generation children;

  INFALL_FUNCTION void operator()(int parent, Scratch& /*scratch*/) const {
    int const first = parents.sizes[parent];
    int const count = parents.sizes[parent + 1] - first;
    Entry const entry = parents.entries[parent];
    int const first_node = tree.contents[entry.node].first;
    for (int done = 0; done < count; done += lanes::width) {
      lanes::Ballot const live = lanes::ballot(lanes::index() < Index(count - done));
      Index const node = min(lanes::index() + done, Index(count - 1)) + first_node;
      lanes::Ballot const opened =
          opener.opened(queries[entry.query],
                        {lanes::load(tree.origin, node), lanes::load(tree.residual, node),
                         lanes::load(tree.interiors, node), first_node < tree.buckets},
                        live);
      lanes::for_each_lane(live, [&](int lane, int) {
        int const child = lanes::at(node, lane);
        children.entries[first + done + lane] = {child, entry.query};
        children.sizes[first + done + lane] =
            ((opened >> lane) & 1) != 0 ? tree.contents[child].count : 0;
      });
    }
  }
};

/// For each query, a lane group for the root and one for each batch of leaves.
template <class Real>
struct FindNeeds {
  struct Scratch {};
  [[maybe_unused]] static constexpr int registers = tuning::registers::halo_opening;

  Opener<Real> opener;
  LetQuery<Real> const* queries;
  TreeTop<Real> const* tree_tops;
  int batches;
  Need* needs;

  INFALL_FUNCTION void operator()(int task, Scratch& /*scratch*/) const {
    LetQuery<Real> const& query = queries[task / batches];
    TreeTop<Real> const& tree_top = tree_tops[query.rank];
    int const batch = task % batches;
    int const first = batch == 0 ? 0 : tree_top.first_leaf + (batch - 1) * lanes::width;
    int const count = batch == 0 ? 1 : tree_top.message.shape.uppers - first;
    if (count <= 0) return;
    Index const quad =
        (min(lanes::index(), Index(count - 1)) + first) * tree_top.message.node_quads;
    Quad<Real> const* const quads = tree_top.message.quads;
    lanes::Ballot const opened =
        opener.opened(query,
                      {lanes::load(quads, quad), lanes::load(quads + 1, quad),
                       lanes::load(quads + 4, quad), false},
                      lanes::ballot(lanes::index() < Index(count)));
    Need& need = needs[task / batches];
    lanes::for_each_lane(opened != 0 ? 1 : 0, [&](int, int) {
      Kokkos::atomic_fetch_max(batch == 0 ? &need.tree_top : &need.more, 1);
    });
  }
};

}  // namespace

template <class Real>
void open_generation(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries,
                     Generation const& parents, Generation const& children) {
  lanes::for_each_group(
      "infall::halo::open", exec, parents.count,
      OpenGeneration<Real>{Opener<Real>(pass), pass.walk.sources, queries, parents, children});
}

template <class Real>
void find_needs(Exec const& exec, Pass<Real> const& pass, LetQuery<Real> const* queries, int count,
                TreeTop<Real> const* tree_tops, int most_leaves, Need* needs) {
  int const batches = 1 + (most_leaves + lanes::width - 1) / lanes::width;
  lanes::for_each_group("infall::halo::needs", exec, count * batches,
                        FindNeeds<Real>{Opener<Real>(pass), queries, tree_tops, batches, needs});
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
