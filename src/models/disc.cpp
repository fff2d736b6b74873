#include "models/disc.hpp"

#include <cmath>
#include <numbers>

#include "models/interpolate.hpp"

namespace infall::models {
namespace {

constexpr double edge = 8;  // Beyond it lies 0.3% of the mass.
constexpr double radial_step = 0.04;
constexpr double wavenumber_step = 0.02;
constexpr int wavenumbers = 3000;

double surface_density(double radius) { return std::exp(-radius) / (2 * std::numbers::pi); }

/// The height below which lies `fraction` of the mass, in scale heights.
double height_quantile(double fraction) { return std::atanh(2 * fraction - 1); }

/// The disc's own gravity, averaged over its height. A razor-thin disc has the potential
/// -integral of J0(k R) exp(-k |z|) (1 + k^2)^(-3/2) dk, and a thick one is a stack of those.
class SelfGravity {
 public:
  explicit SelfGravity(Disc::Parameters const& parameters) {
    constexpr int layers = 24;
    // The Plummer length that weakens a sheet's pull as much as the spline kernel does.
    double const softening = 0.7 * parameters.softening;
    auto const layer = [&](int k) {
      return parameters.height * height_quantile((k + 0.5) / layers);
    };
    for (int step = 0; step < wavenumbers; ++step) {
      Mode mode{.wavenumber = (step + 0.5) * wavenumber_step};
      double const k = mode.wavenumber;
      double const weight = wavenumber_step * k * std::pow(1 + k * k, -1.5) / (layers * layers);
      for (int pair = 0; pair < layers * layers; ++pair) {
        double const gap = layer(pair / layers) - layer(pair % layers);
        double const softened = std::sqrt(gap * gap + softening * softening);
        double const pull = weight * std::exp(-k * softened);
        mode.radial += pull;
        mode.vertical += pull * gap * gap / (2 * softened);
      }
      modes_.push_back(mode);
    }
  }

  /// R dPhi/dR.
  [[nodiscard]] double circular_speed_squared(double radius) const {
    double sum = 0;
    for (Mode const& mode : modes_) sum += mode.radial * j1(mode.wavenumber * radius);
    return radius * sum;
  }

  /// z dPhi/dz, which in equilibrium is the variance of the vertical velocity.
  [[nodiscard]] double vertical_virial(double radius) const {
    double sum = 0;
    for (Mode const& mode : modes_) sum += mode.vertical * j0(mode.wavenumber * radius);
    return sum;
  }

 private:
  struct Mode {
    double wavenumber = 0;
    double radial = 0;
    double vertical = 0;
  };
  std::vector<Mode> modes_;
};

double slope(std::vector<double> const& values, std::size_t k) {
  std::size_t const from = k == 0 ? k : k - 1;
  std::size_t const to = k + 1 == values.size() ? k : k + 1;
  return (values[to] - values[from]) / (static_cast<double>(to - from) * radial_step);
}

}  // namespace

Disc::Disc(Parameters const& parameters, RadialFunction const& spheroid_mass)
    : height_(parameters.height) {
  SelfGravity const gravity(parameters);
  constexpr int layers = 200;
  std::vector<double> circular;  // The circular speed, squared.
  for (int k = 1; k * radial_step <= edge; ++k) {
    double const radius = k * radial_step;
    double radial = gravity.circular_speed_squared(radius);
    double vertical = gravity.vertical_virial(radius);
    for (int layer = 0; layer < layers; ++layer) {
      double const z = height_ * height_quantile((layer + 0.5) / layers);
      double const distance = std::hypot(radius, z);
      double const stiffness = spheroid_mass(distance) / std::pow(distance, 3) / layers;
      radial += stiffness * radius * radius;
      vertical += stiffness * z * z;
    }
    radii_.push_back(radius);
    circular.push_back(radial);
    vertical_dispersion_.push_back(std::sqrt(vertical));
  }

  // Toomre's Q sets the radial dispersion, and epicycles the azimuthal one.
  std::vector<double> pressure;
  for (std::size_t k = 0; k < radii_.size(); ++k) {
    double const omega = std::sqrt(circular[k]) / radii_[k];
    double const kappa = std::sqrt(slope(circular, k) / radii_[k] + 2 * omega * omega);
    double const dispersion = parameters.toomre_q * 3.36 * surface_density(radii_[k]) / kappa;
    radial_dispersion_.push_back(dispersion);
    azimuthal_dispersion_.push_back(dispersion * kappa / (2 * omega));
    pressure.push_back(surface_density(radii_[k]) * dispersion * dispersion);
  }

  // The radial Jeans equation gives the lag behind the circular speed.
  for (std::size_t k = 0; k < radii_.size(); ++k) {
    double const squared = circular[k] + std::pow(radial_dispersion_[k], 2) -
                           std::pow(azimuthal_dispersion_[k], 2) +
                           radii_[k] * slope(pressure, k) / surface_density(radii_[k]);
    rotation_.push_back(std::sqrt(std::max(squared, 0.0)));
  }
}

PhaseSpacePoint Disc::sample(RandomStream& random) const {
  // R exp(-R) is the distribution of a sum of two exponential variates.
  double radius = edge;
  while (radius >= edge) radius = -std::log(random.uniform() * random.uniform());
  double const height = height_ * height_quantile(random.uniform());
  double const azimuth = random.angle();
  auto const here = [&](std::vector<double> const& table) {
    return interpolate(radii_, table, radius);
  };
  double const outwards = here(radial_dispersion_) * random.normal();
  double const around = here(rotation_) + here(azimuthal_dispersion_) * random.normal();
  double const upwards = here(vertical_dispersion_) * random.normal();
  double const cosine = std::cos(azimuth);
  double const sine = std::sin(azimuth);
  return {{radius * cosine, radius * sine, height},
          {outwards * cosine - around * sine, outwards * sine + around * cosine, upwards}};
}

MassProfile Disc::spherical_average() {
  return {[](double radius) { return std::exp(-radius) / radius; }, 1};
}

}  // namespace infall::models
