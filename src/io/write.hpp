#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/file/shared_file.hpp"
#include "io/names.hpp"
#include "io/snapshot.hpp"
#include "io/table/columns.hpp"
#include "io/table/table.hpp"

namespace infall::io {

enum class OutputFormat : std::uint8_t {
  hdf5,
  npy,
  csv,
  txt,
  tipsy,
  gadget,
  gadget2,
  swift,
  arepo
};

/// Whether the format is HDF5 that is fitted to be another code's start.
inline bool is_start(OutputFormat format) {
  return format == OutputFormat::swift || format == OutputFormat::arepo;
}

inline bool is_hdf5(OutputFormat format) {
  return format == OutputFormat::hdf5 || is_start(format);
}

/// Whether the format is rows of any columns.
inline bool is_table(OutputFormat format) {
  return format == OutputFormat::npy || format == OutputFormat::csv || format == OutputFormat::txt;
}

template <>
inline constexpr std::array<std::string_view, 9> names<OutputFormat>{
    "hdf5", "npy", "csv", "txt", "tipsy", "gadget", "gadget2", "swift", "arepo"};

/// The options that made a file, by name, as the command line spells them.
using Provenance = std::vector<std::pair<std::string, std::string>>;

/// A file to write. It appears whole or not at all.
struct Destination {
  std::filesystem::path path;
  OutputFormat format = OutputFormat::hdf5;
  Provenance provenance{};  ///< Kept by HDF5 only.
  /// Of a table of particles.
  std::vector<Quantity> columns{Quantity::m,  Quantity::x,  Quantity::y, Quantity::z,
                                Quantity::vx, Quantity::vy, Quantity::vz};
  bool double_precision = false;  ///< For Tipsy and GADGET binary. The others always have it.
};

/// The format that the extension names. Throws InputError if there is none.
OutputFormat format_of(std::filesystem::path const& path);

/// Collective. Text names its columns, so it can have all that are not the defaults.
void add_own_columns(Destination& destination, Particles const& particles,
                     Communicator const& ranks);

/// The files that may be written beside the destination's own.
std::vector<std::filesystem::path> companions_of(Destination const& destination);

/// Writes all ranks' shares into one file, in rank order. Its bytes do not depend on how the rows
/// are divided. HDF5 keeps everything; `losses` tells what the other formats do not.
void write_snapshot(Destination const& destination, Snapshot const& snapshot,
                    Communicator const& ranks = {});

/// Rows of ax ay az phi, in a table. HDF5 has them as fields of the snapshot that they belong to.
void write_forces(Destination const& destination, Snapshot const& snapshot,
                  std::span<Force const> forces, Communicator const& ranks = {});

/// Any rows, from this process alone. The format must be one for which `is_table` holds.
void write_table(Destination const& destination, RowSource const& rows,
                 Communicator const& ranks = {});

/// `write_snapshot` in three steps, so that the long one can overlap other work. Destroying the
/// object before `commit` leaves no file.
class PendingSnapshot {
 public:
  /// Collective: lays out the file. `snapshot` must stay as it is until `write` has returned.
  PendingSnapshot(Destination const& destination, Snapshot const& snapshot,
                  Communicator const& ranks = {});

  // These two call neither MPI nor HDF5, so they may run on another thread. They keep a failure
  // for `commit`.
  /// Hands this rank's share to the system, which then holds room on the disk for it.
  void write() noexcept;
  /// Waits for what was written to reach the disk.
  void sync() noexcept;

  /// Collective, and not during those, which it calls if nothing has. Gives the file its name, or
  /// throws the same error on all ranks.
  void commit();

 private:
  Communicator ranks_;
  SharedFiles files_;
  WriteShare write_share_;
  std::exception_ptr failure_;
};

}  // namespace infall::io
