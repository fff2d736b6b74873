#pragma once

#include "setup/settings.hpp"

namespace infall::setup {

/// What --analyse asks for.
struct Analyses {
  bool spectrum = false;
  bool groups = false;
  bool bound = false;
};

/// Refuses another word.
Analyses analyses_of(RunSettings const& settings);

/// Refuses options that no analysis would use.
void check_analyses_are_asked_for(RunSettings const& settings);
/// Refuses, from settled settings, an analysis that could not be made of a run that starts at
/// `time`.
void check_analyses(RunSettings const& settings, double time);

}  // namespace infall::setup
