#pragma once

#include <array>
#include <vector>

namespace infall::models {

/// A universe of cold dark matter and baryons, with massless neutrinos.
struct LinearUniverse {
  double omega_matter;  ///< The baryons included.
  double omega_baryon;
  double little_h;
  double spectral_index;
  double sigma8;
  double cmb_kelvin = 2.7255;
};

/// The matter transfer function with baryon wiggles, as fitted by Eisenstein and Hu (1998, ApJ 496,
/// 605), at k in h/Mpc. It tends to 1 for long waves.
double eisenstein_hu_transfer(LinearUniverse const& universe, double k);

/// Rows of k in h/Mpc, from 1e-4 to 10^`last_decade`, and the linear P(k) today in (Mpc/h)^3, from
/// that fit.
std::vector<std::array<double, 2>> eisenstein_hu_spectrum(LinearUniverse const& universe,
                                                          int last_decade = 3);

}  // namespace infall::models
