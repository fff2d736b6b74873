#include "distributed/halo/let_builder.hpp"

namespace infall {
namespace {

/// A larger tree top leaves fewer partners, but every rank has to hold all of them.
constexpr int most_tree_top_leaves = 256;

void follow_edges(Exec const& exec, int const* starts, int const* edges, int count,
                  int* next_edges) {
  for_each_index(
      "infall::halo::edges", exec, count,
      KOKKOS_LAMBDA(int k) { next_edges[k] = starts[edges[k]]; });
}

/// A few threads for each entry of one depth.
template <class Real>
struct PackGeneration {
  Cells<Real> tree;
  Generation generation;
  int depth;
  LetQuery<Real> const* queries;
  int const* edges;
  int edge_stride;
  LetMessage<Real> const* messages;

  INFALL_FUNCTION void operator()(int task) const {
    int const i = task / threads_per_node;
    int const thread = task % threads_per_node;
    Entry const entry = generation.entries[i];
    LetQuery<Real> const& query = queries[entry.query];
    LetMessage<Real> const& message = messages[query.rank];
    auto const run_at = [&](int at_depth) {
      int const* const edge = edges + at_depth * edge_stride + query.rank;
      return Span{edge[0], edge[1] - edge[0]};
    };
    int above = 0;
    for (int higher = 0; higher < depth; ++higher) above += run_at(higher).count;

    Span contents{generation.sizes[i] - run_at(depth + 1).first,
                  generation.sizes[i + 1] - generation.sizes[i]};
    if (entry.node < tree.buckets) {
      pack_particles(message, tree.contents[entry.node].first, contents, thread);
    } else {
      contents.first += above + run_at(depth).count;
    }
    message.put(above + i - run_at(depth).first, tree, entry.node, {contents, query.image}, thread);
  }

  INFALL_FUNCTION void pack_particles(LetMessage<Real> const& message, int first, Span places,
                                      int thread) const {
    Bodies const& bodies = tree.bodies;
    for (int k = thread; k < places.count; k += threads_per_node) {
      int const row = tree.rows[first + k];
      if (message.narrow != nullptr) {
        message.narrow[places.first + k] = bodies.position_mass.narrow[row];
      } else {
        message.wide[places.first + k] = bodies.position_mass.wide[row];
      }
      if (message.softenings != nullptr)
        message.softenings[places.first + k] = bodies.softenings[row];
    }
  }
};

/// A few threads for each node of one level.
template <class Real>
struct PackTreeTopLevel {
  Cells<Real> tree;
  LetMessage<Real> message;
  Span level;
  int first_place;
  int first_child;  ///< Of the level below.

  INFALL_FUNCTION void operator()(int task) const {
    int const i = task / threads_per_node;
    int const below = first_place + level.count;
    Span const children = tree.contents[level.first + i];
    message.put(
        first_place + i, tree, level.first + i,
        {{below + children.first - first_child, below < message.shape.uppers ? children.count : 0},
         0},
        task % threads_per_node);
  }
};

}  // namespace

template <class Real>
std::vector<LetShape> LetBuilder<Real>::prune(Exec const& exec, Pass<Real> const& pass,
                                              std::vector<Span> const& levels,
                                              std::vector<LetQuery<Real>> const& queries,
                                              int ranks) {
  std::vector<LetShape> shapes(ranks);
  depths_used_ = queries.empty() ? 0 : static_cast<int>(levels.size());
  if (depths_used_ == 0) return shapes;
  queries_.upload(exec, queries);

  // Every root is opened.
  std::size_t const stride = ranks + 1;
  std::vector<int> edges(stride);
  for (LetQuery<Real> const& query : queries) ++edges[query.rank + 1];
  for (int rank = 0; rank < ranks; ++rank) shapes[rank].roots = edges[rank + 1];
  std::partial_sum(edges.begin(), edges.end(), edges.begin());
  int* const all_edges = edges_.reserve((max_levels + 1) * stride);
  copy_to_device(exec, all_edges, edges.data(), stride * sizeof(int));
  Generation generation = depths_[0].reserve(edges.back());
  upload_each(exec, generation.entries, generation.count,
              [&](std::size_t k) { return Entry{pass.walk.sources.root(), static_cast<int>(k)}; });
  upload_each(exec, generation.sizes, generation.count,
              [&](std::size_t) { return levels[levels.size() - 2].count; });

  for (int depth = 0; depth < depths_used_; ++depth) {
    bool const is_last = depth + 1 == depths_used_;
    for (int rank = 0; rank < ranks; ++rank) {
      (is_last ? shapes[rank].buckets : shapes[rank].uppers) += edges[rank + 1] - edges[rank];
    }
    clear(exec, generation.sizes + generation.count, 1);
    scan_.exclusive_sum(exec, generation.sizes, generation.sizes, generation.count + 1);
    int* const next_edges = all_edges + (depth + 1) * stride;
    follow_edges(exec, generation.sizes, next_edges - stride, ranks + 1, next_edges);
    copy_to_host(exec, edges.data(), next_edges, stride * sizeof(int));
    if (!std::ranges::is_sorted(edges)) {
      throw Error(
          "a rank's halo has passed 2^31 particles; use more ranks, or a larger --accuracy");
    }
    if (is_last) break;
    Generation const children = depths_[depth + 1].reserve(edges.back());
    open_generation(exec, pass, queries_.data(), generation, children);
    generation = children;
  }
  for (int rank = 0; rank < ranks; ++rank) shapes[rank].particles = edges[rank + 1] - edges[rank];
  return shapes;
}

template <class Real>
void LetBuilder<Real>::pack(Exec const& exec, Cells<Real> const& tree,
                            std::vector<LetMessage<Real>> const& messages) {
  if (depths_used_ > 0) messages_.upload(exec, messages);
  for (LetMessage<Real> const& message : messages) {
    int const count = message.shape.particles;
    // An odd number of softenings is padded.
    if (message.softenings != nullptr && count % 2 == 1) clear(exec, message.softenings + count, 1);
  }
  for (int depth = 0; depth < depths_used_; ++depth) {
    Depth const& own = depths_[depth];
    for_each_index("infall::halo::pack", exec, own.count * threads_per_node,
                   PackGeneration<Real>{tree,
                                        {own.count, own.entries.data(), own.sizes.data()},
                                        depth,
                                        queries_.data(),
                                        edges_.data(),
                                        static_cast<int>(messages.size()) + 1,
                                        messages_.data()});
  }
}

TreeTopShape::TreeTopShape(std::vector<Span> const& levels) {
  for (auto level = std::ssize(levels) - 1;
       level > 0 && levels[level].count <= most_tree_top_leaves; --level) {
    leaves = levels[level].count;
    nodes += leaves;
  }
}

template <class Real>
void pack_tree_top(Exec const& exec, Cells<Real> const& tree, std::vector<Span> const& levels,
                   LetMessage<Real> const& message) {
  std::size_t level = levels.size();
  for (int place = 0; place < message.shape.uppers; place += levels[level].count) {
    --level;
    for_each_index(
        "infall::halo::pack_tree_top", exec, levels[level].count * threads_per_node,
        PackTreeTopLevel<Real>{tree, message, levels[level], place, levels[level - 1].first});
  }
}

template class LetBuilder<float>;
template class LetBuilder<double>;
template void pack_tree_top(Exec const&, Cells<float> const&, std::vector<Span> const&,
                            LetMessage<float> const&);
template void pack_tree_top(Exec const&, Cells<double> const&, std::vector<Span> const&,
                            LetMessage<double> const&);

}  // namespace infall
