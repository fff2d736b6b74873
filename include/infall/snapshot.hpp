#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <infall/cosmology.hpp>
#include <infall/external_field.hpp>
#include <infall/particles.hpp>
#include <infall/ranks.hpp>
#include <infall/solver.hpp>
#include <infall/unit_system.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace infall {

enum class NumberKind : std::uint8_t { float32, float64, int64, uint64 };

/// Values that Infall does not use but carries from input to output, such as a gas's density. There
/// is a row for each of the rank's particles of one type, in their order.
struct ExtraField {
  std::string name;  ///< As GADGET's HDF5 has it.
  std::uint8_t type = 0;
  NumberKind kind = NumberKind::float32;
  std::size_t columns = 1;
  std::vector<char> bytes{};  ///< In this machine's byte order.

  [[nodiscard]] std::size_t item_bytes() const { return kind == NumberKind::float32 ? 4 : 8; }
  [[nodiscard]] std::size_t row_bytes() const { return columns * item_bytes(); }
  [[nodiscard]] std::size_t rows() const { return bytes.size() / row_bytes(); }
  [[nodiscard]] double real(std::size_t index) const;

  /// `Number` must be of the field's kind.
  template <class Number>
  void append(Number value) {
    auto const* const first = reinterpret_cast<char const*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof(Number));
  }
};

/// Which optional columns the particles have. A rank with no particles cannot tell from its own.
struct OptionalColumns {
  bool velocities = false;
  bool softenings = false;
  bool ids = false;
  bool types = false;
};

/// Particles, with what their file says about them. Unset means that it does not say. On several
/// ranks each has a run of the rows, in rank order, and all else is the same on every rank.
struct Snapshot {
  Particles particles{};
  double time = 0;
  std::optional<double> gravitational_constant{};
  std::optional<Kernel> kernel{};
  std::optional<PairSoftening> pair_softening{};
  std::optional<Vector3> box{};
  /// Then `time` is the expansion factor a, positions are comoving and velocities are a dx/dt.
  bool cosmological = false;
  /// A `hubble_constant` of 0 means that the file has no units to give it in.
  std::optional<Cosmology> cosmology{};
  std::optional<double> little_h{};
  std::optional<UnitSystem> units{};
  /// Empty, or one a particle. `save` writes them to HDF5; `load` leaves this empty.
  std::vector<Force> forces{};
  /// Whether the file says that its box is periodic. A size alone does not.
  std::optional<bool> periodic{};
  /// By type: comoving softenings are cut so that their physical length stays within this.
  std::map<int, double> max_physical_softening{};
  /// The expansion factor from which all softenings keep their physical length.
  std::optional<double> physical_softening_from{};
  std::vector<ExternalField> external_fields{};
  /// What the file's header states and Infall cannot simulate, such as "massive neutrinos". A run
  /// refuses the snapshot unless this is empty.
  std::string unsupported_physics{};
  /// `units` are known not to be over h, as in SWIFT's starts, so they do not give H0.
  bool units_without_h = false;
  /// The particles come from a code that softens all forces, so a softening of 0 is only unknown.
  bool is_collisionless = false;

  // Set by `load`.
  std::string format{};
  std::vector<std::string> notes{};    ///< What the user should know about how the file was read.
  std::vector<std::string> skipped{};  ///< The file's fields that were not read.
  std::string columns{};               ///< The layout taken for a table, as `--columns` spells it.
  std::uint64_t total = 0;             ///< Of the particles on all ranks.
  std::uint64_t first_row = 0;         ///< The number of them on lower ranks.
  OptionalColumns has{};
  /// The velocities are the file's times this. It is 1 unless `cosmological`.
  double velocity_factor = 1;
  /// The file is SWIFT's, which stores a dx/dt in GADGET's layout.
  bool stores_peculiar_velocities = false;

  /// A run's snapshots have those of its input, and `save` writes them. `load` leaves this empty.
  std::vector<ExtraField> fields{};
};

struct LoadOptions {
  /// The columns of a table or .npy array, as in "m,x,y,z". Empty: by its header or known layout.
  std::string columns{};
  /// Of every particle, in place of the file's masses, which it then need not have.
  std::optional<double> mass{};
};

struct SaveOptions {
  /// "hdf5", "npy", "csv", "txt", "tipsy", "gadget" or "gadget2"; or "swift" or "arepo", for HDF5
  /// that those codes start from. Empty: by the extension.
  std::string format{};
  /// The columns of a table or .npy array. Empty: "m,x,y,z,vx,vy,vz", and in text also the id,
  /// type and eps that the particles have.
  std::string columns{};
  bool double_precision = false;  ///< For Tipsy and GADGET binary. The others always have it.
};

/// Recognises the format by content. Each rank gets a run of the rows. Needs no GPU.
Snapshot load(std::filesystem::path const& path, LoadOptions const& options = {},
              Communicator const& ranks = Ranks());

/// Writes all ranks' rows into one file, which appears whole or not at all. Returns what the format
/// could not hold.
std::vector<std::string> save(std::filesystem::path const& path, Snapshot const& snapshot,
                              SaveOptions const& options = {}, Communicator const& ranks = Ranks());

/// The defaults, with the file's G, kernel and pair softening, and its box if that is periodic.
SolverOptions solver_options_for(Snapshot const& snapshot);

}  // namespace infall
