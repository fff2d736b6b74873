#include "models/sphere.hpp"

#include <cmath>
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
                                 double kept_fraction, Flattening flattening)
    : profile_(std::move(profile)),
      kept_fraction_(kept_fraction),
      flattening_(std::move(flattening)) {
  for (double const radius : radii()) {
    depths_.push_back(depth(radius));
    densities_.push_back(profile_.density(radius));
  }
  energies_.assign(depths_.rbegin(), depths_.rend());
  std::ranges::reverse(densities_);
  if (flattening_) keep_mean_density();

  cumulative_.push_back(0);
  for (std::size_t top = 1; top < energies_.size(); ++top) {
    double sum = 0;
    double previous_root = std::sqrt(energies_[top] - energies_[0]);
    for (std::size_t k = 1; k <= top; ++k) {
      double const root = std::sqrt(energies_[top] - energies_[k]);
      sum += (densities_[k] - densities_[k - 1]) / (previous_root + root);
      previous_root = root;
    }
    cumulative_.push_back(std::max(sum, cumulative_.back()));
  }
}

double IsotropicSphere::density_at(double depth) const {
  return interpolate(energies_, densities_, depth);
}

/// The density is convex in the depth, so its mean over a sphere would exceed the profile's.
void IsotropicSphere::keep_mean_density() {
  constexpr int rounds = 4;
  constexpr int cosines = 16;
  std::vector<double> const wanted = densities_;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> next = densities_;
    for (std::size_t k = 0; k < next.size(); ++k) {
      double const radius = radii()[next.size() - 1 - k];
      double mean = 0;
      for (int j = 0; j < cosines; ++j) {
        mean += density_at(energies_[k] + flattening_(radius, (j + 0.5) / cosines)) / cosines;
      }
      if (mean > 0) next[k] *= wanted[k] / mean;
    }
    densities_ = next;
  }
}

PhaseSpacePoint IsotropicSphere::sample(RandomStream& random) const {
  double const radius = profile_.radius_holding(kept_fraction_ * random.uniform());
  if (!flattening_) return sample_at(radius, 0, HUGE_VAL, random);
  double const mean_depth = interpolate(radii(), depths_, radius);
  double const in_plane = density_at(mean_depth + flattening_(radius, 0));
  for (;;) {
    Vector3 const position = random.isotropic(radius);
    double const depth = mean_depth + flattening_(radius, std::abs(position[2]) / radius);
    if (random.uniform() * in_plane <= density_at(depth)) {
      return {position, random.isotropic(speed_at(depth, 0, HUGE_VAL, random))};
    }
  }
}

PhaseSpacePoint IsotropicSphere::sample_at(double radius, double least, double most,
                                           RandomStream& random) const {
  double const speed = speed_at(interpolate(radii(), depths_, radius), least, most, random);
  return {random.isotropic(radius), random.isotropic(speed)};
}

// At the depth psi, binding energies are distributed as f(E) sqrt(psi - E). Drawing from f and
// rejecting by the root stays efficient in a cusp, where f has no bound.
double IsotropicSphere::speed_at(double depth, double least, double most,
                                 RandomStream& random) const {
  double const bottom = interpolate(energies_, cumulative_, least);
  double const range = interpolate(energies_, cumulative_, std::min(depth, most)) - bottom;
  if (!(range > 0)) return 0;
  for (;;) {
    double const kinetic =
        depth - interpolate(cumulative_, energies_, bottom + range * random.uniform());
    double const trial = random.uniform();
    if (trial * trial * (depth - least) < kinetic) return std::sqrt(2 * kinetic);
  }
}

EnergyShell::EnergyShell(IsotropicSphere sphere, double inner_reach, double outer_reach)
    : sphere_(std::move(sphere)) {
  std::vector<double> const& r = radii();
  std::vector<double> const& energies = sphere_.energies_;
  std::vector<double> const& cumulative = sphere_.cumulative_;
  // The energies rise as the radii fall.
  auto const place_of = [&](double reach) {
    return static_cast<std::size_t>(r.end() - std::lower_bound(r.begin(), r.end() - 1, reach)) - 1;
  };
  std::size_t const first = place_of(outer_reach);
  std::size_t const last = place_of(inner_reach);
  least_binding_ = energies[first];
  most_binding_ = energies[last];

  double inner_mass = 0;
  double inner_share = 0;
  for (std::size_t k = 0; k < r.size(); ++k) {
    std::size_t const top = r.size() - 1 - k;
    double all = 0;
    double own = 0;
    for (std::size_t j = 0; j < top && top > first; ++j) {
      double const a = std::sqrt(energies[top] - energies[j]);
      double const b = std::sqrt(energies[top] - energies[j + 1]);
      double const weight = (cumulative[j + 1] - cumulative[j]) * (a * a + a * b + b * b) / (a + b);
      all += weight;
      if (j >= first && j < last) own += weight;
    }
    double const share = all > 0 ? own / all : 0;
    double const mass = sphere_.profile_.mass_within(r[k]);
    masses_.push_back((k > 0 ? masses_.back() : 0) +
                      (mass - inner_mass) * (share + inner_share) / 2);
    inner_mass = mass;
    inner_share = share;
  }
}

PhaseSpacePoint EnergyShell::sample(RandomStream& random) const {
  return sphere_.sample_at(interpolate(masses_, radii(), mass() * random.uniform()), least_binding_,
                           most_binding_, random);
}

}  // namespace infall::models
