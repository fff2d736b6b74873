#pragma once

#include "core/bodies.hpp"
#include "gravity/field.hpp"

namespace infall {

/// How the acceleration varies over a run of consecutive particles along a curve, for G = 1.
struct Neighbourhood {
  static constexpr int size = 32;

  Triple<double> mean;
  double spread;  ///< The rms difference from the mean.
  double radius;  ///< The rms distance from their centre.
};

struct NeighbourhoodSurvey {
  Bodies bodies;  ///< At least `Neighbourhood::size` of them.
  Field field;
  int const* order;
  /// Those with a new field: the flagged ones, or without flags, the first `fresh_count`.
  std::uint8_t const* is_fresh;
  int fresh_count;
};

/// Describes each run that has a particle with a new field. The last run is filled up from the one
/// before it.
void survey_neighbourhoods(Exec const& exec, NeighbourhoodSurvey const& survey,
                           Neighbourhood* neighbourhoods);

}  // namespace infall
