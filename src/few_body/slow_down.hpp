#pragma once

// Slow-down (Mikkola and Aarseth 1996; Wang, Nitadori and Makino 2020). A weakly perturbed binary's
// own Hamiltonian is divided by kappa, so that one orbit stands for kappa of them. Secular changes
// survive, and the phase is lost.

#include "few_body/surroundings.hpp"

namespace infall::few_body {

/// The slowed binaries of one group. No star is in two.
class SlowDown {
 public:
  /// 1 / kappa.
  [[nodiscard]] INFALL_FUNCTION double pace(int first, OneThread::Other const& other) const {
    for (int k = 0; k < count_; ++k) {
      if (binaries_[k].first == first && binaries_[k].second == other.slot)
        return binaries_[k].pace;
    }
    return 1;
  }

  INFALL_FUNCTION void slow(Vector* v) const {
    for (int k = 0; k < count_; ++k) {
      Binary const& binary = binaries_[k];
      Vector const relative = v[binary.second] - v[binary.first];
      Vector const centre = v[binary.first] + relative * binary.second_share;
      v[binary.first] = centre - relative * (binary.pace * binary.second_share);
      v[binary.second] = centre + relative * (binary.pace * (1 - binary.second_share));
    }
  }

  /// What suits the group now. A slowed binary feels a tide of up to `most_tide` of its own pull.
  /// Each kappa is a power of two, and stays as it is here while it is near enough.
  template <class Field>
  [[nodiscard]] INFALL_FUNCTION SlowDown revised(Group const& group,
                                                 Surroundings<Field> const& outside, double time,
                                                 double most_tide) const {
    SlowDown next;
    for (int first = 0; first < group.count; ++first) {
      for (int second = first + 1; second < group.count; ++second) {
        double const most = most_kappa(group, first, second, outside, time, most_tide);
        if (!(most >= 2) || next.has(first) || next.has(second)) continue;
        double kappa = 1 / pace(first, {second});
        while (kappa > most) kappa *= 0.5;
        while (3 * kappa <= most) kappa *= 2;
        if (kappa == 1) continue;
        double const share = group.mass[second] / (group.mass[first] + group.mass[second]);
        next.binaries_[next.count_++] = {first, second, 1 / kappa, share, 0};
      }
    }
    return next;
  }

  [[nodiscard]] INFALL_FUNCTION bool has_paces_of(SlowDown const& other) const {
    bool are_equal = count_ == other.count_;
    for (int k = 0; k < count_; ++k) {
      Binary const& binary = binaries_[k];
      are_equal = are_equal && other.pace(binary.first, {binary.second}) == binary.pace;
    }
    return are_equal;
  }

  /// Call when the slow-down ends. A binary has by then gained kappa times the energy that its
  /// perturbers lost. Scaling its orbit takes back the excess, so that the true energy is kept.
  INFALL_FUNCTION void settle(Group& group) const {
    for (int k = 0; k < count_; ++k) {
      Binary const& binary = binaries_[k];
      Conic const orbit = group.orbit(binary.first, binary.second);
      double const energy = orbit.energy();
      double const scale = energy / (binary.energy + binary.pace * (energy - binary.energy));
      group.nudge(binary.first, binary.second, orbit.x * (scale - 1), orbit.v * (rsqrt(scale) - 1));
    }
  }

  /// Notes the binaries' energies, for `settle`.
  INFALL_FUNCTION void begin(Group const& group) {
    for (int k = 0; k < count_; ++k) {
      binaries_[k].energy = group.orbit(binaries_[k].first, binaries_[k].second).energy();
    }
  }

 private:
  struct Binary {
    int first;
    int second;
    double pace;
    double second_share;  ///< Of the mass.
    double energy;
  };

  [[nodiscard]] INFALL_FUNCTION bool has(int member) const {
    for (int k = 0; k < count_; ++k) {
      if (binaries_[k].first == member || binaries_[k].second == member) return true;
    }
    return false;
  }

  template <class Field>
  static INFALL_FUNCTION double most_kappa(Group const& group, int first, int second,
                                           Surroundings<Field> const& outside, double time,
                                           double most_tide) {
    // The slowed period is at most this share of the time in which the tide changes.
    constexpr double period_share = 0.5;
    constexpr double greatest = 0x1p40;
    Conic const orbit = group.orbit(first, second);
    double const contact = group.radius[first] + group.radius[second];
    if (most_tide == 0 || !(orbit.mass > 0) || !orbit.is_bound() || orbit.pericentre() < contact) {
      return 1;
    }
    double const size = orbit.apocentre();
    double tide = 0;
    double rate2 = 0;
    auto const include = [&](double mass, Vector const& x, Vector const& v) {
      double const inverse = rsqrt(norm2(x));
      double const ratio = size * inverse;
      tide += tidal_weight(mass, orbit.mass) * ratio * ratio * ratio;
      rate2 = max(rate2, (norm2(v) + (mass + orbit.mass) * inverse) * inverse * inverse);
    };

    double const share = group.mass[second] / orbit.mass;
    Vector const x = group.phase.x[first] + orbit.x * share;
    Vector const v = group.phase.v[first] + orbit.v * share;
    for (int k = 0; k < group.count; ++k) {
      if (k == first || k == second) continue;
      include(group.mass[k], group.phase.x[k] - x, group.phase.v[k] - v);
    }
    for (int p = 0; p < outside.count && tide < most_tide; ++p) {
      Path const& path = outside.perturbers[p].path;
      include(outside.perturbers[p].mass, path.position(time) - x, path.velocity(time) - v);
    }
    if (outside.field.exists()) {
      Vector const place = outside.centre.position(time);
      double const rate = outside.field.at(place, time).rate;
      tide += 2 * rate * size * size * (size / orbit.mass);
      rate2 = max(rate2, rate);
    }
    return min(min(most_tide / tide, period_share * rsqrt(rate2) / orbit.period()), greatest);
  }

  int count_ = 0;
  Binary binaries_[most_members / 2]{};
};

}  // namespace infall::few_body
