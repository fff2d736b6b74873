#include <cmath>
#include <numbers>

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

}  // namespace
}  // namespace infall::models
