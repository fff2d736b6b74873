#pragma once

#include <cstdint>
#include <optional>

#include "io/snapshot.hpp"

// Each family of formats stores the velocities of a cosmological snapshot in its own way.
namespace infall::io {

enum class VelocityConvention : std::uint8_t {
  tipsy,     ///< dx/dt.
  gadget,    ///< sqrt(a) dx/dt.
  peculiar,  ///< a dx/dt, as in SWIFT and in tables.
};

/// A peculiar velocity over the one that a file stores for it. 1 unless `snapshot` is cosmological.
double velocity_factor(Snapshot const& snapshot, VelocityConvention convention);

/// For a snapshot that was just read, says whether it is cosmological, which a Tipsy file cannot.
/// If so, its time is a and its velocities become peculiar ones; if not, they are again as the file
/// stores them. Does nothing if the snapshot is already so. Throws InputError unless a is positive.
void set_cosmological(Snapshot& snapshot, bool cosmological);

/// A cosmological snapshot's units are restated as over h, if they were not.
void state_little_h(Snapshot& snapshot, double little_h);

/// Gives the snapshot's cosmology the H0 of its units, if those are over h.
void derive_hubble_constant(Snapshot& snapshot);

/// What the header of a GADGET file, binary or HDF5, says about the expansion.
struct GadgetExpansion {
  double redshift = 0;
  double omega_matter = 0;
  double omega_lambda = 0;
  double little_h = 0;
  std::optional<bool> comoving{};  ///< Few files say.
};

/// Sets the cosmology of a snapshot that has its format, time, box and units but no particles yet.
void describe_expansion(Snapshot& snapshot, GadgetExpansion const& header);

/// Multiplies the velocities, as they were read, by the snapshot's `velocity_factor`.
void apply_velocity_factor(Snapshot& snapshot);

}  // namespace infall::io
