#include "models/disc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <infall/error.hpp>
#include <numbers>

namespace infall::models {
namespace {

constexpr double edge = 8;  // Beyond it lies 0.3% of the mass.
/// The rings reach past the edge, and are narrowest at the centre.
constexpr double ring_reach = 10;
constexpr std::size_t rings = 400;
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

/// Of a place among the rings, whose middles are at whole numbers.
double ring_radius(double place) { return ring_reach * std::pow((place + 0.5) / rings, 2); }
double ring_place(double radius) { return rings * std::sqrt(radius / ring_reach) - 0.5; }
double ring_width(double place) { return ring_radius(place + 0.5) - ring_radius(place - 0.5); }

/// Linearly, and constant beyond the ends.
template <class OfRing>
double between_rings(double place, OfRing const& value) {
  place = std::clamp(place, 0.0, rings - 1.0);
  std::size_t const k = std::min(static_cast<std::size_t>(place), rings - 2);
  return std::lerp(value(k), value(k + 1), place - static_cast<double>(k));
}

std::vector<double> radial_dispersions(Disc::Parameters const& parameters,
                                       std::vector<double> const& angular_momenta) {
  std::vector<double> dispersions(rings);
  std::vector<double> least(rings);
  double central = 0;
  double peak_speed = 0;
  for (std::size_t k = 0; k < rings; ++k) {
    std::size_t const from = k == 0 ? k : k - 1;
    std::size_t const to = k + 1 == rings ? k : k + 1;
    double const radius = ring_radius(k);
    double const rise = std::pow(angular_momenta[to], 2) - std::pow(angular_momenta[from], 2);
    double const kappa = std::sqrt(std::max(rise, 1e-30) / (ring_radius(to) - ring_radius(from)) /
                                   std::pow(radius, 3));
    dispersions[k] = parameters.toomre_q * 3.36 * surface_density(radius) / kappa;
    peak_speed = std::max(peak_speed, angular_momenta[k] / radius);
    // Epicycles must span the rings.
    least[k] = kappa * ring_width(k);
    if (parameters.dispersion_scale > 0 && radius > 0.1) {
      central = std::max(central, dispersions[k] * std::exp(radius / parameters.dispersion_scale));
    }
  }
  for (std::size_t k = 0; k < rings; ++k) {
    if (central > 0) {
      // No disc that turns could hold a centre much hotter than this.
      double const falling = central * std::exp(-ring_radius(k) / parameters.dispersion_scale);
      dispersions[k] = std::min(falling, std::max(dispersions[k], 0.5 * peak_speed));
    }
    dispersions[k] = std::max(dispersions[k], least[k]);
  }
  return dispersions;
}

using RingTable = std::vector<std::vector<double>>;

/// For each ring k and guiding ring j, the share of the latter's stars that are in the former.
RingTable spread_of_orbits(std::vector<double> const& angular_momenta,
                           std::vector<double> const& dispersions) {
  std::vector<double> potentials(rings);
  auto const speed2 = [&](std::size_t k) {
    return std::pow(angular_momenta[k] / ring_radius(k), 2);
  };
  for (std::size_t k = 1; k < rings; ++k) {
    potentials[k] = potentials[k - 1] + (speed2(k - 1) + speed2(k)) / 2 *
                                            std::log(ring_radius(k) / ring_radius(k - 1.0));
  }
  RingTable spread(rings, std::vector<double>(rings));
  for (std::size_t j = 0; j < rings; ++j) {
    auto const effective = [&](std::size_t k) {
      return potentials[k] + 0.5 * std::pow(angular_momenta[j] / ring_radius(k), 2);
    };
    double sum = 0;
    for (std::size_t k = 0; k < rings; ++k) {
      double const climb = (effective(k) - effective(j)) / std::pow(dispersions[j], 2);
      sum += spread[k][j] = climb < 40 ? ring_width(k) * std::exp(-climb) : 0;
    }
    for (std::vector<double>& row : spread) row[j] /= sum;
  }
  return spread;
}

/// Weighs the guiding rings so that their orbits add up to the exponential profile, by the
/// iteration of Lucy (1974, AJ 79, 745). Returns what Disc::guides_ holds.
RingTable guides_of(RingTable const& spread) {
  constexpr int rounds = 100;
  constexpr double most_misplaced_mass = 0.01;
  std::vector<double> wanted(rings);
  for (std::size_t k = 0; k < rings; ++k) {
    wanted[k] = ring_radius(k) * std::exp(-ring_radius(k)) * ring_width(k);
  }
  std::vector<double> weights = wanted;
  RingTable guides(rings, std::vector<double>(rings + 1));
  double misplaced = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> factors(rings);
    double excess = 0;
    misplaced = 0;
    for (std::size_t k = 0; k < rings; ++k) {
      std::vector<double>& sums = guides[k];
      for (std::size_t j = 0; j < rings; ++j) sums[j + 1] = sums[j] + spread[k][j] * weights[j];
      double const lack = wanted[k] / sums.back();
      for (std::size_t j = 0; j < rings; ++j) factors[j] += spread[k][j] * lack;
      excess += sums.back() - wanted[k];
      misplaced = std::max(misplaced, std::abs(excess));
    }
    for (std::size_t j = 0; j < rings; ++j) weights[j] *= factors[j];
  }
  if (!(misplaced < most_misplaced_mass)) {
    throw InputError(
        "the disc is too hot to stay exponential; give it a lower toomre-q, a longer "
        "dispersion-scale or a heavier halo");
  }
  for (std::vector<double>& sums : guides) {
    double const all = sums.back();
    for (double& sum : sums) sum /= all;
  }
  return guides;
}

}  // namespace

Disc::Disc(Parameters const& parameters, RadialFunction const& spheroid_mass)
    : height_(parameters.height) {
  SelfGravity const gravity(parameters);
  constexpr int layers = 200;
  for (std::size_t k = 0; k < rings; ++k) {
    double const radius = ring_radius(k);
    double radial = gravity.circular_speed_squared(radius);
    double vertical = gravity.vertical_virial(radius);
    for (int layer = 0; layer < layers; ++layer) {
      double const z = height_ * height_quantile((layer + 0.5) / layers);
      double const distance = std::hypot(radius, z);
      double const stiffness = spheroid_mass(distance) / std::pow(distance, 3) / layers;
      radial += stiffness * radius * radius;
      vertical += stiffness * z * z;
    }
    angular_momenta_.push_back(radius * std::sqrt(std::max(radial, 0.0)));
    vertical_dispersions_.push_back(std::sqrt(std::max(vertical, 0.0)));
  }
  radial_dispersions_ = radial_dispersions(parameters, angular_momenta_);
  guides_ = std::make_shared<RingTable const>(
      guides_of(spread_of_orbits(angular_momenta_, radial_dispersions_)));
}

PhaseSpacePoint Disc::sample(RandomStream& random) const {
  // R exp(-R) is the distribution of a sum of two exponential variates.
  double radius = edge;
  while (radius >= edge) radius = -std::log(random.uniform() * random.uniform());
  double const height = height_ * height_quantile(random.uniform());
  double const azimuth = random.angle();

  double const share = random.uniform();
  double const guide = between_rings(ring_place(radius), [&](std::size_t k) {
    std::vector<double> const& sums = (*guides_)[k];
    auto const above = std::ranges::upper_bound(sums, share);
    return static_cast<double>(above - sums.begin()) - 0.5 -
           (*above - share) / (*above - above[-1]);
  });
  auto const at = [](double place, std::vector<double> const& table) {
    return between_rings(place, [&](std::size_t k) { return table[k]; });
  };
  double const outwards = at(guide, radial_dispersions_) * random.normal();
  double const around = at(guide, angular_momenta_) / std::max(radius, ring_radius(0));
  double const upwards = at(ring_place(radius), vertical_dispersions_) * random.normal();
  double const cosine = std::cos(azimuth);
  double const sine = std::sin(azimuth);
  return {{radius * cosine, radius * sine, height},
          {outwards * cosine - around * sine, outwards * sine + around * cosine, upwards}};
}

Flattening Disc::flattening(Parameters const& parameters) {
  // On a grid in ln r and the cosine, with nothing at its first and last radius.
  constexpr int radii = 30;
  constexpr int cosines = 9;
  constexpr double least_radius = 0.02;
  constexpr double spacing = 0.25;
  constexpr int layers = 12;
  std::array<double, layers> heights{};
  for (int k = 0; k < layers; ++k)
    heights.at(k) = parameters.height * height_quantile((k + 0.5) / layers);
  auto const depth = [&](double across, double z) {
    double sum = 0;
    for (double const height : heights) {
      double const gap = std::hypot(z - height, 0.7 * parameters.softening);
      for (int step = 0; step < wavenumbers; ++step) {
        double const k = (step + 0.5) * wavenumber_step;
        if (k * gap > 12) break;
        sum += j0(k * across) * std::exp(-k * gap) / ((1 + k * k) * std::sqrt(1 + k * k));
      }
    }
    return sum * wavenumber_step / layers;
  };
  std::vector<std::array<double, cosines>> table(radii);
  for (int k = 1; k + 1 < radii; ++k) {
    double const radius = least_radius * std::exp(spacing * k);
    double mean = 0;
    for (int j = 0; j < cosines; ++j) {
      double const cosine = j / (cosines - 1.0);
      table[k].at(j) = depth(radius * std::sqrt(1 - cosine * cosine), radius * cosine);
      mean += table[k].at(j) * (j == 0 || j + 1 == cosines ? 0.5 : 1) / (cosines - 1);
    }
    for (double& value : table[k]) value -= mean;
  }
  return [table](double radius, double cosine) {
    double const place = std::clamp(std::log(radius / least_radius) / spacing, 0.0, radii - 1.001);
    double const angle = std::min(cosine * (cosines - 1), cosines - 1.001);
    auto const k = static_cast<std::size_t>(place);
    auto const j = static_cast<std::size_t>(angle);
    auto const along = [&](std::size_t row) {
      return std::lerp(table[row].at(j), table[row].at(j + 1), angle - static_cast<double>(j));
    };
    return std::lerp(along(k), along(k + 1), place - static_cast<double>(k));
  };
}

MassProfile Disc::spherical_average(double height) {
  auto const shape = [height](double radius) {
    // Over layers of equal mass, up to where the sphere ends.
    constexpr int layers = 16;
    double const top = std::tanh(radius / height);
    double sum = 0;
    for (int layer = 0; layer < layers; ++layer) {
      double const z = height * std::atanh(top * (layer + 0.5) / layers);
      sum += std::exp(-std::sqrt(radius * radius - z * z));
    }
    return sum * top / radius;
  };
  return {shape, 1};
}

}  // namespace infall::models
