#pragma once

#include "gravity/field.hpp"
#include "gravity/softening.hpp"
#include "gravity/tally.hpp"

namespace infall {

/// Single pairs in double, straight from the input.
struct ExactPairs {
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
    Triple<double> const offset = (xyz(body) - targets.position(target)) * units.length;
    double const softening =
        law.of_pair(sources.softening(source), targets.softening(target)) * units.length;
    double const r2 = norm2(offset);
    if (r2 == 0 && softening == 0) {
      if (targets_are_sources) tally->report_coincident(target, source);
      return;
    }
    double const mass = body.w * units.mass;
    double const support = spline_support * softening;
    bool const is_newtonian = law.is_spline() && r2 >= support * support;
    add_pull(field, is_newtonian ? plummer_pull(mass, r2) : pull(law, mass, r2, softening), offset);
  }
};

/// Sums all sources for `count` targets, in double. `rows` names the targets; null takes them all.
void exact_field(Exec const& exec, ExactPairs const& pairs, int const* rows, int count,
                 Quad<double>* fields);

}  // namespace infall
