#pragma once

// How a lane group goes through a tree of sources, a node for each lane.

#include <lanes.hpp>

#include "gravity/walk/walk.hpp"

namespace infall {

/// Children still to visit. Deeper ones are always on top and are taken first, so that each level
/// holds the children of one batch at most, and the stack cannot overflow.
template <int Batch>
struct TraversalStack {
  Span spans[Batch * (max_levels - 1) + 1];
};

/// The sources that a target has yet to judge: those of a list, and the children of those it opens.
/// They come `Batch` at a time.
template <int Batch>
class Traversal {
 public:
  /// Starts from the list of `node`, which is in `lists`.
  INFALL_FUNCTION Traversal(Topology const& sources, Lists const& lists, int node,
                            TraversalStack<Batch>& stack)
      : contents_(sources.contents), blocks_(lists.blocks), stack_(stack.spans) {
    if (blocks_ != nullptr) {
      enter(node - lists.level.first);
    } else {
      lanes::for_each_lane(
          1, [&](int, int) { stack_[0] = {sources.nodes - sources.roots, sources.roots}; });
      height_ = sources.nodes > 0 ? 1 : 0;
    }
  }

  /// Puts the next nodes in the first lanes, and node 0 in the rest. Returns the lanes filled.
  INFALL_FUNCTION lanes::Ballot next(lanes::Vec<int>& node) {
    using Index = lanes::Vec<int>;
    Index const lane = lanes::index();
    int filled = 0;
    node = 0;
    lanes::sync();
    while (height_ > 0 && filled < Batch) {
      Span const top = stack_[height_ - 1];
      int const taken = min(top.count, Batch - filled);
      node = select(lane < Index(filled), node, lane + (top.first - filled));
      filled += taken;
      if (taken == top.count) {
        --height_;
      } else {
        lanes::sync();
        lanes::for_each_lane(
            1, [&](int, int) { stack_[height_ - 1] = {top.first + taken, top.count - taken}; });
      }
    }
    while (unread_ > 0 && filled < Batch) {
      int const taken = min(unread_, Batch - filled);
      unread_ -= taken;
      Index const place = min(max(lane - filled, Index(0)), Index(taken - 1));
      node =
          select(lane < Index(filled), node, lanes::load(blocks_[block_].nodes + unread_, place));
      filled += taken;
      if (unread_ == 0 && blocks_[block_].next >= 0) enter(blocks_[block_].next);
    }
    auto const live = lane < Index(filled);
    node = select(live, node, Index(0));
    return lanes::ballot(live);
  }

  /// Has the children of the chosen lanes' nodes visited later.
  INFALL_FUNCTION void open(lanes::Ballot chosen, lanes::Vec<int> const& node) {
    if (chosen == 0) return;
    height_ += lanes::count(chosen);
    lanes::sync();
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      stack_[height_ - 1 - rank] = contents_[lanes::at(node, lane)];
    });
  }

 private:
  INFALL_FUNCTION void enter(int block) {
    block_ = block;
    unread_ = blocks_[block].count;
  }

  Span const* contents_;
  ListBlock const* blocks_;
  Span* stack_;
  int height_ = 0;
  int block_ = 0;
  int unread_ = 0;
};

/// Writes a node's list. If the extra blocks run out, the list is cut short and `asked` shows by
/// how much, so that the host can make room and walk again.
class ListWriter {
 public:
  INFALL_FUNCTION ListWriter(Lists const& lists, int node, int* asked)
      : lists_(lists), asked_(asked), block_(node - lists.level.first) {}

  INFALL_FUNCTION void append(lanes::Ballot chosen, lanes::Vec<int> const& node) {
    int const added = lanes::count(chosen);
    if (count_ + added > ListBlock::capacity) {
      int const extra = lanes::once([&] { return Kokkos::atomic_fetch_add(asked_, 1); });
      if (extra < lists_.extra_blocks) {
        close(lists_.level.count + extra);
        block_ = lists_.level.count + extra;
      }
      count_ = 0;
    }
    lanes::for_each_lane(chosen, [&](int lane, int rank) {
      lists_.blocks[block_].nodes[count_ + rank] = lanes::at(node, lane);
    });
    count_ += added;
  }

  INFALL_FUNCTION void close(int next = -1) const {
    lanes::for_each_lane(1, [&](int, int) {
      lists_.blocks[block_].count = count_;
      lists_.blocks[block_].next = next;
    });
  }

 private:
  Lists lists_;
  int* asked_;
  int block_;
  int count_ = 0;
};

}  // namespace infall
