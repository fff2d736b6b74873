#include <cmath>
#include <infall/external_field.hpp>

namespace infall {

// Table 1 of Bovy (2015, ApJS 216, 29): the parts' lengths over 8 kpc, and their shares of the
// radial force there.
std::vector<ExternalField> milky_way(double gravitational_constant, double radius, double speed) {
  double const within = speed * speed * radius / gravitational_constant;
  constexpr double cutoff = 1.9 / 8;
  constexpr double slope = 1.8;
  constexpr double disc_scale = 3.0 / 8;
  constexpr double disc_height = 0.28 / 8;
  constexpr double halo_scale = 2;

  // The asymptotic series of the incomplete gamma function, for the little of the bulge beyond.
  constexpr double s = (3 - slope) / 2;
  constexpr double x = 1 / (cutoff * cutoff);
  double const beyond = std::pow(x, s - 1) * std::exp(-x) / std::tgamma(s) *
                        (1 + (s - 1) / x * (1 + (s - 2) / x * (1 + (s - 3) / x)));
  return {{.profile = Profile::power_law,
           .mass = 0.05 * within / (1 - beyond),
           .scale = cutoff * radius,
           .slope = slope},
          {.profile = Profile::miyamoto_nagai,
           .mass = 0.6 * within * std::pow(std::hypot(1, disc_scale + disc_height), 3),
           .scale = disc_scale * radius,
           .height = disc_height * radius},
          {.profile = Profile::nfw,
           .mass = 0.35 * within / (std::log1p(1 / halo_scale) - 1 / (1 + halo_scale)),
           .scale = halo_scale * radius}};
}

}  // namespace infall
