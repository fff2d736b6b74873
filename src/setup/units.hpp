#pragma once

#include <infall/unit_system.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "setup/notes.hpp"

namespace infall::setup {

struct NamedUnits {
  std::string_view name;
  double gravitational_constant;
  std::optional<UnitSystem> in_cgs;
};

/// Takes what `--units` does: a name, or the units of length, mass and velocity in cgs.
NamedUnits units_called(std::string_view text);
std::string text_of(UnitSystem const& units);

/// A warning if 2K/|W|, with K about the centre of mass, suggests that `g` is the wrong constant.
Notes check_virial_ratio(double ratio, double g);

}  // namespace infall::setup
