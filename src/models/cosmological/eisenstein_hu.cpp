// The numbers in brackets are those of the paper's equations. Lengths are in Mpc, without h.

#include "models/cosmological/eisenstein_hu.hpp"

#include <cmath>
#include <numbers>

#include "models/cosmological/power_spectrum.hpp"

namespace infall::models {
namespace {

/// What the fit needs of the time from the equality of matter and radiation to the drag epoch, when
/// the photons let go of the baryons.
struct EarlyUniverse {
  explicit EarlyUniverse(LinearUniverse const& universe)
      : matter(universe.omega_matter * universe.little_h * universe.little_h),
        baryon_share(universe.omega_baryon / universe.omega_matter),
        baryons(matter * baryon_share) {
    double const theta2 = std::pow(universe.cmb_kelvin / 2.7, 2);
    double const z_equality = 2.50e4 * matter / (theta2 * theta2);  // (2)
    k_equality = 7.46e-2 * matter / theta2;                         // (3)
    double const b1 = 0.313 * std::pow(matter, -0.419) * (1 + 0.607 * std::pow(matter, 0.674));
    double const b2 = 0.238 * std::pow(matter, 0.223);
    double const z_drag = 1291 * std::pow(matter, 0.251) / (1 + 0.659 * std::pow(matter, 0.828)) *
                          (1 + b1 * std::pow(baryons, b2));  // (4)
    // The momentum of the baryons over that of the photons (5).
    auto const loading = [&](double z) { return 31.5e3 * baryons / (theta2 * theta2) / z; };
    double const equality_loading = loading(z_equality);
    drag_loading = loading(z_drag);
    expansion_to_drag = (1 + z_equality) / (1 + z_drag);
    sound_horizon =
        2 / (3 * k_equality) * std::sqrt(6 / equality_loading) *
        std::log((std::sqrt(1 + drag_loading) + std::sqrt(drag_loading + equality_loading)) /
                 (1 + std::sqrt(equality_loading)));  // (6)
  }

  double matter;  ///< Omega h^2.
  double baryon_share;
  double baryons;  ///< Omega_b h^2.
  double k_equality;
  double drag_loading;
  double expansion_to_drag;
  double sound_horizon;
};

/// (10), (19) and (20).
double pressureless_transfer(EarlyUniverse const& early, double k, double alpha, double beta) {
  double const q = k / (13.41 * early.k_equality);
  double const logarithm = std::log(std::numbers::e + 1.8 * beta * q);
  double const c = 14.2 / alpha + 386 / (1 + 69.9 * std::pow(q, 1.08));
  return logarithm / (logarithm + c * q * q);
}

double dark_matter_transfer(EarlyUniverse const& early, double k) {
  double const matter = early.matter;
  double const share = early.baryon_share;
  double const a1 = std::pow(46.9 * matter, 0.670) * (1 + std::pow(32.1 * matter, -0.532));
  double const a2 = std::pow(12.0 * matter, 0.424) * (1 + std::pow(45.0 * matter, -0.582));
  double const alpha = std::pow(a1, -share) * std::pow(a2, -share * share * share);  // (11)
  double const b1 = 0.944 / (1 + std::pow(458 * matter, -0.708));
  double const b2 = std::pow(0.395 * matter, -0.0266);
  double const beta = 1 / (1 + b1 * (std::pow(1 - share, b2) - 1));       // (12)
  double const f = 1 / (1 + std::pow(k * early.sound_horizon / 5.4, 4));  // (18)
  return f * pressureless_transfer(early, k, 1, beta) +
         (1 - f) * pressureless_transfer(early, k, alpha, beta);  // (17)
}

double baryon_transfer(EarlyUniverse const& early, double k) {
  double const matter = early.matter;
  double const share = early.baryon_share;
  double const k_silk = 1.6 * std::pow(early.baryons, 0.52) * std::pow(matter, 0.73) *
                        (1 + std::pow(10.4 * matter, -0.95));  // (7)
  double const y = early.expansion_to_drag;
  double const root = std::sqrt(1 + y);
  double const g = y * (-6 * root + (2 + 3 * y) * std::log((root + 1) / (root - 1)));  // (15)
  double const alpha = 2.07 * early.k_equality * early.sound_horizon *
                       std::pow(1 + early.drag_loading, -0.75) * g;                  // (14)
  double const beta = 0.5 + share + (3 - 2 * share) * std::hypot(17.2 * matter, 1);  // (24)
  double const node = 8.41 * std::pow(matter, 0.435);                                // (23)
  double const ks = k * early.sound_horizon;
  double const phase = ks / std::cbrt(1 + std::pow(node / ks, 3));  // (22)
  double const envelope =
      pressureless_transfer(early, k, 1, 1) / (1 + std::pow(ks / 5.2, 2)) +
      alpha / (1 + std::pow(beta / ks, 3)) * std::exp(-std::pow(k / k_silk, 1.4));
  return envelope * std::sin(phase) / phase;  // (21)
}

}  // namespace

double eisenstein_hu_transfer(LinearUniverse const& universe, double k) {
  EarlyUniverse const early(universe);
  double const per_mpc = k * universe.little_h;
  return early.baryon_share * baryon_transfer(early, per_mpc) +
         (1 - early.baryon_share) * dark_matter_transfer(early, per_mpc);  // (16)
}

std::vector<std::array<double, 2>> eisenstein_hu_spectrum(LinearUniverse const& universe,
                                                          int last_decade) {
  constexpr int rows_a_decade = 128;  // Enough for a power law to follow the wiggles between rows.
  std::vector<std::array<double, 2>> rows;
  for (int row = -4 * rows_a_decade; row <= last_decade * rows_a_decade; ++row) {
    double const k = std::pow(10, static_cast<double>(row) / rows_a_decade);
    double const transfer = eisenstein_hu_transfer(universe, k);
    rows.push_back({k, std::pow(k, universe.spectral_index) * transfer * transfer});
  }
  double const factor = std::pow(universe.sigma8 / PowerSpectrum(rows).rms_in_spheres(8), 2);
  for (auto& row : rows) row[1] *= factor;
  return rows;
}

}  // namespace infall::models
