#include "dynamics/fields/dispersion.hpp"

namespace infall {
namespace {

/// Each with its derivatives by ln r. The first is 4 pi G rho.
struct Stratum {
  Jet density = 0;
  Jet weight = 0;  ///< That times r g, which is minus the slope of the pressure.
};

Stratum stratum_at(std::span<FieldPart const> parts, double log_radius) {
  Triple<double> const x = Triple<double>{0.5, 0.5, std::numbers::sqrt2 / 2} * std::exp(log_radius);
  Triple<Jet> const outwards = jets_of(x, x, x);
  Jet density = 0;
  Jet circular = 0;
  for (FieldPart const& part : parts) {
    density = density + part.shape.laplacian(outwards);
    circular = circular - dot(part.shape.at(outwards).acceleration, outwards);
  }
  return {density, density * circular};
}

}  // namespace

DispersionTable dispersions_of(std::span<FieldPart const> parts) {
  constexpr double margin = 16;  // In ln r, on either side of the parts' sizes.
  double least = HUGE_VAL;
  double most = 0;
  for (FieldPart const& part : parts) {
    if (part.shape.size() > 0) least = std::min(least, part.shape.size());
    most = std::max(most, part.shape.size());
  }
  // A body without a scale has one dispersion.
  if (most == 0) least = most = 1;
  DispersionTable table{std::log(least) - margin, {}};
  std::vector<Stratum> strata;
  for (int k = 0; k * dispersion_spacing < std::log(most / least) + 2 * margin; ++k) {
    Stratum const here = stratum_at(parts, table.least_log_radius + k * dispersion_spacing);
    bool const is_matter = here.density.value > 0 && std::isnormal(here.weight.value) &&
                           here.weight.value > 0 && here.weight.first > -50 * here.weight.value;
    if (!is_matter && !strata.empty()) break;
    if (is_matter) {
      strata.push_back(here);
    } else {
      table.least_log_radius += dispersion_spacing;
      if (table.least_log_radius > std::log(most) + margin) return table;
      --k;
    }
  }

  // Beyond the table, the weight falls as a power of the radius.
  Jet const& outermost = strata.back().weight;
  double pressure = outermost.value / std::max(-outermost.first / outermost.value, 1.0);
  table.rows.resize(strata.size());
  for (std::size_t k = strata.size(); k-- > 0;) {
    auto const& [density, weight] = strata[k];
    if (k + 1 < strata.size()) {
      constexpr double h = dispersion_spacing;
      Jet const& outer = strata[k + 1].weight;
      pressure += h * ((weight.value + outer.value) / 2 + h * (weight.first - outer.first) / 10 +
                       h * h * (weight.second + outer.second) / 120);
    }
    table.rows[k] = {std::log(pressure / density.value),
                     -weight.value / pressure - density.first / density.value};
  }
  return table;
}

}  // namespace infall
