#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "core/ranks/communicator.hpp"
#include "dynamics/saved_simulation.hpp"
#include "io/write.hpp"

// docs/running.md describes the format.
namespace infall::io {

inline constexpr std::uint64_t checkpoint_format_version = 3;
inline constexpr std::size_t checkpoint_bytes_per_particle = 120;

/// What a run knows besides its simulation. The same on all ranks.
struct RunRecord {
  Provenance settings{};
  std::uint64_t input_mark = 0;  ///< See input_mark.hpp.
  std::uint64_t snapshots = 0;
  double last_snapshot_time = 0;
  /// Whether the input has further fields, which only it and the snapshots hold. Unset: not known.
  std::optional<bool> has_fields{};
};

struct Checkpoint {
  RunRecord run{};
  /// This rank's part. Unset: the run is still at its start, which the input holds.
  std::optional<SavedSimulation> simulation{};
};

/// What is wrong with a checkpoint that cannot be used.
struct Damage {
  std::string cause;
};

/// Collective. The file appears whole or not at all, and what had its name becomes `previous`.
/// That is after `before_naming`, which is called once its bytes are on the disk.
void write_checkpoint(std::filesystem::path const& path, std::filesystem::path const& previous,
                      Checkpoint const& checkpoint, Communicator const& ranks,
                      std::function<void()> const& before_naming = {});

/// Collective. As many ranks as wrote it get their own parts again, and others equal shares.
/// Throws InputError for a file that cannot be opened, or is of a version that this cannot read.
std::variant<Checkpoint, Damage> read_checkpoint(std::filesystem::path const& path,
                                                 Communicator const& ranks);

/// Whether the file starts as a run's checkpoint does.
bool is_checkpoint(std::filesystem::path const& path);

}  // namespace infall::io
