#pragma once

#include <optional>
#include <vector>

#include "analysis/pictures/canvas.hpp"

namespace infall::analysis {

/// From near black at 0 to near white at 1, always getting lighter.
Colour colour_at(double level);

/// The values at the two ends of a logarithmic scale.
struct ColourScale {
  double low = 1;
  double high = 10;

  /// Suits a map's values. Unset if none is positive.
  static std::optional<ColourScale> fitting(std::vector<double> values);

  void include(ColourScale const& other);
  /// Leaves room for the contrast that a run, seen only at its start, may yet develop.
  [[nodiscard]] ColourScale with_headroom() const;
  /// Whether a map that `fitted` suits is neither lost in the dark nor washed out on this one.
  [[nodiscard]] bool shows(ColourScale const& fitted) const;
  /// From 0 to 1.
  [[nodiscard]] double level(double value) const;
};

}  // namespace infall::analysis
