#include "analysis/friends.hpp"

#include "core/runtime.hpp"
#include "tree/forest.hpp"
#include "tree/neighbour_tree.hpp"

namespace infall::analysis {
namespace {

/// A clique is a node so small that all its particles are friends. One link to it is enough, which
/// keeps the work linear however many friends a particle has.
struct Linker {
  NeighbourCells cells;
  double squared_length;
  Forest forest;

  [[nodiscard]] INFALL_FUNCTION bool is_clique(int node) const {
    Box<double> const& box = cells.geometry[node].box;
    return norm2(box.high - box.low) <= squared_length;
  }

  INFALL_FUNCTION void plant(int bucket) const {
    int top = bucket;
    while (top != cells.root() && is_clique(cells.parents[top])) top = cells.parents[top];
    Span const span = cells.contents[bucket];
    for (int i = span.first; i < span.first + span.count; ++i) {
      forest.parents[i] = is_clique(top) ? cells.geometry[top].particles.first : i;
    }
  }

  /// Joins a particle to its friends in smaller buckets, and to earlier ones in equal buckets. Seen
  /// from the coarser side, a tight crowd that is just out of reach is dismissed all at once.
  INFALL_FUNCTION void link(int own) const {
    Triple<double> const point = cells.position(own);
    double const own_size = cells.geometry[cells.bucket_holding(own)].finest;
    auto const may_hold_friend = [&](int node) {
      NeighbourNode const& cell = cells.geometry[node];
      return (cell.finest < own_size || (cell.finest == own_size && cell.particles.first < own)) &&
             cells.metric.least_squared(point, cell.box) <= squared_length;
    };
    auto const is_friend = [&](int other) {
      return cells.metric.squared(point, cells.position(other)) <= squared_length;
    };
    auto const enters = [&](int node) {
      if (!may_hold_friend(node)) return false;
      if (!is_clique(node)) return true;
      int const first = cells.geometry[node].particles.first;
      if (forest.root(first) == forest.root(own)) return false;
      bool found = false;
      cells.walk(
          node, [&](int inner) { return !found && may_hold_friend(inner); },
          [&](int other) { found = found || is_friend(other); });
      if (found) forest.join(own, first);
      return false;
    };
    cells.walk(cells.root(), enters, [&](int other) {
      if (is_friend(other)) forest.join(own, other);
    });
  }
};

void label(Exec const& exec, Linker const& linker, int* labels) {
  NeighbourCells const& cells = linker.cells;
  for_each_index(
      "infall::analysis::plant", exec, cells.buckets,
      KOKKOS_LAMBDA(int bucket) { linker.plant(bucket); });
  for_each_index(
      "infall::analysis::link", exec, cells.count, KOKKOS_LAMBDA(int i) { linker.link(i); });
  for_each_index(
      "infall::analysis::label", exec, cells.count, KOKKOS_LAMBDA(int i) {
        labels[linker.cells.rows[i]] = linker.cells.rows[linker.forest.root(i)];
      });
}

}  // namespace

std::vector<int> link_friends(NeighbourTree const& tree, double linking_length) {
  Exec const exec = start_runtime();
  int const count = tree.cells().count;
  Buffer<int> parents("infall::analysis::parents");
  Buffer<int> labels("infall::analysis::labels");
  label(exec, {tree.cells(), linking_length * linking_length, {parents.reserve(count)}},
        labels.reserve(count));
  return labels.download(exec, count);
}

}  // namespace infall::analysis
