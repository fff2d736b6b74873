#pragma once

#include <array>
#include <span>

#include "core/ranks/communicator.hpp"
#include "io/snapshot.hpp"

// Changes to a snapshot as it is read. Those that take the ranks are collective.
namespace infall::io {

/// Gives the particles velocities, ids and types where they have only the defaults.
void make_explicit(Snapshot& snapshot, Communicator const& ranks);

// The rest need that to have been done.

/// Keeps the particles of these types, in their order.
void select_types(Snapshot& snapshot, std::span<int const> types);

struct Centre {
  Vector3 position;
  Vector3 velocity;
};

/// Throws InputError if there is no mass.
Centre centre_of_mass(Particles const& particles, Communicator const& ranks);

/// Turns positions and velocities about the x axis, then y, then z, anticlockwise.
void rotate(Particles& particles, Vector3 const& degrees);

void translate(std::vector<Vector3>& vectors, Vector3 const& offset);

/// Moves each position by whole sides into the box whose lowest corner is `corner`.
void wrap(std::vector<Vector3>& positions, Vector3 const& corner, Vector3 const& sides);

}  // namespace infall::io
