#include "setup/models/galaxy.hpp"

#include <fmt/ranges.h>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"

namespace infall::setup {
namespace {

/// The entries of --disc, --bulge or --halo.
class PartReader {
 public:
  PartReader(char const* option, io::Entries const& entries, std::vector<std::string> const& keys,
             UnitsInForce const& units)
      : option_(option), entries_(&entries), units_(&units) {
    for (auto const& entry : entries) {
      if (std::ranges::count(keys, entry.first) > 0) continue;
      io::refuse("{} takes {}, not {}{}", option, fmt::join(keys, ", "), io::in_quotes(entry.first),
                 suggestion(entry.first, keys));
    }
  }

  [[nodiscard]] bool has(char const* key) const { return entries_->contains(key); }

  /// In multiples of `unit`, as `usual` and the limits are. A mass may be 0 besides.
  [[nodiscard]] double value(char const* key, Powers of, double unit, double usual, double least,
                             double most) const {
    std::string const label = fmt::format("{}: {}", option_, key);
    double const number =
        has(key) ? number_of(entries_->at(key), of, *units_, label) / unit : usual;
    if ((number >= least && number <= most) || (number == 0 && of == powers::mass)) return number;
    io::refuse("{} is {:.6g}; beside the rest it must be from {:.3g} to {:.3g}", label,
               number * unit, least * unit, most * unit);
  }

 private:
  char const* option_;
  io::Entries const* entries_;
  UnitsInForce const* units_;
};

// The range of the models' tables, in the disc's units.
constexpr double least_length = 0.01;
constexpr double most_length = 1e4;
constexpr double mass_range = 1e6;

models::Spheroid hernquist_of(PartReader const& part, ModelUnits const& units, double usual_mass,
                              double usual_scale) {
  models::Spheroid sphere;
  sphere.mass =
      part.value("mass", powers::mass, units.mass, usual_mass, 1 / mass_range, mass_range);
  sphere.scale =
      part.value("scale", powers::length, units.length, usual_scale, least_length, most_length);
  sphere.cutoff = part.value("cutoff", powers::length, units.length,
                             std::min(100 * sphere.scale, most_length), sphere.scale, most_length);
  return sphere;
}

models::Spheroid halo_of(PartReader const& part, ModelUnits const& model,
                         IcSettings const& settings, UnitsInForce const& units) {
  constexpr double usual_mass = 30;
  if (part.has("mass") || part.has("scale") || part.has("cutoff")) {
    if (part.has("m200") || part.has("concentration") || part.has("r200")) {
      io::refuse("--halo takes m200 and concentration for NFW, or mass and scale for Hernquist");
    }
    return hernquist_of(part, model, usual_mass, 10);
  }
  double const mass =
      part.value("m200", powers::mass, model.mass, usual_mass, 1 / mass_range, mass_range);
  if (mass == 0) return {};
  double const usual_radius =
      units.system
          ? radius_200(mass * model.mass, settings.little_h, units, "--halo") / model.length
          : 70 * std::cbrt(mass / usual_mass);
  double const radius =
      part.value("r200", powers::length, model.length, usual_radius, 1, most_length);
  return {models::Spheroid::Kind::nfw, mass,
          radius / part.value("concentration", {}, 1, 12, 1, 100), radius};
}

/// Those that are not given share the rest, in their usual proportions.
std::array<double, 3> shares_of(std::array<PartReader const*, 3> const& parts,
                                std::array<double, 3> const& masses) {
  constexpr std::array usual{0.62, 0.23, 0.15};
  std::array<double, 3> shares{};
  double given = 0;
  double open = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    if (masses.at(k) == 0) continue;
    shares.at(k) = parts.at(k)->value("share", {}, 1, usual.at(k), 1e-6, 1);
    (parts.at(k)->has("share") ? given : open) += shares.at(k);
  }
  if (open > 0 ? given >= 1 : std::abs(given - 1) > 1e-6) {
    io::refuse("the parts' shares of the particles add up to {:.6g}; give {}", given,
               open > 0 ? "less than 1, which leaves some for the others" : "1");
  }
  for (std::size_t k = 0; k < 3; ++k) {
    if (masses.at(k) > 0) shares.at(k) *= parts.at(k)->has("share") ? 1 : (1 - given) / open;
    if (open == 0) shares.at(k) /= given;
  }
  return shares;
}

}  // namespace

SizedGalaxy galaxy_of(IcSettings const& settings, UnitsInForce const& units) {
  PartReader const disc("--disc", settings.disc,
                        {"mass", "scale", "height", "toomre-q", "dispersion-scale", "share"},
                        units);
  PartReader const bulge("--bulge", settings.bulge, {"mass", "scale", "cutoff", "share"}, units);
  PartReader const halo(
      "--halo", settings.halo,
      {"m200", "concentration", "r200", "mass", "scale", "cutoff", "share", "mass-range"}, units);
  auto const usual = [&](char const* text, Powers of) {
    return units.system ? number_of(text, of, units, "--disc") : 1;
  };
  ModelUnits const model{
      disc.value("scale", powers::length, 1, usual("3kpc", powers::length), 1e-90, 1e90),
      disc.value("mass", powers::mass, 1, usual("3.5e10Msun", powers::mass), 1e-90, 1e90)};
  if (model.mass == 0) io::refuse("--disc needs a mass; for a halo alone, make nfw or hernquist");

  models::Galaxy galaxy;
  galaxy.disc.height = disc.value("height", powers::length, model.length, 0.15, 0.02, 1);
  galaxy.disc.toomre_q = disc.value("toomre-q", {}, 1, 1.6, 0.1, 10);
  galaxy.disc.dispersion_scale =
      disc.value("dispersion-scale", powers::length, model.length, 2, 1.5, most_length);
  galaxy.disc.softening =
      std::min(0.05 * std::cbrt(1e6 / static_cast<double>(*settings.count)), galaxy.disc.height);
  galaxy.bulge = hernquist_of(bulge, model, 0.25, 0.3);
  galaxy.halo = halo_of(halo, model, settings, units);
  galaxy.halo_mass_range = halo.value("mass-range", {}, 1, 32, 1, 1024);
  galaxy.shares = shares_of({&halo, &disc, &bulge}, {galaxy.halo.mass, 1, galaxy.bulge.mass});
  return {galaxy, model};
}

models::Encounter encounter_of(ModelSettings const& settings) {
  models::Encounter encounter;
  double const ratio = settings.mass_ratio.value_or(1);
  if (ratio < 1e-3 || ratio > 1e3) io::refuse("--mass-ratio must be from 0.001 to 1000");
  encounter.mass_ratio = std::min(ratio, 1 / ratio);
  encounter.eccentricity = settings.eccentricity.value_or(1);
  if (encounter.eccentricity < 0) io::refuse("--eccentricity must be 0 or more");
  if (settings.tilts.empty()) return encounter;
  if (settings.tilts.size() != 2) io::refuse("--tilts needs two angles in degrees, as in 10,40");
  encounter.tilts = {settings.tilts[0], settings.tilts[1]};
  return encounter;
}

void settle_orbit(models::Encounter& encounter, ModelSettings const& settings, double length) {
  if (settings.pericentre) encounter.pericentre = *settings.pericentre / length;
  double const nearest = encounter.pericentre;
  double const e = encounter.eccentricity;
  if (nearest <= 0) io::refuse("--pericentre must be positive");
  double const furthest = e < 1 ? nearest * (1 + e) / (1 - e) : HUGE_VAL;
  encounter.separation = settings.separation ? *settings.separation / length
                                             : std::clamp(encounter.separation, nearest, furthest);
  if (encounter.separation < nearest * (1 - 1e-9) || encounter.separation > furthest * (1 + 1e-9)) {
    io::refuse("--separation is {:.6g}, but the orbit goes from {:.6g} to {:.6g}",
               *settings.separation, nearest * length, furthest * length);
  }
}

}  // namespace infall::setup
