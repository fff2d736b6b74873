#pragma once

#include <infall/ensemble.hpp>

#include "ensemble/saved_ensemble.hpp"

namespace infall::ensemble {

/// Brings a checkpoint's records to the newest version. Throws InputError unless they are whole,
/// and laid out as the options have them.
SavedEnsemble upgraded(SavedEnsemble saved, EnsembleOptions const& options);

}  // namespace infall::ensemble
