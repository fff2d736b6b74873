#pragma once

#include <infall/snapshot.hpp>

#include "cli/report.hpp"
#include "setup/settings.hpp"

// What `info` says beyond its counts and sums. All ranks must call, each with its share.
namespace infall::cli {

/// Where the potential energy cannot be had, as on a machine without the GPU, logs why instead.
void add_energies(Report& report, Snapshot const& share, double kinetic_energy,
                  setup::InfoSettings const& settings);
void add_shape(Report& report, Snapshot const& share);
/// With the cosmology, as far as the file states them.
void add_units(Report& report, Snapshot const& share);

}  // namespace infall::cli
