#pragma once

#include <cstdint>
#include <filesystem>

#include "core/ranks/communicator.hpp"
#include "ensemble/saved_ensemble.hpp"
#include "io/write.hpp"

namespace infall::io {

struct EnsembleCheckpoint {
  Provenance settings{};
  std::uint64_t input_mark = 0;
  std::uint64_t log_bytes = 0;  ///< How much of the event log belongs to it.
  std::uint64_t events = 0;
  SavedEnsemble saved{};  ///< This rank's part.
};

/// Whether the file starts as one does.
bool is_ensemble_checkpoint(std::filesystem::path const& path);

/// Collective. The file appears whole or not at all, and is the same for any number of ranks.
void write_ensemble_checkpoint(std::filesystem::path const& path,
                               EnsembleCheckpoint const& checkpoint, Communicator const& ranks);
/// Collective. Throws InputError for a damaged file.
EnsembleCheckpoint read_ensemble_checkpoint(std::filesystem::path const& path,
                                            Communicator const& ranks);

}  // namespace infall::io
