#pragma once

// As register_budgets.hpp, for the near field of tides and gradients.

#include <register_budgets.hpp>

namespace infall::tuning::registers {

/// `series` is the number of expansions that a cell has.
constexpr int near_derivatives(int real_bytes, bool softened, int series, int lanes) {
  if (real_bytes == 8) return most;
  // AMD's compiler needs more for two series.
  if (series > 1 && lanes == 64) return 256;
  if (softened || series > 1) return 128;
  return lanes == 64 ? 96 : 80 + near_field_extra_registers;
}

}  // namespace infall::tuning::registers
