#pragma once

// What the walks for tides and for gradients sum. With d the offset from source j to target i, f
// the kernel and H its matrix of second derivatives:
//
//   tide_i = sum_j m_j H(d)
//
// A loss whose derivatives are p_i by the accelerations and -q_i by the potentials has these, by
// the masses and by the positions:
//
//   chi_i      = sum_j q_j f(d) - p_j . grad f(d)
//   gradient_i = sum_j H(d) (m_j p_i - m_i p_j) + (m_j q_i + m_i q_j) grad f(d)
//
// So chi is the potential of charges q and dipoles p, and the gradient is m_i grad chi, plus the
// tide times p_i, plus the acceleration times q_i. Where p / m varies slowly, the first two nearly
// cancel. One walk sums both, so that their errors cancel with them.

#include <lanes.hpp>

#include "gravity/derivatives/kernels.hpp"
#include "gravity/expansion/terms.hpp"

namespace infall {

/// One pair, times a weight: grad f = -force d, and H = 3 stretch direction - force I, with an
/// outer product of two vectors along d. Neither overflows before the force does.
template <class V>
struct TidalPull : Pull<V> {
  Triple<V> stretch;
  Triple<V> direction;
};

/// Plummer's kernel, from r^2 + eps^2.
template <class V>
INFALL_FUNCTION TidalPull<V> plummer_tide(V const& weight, Triple<V> const& offset,
                                          V const& softened_r2) {
  V const inverse = rsqrt(softened_r2);
  Pull<V> const pull = pull_from_inverse(weight, inverse);
  return {pull, offset * pull.force, offset * (inverse * inverse)};
}

template <class V>
INFALL_FUNCTION TidalPull<V> spline_tide(V const& weight, Triple<V> const& offset,
                                         SplineDistance<V> const& distance) {
  Pull<V> const pull = spline_pull(weight, distance);
  Triple<V> const direction = offset * distance.inverse_r;
  return {pull, direction * spline_stretch(weight, distance, pull), direction};
}

template <class V>
using Derivatives = terms::Series<V, 2>;

/// The field and the tide at each lane's target.
template <class Real>
class TideSum {
 public:
  using V = lanes::Vec<Real>;
  static constexpr int series = 1;
  static constexpr int quads = 3;
  static constexpr bool has_field = true;

  INFALL_FUNCTION TideSum(Charges<Real> const& /*targets*/, lanes::Vec<int> const& /*particle*/) {
    terms::of_degrees<0, 2>([&]<int N>() { sums_[N] = Real(0); });
  }

  /// What a pair's pull is to be multiplied by, given the source's strength in the tree.
  INFALL_FUNCTION static V weight(V const& strength) { return strength; }

  template <class Indices>
  INFALL_FUNCTION void add_pair(Charges<Real> const& /*sources*/, Indices const& /*source*/,
                                Triple<V> const& offset, TidalPull<V> const& pull) {
    Triple<V> const& s = pull.stretch;
    Triple<V> const& n = pull.direction;
    squeeze_ += pull.force;
    sums_[0] += pull.potential;
    sums_[1] -= offset.x * pull.force;
    sums_[2] -= offset.y * pull.force;
    sums_[3] -= offset.z * pull.force;
    sums_[4] += s.x * n.x;
    sums_[5] += s.x * n.y;
    sums_[6] += s.x * n.z;
    sums_[7] += s.y * n.y;
    sums_[8] += s.y * n.z;
    sums_[9] += s.z * n.z;
  }

  template <int Series>
  INFALL_FUNCTION void add_series(Derivatives<V> const& d) {
    terms::of_degrees<0, 2>([&]<int N>() { sums_[N] += d[N]; });
  }

  /// Takes in a sum of pairs alone.
  INFALL_FUNCTION void add(TideSum const& pairs) {
    terms::of_degrees<0, 1>([&]<int N>() { sums_[N] += pairs.sums_[N]; });
    terms::of_degrees<2, 2>([&]<int N>() { sums_[N] += pairs.sums_[N] * Real(3); });
    sums_[4] -= pairs.squeeze_;
    sums_[7] -= pairs.squeeze_;
    sums_[9] -= pairs.squeeze_;
  }

  /// For the same targets.
  [[nodiscard]] INFALL_FUNCTION TideSum empty() const { return {{}, 0}; }

  /// A row of the tensor.
  template <int K>
  [[nodiscard]] INFALL_FUNCTION Quad<V> quad() const {
    return {sums_[terms::product<1 + K, 1>], sums_[terms::product<1 + K, 2>],
            sums_[terms::product<1 + K, 3>], V(0)};
  }

  [[nodiscard]] INFALL_FUNCTION Quad<V> field() const {
    return {sums_[1], sums_[2], sums_[3], sums_[0]};
  }

 private:
  Derivatives<V> sums_;
  V squeeze_ = Real(0);  ///< What pairs take off the diagonal.
};

/// Likewise the gradient, and chi.
template <class Real>
class GradientSum {
 public:
  using V = lanes::Vec<Real>;
  static constexpr int series = 2;
  static constexpr int quads = 1;
  static constexpr bool has_field = false;

  INFALL_FUNCTION GradientSum(Charges<Real> const& targets, lanes::Vec<int> const& particle)
      : mass_(lanes::load(targets.masses, particle)),
        dipole_(lanes::load(targets.dipoles, particle)) {}

  INFALL_FUNCTION static V weight(V const& strength) { return select(strength > V(0), V(1), V(0)); }

  template <class Indices>
  INFALL_FUNCTION void add_pair(Charges<Real> const& sources, Indices const& source,
                                Triple<V> const& offset, TidalPull<V> const& pull) {
    V const mass = lanes::load(sources.masses, source);
    Quad<V> const dipole = lanes::load(sources.dipoles, source);
    Triple<V> const p = xyz(dipole_) * mass - xyz(dipole) * mass_;
    V const q = dipole_.w * mass + dipole.w * mass_;
    sum_ = join(xyz(sum_) + pull.stretch * (dot(pull.direction, p) * Real(3)) -
                    (p + offset * q) * pull.force,
                sum_.w + dipole.w * pull.potential + dot(xyz(dipole), offset) * pull.force);
  }

  template <int Series>
  INFALL_FUNCTION void add_series(Derivatives<V> const& d) {
    Triple<V> const slope{d[1], d[2], d[3]};
    if constexpr (Series == 0) {
      Triple<V> const p = xyz(dipole_);
      Triple<V> const tidal{dot(p, Triple<V>{d[4], d[5], d[6]}),
                            dot(p, Triple<V>{d[5], d[7], d[8]}),
                            dot(p, Triple<V>{d[6], d[8], d[9]})};
      sum_ = join(xyz(sum_) + tidal + slope * dipole_.w, sum_.w);
    } else {
      sum_ = sum_ + join(slope * mass_, d[0]);
    }
  }

  INFALL_FUNCTION void add(GradientSum const& other) { sum_ = sum_ + other.sum_; }

  [[nodiscard]] INFALL_FUNCTION GradientSum empty() const {
    GradientSum other = *this;
    other.sum_ = {V(0), V(0), V(0), V(0)};
    return other;
  }

  template <int K>
  [[nodiscard]] INFALL_FUNCTION Quad<V> quad() const {
    return sum_;
  }

 private:
  V mass_;
  Quad<V> dipole_;
  Quad<V> sum_{V(0), V(0), V(0), V(0)};
};

}  // namespace infall
