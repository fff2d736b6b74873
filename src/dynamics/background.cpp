#include "dynamics/background.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <infall/error.hpp>

namespace infall {
namespace {

/// Over its value today (Linder 2003, PRL 90, 091301).
double dark_energy_density(Cosmology const& cosmology, double a) {
  if (!cosmology.dark_energy_evolves()) return 1;
  return std::pow(a, -3 * (1 + cosmology.w0 + cosmology.wa)) * std::exp(3 * cosmology.wa * (a - 1));
}

/// H / H0.
double relative_rate(Cosmology const& cosmology, double a) {
  double const curvature =
      1 - cosmology.omega_matter - cosmology.omega_lambda - cosmology.omega_radiation;
  double const squared =
      ((cosmology.omega_radiation / a + cosmology.omega_matter) / a + curvature) / (a * a) +
      cosmology.omega_lambda * dark_energy_density(cosmology, a);
  if (a > 0 && squared > 0 && std::isfinite(squared)) return std::sqrt(squared);
  throw InputError(
      fmt::format("this universe does not expand through a = {:.6g}; check --omega-matter, "
                  "--omega-lambda and the times, which are expansion factors",
                  a));
}

/// D and a^2 dD/dt, for H0 = 1, which move as a particle's position and velocity do. Then the same
/// for E, the second order.
struct Mode {
  double size;
  double momentum;
  double second_size;
  double second_momentum;

  [[nodiscard]] Mode plus(Mode const& slope, double span) const {
    return {size + slope.size * span, momentum + slope.momentum * span,
            second_size + slope.second_size * span, second_momentum + slope.second_momentum * span};
  }
};

/// By Runge-Kutta steps in ln a.
Mode evolve(Cosmology const& cosmology, Mode mode, double from, double span, int steps) {
  auto const slope = [&](double s, Mode const& now) {
    double const at = std::exp(s);
    double const rate = relative_rate(cosmology, at);
    return Mode{
        now.momentum / (at * at * rate), 1.5 * cosmology.omega_matter * now.size / (at * rate),
        now.second_momentum / (at * at * rate),
        1.5 * cosmology.omega_matter * (now.second_size - now.size * now.size) / (at * rate)};
  };
  double const h = span / steps;
  for (int step = 0; step < steps; ++step) {
    double const s = from + step * h;
    Mode const k1 = slope(s, mode);
    Mode const k2 = slope(s + h / 2, mode.plus(k1, h / 2));
    Mode const k3 = slope(s + h / 2, mode.plus(k2, h / 2));
    Mode const k4 = slope(s + h, mode.plus(k3, h));
    mode = mode.plus(k1, h / 6).plus(k2, h / 3).plus(k3, h / 3).plus(k4, h / 6);
  }
  return mode;
}

/// From where Meszaros's (1974) solution holds.
Mode growing_mode(Cosmology const& cosmology, double a, int steps = 4096) {
  double const early = 1e-8 * std::min(a, 1.0);
  double const size = early + 2 * cosmology.omega_radiation / (3 * cosmology.omega_matter);
  double const momentum = std::pow(early, 3) * relative_rate(cosmology, early);
  Mode const mode{size, momentum, -3 * size * size / 7, -6 * size * momentum / 7};
  return evolve(cosmology, mode, std::log(early), std::log(a / early), steps);
}

}  // namespace

double hubble_rate(Cosmology const& cosmology, double a) {
  return cosmology.hubble_constant * relative_rate(cosmology, a);
}

double matter_share(Cosmology const& cosmology, double a) {
  return cosmology.omega_matter / (std::pow(a, 3) * std::pow(relative_rate(cosmology, a), 2));
}

void check_dark_energy(Cosmology const& cosmology) {
  double const early = cosmology.w0 + cosmology.wa;
  if (!cosmology.dark_energy_evolves() || (early < 0 && std::isfinite(early))) return;
  throw InputError(fmt::format(
      "--dark-energy is {},{}, but W0 + WA must be negative, or matter would never have dominated",
      cosmology.w0, cosmology.wa));
}

Growth linear_growth(Cosmology const& cosmology, double a) {
  Mode const mode = growing_mode(cosmology, a);
  double const today = growing_mode(cosmology, 1).size;
  double const momentum_per_rate = a * a * relative_rate(cosmology, a);
  return {mode.size / today, mode.momentum / (momentum_per_rate * mode.size),
          mode.second_size / (today * today),
          mode.second_momentum / (momentum_per_rate * mode.second_size)};
}

double Background::coordinate(double time) const {
  if (!cosmology_) return time;
  relative_rate(*cosmology_, time);  // Refuses a time that never comes.
  return std::log(time);
}

double Background::time(double s) const { return cosmology_ ? std::exp(s) : s; }

StepFactors Background::growth_factors(double s, double span) const {
  StepFactors const plain = factors(s, span);
  // The differences below would lose more digits than a short step gains.
  if (!cosmology_ || std::abs(span) < 1e-4) return plain;
  int const steps = 1 + static_cast<int>(64 * std::abs(span));
  Mode const start = growing_mode(*cosmology_, std::exp(s), 512);
  Mode const middle = evolve(*cosmology_, start, s, span / 2, steps);
  Mode const end = evolve(*cosmology_, middle, s + span / 2, span / 2, steps);
  double const hubble = cosmology_->hubble_constant;
  double const pull = 1.5 * cosmology_->omega_matter * hubble;
  double const drift = (end.size - start.size) / (hubble * middle.momentum);
  return {(middle.momentum - start.momentum) / (pull * start.size), drift,
          (end.momentum - middle.momentum) / (pull * end.size), drift / plain.drift};
}

double Background::rate_scale(double s) const {
  if (!cosmology_) return 1;
  double const a = std::exp(s);
  return 1 / (std::pow(a, 3) * std::pow(hubble_rate(*cosmology_, a), 2));
}

double Background::integral(int power, double s, double span) const {
  if (!cosmology_) return span;
  // Three-point Gauss-Legendre, on panels short enough for an error near rounding.
  constexpr std::array nodes{-0.7745966692414834, 0.0, 0.7745966692414834};
  constexpr std::array weights{5.0 / 18, 8.0 / 18, 5.0 / 18};
  int const panels = 1 + static_cast<int>(32 * std::abs(span));
  double const width = span / panels;
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      double const a = std::exp(s + width * (panel + 0.5 + 0.5 * nodes[k]));
      sum += weights[k] / ((power == 1 ? a : a * a) * hubble_rate(*cosmology_, a));
    }
  }
  return sum * width;
}

}  // namespace infall
