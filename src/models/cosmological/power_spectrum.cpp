#include "models/cosmological/power_spectrum.hpp"

#include <fmt/format.h>

#include <cmath>
#include <infall/error.hpp>
#include <numbers>

#include "models/interpolate.hpp"

namespace infall::models {

PowerSpectrum::PowerSpectrum(std::vector<std::array<double, 2>> const& rows) {
  for (auto const& [k, power] : rows) {
    log_k_.push_back(std::log(k));
    log_power_.push_back(std::log(power));
  }
}

double PowerSpectrum::at(double k) const {
  return std::exp(interpolate(log_k_, log_power_, std::log(k)));
}

std::vector<std::array<double, 2>> PowerSpectrum::rows() const {
  std::vector<std::array<double, 2>> rows(log_k_.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = {std::exp(log_k_[row]), std::exp(log_power_[row])};
  return rows;
}

double PowerSpectrum::rms_in_spheres(double radius) const {
  constexpr int panels = 1 << 16;
  double const width = (log_k_.back() - log_k_.front()) / panels;
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    double const k = std::exp(log_k_.front() + (panel + 0.5) * width);
    double const x = k * radius;
    double const window = x < 1e-3 ? 1 : 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
    sum += k * k * k * at(k) * window * window;
  }
  return std::sqrt(sum * width / 2) / std::numbers::pi;
}

void PowerSpectrum::check_covers(double low, double high) const {
  if (log_k_.front() <= std::log(low) && std::log(high) <= log_k_.back()) return;
  throw InputError(fmt::format(
      "--spectrum has k from {:.4g} to {:.4g}, but this --box and -n need {:.4g} to {:.4g} h/Mpc; "
      "extend the table",
      std::exp(log_k_.front()), std::exp(log_k_.back()), low, high));
}

void PowerSpectrum::scale(double factor) {
  for (double& log_power : log_power_) log_power += std::log(factor);
}

}  // namespace infall::models
