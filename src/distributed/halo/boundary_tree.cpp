#include "distributed/halo/boundary_tree.hpp"

#include <limits>

namespace infall {
namespace {

/// A finer boundary tree gives a thinner halo, but takes longer to send and to test against.
constexpr int most_boundary_leaves = 8192;

/// A thread for each node of a level.
template <class Real>
struct DrawLevel {
  Walk<Real> walk;
  int first_node;
  Span leaves;
  Real* accelerations;
  BoundaryNode<Real>* boundary;

  INFALL_FUNCTION void operator()(int i) const {
    Cells<Real> const& tree = walk.targets;
    int const node = first_node + i;
    Span const children = tree.contents[node];
    Real least = std::numeric_limits<Real>::max();
    for (int child = children.first; child < children.first + children.count; ++child) {
      if (walk.wants(child))
        least = min(least, child < tree.buckets ? tree.reference_acceleration(child)
                                                : accelerations[child]);
    }
    accelerations[node] = least;
    if (node < leaves.first) return;

    Triple<double> const centre = as<double>(xyz(tree.origin[node])) +
                                  as<double>(xyz(tree.residual[node]) + xyz(tree.centre[node]));
    // Rounding must not put a target outside.
    Real const radius = tree.target_radius(node);
    Real const slack = Real(1e-5) * radius + static_cast<Real>(4e-16 * largest(magnitudes(centre)));
    boundary[node - leaves.first] = {
        centre,
        xyz(tree.half[node]) + Triple<Real>{slack, slack, slack},
        radius,
        least,
        tree.interior(node).least_softening,
        tree.interior(node).most_softening,
        node < leaves.first + leaves.count ? -1 : children.first - leaves.first,
        next_after(node),
        walk.wants(node) ? 1 : 0};
  }

  [[nodiscard]] INFALL_FUNCTION int next_after(int node) const {
    Cells<Real> const& tree = walk.targets;
    for (; node != tree.root(); node = tree.parents[node]) {
      Span const siblings = tree.contents[tree.parents[node]];
      if (node + 1 < siblings.first + siblings.count) return node + 1 - leaves.first;
    }
    return -1;
  }
};

}  // namespace

template <class Real>
BoundaryTree<Real> BoundaryTreeBuilder<Real>::draw(Exec const& exec, Walk<Real> const& walk,
                                                   std::vector<Span> const& levels) {
  if (levels.empty()) return {};
  Span const leaves = *std::find_if(levels.begin() + 1, levels.end(),
                                    [](Span level) { return level.count <= most_boundary_leaves; });
  int const count = walk.targets.nodes - leaves.first;
  nodes_.reserve_cleared(exec, count);
  accelerations_.reserve_with_headroom(walk.targets.nodes);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    for_each_index(
        "infall::halo::boundary", exec, levels[level].count,
        DrawLevel<Real>{walk, levels[level].first, leaves, accelerations_.data(), nodes_.data()});
  }
  return {nodes_.data(), count};
}

template class BoundaryTreeBuilder<float>;
template class BoundaryTreeBuilder<double>;

}  // namespace infall
