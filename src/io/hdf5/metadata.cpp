#include "io/hdf5/metadata.hpp"

#include <cmath>

#include "io/expansion.hpp"
#include "io/external_text.hpp"
#include "io/hdf5/attributes.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/stated_physics.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

/// Its starts for GADGET and AREPO state no units, but it has only one set. The second attribute
/// is MUSIC's too, whose units the user chooses.
bool is_from_monofonic(h5::Handle const& file) {
  return h5::has_attribute(file, "ICs_parameters", "LPT Order") ||
         h5::read_text(file, "ICs_parameters", "Code").value_or("").ends_with("monofonIC") ||
         (find_any(file, {"suggested_pmgrid"}) && !find_any(file, {"Music_levelmin"}));
}

std::optional<UnitSystem> find_units(h5::Handle const& file, Code code) {
  if (h5::read_number(file, "Units", "Nominal").value_or(0) != 0) return std::nullopt;
  if (auto const swift = read_swift_units(file, "Units"); swift && code == Code::swift)
    return swift;
  auto const length = find_positive(file, {"UnitLength_in_cm", "UnitLength_In_CGS"});
  auto const mass = find_positive(file, {"UnitMass_in_g", "UnitMass_In_CGS"});
  auto const speed = find_positive(file, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  if (length && mass && speed) return UnitSystem{*length, *mass, *speed};
  if (is_from_monofonic(file)) return UnitSystem{1e3 * kiloparsec, 1e10 * solar_mass, kilometre};
  return std::nullopt;
}

std::optional<double> find_gravitational_constant(h5::Handle const& file,
                                                  std::optional<UnitSystem> const& units) {
  if (auto const own = h5::read_number(file, "Infall", "GravitationalConstant")) return own;
  if (auto const swift = h5::read_number(file, "PhysicalConstants/InternalUnits", "newton_G")) {
    auto const [length, mass, velocity] = swift_internal_units(file);
    return *swift * length * velocity * velocity / mass;
  }
  // GIZMO misspells the name.
  if (auto const stated =
          find_positive(file, {"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits",
                               "Gravitational_Constant_In_Code_Units"})) {
    return stated;
  }
  if (!units) return std::nullopt;
  return gravitational_constant_in(*units);
}

void read_gadget_expansion(h5::Handle const& file, Snapshot& snapshot) {
  GadgetExpansion header{
      .redshift = h5::read_number(file, "Header", "Redshift").value_or(0),
      .omega_matter = find_positive(file, {"Omega0", "Omega_Matter"}).value_or(0),
      .omega_lambda = find_any(file, {"OmegaLambda", "Omega_Lambda"}).value_or(0),
      .little_h = find_positive(file, {"HubbleParam"}).value_or(0)};
  if (auto const flag = find_any(file, {"ComovingIntegrationOn"})) header.comoving = *flag != 0;
  describe_expansion(snapshot, header);
  if (!snapshot.cosmology) return;
  snapshot.cosmology->omega_radiation =
      find_positive(file, {"Omega_Radiation", "OmegaRadiation"}).value_or(0);
  // GADGET-4 states it, and need not have h in its units.
  if (auto const rate = find_positive(file, {"Hubble"}))
    snapshot.cosmology->hubble_constant = *rate;
}

/// Unset unless the file is cosmological. SWIFT ignores the time of a start, and MUSIC writes the
/// redshift as its scale factor.
std::optional<double> swift_expansion_factor(h5::Handle const& file, double time) {
  auto is_cosmological = h5::read_number(file, "Cosmology", "Cosmological run");
  if (!is_cosmological)
    is_cosmological = h5::read_number(file, "Policy", "cosmological integration");
  if (is_cosmological) {
    if (*is_cosmological == 0) return std::nullopt;
    return find_any(file, {"Scale-factor"}).value_or(0);
  }
  auto const redshift = find_positive(file, {"Redshift"});
  if (!redshift) return std::nullopt;
  return std::abs(time * (1 + *redshift) - 1) < 1e-6 ? time : 1 / (1 + *redshift);
}

void read_swift_expansion(h5::Handle const& file, Snapshot& snapshot) {
  auto const expansion = swift_expansion_factor(file, snapshot.time);
  if (!expansion) return;
  snapshot.time = *expansion;
  double const parts =
      find_any(file, {"Omega_cdm"}).value_or(0) + find_any(file, {"Omega_b"}).value_or(0);
  describe_expansion(snapshot,
                     {.omega_matter = find_positive(file, {"Omega_m", "Omega0"}).value_or(parts),
                      .omega_lambda = find_any(file, {"Omega_lambda", "OmegaLambda"}).value_or(0),
                      .little_h = find_positive(file, {"h", "HubbleParam"}).value_or(0),
                      .comoving = true});
  if (!snapshot.cosmology) return;
  snapshot.cosmology->omega_radiation = find_positive(file, {"Omega_r"}).value_or(0);
  if (auto const rate = find_positive(file, {"H0 [internal units]"})) {
    InternalUnits const internal = swift_internal_units(file);
    snapshot.cosmology->hubble_constant = *rate * internal.velocity / internal.length;
  }
}

/// The header has only what other programs should see.
void read_own_expansion(h5::Handle const& file, Snapshot& snapshot) {
  snapshot.cosmological = h5::read_number(file, "Infall", "Cosmological").value_or(0) != 0;
  snapshot.velocity_factor = velocity_factor(snapshot, VelocityConvention::gadget);
  snapshot.little_h = h5::read_number(file, "Infall", "LittleH");
  snapshot.units_without_h = h5::read_number(file, "Infall", "UnitsWithoutH").value_or(0) != 0;
  if (auto const stated = h5::read_numbers(file, "Infall", "Cosmology"); stated.size() == 4) {
    snapshot.cosmology = {stated[0], stated[1], stated[2], stated[3]};
  }
}

/// Version 0.1.0 stated these only among the settings that it recorded. It wrote a kernel beside a
/// box only if the gravity was periodic.
void read_recorded_physics(h5::Handle const& file, Snapshot& snapshot) {
  char const* const settings = "Infall/Settings";
  if (snapshot.box && (snapshot.kernel || h5::has_attribute(file, settings, "box"))) {
    snapshot.periodic = true;
  }
  if (auto const redshift = read_setting(file, settings, "physical-softening")) {
    snapshot.physical_softening_from = 1 / (1 + *redshift);
  }
  snapshot.external_fields =
      parse_externals(h5::read_text(file, settings, "external").value_or(""), "its external field");
}

void read_own_physics(h5::Handle const& file, Snapshot& snapshot) {
  if (auto const w = h5::read_numbers(file, "Infall", "DarkEnergy");
      snapshot.cosmology && w.size() == 2) {
    snapshot.cosmology->w0 = w[0];
    snapshot.cosmology->wa = w[1];
  }
  auto const periodic = h5::read_number(file, "Infall", "Periodic");
  if (!periodic) return read_recorded_physics(file, snapshot);
  if (*periodic >= 0) snapshot.periodic = *periodic > 0;
  snapshot.physical_softening_from = h5::read_number(file, "Infall", "PhysicalSofteningFrom");
  snapshot.external_fields = parse_externals(
      h5::read_text(file, "Infall", "ExternalFields").value_or(""), "its external field");
  snapshot.is_collisionless = h5::read_number(file, "Infall", "Collisionless").value_or(0) != 0;
  snapshot.unsupported_physics = h5::read_text(file, "Infall", "UnsupportedPhysics").value_or("");
}

std::optional<Vector3> find_box(h5::Handle const& file) {
  for (char const* group : {"Infall", "Header", "Parameters"}) {
    std::vector<double> const sides = h5::read_numbers(file, group, "BoxSize");
    if (sides.empty()) continue;
    if (!(sides[0] > 0)) break;
    if (sides.size() == 3) return Vector3{sides[0], sides[1], sides[2]};
    return Vector3{sides[0], sides[0], sides[0]};
  }
  return std::nullopt;
}

template <class Enum>
std::optional<Enum> read_choice(h5::Handle const& file, char const* name) {
  auto const text = h5::read_text(file, "Infall", name);
  if (!text) return std::nullopt;
  auto const value = named<Enum>(*text);
  if (!value) refuse("the {} {} is unknown to this version of Infall", name, in_quotes(*text));
  return value;
}

}  // namespace

Snapshot read_hdf5_metadata(h5::Handle const& file) {
  auto const version = h5::read_number(file, "Infall", "FormatVersion");
  if (version && *version > snapshot_format_version) {
    refuse("the snapshot has format version {}, and this Infall reads up to {}; use a newer one",
           *version, snapshot_format_version);
  }
  Code const code = code_of(file);
  std::optional<UnitSystem> const units = find_units(file, code);
  // GIZMO's particles are in units over h, but the units that it states have been divided by h.
  Snapshot snapshot{.time = h5::read_number(file, "Header", "Time").value_or(0),
                    .gravitational_constant = find_gravitational_constant(file, units),
                    .kernel = read_choice<Kernel>(file, "Kernel"),
                    .pair_softening = read_choice<PairSoftening>(file, "PairSoftening"),
                    .box = find_box(file),
                    .units = units,
                    .units_without_h = units && (code == Code::swift || code == Code::gizmo),
                    .format = "hdf5",
                    .stores_peculiar_velocities = code == Code::swift};
  if (code == Code::infall) {
    read_own_expansion(file, snapshot);
  } else if (code == Code::swift) {
    read_swift_expansion(file, snapshot);
  } else {
    read_gadget_expansion(file, snapshot);
  }
  if (h5::exists(file, "Infall")) {
    read_own_physics(file, snapshot);
  } else {
    read_stated_physics(file, code, snapshot);
    snapshot.is_collisionless = true;
  }
  return snapshot;
}

}  // namespace infall::io
