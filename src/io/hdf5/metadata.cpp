#include "io/hdf5/metadata.hpp"

#include <cmath>

#include "io/expansion.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

using Names = std::initializer_list<char const*>;

/// The first value under one of `names` that `is_wanted`, in the groups where the codes keep them.
template <class Predicate>
std::optional<double> find_value(h5::Handle const& file, Names names, Predicate is_wanted) {
  for (char const* group : {"Header", "Parameters", "Units", "Cosmology"}) {
    for (char const* name : names) {
      auto const value = h5::read_number(file, group, name);
      if (value && std::isfinite(*value) && is_wanted(*value)) return value;
    }
  }
  return std::nullopt;
}

std::optional<double> find_any(h5::Handle const& file, Names names) {
  return find_value(file, names, [](double) { return true; });
}

std::optional<double> find_positive(h5::Handle const& file, Names names) {
  return find_value(file, names, [](double value) { return value > 0; });
}

std::optional<UnitSystem> find_units(h5::Handle const& file) {
  if (h5::read_number(file, "Units", "Nominal").value_or(0) != 0) return std::nullopt;
  auto const length =
      find_positive(file, {"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"});
  auto const mass =
      find_positive(file, {"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"});
  auto const speed = find_positive(file, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  auto const time = find_positive(file, {"Unit time in cgs (U_t)"});
  if (!length || !mass || (!speed && !time)) return std::nullopt;
  return UnitSystem{*length, *mass, speed ? *speed : *length / *time};
}

std::optional<double> find_gravitational_constant(h5::Handle const& file) {
  if (auto const own = h5::read_number(file, "Infall", "GravitationalConstant")) return own;
  if (auto const swift = h5::read_number(file, "PhysicalConstants/InternalUnits", "newton_G")) {
    return swift;
  }
  if (auto const stated =
          find_positive(file, {"GravityConstantInternal", "Gravitational_Constant_In_Code_Units"}))
    return stated;
  auto const units = find_units(file);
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
  snapshot.cosmology->omega_radiation = find_positive(file, {"Omega_Radiation"}).value_or(0);
  // GADGET-4 states it, and need not have h in its units.
  if (auto const rate = find_positive(file, {"Hubble"}))
    snapshot.cosmology->hubble_constant = *rate;
}

/// SWIFT stores peculiar velocities, a beside the time, and no factors of h.
void read_swift_expansion(h5::Handle const& file, Snapshot& snapshot) {
  auto const stated = [&](char const* name) { return h5::read_number(file, "Cosmology", name); };
  if (stated("Cosmological run").value_or(0) == 0) return;
  double const h = find_positive(file, {"h"}).value_or(1);
  if (snapshot.units) {
    snapshot.units->length_in_cm *= h;
    snapshot.units->mass_in_g *= h;
  }
  snapshot.time = find_any(file, {"Scale-factor"}).value_or(0);
  double const parts = stated("Omega_cdm").value_or(0) + stated("Omega_b").value_or(0);
  describe_expansion(snapshot, {.omega_matter = stated("Omega_m").value_or(parts),
                                .omega_lambda = stated("Omega_lambda").value_or(0),
                                .little_h = h,
                                .comoving = true});
  snapshot.velocity_factor = 1;
  if (!snapshot.cosmology) return;
  snapshot.cosmology->omega_radiation = stated("Omega_r").value_or(0);
  if (auto const rate = stated("H0 [internal units]")) snapshot.cosmology->hubble_constant = *rate;
}

/// The header has only what other programs should see.
void read_own_expansion(h5::Handle const& file, Snapshot& snapshot) {
  snapshot.cosmological = h5::read_number(file, "Infall", "Cosmological").value_or(0) != 0;
  snapshot.velocity_factor = velocity_factor(snapshot, VelocityConvention::gadget);
  snapshot.little_h = h5::read_number(file, "Infall", "LittleH");
  if (auto const stated = h5::read_numbers(file, "Infall", "Cosmology"); stated.size() == 4) {
    snapshot.cosmology = {stated[0], stated[1], stated[2], stated[3]};
  }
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
  Snapshot snapshot{.time = h5::read_number(file, "Header", "Time").value_or(0),
                    .gravitational_constant = find_gravitational_constant(file),
                    .kernel = read_choice<Kernel>(file, "Kernel"),
                    .pair_softening = read_choice<PairSoftening>(file, "PairSoftening"),
                    .units = find_units(file),
                    .format = "hdf5"};
  std::vector<double> box = h5::read_numbers(file, "Header", "BoxSize");
  if (box.empty()) box = h5::read_numbers(file, "Parameters", "BoxSize");
  if (!box.empty() && box[0] > 0) {
    snapshot.box =
        box.size() == 3 ? Vector3{box[0], box[1], box[2]} : Vector3{box[0], box[0], box[0]};
  }
  if (version) {
    read_own_expansion(file, snapshot);
  } else if (h5::read_number(file, "Cosmology", "Cosmological run")) {
    read_swift_expansion(file, snapshot);
  } else {
    read_gadget_expansion(file, snapshot);
  }
  return snapshot;
}

}  // namespace infall::io
