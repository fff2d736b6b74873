#include <fmt/format.h>

#include <cmath>
#include <span>

#include "analysis/pictures/picture.hpp"

namespace infall::analysis {
namespace {

struct NamedSize {
  char const* name;
  double cgs;
};

constexpr double parsec = 3.0856775814913673e18;
constexpr double solar_mass = 1.98841e33;
constexpr double year = 3.15576e7;
constexpr std::array<NamedSize, 6> lengths{{{"Mpc", 1e6 * parsec},
                                            {"kpc", 1e3 * parsec},
                                            {"pc", parsec},
                                            {"au", 1.495978707e13},
                                            {"km", 1e5},
                                            {"cm", 1}}};
constexpr std::array<NamedSize, 4> durations{
    {{"Gyr", 1e9 * year}, {"Myr", 1e6 * year}, {"yr", year}, {"s", 1}}};

/// The largest unit that is not far above `size`.
NamedSize const& suiting(std::span<NamedSize const> units, double size) {
  for (NamedSize const& unit : units) {
    if (size >= 0.1 * unit.cgs) return unit;
  }
  return units.back();
}

std::string time_label(Epoch const& epoch) {
  if (epoch.cosmological && epoch.time > 0) {
    // Rounded first, so that the end of a run is not at -0.00.
    return fmt::format("z = {:.2f}", std::round(100 * (1 / epoch.time - 1)) / 100 + 0.0);
  }
  if (!epoch.units || epoch.time == 0) return fmt::format("t = {:.6g}", epoch.time);
  double const seconds = epoch.time * epoch.units->length_in_cm / epoch.units->velocity_in_cm_per_s;
  NamedSize const& unit = suiting(durations, std::abs(seconds));
  return fmt::format("t = {:.4g} {}", seconds / unit.cgs, unit.name);
}

}  // namespace

Legend legend_for(Epoch const& epoch, Frame const& frame) {
  Legend legend{time_label(epoch)};
  if (!epoch.units) return legend;
  double const cm = epoch.units->length_in_cm;
  NamedSize const& length = suiting(lengths, frame.width * cm / 50);
  legend.length = {
      fmt::format("{}{}{}", epoch.cosmological ? "c" : "", length.name, epoch.over_h ? "/h" : ""),
      cm / length.cgs};
  double const grams_per_area = epoch.units->mass_in_g / cm / cm;
  if (length.cgs < parsec) {
    legend.density = {"g/cm{2}", grams_per_area};
  } else {
    legend.density = {epoch.cosmological ? "M@/cpc{2}" : "M@/pc{2}",
                      grams_per_area * (parsec * parsec / solar_mass)};
  }
  if (epoch.over_h) legend.density.name.insert(0, "h ");
  return legend;
}

}  // namespace infall::analysis
