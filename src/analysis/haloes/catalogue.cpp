#include "analysis/haloes/catalogue.hpp"

#include <algorithm>

namespace infall::analysis {
namespace {

/// Each rank adds up the pieces of a share of the names.
std::vector<GroupPiece> whole_groups(std::vector<GroupPiece> pieces, std::uint64_t least_members,
                                     Communicator const& ranks) {
  auto const keeper = [&](GroupPiece const& piece) { return piece.name % ranks.size(); };
  std::vector<std::uint64_t> counts(ranks.size());
  for (GroupPiece const& piece : pieces) ++counts[keeper(piece)];
  if (ranks.size() > 1) std::ranges::sort(pieces, {}, keeper);
  pieces = ranks.exchange(pieces, counts);

  std::ranges::sort(pieces, {}, &GroupPiece::name);
  std::vector<GroupPiece> groups;
  for (GroupPiece const& piece : pieces) {
    if (groups.empty() || groups.back().name != piece.name) groups.push_back({piece.name, 0});
    groups.back().members += piece.members;
  }
  std::erase_if(groups, [&](GroupPiece const& group) { return group.members < least_members; });
  return ranks.concatenate(groups);
}

}  // namespace

Numbering number_groups(std::vector<GroupPiece> const& pieces, std::uint64_t least_members,
                        Communicator const& ranks) {
  std::vector<GroupPiece> groups = whole_groups(pieces, least_members, ranks);
  if (ranks.size() > 1) std::ranges::sort(groups, {}, &GroupPiece::name);
  std::vector<int> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int k) { return groups[k].members; });

  Numbering numbering;
  std::vector<int> numbers(groups.size());
  for (int const k : order) {
    numbers[k] = static_cast<int>(numbering.sizes.size());
    numbering.sizes.push_back(groups[k].members);
  }
  for (GroupPiece const& piece : pieces) {
    auto const found = std::ranges::lower_bound(groups, piece.name, {}, &GroupPiece::name);
    bool const is_listed = found != groups.end() && found->name == piece.name;
    numbering.of_pieces.push_back(is_listed ? numbers[found - groups.begin()] : -1);
  }
  return numbering;
}

std::vector<int> cut_batches(std::vector<std::uint64_t> const& sizes, std::uint64_t most_members) {
  auto const is_small = [&](int group) { return sizes[group] <= most_members_by_pairs; };
  std::vector<int> starts;
  std::uint64_t members = 0;
  for (int group = 0; group < std::ssize(sizes); ++group) {
    members += sizes[group];
    if (group > 0 && members <= most_members && is_small(group) == is_small(group - 1)) continue;
    starts.push_back(group);
    members = sizes[group];
  }
  starts.push_back(static_cast<int>(sizes.size()));
  return starts;
}

}  // namespace infall::analysis
