#pragma once

#include <infall/infall.h>

#include <infall/simulation.hpp>
#include <infall/snapshot.hpp>

#include "setup/settings.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct infall_options {
  infall::setup::SimulationSettings settings;
  infall::setup::FileSettings files;

  infall::FieldFunction field_function;
  infall::Ranks ranks;
  infall::Execution execution;
};

namespace infall::c {

inline infall_options or_defaults(infall_options const* options) {
  return options != nullptr ? *options : infall_options{};
}

}  // namespace infall::c
