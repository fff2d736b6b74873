#pragma once

#include <cstdint>
#include <infall/cosmology.hpp>
#include <infall/particles.hpp>
#include <infall/solver.hpp>
#include <infall/unit_system.hpp>
#include <optional>
#include <string>
#include <vector>

#include "io/particles/extra_field.hpp"

namespace infall::io {

/// The most particles that one process reads or generates.
inline constexpr std::uint64_t max_particles = (std::uint64_t{1} << 31) - 1;

/// Which optional columns the particles have. A rank with no particles cannot tell from its own.
struct OptionalColumns {
  bool velocities = false;
  bool softenings = false;
  bool ids = false;
  bool types = false;
};

/// One rank's share of the particles, with what their file says about them. The shares are
/// consecutive runs of rows in rank order, and all else is the same on every rank.
/// Unset means that it does not say.
struct Snapshot {
  Particles particles{};
  double time = 0;
  std::optional<double> gravitational_constant{};
  std::optional<Kernel> kernel{};
  std::optional<PairSoftening> pair_softening{};
  std::optional<Vector3> box{};
  /// Then `time` is the expansion factor a, positions are comoving and velocities are the peculiar
  /// ones, a dx/dt, whatever the file's format stores.
  bool cosmological = false;
  /// A `hubble_constant` of 0 means that the file has no units to give it in.
  std::optional<Cosmology> cosmology{};
  std::optional<double> little_h{};
  std::optional<UnitSystem> units{};

  std::vector<ExtraField> fields{};

  // Written to HDF5 if they have an entry a particle.
  std::vector<Vector3> accelerations{};
  std::vector<double> potentials{};

  // Set by readers only.
  std::uint64_t total = 0;      ///< Of the particles on all ranks.
  std::uint64_t first_row = 0;  ///< The number of them on lower ranks.
  OptionalColumns has{};
  /// The velocities are the file's times this. It is 1 unless `cosmological`.
  double velocity_factor = 1;
  std::string format{};
  std::string columns{};               ///< The layout taken for a table, as `--columns` spells it.
  std::vector<std::string> notes{};    ///< What the user should know about how the file was read.
  std::vector<std::string> skipped{};  ///< The file's fields that are not carried.
};

struct ReadOptions {
  /// Of every particle, in place of the file's masses, which it then need not have.
  std::optional<double> mass{};
  bool with_fields = true;
};

}  // namespace infall::io
