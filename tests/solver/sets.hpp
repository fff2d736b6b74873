#pragma once

// Seeded particle sets that are hard on a tree code. Each has a total mass of about 1.

#include <infall/particles.hpp>
#include <string>

namespace infall::test {

/// "disc", "shell", "filament", "line", "plane", "mass spectrum", "point mass", "zoom", "binaries",
/// "lattice", "cusp with repeats", or one of the benchmark sets.
Particles make_set(std::string const& name, std::size_t count);

void add(Particles& particles, Vector3 const& position, double mass);

}  // namespace infall::test
