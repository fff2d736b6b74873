#pragma once

#include <array>
#include <cstdint>

namespace infall {

/// How Ewald's sum is divided between the mesh and the pairs.
struct MeshSettings {
  std::array<int, 3> points{};
  int order = 0;      ///< That of one of the `windows`.
  double cutoff = 0;  ///< In the user's units.
  bool is_double = false;

  bool operator==(MeshSettings const&) const = default;
};

/// What the mesh method has learnt about the particles. All zero unless it gave the last field.
struct MeshTuning {
  MeshSettings settings;
  /// What the last field's errors count against, for G = 1.
  double least_acceleration = 0;
  /// How many times the audits have found the errors above their prediction, if they have.
  double caution = 0;
  double audited_crowding = 0;
  std::uint64_t audits = 0;
  bool needs_double = false;  ///< Whether floats have failed.

  [[nodiscard]] bool is_in_use() const { return settings.order != 0; }
};

}  // namespace infall
