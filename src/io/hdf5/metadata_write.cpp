#include <algorithm>
#include <cmath>
#include <infall/runtime.hpp>
#include <limits>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/metadata.hpp"
#include "io/particles/type_rows.hpp"
#include "io/units.hpp"

namespace infall::io {
namespace {

/// The snapshot's own, or else GADGET's usual length and mass with the velocity that gives its G.
/// Without any, pynbody would attach factors of a and h, and take the universe's age as the time.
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

/// Only for a cosmological snapshot: yt and pynbody take its mere presence to mean one.
void write_cosmology(h5::Handle const& header, Snapshot const& snapshot) {
  h5::write_number(header, "HubbleParam", snapshot.little_h.value_or(1));
  if (!snapshot.cosmology) return;
  h5::write_number(header, "Omega0", snapshot.cosmology->omega_matter);
  h5::write_number(header, "OmegaLambda", snapshot.cosmology->omega_lambda);
}

void write_header(h5::Handle const& file, Snapshot const& snapshot,
                  std::vector<std::uint64_t> const& counts) {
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
  if (snapshot.cosmological) {
    write_cosmology(header, snapshot);
  } else {
    // The only time that pynbody reads.
    UnitSystem const units = shown_units(snapshot);
    h5::write_number(header, "Time_GYR",
                     snapshot.time * (units.length_in_cm / units.velocity_in_cm_per_s / gigayear));
  }
  h5::write_number(header, "NumFilesPerSnapshot", std::int32_t{1});
  h5::write_number(header, "Flag_Entropy_ICs", std::uint32_t{0});
  h5::write_number(header, "Flag_DoublePrecision", std::int32_t{1});

  Vector3 const box = snapshot.box.value_or(Vector3{});
  if (is_cube(box)) {
    h5::write_number(header, "BoxSize", box[0]);
  } else {
    h5::write_numbers(header, "BoxSize", std::vector(box.begin(), box.end()));
  }
}

void write_own_group(h5::Handle const& file, Snapshot const& snapshot,
                     Provenance const& provenance) {
  h5::Handle const own = h5::create_group(file, "Infall");
  h5::write_number(own, "FormatVersion", std::int32_t{snapshot_format_version});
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
    auto const [matter, lambda, radiation, rate] = *snapshot.cosmology;
    h5::write_numbers(own, "Cosmology", std::vector{matter, lambda, radiation, rate});
  }
  h5::Handle const settings = h5::create_group(own, "Settings");
  for (auto const& [name, value] : provenance) h5::write_text(settings, name.c_str(), value);
}

void write_units(h5::Handle const& file, Snapshot const& snapshot) {
  UnitSystem const units = shown_units(snapshot);
  h5::Handle const group = h5::create_group(file, "Units");
  if (!snapshot.units) h5::write_number(group, "Nominal", std::int32_t{1});
  h5::write_number(group, "UnitLength_in_cm", units.length_in_cm);
  h5::write_number(group, "UnitMass_in_g", units.mass_in_g);
  h5::write_number(group, "UnitVelocity_in_cm_per_s", units.velocity_in_cm_per_s);
}

}  // namespace

void write_hdf5_metadata(h5::Handle const& file, Snapshot const& snapshot,
                         std::vector<std::uint64_t> const& counts, Provenance const& provenance) {
  write_header(file, snapshot, counts);
  write_own_group(file, snapshot, provenance);
  write_units(file, snapshot);
}

}  // namespace infall::io
