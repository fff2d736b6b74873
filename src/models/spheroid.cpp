#include "models/spheroid.hpp"

#include <algorithm>
#include <cmath>

namespace infall::models {
namespace {

/// The integral of u W(u) from u outwards, for the cubic spline with a support of 1, times pi / 8.
double spline_moment(double u) {
  if (u >= 1) return 0;
  if (u > 0.5) return std::pow(1 - u, 4) * (1 + 4 * u) / 10;
  return 7.0 / 80 - u * u * (0.5 + u * u * (1.2 * u - 1.5));
}

}  // namespace

MassProfile Spheroid::profile() const {
  if (kind == Kind::hernquist) {
    return {[*this](double radius) {
              return std::exp(-std::pow(radius / cutoff, 2)) /
                     (radius * std::pow(radius + scale, 3));
            },
            mass};
  }
  auto const shape = [*this](double radius) {
    constexpr double decay = 0.1;
    double const inner = std::min(radius, cutoff);
    double const density = 1 / (inner * (inner + scale) * (inner + scale));
    if (radius <= cutoff) return density;
    double const power = 1 / decay - (scale + 3 * cutoff) / (scale + cutoff);
    return density * std::exp(power * std::log(radius / cutoff) - (radius / cutoff - 1) / decay);
  };
  return {shape, mass / MassProfile(shape, 1).mass_within(cutoff)};
}

MassProfile softened(MassProfile const& profile, double softening) {
  double const support = 2.8 * softening;
  if (support == 0) return profile;
  // Each shell within the kernel's reach adds the kernel's mean over that shell.
  auto const shape = [profile, support](double radius) {
    // Far out, the kernel changes nothing.
    if (radius > 100 * support) return profile.density(radius);
    constexpr int shells = 32;
    double const first = std::max(radius - support, 0.0);
    double const width = (std::min(radius, support) + support) / shells;
    double sum = 0;
    for (int k = 0; k < shells; ++k) {
      double const shell = first + (k + 0.5) * width;
      sum += shell * profile.density(shell) *
             (spline_moment(std::abs(radius - shell) / support) -
              spline_moment((radius + shell) / support));
    }
    return 16 * sum * width / (radius * support);
  };
  return {shape, profile.mass()};
}

}  // namespace infall::models
