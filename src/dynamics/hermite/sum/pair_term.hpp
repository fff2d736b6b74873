#pragma once

#include "dynamics/hermite/sum/records.hpp"

namespace infall::hermite {

/// A record in registers, where V is a number or a lane group's vector of them.
template <class V>
struct Point {
  Quad<V> position_mass;
  Quad<V> velocity_id;
  Quad<V> third;
};

/// For G = 1, with the potential's sign reversed.
template <class V>
struct Series {
  Triple<V> acceleration;
  Triple<V> jerk;
  Triple<V> snap;
  V potential;
  V nearest2;

  INFALL_FUNCTION static Series empty() {
    V const zero = Scalar<V>(0);
    Triple<V> const nothing{zero, zero, zero};
    return {nothing, nothing, nothing, zero, Scalar<V>(HUGE_VAL)};
  }
};

/// One source's pull and its time derivatives: Nitadori and Makino (2008), equations 1 to 7. `Ids`
/// is V's counterpart in integers.
template <Derivative Summed, Arithmetic In, class Ids, class V>
INFALL_FUNCTION void add_pair(Series<V>& sum, Point<V> const& target, Point<V> const& source,
                              V const& softening2) {
  using Real = Scalar<V>;
  Triple<V> r = xyz(source.position_mass) - xyz(target.position_mass);
  if constexpr (In == Arithmetic::double_single) r = r + (xyz(source.third) - xyz(target.third));

  auto const is_self =
      std::bit_cast<Ids>(source.velocity_id.w) == std::bit_cast<Ids>(target.velocity_id.w);
  V const r2 = select(is_self, V(Real(HUGE_VAL)), norm2(r));
  // A GPU has one instruction for the lesser of two floats, but `min` of doubles checks for NaNs.
  sum.nearest2 =
      sizeof(Real) == 4 ? min(sum.nearest2, r2) : select(r2 < sum.nearest2, r2, sum.nearest2);
  V inverse = rsqrt(r2 + softening2);
  // The Newton step that follows a CPU's estimate would make a NaN of infinity.
  if constexpr (device_is_host && sizeof(Real) == 4) inverse = select(is_self, V(0), inverse);

  V const inverse2 = inverse * inverse;
  V const potential = source.position_mass.w * inverse;
  V const strength = potential * inverse2;
  sum.potential += potential;
  sum.acceleration = sum.acceleration + r * strength;
  if constexpr (Summed == Derivative::acceleration) return;

  Triple<V> const v = xyz(source.velocity_id) - xyz(target.velocity_id);
  V const alpha = dot(r, v) * inverse2;
  Triple<V> const jerk = v + r * (Real(-3) * alpha);
  sum.jerk = sum.jerk + jerk * strength;
  if constexpr (Summed == Derivative::snap) {
    Triple<V> const a = xyz(source.third) - xyz(target.third);
    V const beta = norm2(v, dot(r, a)) * inverse2 + alpha * alpha;
    sum.snap = sum.snap + (a + jerk * (Real(-6) * alpha) + r * (Real(-3) * beta)) * strength;
  }
}

}  // namespace infall::hermite
