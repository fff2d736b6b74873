#pragma once

#include <infall/ensemble.hpp>

#include "setup/ensemble/settings.hpp"

namespace infall::setup {

/// What the options of `infall ensemble` ask of the library.
EnsembleOptions ensemble_options_from(EnsembleSettings const& settings);

}  // namespace infall::setup
