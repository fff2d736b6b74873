#include "setup/analysis/snapshot.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "io/units.hpp"
#include "setup/gravity.hpp"
#include "setup/values/quantity.hpp"

namespace infall::setup {
namespace {

/// As in "Mpc" or "1e+10 Msun". Codes' constants differ in the fourth digit.
std::string multiple_of(double size, char const* name) {
  size = rounded(size, 1, 1e-3);
  return size == 1 ? name : fmt::format("{:.6g} {}", size, name);
}

std::string length_name(double cm) {
  double const kpc = cm / io::kiloparsec;
  if (kpc > 990) return multiple_of(kpc / 1e3, "Mpc");
  return kpc > 0.99 ? multiple_of(kpc, "kpc") : multiple_of(kpc * 1e3, "pc");
}

void add_units(io::Facts& facts, Snapshot const& snapshot) {
  if (!snapshot.units) {
    facts.emplace_back("units", "those of the input (none are stated)");
    return;
  }
  auto const [length, mass, velocity] = *snapshot.units;
  std::string const per_h = snapshot.cosmological && !snapshot.units_without_h ? "/h" : "";
  facts.insert(facts.end(), {{"length_unit", length_name(length) + per_h},
                             {"mass_unit", multiple_of(mass / io::solar_mass, "Msun") + per_h},
                             {"velocity_unit", multiple_of(velocity / io::kilometre, "km/s")},
                             {"length_in_cm", length},
                             {"mass_in_g", mass},
                             {"velocity_in_cm_per_s", velocity}});
}

}  // namespace

void settle_analysis_box(Snapshot& snapshot, AnalysisSettings const& settings, Notes& notes) {
  if (!settings.box.empty()) {
    snapshot.box = box_of(settings.box);
    return;
  }
  bool const is_periodic = snapshot.periodic.value_or(snapshot.cosmological);
  // Whoever gives a snapshot in memory has seen its box.
  if (snapshot.box && !(is_periodic && settings.input.empty())) {
    notes.add("note: the file states a box of {}, which is {}", fmt::join(*snapshot.box, " x "),
              is_periodic ? "taken as periodic; --box 0 opens it"
                          : "not used: boundaries are open without --box");
  }
  if (!is_periodic) snapshot.box.reset();
}

io::Facts facts_of(Snapshot const& snapshot) {
  io::Facts facts{{"time", snapshot.time}};
  if (snapshot.cosmological) facts.emplace_back("redshift", 1 / snapshot.time - 1);
  add_units(facts, snapshot);
  if (snapshot.box) {
    auto const [x, y, z] = *snapshot.box;
    facts.insert(facts.end(), {{"box_x", x}, {"box_y", y}, {"box_z", z}});
  }
  if (!snapshot.cosmological) return facts;
  if (auto const& stated = snapshot.cosmology) {
    facts.insert(facts.end(), {{"omega_matter", stated->omega_matter},
                               {"omega_lambda", stated->omega_lambda},
                               {"omega_radiation", stated->omega_radiation},
                               {"w0", stated->w0},
                               {"wa", stated->wa}});
  }
  if (snapshot.little_h) facts.emplace_back("little_h", *snapshot.little_h);
  return facts;
}

}  // namespace infall::setup
