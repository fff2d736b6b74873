#include "tree/hierarchy.hpp"

#include <algorithm>

#include "core/lone_team.hpp"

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
    int left = piece - 1;
    while (depths[left] >= depth && start(piece) - start(left) <= capacity) --left;
    int const first = start(left);
    int right = piece + 1;
    while (right < count && depths[right] >= depth && start(right) - first <= capacity) ++right;
    return start(right) - first > capacity;
  }
};

/// Where the nodes are written.
struct NodeArrays {
  Span* contents;
  int* parents;
  int* starts;
  Depth* depths;
  int capacity;

  /// Makes the i-th node of a level, whose nodes start at the pieces in `cuts`.
  INFALL_FUNCTION void link(Pieces const& pieces, int const* cuts, Span level, int i) const {
    int const node = level.first + i;
    int const begin = cuts[i];
    int const end = i + 1 < level.count ? cuts[i + 1] : pieces.count;
    contents[node] = {pieces.first_node + begin, end - begin};
    starts[node] = pieces.start(begin);
    depths[node] = pieces.depths[begin];
    if (pieces.starts == nullptr) return;
    for (int child = begin; child < end; ++child) parents[pieces.first_node + child] = node;
  }

  [[nodiscard]] INFALL_FUNCTION Pieces pieces_of(Span level, int particles) const {
    return {level.count, particles, level.first, starts + level.first, depths + level.first};
  }
};

/// The most particles in a node of a level above the buckets.
INFALL_FUNCTION int node_capacity(int level, int bucket_size, int particles) {
  std::int64_t size = bucket_size;
  for (int below = 0; below < level; ++below) size *= branching;
  return size >= particles || level + 1 == max_levels ? particles : static_cast<int>(size);
}

void flag_cuts(Exec const& exec, Pieces const& pieces, int capacity, std::uint8_t* flags) {
  for_each_index(
      "infall::tree::flag_cuts", exec, pieces.count,
      KOKKOS_LAMBDA(int piece) { flags[piece] = pieces.cut_before(piece, capacity) ? 1 : 0; });
}

void link_level(Exec const& exec, Pieces const& pieces, int const* cuts, Span level,
                NodeArrays const& nodes) {
  for_each_index(
      "infall::tree::link", exec, level.count,
      KOKKOS_LAMBDA(int i) { nodes.link(pieces, cuts, level, i); });
}

/// Makes all the levels from `first_level` up, whose `flags` are given, and stops at one that has
/// no room.
struct TopLevels {
  static constexpr int most_pieces = std::max(16 * tuning::lone_team_size, 256);

  Pieces below;
  int first_level;
  int bucket_size;
  NodeArrays nodes;
  std::uint8_t* flags;
  int* cuts;
  Span* levels;

  template <class Member>
  INFALL_FUNCTION void operator()(Member const& member) const {
    Pieces pieces = below;
    for (int height = first_level; height == 1 || pieces.count > 1; ++height) {
      int const capacity = node_capacity(height, bucket_size, pieces.particles);
      Span const run = part_of(pieces.count, member.team_rank(), member.team_size());
      int own_cuts = 0;
      for (int piece = run.first; piece < run.first + run.count; ++piece) {
        if (height > first_level) flags[piece] = pieces.cut_before(piece, capacity) ? 1 : 0;
        own_cuts += flags[piece];
      }
      int next = member.team_scan(own_cuts);
      for (int piece = run.first; piece < run.first + run.count; ++piece) {
        if (flags[piece] != 0) cuts[next++] = piece;
      }
      if (member.team_rank() == member.team_size() - 1) cuts[pieces.count] = next;
      member.team_barrier();

      Span const level{pieces.first_node + pieces.count, cuts[pieces.count]};
      if (member.team_rank() == 0) levels[height] = level;
      if (level.first + level.count > nodes.capacity) return;
      for (int i = member.team_rank(); i < level.count; i += member.team_size()) {
        nodes.link(pieces, cuts, level, i);
      }
      member.team_barrier();
      pieces = nodes.pieces_of(level, pieces.particles);
    }
  }
};

}  // namespace

void Hierarchy::build(Exec const& exec, Ordering const& ordering, int bucket_size) {
  std::size_t const buckets = ordering.buckets();
  if (capacity_ < 5 * buckets / 4) capacity_ = 3 * buckets / 2 + 64;
  while (!try_build(exec, ordering, bucket_size)) capacity_ *= 2;
}

/// False if the levels above the buckets outgrow the arrays.
bool Hierarchy::try_build(Exec const& exec, Ordering const& ordering, int bucket_size) {
  int const particles = ordering.count();
  NodeArrays const nodes{contents_.reserve(capacity_), parents_.reserve(capacity_),
                         starts_.reserve(capacity_), depths_.reserve(capacity_),
                         static_cast<int>(capacity_)};
  auto const end = [&] { return levels_.back().first + levels_.back().count; };
  auto const height = [&] { return static_cast<int>(levels_.size()); };
  levels_ = {{0, ordering.buckets()}};
  link_level(exec, {particles, particles, 0, nullptr, ordering.depths()}, ordering.bucket_starts(),
             levels_.back(), nodes);

  std::uint8_t* const flags = cuts_.flags(nodes.capacity);
  while (true) {
    Pieces const pieces = nodes.pieces_of(levels_.back(), particles);
    flag_cuts(exec, pieces, node_capacity(height(), bucket_size, particles), flags);
    if (pieces.count <= TopLevels::most_pieces) break;
    levels_.push_back({end(), cuts_.compact(exec, pieces.count)});
    if (end() > nodes.capacity) return false;
    link_level(exec, pieces, cuts_.indices(), levels_.back(), nodes);
  }

  Span* const top = mailbox<Span>(max_levels);
  in_lone_team("infall::tree::top_levels", exec,
               TopLevels{nodes.pieces_of(levels_.back(), particles), height(), bucket_size, nodes,
                         flags, top_cuts_.reserve(TopLevels::most_pieces + 1), top});
  fence(exec);
  while (height() == 1 || levels_.back().count > 1) {
    levels_.push_back(top[height()]);
    if (end() > nodes.capacity) return false;
  }
  topology_ = {ordering.buckets(), end(), nodes.contents, nodes.parents, ordering.rows()};
  return true;
}

}  // namespace infall
