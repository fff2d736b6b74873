#include "models/king.hpp"

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>

#include "models/interpolate.hpp"

namespace infall::models {
namespace {

/// The density at the depth W, but for a factor: e^W erf(sqrt W) - sqrt(4 W / pi) (1 + 2 W / 3).
/// That difference cancels near the edge, and its series does not.
double king_density(double depth) {
  if (depth <= 0) return 0;
  double sum = 0;
  double term = depth * depth * std::sqrt(depth);
  for (int k = 0; term > 1e-17 * sum; ++k) {
    sum += term;
    term *= depth / (k + 3.5);
  }
  return sum;
}

/// What lies within a radius, or the rate at which that changes with ln r.
struct KingInterior {
  double depth;
  double mass;
  double binding;  ///< Minus the potential energy.

  [[nodiscard]] KingInterior plus(double step, KingInterior const& rate) const {
    return {depth + step * rate.depth, mass + step * rate.mass, binding + step * rate.binding};
  }
};

/// A Runge-Kutta step in ln r of Poisson's equation, (r^2 W')' = -9 r^2 rho / rho0.
KingInterior step_outwards(KingInterior const& from, double radius, double step,
                           double central_density) {
  auto const rate = [&](double fraction, KingInterior const& slope) -> KingInterior {
    double const r = radius * std::exp(fraction * step);
    KingInterior const at = from.plus(fraction * step, slope);
    double const shell = 9 * r * r * r * king_density(at.depth) / central_density;
    return {-at.mass / r, shell, at.mass * shell / r};
  };
  KingInterior const k1 = rate(0, {});
  KingInterior const k2 = rate(0.5, k1);
  KingInterior const k3 = rate(0.5, k2);
  KingInterior const k4 = rate(1, k3);
  return from.plus(step / 6, k1).plus(step / 3, k2).plus(step / 3, k3).plus(step / 6, k4);
}

/// Speeds at the depth W are distributed as v^2 (e^(W - v^2 / 2) - 1), which is at most
/// v^2 e^(-v^2 / 2) (e^W - 1).
double king_speed(RandomStream& random, double depth) {
  double const peak2 = 2 * std::min(depth, 1.0);
  double const bound = peak2 * std::exp(-peak2 / 2) * std::expm1(depth);
  for (;;) {
    double const speed = std::sqrt(2 * depth) * random.uniform();
    double const speed2 = speed * speed;
    if (bound * random.uniform() <= speed2 * std::expm1(depth - speed2 / 2)) return speed;
  }
}

}  // namespace

KingSphere::KingSphere(double w0) : cubed_radii_{0}, masses_{0}, depths_{w0} {
  if (!(w0 >= 0.01 && w0 <= 20)) throw InputError("give a --w0 from 0.01 to 20");
  constexpr double step = 1e-3;
  double const central_density = king_density(w0);
  // So near the centre, the density is uniform.
  double radius = 1e-4 * std::sqrt(w0);
  KingInterior within{w0 - 1.5 * radius * radius, 3 * std::pow(radius, 3), 0};
  while (within.depth > 0) {
    KingInterior next = step_outwards(within, radius, step, central_density);
    double const taken = std::min(1.0, within.depth / (within.depth - next.depth));
    next.depth = std::max(next.depth, 0.0);
    radius *= std::exp(taken * step);
    within = next;
    cubed_radii_.push_back(std::pow(radius, 3));
    masses_.push_back(within.mass);
    depths_.push_back(within.depth);
  }
  double const virial_radius = within.mass * within.mass / (2 * within.binding);
  core_radius_ = 1 / virial_radius;
  sigma_ = std::sqrt(virial_radius / within.mass);
}

double KingSphere::concentration() const { return std::log10(tidal_radius() / core_radius_); }

double KingSphere::radius_holding(double mass_fraction) const {
  double const mass = mass_fraction * masses_.back();
  return core_radius_ * std::cbrt(interpolate(masses_, cubed_radii_, mass));
}

PhaseSpacePoint KingSphere::sample(RandomStream& random) const {
  double const mass_fraction = random.uniform();
  double const depth = interpolate(masses_, depths_, mass_fraction * masses_.back());
  return {random.isotropic(radius_holding(mass_fraction)),
          random.isotropic(sigma_ * king_speed(random, depth))};
}

}  // namespace infall::models
