#include "models/sphere.hpp"

#include <numbers>
#include <utility>

#include "models/interpolate.hpp"

namespace infall::models {
namespace {

/// Steps of 1% from 1e-4 to 1e5.
std::vector<double> const& radii() {
  static std::vector<double> const grid = [] {
    constexpr double outermost = 1e5;
    std::vector<double> values{1e-4};
    while (values.back() < outermost) values.push_back(1.01 * values.back());
    return values;
  }();
  return grid;
}

/// By Simpson's rule.
double integral(RadialFunction const& function, double from, double to) {
  return (to - from) * (function(from) + 4 * function((from + to) / 2) + function(to)) / 6;
}

}  // namespace

MassProfile::MassProfile(RadialFunction const& shape, double mass) : shape_(shape) {
  std::vector<double> const& r = radii();
  auto const shell = [&](double radius) {
    return 4 * std::numbers::pi * radius * radius * shape(radius);
  };
  masses_.push_back(r[0] * shell(r[0] / 2));
  for (std::size_t k = 1; k < r.size(); ++k) {
    masses_.push_back(masses_.back() + integral(shell, r[k - 1], r[k]));
  }
  scale_ = mass / masses_.back();
  for (double& within : masses_) within *= scale_;

  // Shells inside a radius pull as a point, and those outside add a constant.
  depths_.resize(r.size());
  double outside = 0;
  for (std::size_t k = r.size(); k-- > 0;) {
    depths_[k] = masses_[k] / r[k] + scale_ * outside;
    if (k > 0) outside += integral([&](double s) { return shell(s) / s; }, r[k - 1], r[k]);
  }
}

double MassProfile::mass_within(double radius) const {
  return interpolate(radii(), masses_, radius);
}

double MassProfile::depth(double radius) const { return interpolate(radii(), depths_, radius); }

double MassProfile::radius_holding(double mass_fraction) const {
  double const mass = mass_fraction * masses_.back();
  if (mass < masses_.front()) return radii().front() * std::sqrt(mass / masses_.front());
  return interpolate(masses_, radii(), mass);
}

// Eddington's formula, before its last derivative: the integral of f up to the binding energy E is
// proportional to that of (d rho / d psi) / sqrt(E - psi) over the depth psi, from 0 to E.
IsotropicSphere::IsotropicSphere(MassProfile profile, RadialFunction const& depth,
                                 double kept_fraction)
    : profile_(std::move(profile)), kept_fraction_(kept_fraction) {
  std::vector<double> densities;
  for (double const radius : radii()) {
    depths_.push_back(depth(radius));
    densities.push_back(profile_.density(radius));
  }
  energies_.assign(depths_.rbegin(), depths_.rend());
  std::ranges::reverse(densities);

  cumulative_.push_back(0);
  for (std::size_t top = 1; top < energies_.size(); ++top) {
    double sum = 0;
    double previous_root = std::sqrt(energies_[top] - energies_[0]);
    for (std::size_t k = 1; k <= top; ++k) {
      double const root = std::sqrt(energies_[top] - energies_[k]);
      sum += (densities[k] - densities[k - 1]) / (previous_root + root);
      previous_root = root;
    }
    cumulative_.push_back(std::max(sum, cumulative_.back()));
  }
}

// At the depth psi, binding energies are distributed as f(E) sqrt(psi - E). Drawing from f and
// rejecting by the root stays efficient in a cusp, where f has no bound.
PhaseSpacePoint IsotropicSphere::sample(RandomStream& random) const {
  double const radius = profile_.radius_holding(kept_fraction_ * random.uniform());
  double const depth = interpolate(radii(), depths_, radius);
  double const top = interpolate(energies_, cumulative_, depth);
  for (;;) {
    double const kinetic = depth - interpolate(cumulative_, energies_, top * random.uniform());
    double const trial = random.uniform();
    if (trial * trial * depth < kinetic) {
      return {random.isotropic(radius), random.isotropic(std::sqrt(2 * kinetic))};
    }
  }
}

}  // namespace infall::models
