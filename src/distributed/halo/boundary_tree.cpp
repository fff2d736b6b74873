#include "distributed/halo/boundary_tree.hpp"

#include <limits>

#include "core/lone_team.hpp"

namespace infall {
namespace {

/// A finer boundary tree gives a thinner halo, but takes longer to send and to test against.
constexpr int most_boundary_leaves = 8192;

/// A thread for each node, after its children.
template <class Real>
struct DrawNode {
  Walk<Real> walk;
  Span leaves;
  Real* accelerations;
  BoundaryNode<Real>* boundary;

  INFALL_FUNCTION void operator()(int node) const {
    Cells<Real> const& tree = walk.targets;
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
    Triple<Real> const leading = as<Real>(centre);
    bool const is_leaf = node < leaves.first + leaves.count;
    boundary[node - leaves.first] = {
        join(leading, radius),
        join(as<Real>(centre - as<double>(leading)), least),
        join(xyz(tree.half[node]) + Triple<Real>{slack, slack, slack}, walk.wants(node) ? 1 : 0),
        tree.interior(node).least_softening,
        tree.interior(node).most_softening,
        {children.first - leaves.first, is_leaf ? 0 : children.count}};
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
  for_each_in_stages("infall::halo::boundary", exec, std::span(levels).subspan(1),
                     DrawNode<Real>{walk, leaves, accelerations_.data(), nodes_.data()});
  return {nodes_.data(), count};
}

template class BoundaryTreeBuilder<float>;
template class BoundaryTreeBuilder<double>;

}  // namespace infall
