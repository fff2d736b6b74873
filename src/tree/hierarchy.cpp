#include "tree/hierarchy.hpp"

#include <algorithm>

namespace infall {
namespace {

constexpr int branching = 8;

/// The particles, or the nodes of one level: what the next level is made of.
struct Pieces {
  int count;
  int particles;
  int first_node;
  int const* starts;    ///< Each piece's first particle. Null when the pieces are particles.
  Depth const* depths;  ///< Where each parts from the piece before it.

  [[nodiscard]] INFALL_FUNCTION int start(int piece) const {
    if (starts == nullptr) return piece;
    return piece < count ? starts[piece] : particles;
  }

  /// Whether the binary node that splits just before `piece` holds over `capacity` particles. That
  /// node reaches, each way, to the nearest shallower split.
  [[nodiscard]] INFALL_FUNCTION bool cut_before(int piece, int capacity) const {
    if (piece == 0) return true;
    Depth const depth = depths[piece];
    if (starts == nullptr) return starts_bucket(depth);
    int left = piece - 1;
    while (depths[left] >= depth && start(piece) - start(left) <= capacity) --left;
    int const first = start(left);
    int right = piece + 1;
    while (right < count && depths[right] >= depth && start(right) - first <= capacity) ++right;
    return start(right) - first > capacity;
  }
};

void flag_cuts(Exec const& exec, Pieces const& pieces, int capacity, std::uint8_t* flags) {
  for_each_index(
      "infall::tree::flag_cuts", exec, pieces.count,
      KOKKOS_LAMBDA(int piece) { flags[piece] = pieces.cut_before(piece, capacity) ? 1 : 0; });
}

void link_level(Exec const& exec, Pieces const& pieces, int const* cuts, Span level, Span* contents,
                int* parents, int* starts, Depth* depths) {
  for_each_index(
      "infall::tree::link", exec, level.count, KOKKOS_LAMBDA(int i) {
        int const node = level.first + i;
        int const begin = cuts[i];
        int const end = i + 1 < level.count ? cuts[i + 1] : pieces.count;
        contents[node] = {pieces.first_node + begin, end - begin};
        starts[node] = pieces.start(begin);
        depths[node] = pieces.depths[begin];
        if (pieces.starts == nullptr) return;
        for (int child = begin; child < end; ++child) parents[pieces.first_node + child] = node;
      });
}

}  // namespace

void Hierarchy::build(Exec const& exec, Ordering const& ordering, int bucket_size,
                      IndexList& cuts) {
  while (!try_build(exec, ordering, bucket_size, cuts)) capacity_ *= 2;
}

/// False if the levels above the buckets outgrow the arrays.
bool Hierarchy::try_build(Exec const& exec, Ordering const& ordering, int bucket_size,
                          IndexList& cuts) {
  int const particles = ordering.count();
  Pieces pieces{particles, particles, 0, nullptr, ordering.depths()};
  levels_.clear();
  int nodes = 0;
  for (std::int64_t size = bucket_size; levels_.size() < 2 || pieces.count > 1; size *= branching) {
    bool const is_root = size >= particles || levels_.size() + 1 == max_levels;
    flag_cuts(exec, pieces, is_root ? particles : static_cast<int>(size), cuts.flags(pieces.count));
    Span const level{nodes, cuts.compact(exec, pieces.count)};
    nodes += level.count;
    if (levels_.empty() && capacity_ < std::size_t{5} * nodes / 4) {
      capacity_ = std::size_t{3} * nodes / 2 + 64;
    }
    if (static_cast<std::size_t>(nodes) > capacity_) return false;
    link_level(exec, pieces, cuts.indices(), level, contents_.reserve(capacity_),
               parents_.reserve(capacity_), starts_.reserve(capacity_), depths_.reserve(capacity_));
    levels_.push_back(level);
    pieces = {level.count, particles, level.first, starts_.data() + level.first,
              depths_.data() + level.first};
  }
  topology_ = {levels_.front().count, nodes, contents_.data(), parents_.data(), ordering.rows()};
  return true;
}

}  // namespace infall
