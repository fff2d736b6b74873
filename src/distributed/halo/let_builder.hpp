#pragma once

#include "distributed/halo/opening.hpp"

namespace infall {

/// Cuts a tree back to the locally essential part for each query (Warren and Salmon 1992), and
/// packs a LET message for each rank.
template <class Real>
class LetBuilder {
 public:
  /// `queries` are in the order of their ranks. Returns the shape of each rank's LET message.
  std::vector<LetShape> prune(Exec const& exec, Pass<Real> const& pass,
                              std::vector<Span> const& levels,
                              std::vector<LetQuery<Real>> const& queries, int ranks);
  /// Fills LET messages of those shapes.
  void pack(Exec const& exec, Cells<Real> const& tree,
            std::vector<LetMessage<Real>> const& messages);

 private:
  struct Depth {
    int count = 0;
    Buffer<Entry> entries{"infall::halo::entries"};
    Buffer<int> sizes{"infall::halo::entries"};

    Generation reserve(int entry_count) {
      count = entry_count;
      return {count, entries.reserve_with_headroom(count), sizes.reserve_with_headroom(count + 1)};
    }
  };

  int depths_used_ = 0;
  Depth depths_[max_levels];
  PrefixSum scan_;
  Buffer<LetQuery<Real>> queries_{"infall::halo::queries"};
  /// For each depth, and then for the particles, where each rank's begin and the last rank's end.
  Buffer<int> edges_{"infall::halo::edges"};
  Buffer<LetMessage<Real>> messages_{"infall::halo::messages"};
};

/// The shape of a tree's top, which takes whole levels from the top.
struct TreeTopShape {
  int nodes = 0;
  int leaves = 0;

  explicit TreeTopShape(std::vector<Span> const& levels);
  [[nodiscard]] LetShape message() const { return {nodes > 0 ? 1 : 0, nodes}; }
};

template <class Real>
void pack_tree_top(Exec const& exec, Cells<Real> const& tree, std::vector<Span> const& levels,
                   LetMessage<Real> const& message);

}  // namespace infall
