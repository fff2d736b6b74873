#pragma once

#include <algorithm>
#include <span>

#include "ensemble/hierarchy.hpp"
#include "ensemble/members.hpp"
#include "ensemble/record.hpp"

namespace infall::ensemble {

inline Vector3 vector_at(double const* values) { return {values[0], values[1], values[2]}; }

/// Reads and writes one system's record on the host.
class RecordKeeper {
 public:
  RecordKeeper(EnsembleOptions const& options, int bodies);

  [[nodiscard]] Layout const& layout() const { return layout_; }

  /// The state shown.
  void read(double const* record, Members& members) const;
  /// Puts the bodies in their places, which for `wh` are by their orbits, as the state shown.
  void arrange(Members const& members, double* record);
  /// Sets what follows from the state shown: the first energy, the step and a tangent vector.
  void begin(double* record);
  /// Joins these pairs of bodies, by the user's numbers, in a system that has stopped for them.
  void merge(std::span<std::array<int, 2> const> pairs, double* record);

  /// Relative, since the start and apart from what mergers took. It has a sign.
  [[nodiscard]] double energy_error(double const* record);

 private:
  /// Those that have not merged into another, by their places. Valid until the next call.
  std::span<BodyState const> bodies_left(double const* record);
  void seed_tangent(double* record) const;

  EnsembleOptions options_;
  Layout layout_;
  double step_in_scales_;
  // Kept between calls, of which an ensemble makes millions.
  Hierarchy hierarchy_;
  std::vector<BodyState> left_;
  std::vector<int> numbers_;
};

}  // namespace infall::ensemble
