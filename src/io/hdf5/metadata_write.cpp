#include <algorithm>
#include <cmath>
#include <infall/runtime.hpp>
#include <limits>

#include "io/external_text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/metadata.hpp"
#include "io/particles/type_rows.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

/// yt and pynbody take the mere presence of these to mean a cosmological snapshot.
void write_cosmology(h5::Handle const& header, Snapshot const& snapshot, OutputFormat format) {
  bool const are_required = format == OutputFormat::arepo;
  if (!snapshot.cosmological && !are_required) return;
  h5::write_number(header, "HubbleParam", snapshot.little_h.value_or(1));
  if (!snapshot.cosmology && !are_required) return;
  Cosmology const cosmology = snapshot.cosmology.value_or(Cosmology{.omega_matter = 0});
  h5::write_number(header, "Omega0", cosmology.omega_matter);
  h5::write_number(header, "OmegaLambda", cosmology.omega_lambda);
}

/// SWIFT reads its cosmology from its parameters, so this only says what the file holds.
void write_swift_cosmology(h5::Handle const& file, Snapshot const& snapshot) {
  h5::Handle const group = h5::create_group(file, "Cosmology");
  h5::write_number(group, "Cosmological run", std::int32_t{snapshot.cosmological ? 1 : 0});
  if (!snapshot.cosmological) return;
  h5::write_number(group, "Scale-factor", snapshot.time);
  if (snapshot.little_h) h5::write_number(group, "h", *snapshot.little_h);
  if (!snapshot.cosmology) return;
  h5::write_number(group, "Omega_m", snapshot.cosmology->omega_matter);
  h5::write_number(group, "Omega_lambda", snapshot.cosmology->omega_lambda);
  h5::write_number(group, "Omega_r", snapshot.cosmology->omega_radiation);
  h5::write_number(group, "w_0", snapshot.cosmology->w0);
  h5::write_number(group, "w_a", snapshot.cosmology->wa);
  h5::write_number(group, "H0 [internal units]", snapshot.cosmology->hubble_constant);
}

void write_header(h5::Handle const& file, Snapshot const& snapshot,
                  std::vector<std::uint64_t> const& counts, OutputFormat format) {
  std::vector<std::uint32_t> low_words;
  std::vector<std::uint32_t> high_words;
  for (std::uint64_t const count : counts) {
    low_words.push_back(static_cast<std::uint32_t>(count));
    high_words.push_back(static_cast<std::uint32_t>(count >> 32));
  }
  h5::Handle const header = h5::create_group(file, "Header");
  if (std::ranges::max(counts) > std::numeric_limits<std::int32_t>::max()) {
    h5::write_numbers(header, "NumPart_ThisFile", counts);
  } else {
    h5::write_numbers(header, "NumPart_ThisFile", low_words);
  }
  h5::write_numbers(header, "NumPart_Total", low_words);
  h5::write_numbers(header, "NumPart_Total_HighWord", high_words);
  h5::write_numbers(header, "MassTable", std::vector<double>(counts.size()));
  h5::write_number(header, "Time", snapshot.time);
  h5::write_number(header, "Redshift", snapshot.cosmological ? 1 / snapshot.time - 1 : 0.0);
  if (format != OutputFormat::swift) write_cosmology(header, snapshot, format);
  if (!snapshot.cosmological) {
    // The only time that pynbody reads.
    UnitSystem const units = shown_units(snapshot);
    h5::write_number(header, "Time_GYR",
                     snapshot.time * (units.length_in_cm / units.velocity_in_cm_per_s / gigayear));
  }
  h5::write_number(header, "NumFilesPerSnapshot", std::int32_t{1});
  h5::write_number(header, "Flag_Entropy_ICs", std::uint32_t{0});
  h5::write_number(header, "Flag_DoublePrecision", std::int32_t{1});
  // AREPO requires them.
  for (char const* flag :
       {"Flag_Sfr", "Flag_Cooling", "Flag_StellarAge", "Flag_Metals", "Flag_Feedback"}) {
    h5::write_number(header, flag, std::int32_t{0});
  }

  Vector3 const box = snapshot.box.value_or(Vector3{});
  if (is_cube(box) || format == OutputFormat::arepo) {
    h5::write_number(header, "BoxSize", std::ranges::max(box));
  } else {
    h5::write_numbers(header, "BoxSize", std::vector(box.begin(), box.end()));
  }
}

void write_own_physics(h5::Handle const& own, Snapshot const& snapshot) {
  // Always written, which tells these files from those of version 0.1.0.
  h5::write_number(own, "Periodic", snapshot.periodic ? std::int32_t{*snapshot.periodic} : -1);
  std::vector<double> limits;
  for (auto const& [type, limit] : snapshot.max_physical_softening) {
    limits.resize(type);
    limits.push_back(limit);
  }
  if (!limits.empty()) h5::write_numbers(own, "MaxPhysicalSoftening", limits);
  if (snapshot.physical_softening_from) {
    h5::write_number(own, "PhysicalSofteningFrom", *snapshot.physical_softening_from);
  }
  if (!snapshot.external_fields.empty()) {
    h5::write_text(own, "ExternalFields", text_of(snapshot.external_fields));
  }
  if (snapshot.is_collisionless) h5::write_number(own, "Collisionless", std::int32_t{1});
  if (!snapshot.unsupported_physics.empty()) {
    h5::write_text(own, "UnsupportedPhysics", snapshot.unsupported_physics);
  }
}

void write_own_group(h5::Handle const& file, Snapshot const& snapshot,
                     Destination const& destination) {
  h5::Handle const own = h5::create_group(file, "Infall");
  bool const has_dark_energy = snapshot.cosmology && snapshot.cosmology->dark_energy_evolves();
  // Without it, a file is read by the conventions of the code that it is for.
  if (destination.format != OutputFormat::swift) {
    h5::write_number(own, "FormatVersion",
                     std::int32_t{has_dark_energy ? snapshot_format_version : 1});
  }
  h5::write_text(own, "Version", version());
  if (snapshot.gravitational_constant) {
    h5::write_number(own, "GravitationalConstant", *snapshot.gravitational_constant);
  }
  if (snapshot.kernel) h5::write_text(own, "Kernel", name_of(*snapshot.kernel));
  if (snapshot.pair_softening) {
    h5::write_text(own, "PairSoftening", name_of(*snapshot.pair_softening));
  }
  if (snapshot.cosmological) h5::write_number(own, "Cosmological", std::int32_t{1});
  if (snapshot.little_h) h5::write_number(own, "LittleH", *snapshot.little_h);
  if (snapshot.cosmology) {
    auto const [matter, lambda, radiation, rate, w0, wa] = *snapshot.cosmology;
    h5::write_numbers(own, "Cosmology", std::vector{matter, lambda, radiation, rate});
    if (has_dark_energy) h5::write_numbers(own, "DarkEnergy", std::vector{w0, wa});
  }
  if (snapshot.units_without_h) h5::write_number(own, "UnitsWithoutH", std::int32_t{1});
  if (destination.format == OutputFormat::arepo && snapshot.box && !is_cube(*snapshot.box)) {
    h5::write_numbers(own, "BoxSize", std::vector(snapshot.box->begin(), snapshot.box->end()));
  }
  write_own_physics(own, snapshot);
  h5::Handle const settings = h5::create_group(own, "Settings");
  for (auto const& [name, value] : destination.provenance)
    h5::write_text(settings, name.c_str(), value);
}

void write_units(h5::Handle const& file, Snapshot const& snapshot, OutputFormat format) {
  UnitSystem const units = shown_units(snapshot);
  h5::Handle const group = h5::create_group(file, "Units");
  if (!snapshot.units) h5::write_number(group, "Nominal", std::int32_t{1});
  if (format != OutputFormat::swift) {
    h5::write_number(group, "UnitLength_in_cm", units.length_in_cm);
    h5::write_number(group, "UnitMass_in_g", units.mass_in_g);
    h5::write_number(group, "UnitVelocity_in_cm_per_s", units.velocity_in_cm_per_s);
    // Without its own names SWIFT stops, where it would misread GADGET's velocities.
    if (snapshot.cosmological) return;
  }
  bool const are_over_h = snapshot.cosmological && !snapshot.units_without_h;
  double const h = are_over_h ? snapshot.little_h.value_or(1) : 1;
  h5::write_number(group, "Unit length in cgs (U_L)", units.length_in_cm / h);
  h5::write_number(group, "Unit mass in cgs (U_M)", units.mass_in_g / h);
  h5::write_number(group, "Unit time in cgs (U_t)",
                   units.length_in_cm / h / units.velocity_in_cm_per_s);
  h5::write_number(group, "Unit current in cgs (U_I)", 1.0);
  h5::write_number(group, "Unit temperature in cgs (U_T)", 1.0);
}

}  // namespace

UnitSystem shown_units(Snapshot const& snapshot) {
  if (snapshot.units) return *snapshot.units;
  UnitSystem units{kiloparsec, 1e10 * solar_mass, kilometre};
  bool const from_gadget = snapshot.format == "gadget" || snapshot.format == "hdf5";
  double const usual = gravitational_constant_in(units);
  double const g = snapshot.gravitational_constant.value_or(from_gadget ? usual : 1);
  // GADGET's own constants are older, which must not show as 1.00002 km/s.
  if (g > 0 && std::abs(g / usual - 1) > 1e-3) units.velocity_in_cm_per_s *= std::sqrt(usual / g);
  return units;
}

void write_hdf5_metadata(h5::Handle const& file, Snapshot const& snapshot,
                         std::vector<std::uint64_t> const& counts, Destination const& destination) {
  write_header(file, snapshot, counts, destination.format);
  write_own_group(file, snapshot, destination);
  write_units(file, snapshot, destination.format);
  if (destination.format == OutputFormat::swift) write_swift_cosmology(file, snapshot);
}

}  // namespace infall::io
