#pragma once

#include <cstdint>
#include <infall/unit_system.hpp>
#include <initializer_list>
#include <optional>

#include "io/hdf5/object.hpp"

// The codes that share GADGET's HDF5 layout keep their attributes in different groups and names.
namespace infall::io {

/// Whose conventions a file follows. Starts follow those of the code that they are for.
enum class Code : std::uint8_t { infall, swift, gizmo, arepo, gadget4, unknown };

Code code_of(h5::Handle const& file);

using AttributeNames = std::initializer_list<char const*>;

// The first such value under one of `names`, in the groups where the codes keep them.
std::optional<double> find_any(h5::Handle const& file, AttributeNames names);
std::optional<double> find_positive(h5::Handle const& file, AttributeNames names);

/// A number, which SWIFT's parameters and the codes' build options may hold as text.
std::optional<double> read_setting(h5::Handle const& file, char const* group, char const* name);

/// Under SWIFT's names, in one group.
std::optional<UnitSystem> read_swift_units(h5::Handle const& file, char const* group);

/// SWIFT's internal units of length, mass and velocity, in those of its snapshot. It gives G, H0
/// and softenings in the former.
struct InternalUnits {
  double length = 1;
  double mass = 1;
  double velocity = 1;
};
InternalUnits swift_internal_units(h5::Handle const& file);

}  // namespace infall::io
