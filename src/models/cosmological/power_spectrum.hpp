#pragma once

#include <array>
#include <vector>

namespace infall::models {

/// P(k), as a power law between each two rows of a table.
class PowerSpectrum {
 public:
  /// At least two rows of positive k and P(k), with k rising.
  explicit PowerSpectrum(std::vector<std::array<double, 2>> const& rows);

  [[nodiscard]] double at(double k) const;
  [[nodiscard]] std::vector<std::array<double, 2>> rows() const;
  /// Of the density contrast, from the modes that the table covers.
  [[nodiscard]] double rms_in_spheres(double radius) const;
  /// Throws InputError unless the table reaches from `low` to `high`.
  void check_covers(double low, double high) const;
  void scale(double factor);

 private:
  std::vector<double> log_k_;
  std::vector<double> log_power_;
};

}  // namespace infall::models
