#pragma once

#include <infall/unit_system.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace infall::setup {

struct NamedUnits {
  std::string_view name;
  double gravitational_constant;
  std::optional<UnitSystem> in_cgs;
};

/// Takes what `--units` does: a name, or the units of length, mass and velocity in cgs.
NamedUnits units_called(std::string_view text);
std::string text_of(UnitSystem const& units);

/// Those that `--units` has names for.
std::span<NamedUnits const> all_named_units();

}  // namespace infall::setup
