#pragma once

#include <infall/ensemble.hpp>
#include <optional>

#include "setup/ensemble/generator.hpp"
#include "setup/notes.hpp"

namespace infall::setup {

struct EnsembleInput {
  Systems systems;  ///< This rank's share.
  std::optional<Generator> generator{};
  Notes notes{};
  io::SystemNames names{};
};

/// Collective. Reads or generates the systems. The settings come back with G, and with the times of
/// --rv-file among --rv-times.
EnsembleInput load_ensemble(EnsembleRunSettings& settings, Communicator const& ranks);

}  // namespace infall::setup
