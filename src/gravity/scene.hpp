#pragma once

#include <optional>
#include <tuple>

#include "core/ranks/communicator.hpp"
#include "gravity/walk/remote_sources.hpp"

namespace infall {

/// This rank's particles, and the whole of which they are a part.
struct Scene {
  Communicator ranks;
  Bodies bodies;
  std::uint64_t total_count = 0;
  /// A periodic box, which the particles are in or have only just left.
  std::optional<Box<double>> box;
  /// The cube that was divided between ranks.
  std::optional<Box<double>> frame;
  /// If not null, each particle's work is added here, in units of one pair.
  float* work = nullptr;
  /// Set if there are other ranks or a box.
  std::tuple<RemoteSourcesMaker<float>, RemoteSourcesMaker<double>> remote_sources;
};

/// How an attempt at the forces ended.
struct Outcome {
  Units units;
  Tally tally;  ///< Of all ranks.
  Tally own;
  /// False if no tolerance delivered the accuracy.
  bool is_accurate = true;

  /// Collective.
  Outcome(Communicator const& ranks, Units used, Tally const& here)
      : units(used), tally(ranks.combine(std::optional(here)).value_or(here)), own(here) {}

  [[nodiscard]] bool is_sound() const { return tally.coincident == 0 && tally.not_finite == 0; }
  [[nodiscard]] bool is_right() const { return is_sound() && is_accurate; }
};

}  // namespace infall
