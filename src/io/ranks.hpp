#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "core/ranks/place.hpp"

// What readers and writers need to agree on over the ranks.
namespace infall::io {

/// As `Communicator::together`, for work that has a result.
template <class Work>
auto together(Communicator const& ranks, Work const& work) {
  std::optional<decltype(work())> result;
  ranks.together([&] { result.emplace(work()); });
  return *std::move(result);
}

/// Runs `work` on rank 0, and throws its error on all ranks.
template <class Work>
void on_first_rank(Communicator const& ranks, Work const& work) {
  ranks.together([&] {
    if (ranks.rank() == 0) work();
  });
}

inline Share own_share(std::uint64_t total, Communicator const& ranks) {
  return share_of(total, ranks.rank(), ranks.size());
}

/// The rows of `run` that are in `share`, counted from the start of `run`.
inline Share overlap(Share const& run, Share const& share) {
  auto const within = [&](std::uint64_t row) {
    return std::clamp(row, run.first, run.first + run.count) - run.first;
  };
  return {within(share.first), within(share.first + share.count) - within(share.first)};
}

/// The least and greatest of some values, for `Communicator::combine`.
template <class Number>
struct Extent {
  Number least, most;
  void include(Extent const& other) {
    *this = {std::min(least, other.least), std::max(most, other.most)};
  }
};

template <class Number>
void extend(std::optional<Extent<Number>>& extent, Number value) {
  if (!extent) extent = {value, value};
  extent->include({value, value});
}

/// Over all ranks. Unset if none has a value.
template <class Number>
std::optional<Extent<Number>> extent_of(std::vector<Number> const& own, Communicator const& ranks) {
  std::optional<Extent<Number>> extent;
  for (Number const value : own) extend(extent, value);
  return ranks.combine(extent);
}

/// The text of the lowest rank that has any.
inline std::string first_text(std::string own, Communicator const& ranks) {
  std::vector<int> const has_text = ranks.gather(own.empty() ? 0 : 1);
  auto const found = std::ranges::find(has_text, 1);
  if (found != has_text.end()) ranks.broadcast(own, static_cast<int>(found - has_text.begin()));
  return own;
}

}  // namespace infall::io
