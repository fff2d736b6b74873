#pragma once

#include "gravity/field.hpp"
#include "gravity/softening.hpp"
#include "gravity/walk/tally.hpp"

namespace infall {

/// Single pairs in double, straight from the input.
struct DoublePairs {
  Bodies sources;
  Bodies targets;
  bool targets_are_sources;
  SofteningLaw law;
  Units units;
  Tally* tally;

  /// Two unsoftened particles at one point are reported. A point that is no particle leaves out an
  /// unsoftened source that it lies on, as that source does itself.
  INFALL_FUNCTION void add(Quad<double>& field, int target, int source) const {
    Quad<double> const body = sources.position_mass[source];
    if (body.w == 0 || (targets_are_sources && target == source)) return;
    add(field, target, source, body.w * units.mass,
        (xyz(body) - targets.position(target)) * units.length);
  }

  /// A source of this `mass` at this `offset`.
  INFALL_FUNCTION void add(Quad<double>& field, int target, int source, double mass,
                           Triple<double> const& offset) const {
    double const softening =
        law.of_pair(sources.softening(source), targets.softening(target)) * units.length;
    double const r2 = norm2(offset);
    if (r2 == 0 && softening == 0) {
      if (targets_are_sources) tally->report_coincident(target, source);
      return;
    }
    double const support = spline_support * softening;
    bool const is_newtonian = law.is_spline() && r2 >= support * support;
    add_pull(field, is_newtonian ? plummer_pull(mass, r2) : pull(law, mass, r2, softening), offset);
  }
};

/// Room for the field at some targets from each of several parts of the sources.
struct PartialSums {
  int const* rows;  ///< The targets. Null takes them in order.
  int targets;
  int parts;
  Quad<double>* sums;

  [[nodiscard]] INFALL_FUNCTION int row(int target) const {
    return rows != nullptr ? rows[target] : target;
  }
  [[nodiscard]] INFALL_FUNCTION Span sources_of(int part, int sources) const {
    return part_of(sources, part, parts);
  }
  [[nodiscard]] INFALL_FUNCTION Quad<double>& at(int part, int target) const {
    return sums[std::ptrdiff_t{part} * targets + target];
  }
};

/// `sum_pairs` gives a lane group this many targets.
inline constexpr int reference_group_size = 4;

/// All pairs, in double, with open boundaries.
void sum_pairs(Exec const& exec, DoublePairs const& pairs, PartialSums const& out);

}  // namespace infall
