#include <fmt/ranges.h>

#include <cmath>

#include "dynamics/background.hpp"
#include "io/refuse.hpp"
#include "io/table/power_table.hpp"
#include "io/units.hpp"
#include "models/cosmological/eisenstein_hu.hpp"
#include "models/cosmological/lattice.hpp"
#include "setup/models/start.hpp"
#include "setup/units.hpp"

namespace infall::setup {
namespace {

/// Planck Collaboration (2020, A&A 641, A6), with BAO.
constexpr models::LinearUniverse planck{.omega_matter = 0.3111,
                                        .omega_baryon = 0.049,
                                        .little_h = 0.6766,
                                        .spectral_index = 0.9665,
                                        .sigma8 = 0.8102};

NamedUnits start_units() { return units_called("gadget-mpc"); }

bool uses_fit(IcSettings const& settings) {
  return settings.model == "box" && settings.spectrum.empty();
}

void default_to_planck(IcSettings& settings, Notes& notes) {
  std::vector<std::string> taken;
  auto const settle = [&](std::optional<double>& setting, char const* flag, double value) {
    if (!setting) taken.push_back(fmt::format("{} {}", flag, setting.emplace(value)));
  };
  settle(settings.omega_matter, "--omega-matter", planck.omega_matter);
  settle(settings.omega_baryon, "--omega-baryon", planck.omega_baryon);
  settle(settings.little_h, "--little-h", planck.little_h);
  settle(settings.spectral_index, "--spectral-index", planck.spectral_index);
  settle(settings.sigma8, "--sigma8", planck.sigma8);
  if (taken.empty()) return;
  notes.add("note: the spectrum is Eisenstein and Hu's fit, with Planck 2018's {}",
            fmt::join(taken, " "));
}

/// Also settles the redshift.
Cosmology settled_cosmology(IcSettings& settings, Notes& notes) {
  if (uses_fit(settings)) default_to_planck(settings, notes);
  if (settings.omega_matter.value_or(0) <= 0) io::refuse("give a positive --omega-matter");
  if (settings.omega_radiation.value_or(0) < 0) io::refuse("--omega-radiation is negative");
  if (settings.little_h.value_or(1) <= 0) io::refuse("--little-h must be positive");
  settings.redshift = settings.redshift.value_or(49);
  if (*settings.redshift < 0) io::refuse("the redshift of the start must be 0 or more");
  double const radiation = settings.omega_radiation.value_or(0);
  settings.omega_lambda = settings.omega_lambda.value_or(1 - *settings.omega_matter - radiation);
  Cosmology cosmology{*settings.omega_matter, *settings.omega_lambda, radiation,
                      io::hubble_constant_in(*start_units().in_cgs)};
  settings.state_dark_energy(cosmology);
  return cosmology;
}

models::Lattice settled_lattice(IcSettings& settings, Notes& notes) {
  auto const side = static_cast<std::uint64_t>(std::llround(std::cbrt(*settings.count)));
  if (side * side * side != *settings.count) {
    io::refuse(
        "{} fills a lattice, so -n counts all particles and must be a cube, such as {} = {}^3",
        settings.model, side * side * side, side);
  }
  if (settings.box.size() != 1 || settings.box[0] <= 0) {
    io::refuse("give --box, the one side of a cubic box in Mpc/h");
  }
  Cosmology const cosmology = settled_cosmology(settings, notes);
  return {side, settings.box[0], 1 / (1 + *settings.redshift), cosmology,
          start_units().gravitational_constant};
}

models::PowerSpectrum fitted_spectrum(IcSettings const& settings) {
  models::LinearUniverse const universe{*settings.omega_matter, *settings.omega_baryon,
                                        *settings.little_h, *settings.spectral_index,
                                        *settings.sigma8};
  if (universe.omega_baryon <= 0 || universe.omega_baryon >= universe.omega_matter) {
    io::refuse("--omega-baryon is {}, but must be above 0 and below --omega-matter",
               universe.omega_baryon);
  }
  if (universe.little_h > 2)
    io::refuse("--little-h is H0 over 100 km/s/Mpc, as in 0.7, not {}", universe.little_h);
  if (universe.spectral_index <= -3 || universe.spectral_index > 3) {
    io::refuse("--spectral-index must be above -3 and at most 3");
  }
  return models::PowerSpectrum(models::eisenstein_hu_spectrum(universe));
}

/// In linear theory today.
models::PowerSpectrum settled_spectrum(IcSettings const& settings, Cosmology const& cosmology,
                                       Communicator const& ranks, Notes& notes) {
  if (settings.sigma8.value_or(1) <= 0) io::refuse("--sigma8 must be positive");
  if (uses_fit(settings)) return fitted_spectrum(settings);
  if (settings.spectrum.empty()) io::refuse("give --spectrum, a table of k and P(k)");
  if (settings.omega_baryon || settings.spectral_index) {
    io::refuse(
        "--omega-baryon and --spectral-index are for the built-in spectrum, not a --spectrum "
        "table");
  }
  auto const [rows, redshift] =
      io::together(ranks, [&] { return io::read_power_table(settings.spectrum); });
  models::PowerSpectrum spectrum(rows);
  if (settings.model == "box" && redshift > 0) {
    spectrum.scale(std::pow(linear_growth(cosmology, 1 / (1 + redshift)).factor, -2));
    notes.add("note: the table is for z = {}, and is brought to today by the linear growth",
              redshift);
  }
  double const sigma8 = spectrum.rms_in_spheres(8);
  notes.lines.push_back(fmt::format("the spectrum has sigma8 = {:.4g}", sigma8));
  if (settings.sigma8) spectrum.scale(std::pow(*settings.sigma8 / sigma8, 2));
  return spectrum;
}

}  // namespace

std::vector<std::array<double, 2>> linear_spectrum(IcSettings& settings, Notes& notes) {
  settings.model = "box";
  Cosmology const cosmology = settled_cosmology(settings, notes);
  models::PowerSpectrum spectrum = settled_spectrum(settings, cosmology, {}, notes);
  settings.sigma8 = spectrum.rms_in_spheres(8);
  spectrum.scale(std::pow(linear_growth(cosmology, 1 / (1 + *settings.redshift)).factor, 2));
  return spectrum.rows();
}

Snapshot cosmological_start(IcSettings& settings, Communicator const& ranks, Notes& notes,
                            io::Facts& facts) {
  models::Lattice const lattice = settled_lattice(settings, notes);
  Snapshot snapshot{.time = lattice.expansion,
                    .gravitational_constant = lattice.gravitational_constant,
                    .box = Vector3{lattice.box, lattice.box, lattice.box},
                    .cosmological = true,
                    .cosmology = lattice.cosmology,
                    .little_h = settings.little_h,
                    .units = start_units().in_cgs};
  if (settings.model == "pancake") {
    snapshot.particles = models::pancake(lattice, ranks);
    return snapshot;
  }
  if (settings.model == "box") settings.lpt = settings.lpt.value_or(2);
  std::uint64_t const order = settings.lpt.value_or(1);
  if (order != 1 && order != 2) io::refuse("--lpt is 1 or 2, not {}", order);
  models::PowerSpectrum const spectrum =
      settled_spectrum(settings, lattice.cosmology, ranks, notes);
  snapshot.particles = models::gaussian_start(
      lattice, spectrum, {*settings.seed, settings.fixed_amplitudes, settings.paired_phases},
      static_cast<int>(order), ranks);

  Growth const growth = linear_growth(lattice.cosmology, lattice.expansion);
  facts.insert(facts.end(), {{"sigma8", spectrum.rms_in_spheres(8)},
                             {"growth.first", growth.factor},
                             {"growth.first_rate", growth.rate},
                             {"growth.second", growth.second_factor},
                             {"growth.second_rate", growth.second_rate}});
  return snapshot;
}

}  // namespace infall::setup
