#include <cmath>
#include <numbers>

#include "dynamics/background.hpp"
#include "models/cosmological/eisenstein_hu.hpp"
#include "models/cosmological/power_spectrum.hpp"
#include "support/catch.hpp"

namespace infall::models {
namespace {

constexpr LinearUniverse planck{.omega_matter = 0.308,
                                .omega_baryon = 0.0482,
                                .little_h = 0.678,
                                .spectral_index = 0.965,
                                .sigma8 = 0.823};

TEST_CASE("Eisenstein and Hu's transfer function is that of Colossus") {
  // From its modelEisenstein98(k, 0.678, 0.308, 0.0482, 2.7255).
  auto const [k, transfer] = GENERATE(table<double, double>({{0.001, 0.9921803},
                                                             {0.01, 0.7791275},
                                                             {0.05, 0.2707169},
                                                             {0.07, 0.2031058},
                                                             {0.1, 0.1307369},
                                                             {0.2, 0.05490776},
                                                             {1, 0.004674002},
                                                             {10, 8.953058e-5},
                                                             {100, 1.338461e-6}}));
  CAPTURE(k);
  CHECK(eisenstein_hu_transfer(planck, k) == Approx(transfer).epsilon(1e-6));
}

TEST_CASE("The fit's table follows it between rows, and has the stated sigma8") {
  auto const shape = [](double k) {
    return std::pow(k, planck.spectral_index) * std::pow(eisenstein_hu_transfer(planck, k), 2);
  };
  // Evenly in k and on the fit itself, where the table is normalised evenly in ln k.
  constexpr double width = 5e-4;
  double variance = 0;
  for (int panel = 0; panel < 40'000; ++panel) {
    double const k = (panel + 0.5) * width;
    double const window = 3 * (std::sin(8 * k) - 8 * k * std::cos(8 * k)) / std::pow(8 * k, 3);
    variance += shape(k) * std::pow(k * window / std::numbers::pi, 2) / 2 * width;
  }

  PowerSpectrum const spectrum(eisenstein_hu_spectrum(planck));
  for (double const k : {3e-4, 0.033, 0.071, 0.13, 0.19, 0.26, 7.7, 900.0}) {
    CAPTURE(k);
    CHECK(spectrum.at(k) == Approx(shape(k) * 0.823 * 0.823 / variance).epsilon(1e-3));
  }
}

TEST_CASE("Growth to second order has the values of PKDGRAV3's tests") {
  Cosmology const flat{0.32, 0.68, 0, 1};
  // There D tends to a at early times.
  double const today = 1e-4 / linear_growth(flat, 1e-4).factor;
  Growth const growth = linear_growth(flat, 1);
  CHECK(today == Approx(0.79066901).epsilon(1e-7));
  CHECK(-growth.second_factor * today * today == Approx(0.27011339).epsilon(1e-7));
  CHECK(growth.rate == Approx(0.53180137).epsilon(1e-7));
  CHECK(growth.second_rate == Approx(1.07808949).epsilon(1e-7));
}

TEST_CASE("Dark energy with w = -1/3 expands and grows as curvature does") {
  Cosmology const open{0.3, 0, 0, 70};
  Cosmology const flat{0.3, 0.7, 0, 70, -1.0 / 3, 0};
  CHECK(hubble_rate(flat, 0.4) == Approx(hubble_rate(open, 0.4)).epsilon(1e-12));
  CHECK(linear_growth(flat, 0.4).factor == Approx(linear_growth(open, 0.4).factor).epsilon(1e-10));
}

TEST_CASE("Dark energy that evolves obeys the equation of continuity") {
  Cosmology const cosmology{0.3, 0.7, 0, 1, -0.8, -0.5};
  auto const density = [&](double a) {
    return std::pow(hubble_rate(cosmology, a), 2) - 0.3 / std::pow(a, 3);
  };
  CHECK(density(1) == Approx(0.7));
  double const slope =
      std::log(density(0.4 * 1.001) / density(0.4 / 1.001)) / std::log(1.001 * 1.001);
  CHECK(slope == Approx(-3 * (1 - 0.8 - 0.5 * 0.6)).epsilon(1e-5));
}

}  // namespace
}  // namespace infall::models
