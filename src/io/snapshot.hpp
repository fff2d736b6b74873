#pragma once

// What every reader needs besides the Snapshot itself.

#include <cstdint>
#include <infall/snapshot.hpp>
#include <optional>

#include "io/particles/extra_field.hpp"

namespace infall::io {

/// The most particles that one process reads or generates.
inline constexpr std::uint64_t max_particles = (std::uint64_t{1} << 31) - 1;

struct ReadOptions {
  /// Of every particle, in place of the file's masses, which it then need not have.
  std::optional<double> mass{};
  bool with_fields = true;
};

}  // namespace infall::io
