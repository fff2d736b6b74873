#include <cmath>
#include <set>

#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/metadata.hpp"
#include "io/hdf5/miluphpc.hpp"
#include "io/hdf5/source.hpp"
#include "io/hdf5/stated_softenings.hpp"
#include "io/particles/input_order.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_types = 256;

// The names that codes give a column, Infall's own first.
using Aliases = std::vector<std::string_view>;
Aliases const position_names{"Coordinates"};
Aliases const velocity_names{"Velocities", "Velocity"};
Aliases const mass_names{"Masses", "Mass", "DynamicalMasses"};
Aliases const id_names{"ParticleIDs"};
Aliases const softening_names{"Softenings", "Softening_KernelRadius"};
/// These would be wrong as soon as a particle moves.
Aliases const force_names{"Acceleration", "Accelerations", "Potential", "Potentials"};

std::string dataset_name(std::size_t type, std::string_view field) {
  return fmt::format("PartType{}/{}", type, field);
}

std::vector<std::uint64_t> read_counts(h5::Handle const& file, char const* name) {
  std::vector<std::uint64_t> counts;
  for (double const count : h5::read_numbers(file, "Header", name)) {
    counts.push_back(count > 0 && count < 0x1p63 ? static_cast<std::uint64_t>(count) : 0);
  }
  return counts;
}

/// A hand-made header may leave out types, or all counts. Then the positions give them.
void add_unstated_counts(Hdf5Source const& source, std::vector<std::uint64_t>& counts) {
  for (std::size_t type = counts.size(); type < max_types; ++type) {
    std::string const name = dataset_name(type, "Coordinates");
    if (!source.has(name)) continue;
    std::vector<hsize_t> const shape = source.shape(name);
    counts.resize(type + 1);
    if (!shape.empty()) counts[type] = shape.size() == 1 ? shape[0] / 3 : shape[0];
  }
}

/// `absent_types` gets those that a cut-out's header counts, but that it has left out.
PieceHeader inspect(fs::path const& path, std::set<std::size_t>& absent_types) {
  InputFile const readable(path);
  Hdf5Source const source(path);
  h5::Handle const& file = source.file();
  double const files = h5::read_number(file, "Header", "NumFilesPerSnapshot").value_or(1);
  bool const stands_for_all = h5::read_number(file, "Header", "Virtual").value_or(0) != 0;
  PieceHeader header{.counts = read_counts(file, "NumPart_ThisFile"),
                     .totals = read_counts(file, "NumPart_Total"),
                     .files = stands_for_all ? 1 : std::llround(files),
                     .time = h5::read_number(file, "Header", "Time").value_or(0)};
  add_unstated_counts(source, header.counts);
  if (header.counts.empty() || header.counts.size() > max_types) {
    refuse(
        "this HDF5 file has neither GADGET's layout (/PartType1/Coordinates) nor miluphpc's (/x)");
  }
  std::vector<std::uint64_t> const high_words = read_counts(file, "NumPart_Total_HighWord");
  for (std::size_t type = 0; type < std::min(high_words.size(), header.totals.size()); ++type) {
    header.totals[type] |= high_words[type] << 32;
  }

  bool may_be_cut_out = false;
  for (std::size_t type = 0; type < header.counts.size() && header.files <= 1; ++type) {
    may_be_cut_out = may_be_cut_out || source.has(dataset_name(type, "Coordinates"));
  }
  for (std::size_t type = 0; type < header.counts.size(); ++type) {
    std::uint64_t& count = header.counts[type];
    if (std::string const name = dataset_name(type, "Coordinates"); source.has(name)) {
      source.check_positions(name, count, 3);
    } else if (source.has(dataset_name(type, "TracerID"))) {
      // AREPO's tracers have neither a position nor a mass.
      count = 0;
      if (type < header.totals.size()) header.totals[type] = 0;
    } else if (count > 0) {
      if (!may_be_cut_out || source.has(fmt::format("PartType{}", type))) {
        refuse("the header counts {} particles, but {} is missing", count, name);
      }
      absent_types.insert(type);
      count = 0;
      if (type < header.totals.size()) header.totals[type] = 0;
    }
  }
  return header;
}

void list_fields(Hdf5Source const& source, Slice const& slice, Snapshot& snapshot) {
  for (std::string const& name : h5::dataset_names(source.file(), dataset_name(slice.type, ""))) {
    auto const is_among = [&](Aliases const& names) { return std::ranges::count(names, name) > 0; };
    if (is_among(position_names) || is_among(velocity_names) || is_among(mass_names) ||
        is_among(id_names) || is_among(softening_names) || name == "InputRows") {
      continue;
    }
    auto field = source.describe_field(dataset_name(slice.type, name), slice.stored);
    if (field && !is_among(force_names)) {
      field->type = static_cast<std::uint8_t>(slice.type);
      snapshot.fields.push_back(*std::move(field));
    } else if (std::ranges::count(snapshot.skipped, name) == 0) {
      snapshot.skipped.push_back(name);
    }
  }
}

/// Particles must not be taken to be at rest because their velocities have another name.
void check_has_no_velocities(Hdf5Source const& source, Slice const& slice) {
  for (std::string const& name : h5::dataset_names(source.file(), dataset_name(slice.type, ""))) {
    std::string const lower = lower_case(name);
    if (lower != "v" && lower != "vx" && !lower.starts_with("vel")) continue;
    refuse("{} may hold the velocities; name them Velocities, in three columns",
           dataset_name(slice.type, name));
  }
}

/// Fills the columns of a rank's share, one slice after another.
class Assembler {
 public:
  Assembler(Snapshot& snapshot, StatedSoftenings const& softenings, std::uint64_t count,
            bool needs_masses)
      : snapshot_(&snapshot),
        softenings_(&softenings),
        count_(count),
        needs_masses_(needs_masses) {}

  void append(Hdf5Source const& source, Slice const& slice) {
    Particles& particles = snapshot_->particles;
    read(source, slice, position_names, particles.positions);
    if (!read(source, slice, velocity_names, particles.velocities)) {
      check_has_no_velocities(source, slice);
    }
    read(source, slice, id_names, particles.ids);
    read_softenings(source, slice);
    if (needs_masses_ && !read(source, slice, mass_names, particles.masses)) {
      std::vector<double> const table = h5::read_numbers(source.file(), "Header", "MassTable");
      if (slice.type >= table.size() || table[slice.type] == 0) {
        refuse("type {0} has no masses; give --mass, or add PartType{0}/Masses or a MassTable",
               slice.type);
      }
      std::fill_n(rows_of(particles.masses), slice.rows.count, table[slice.type]);
    }
    for (ExtraField& field : snapshot_->fields) {
      if (field.type == slice.type)
        source.append_to(field, dataset_name(slice.type, field.name), slice);
    }
    first_ += slice.rows.count;
    particles.types.resize(first_, static_cast<std::uint8_t>(slice.type));
  }

  /// Whether this rank's softenings came from datasets, and not from the file's parameters.
  [[nodiscard]] bool found_softenings() const { return found_softenings_; }

  void note_gaps(Communicator const& ranks) {
    Particles& particles = snapshot_->particles;
    auto const note = [&](char const* field, bool partly_present, char const* outcome) {
      if (!partly_present || !ranks.any(absent_.contains(field))) return false;
      snapshot_->notes.push_back(fmt::format("some types have no {}, so {}", field, outcome));
      return true;
    };
    note("Velocities", true, "those are at rest");
    note("Softenings", ranks.any(!particles.softenings.empty()), "theirs are 0");
    if (note("ParticleIDs", true, "rows are numbered from 0")) {
      particles.ids.clear();
    } else if (ranks.any(has_bad_id_)) {
      snapshot_->notes.emplace_back("an id is negative or fractional, so rows are numbered from 0");
      particles.ids.clear();
    }
  }

 private:
  /// Where the present slice goes.
  template <class Value>
  Value* rows_of(std::vector<Value>& column) const {
    if (column.empty()) reserve_rows(count_, column);
    column.resize(count_);
    return &column[first_];
  }

  /// False if the file has no such dataset.
  template <class Value>
  bool read(Hdf5Source const& source, Slice const& slice, Aliases const& names,
            std::vector<Value>& column) {
    for (std::string_view const alias : names) {
      std::string const name = dataset_name(slice.type, alias);
      if (!source.has(name)) continue;
      if constexpr (std::is_same_v<Value, std::uint64_t>) {
        if (!source.read_ids(name, slice, rows_of(column))) has_bad_id_ = true;
      } else {
        source.read_reals(name, slice, std::is_same_v<Value, Vector3> ? 3 : 1,
                          reinterpret_cast<double*>(rows_of(column)));
      }
      return true;
    }
    absent_.insert(names.front());
    return false;
  }

  void read_softenings(Hdf5Source const& source, Slice const& slice) {
    std::vector<double>& column = snapshot_->particles.softenings;
    auto const stated = softenings_->by_type.find(static_cast<int>(slice.type));
    auto const is_stored = [&](std::string_view name) {
      return source.has(dataset_name(slice.type, name));
    };
    if (stated != softenings_->by_type.end() && std::ranges::none_of(softening_names, is_stored)) {
      std::fill_n(rows_of(column), slice.rows.count, stated->second);
    } else if (read(source, slice, softening_names, column)) {
      found_softenings_ = true;
      for (double& length : std::span(rows_of(column), slice.rows.count)) {
        length /= softenings_->dataset_factor;
      }
    }
  }

  Snapshot* snapshot_;
  StatedSoftenings const* softenings_;
  std::uint64_t count_;
  bool needs_masses_;
  std::uint64_t first_ = 0;
  std::set<std::string_view> absent_;
  bool has_bad_id_ = false;
  bool found_softenings_ = false;
};

Snapshot read_gadget_layout(fs::path const& path, ReadOptions const& options,
                            Communicator const& ranks) {
  Snapshot snapshot = together(ranks, [&] { return read_hdf5_metadata(h5::open_file(path)); });
  StatedSoftenings const softenings =
      together(ranks, [&] { return read_stated_softenings(h5::open_file(path), snapshot); });
  std::set<std::size_t> absent_types;
  auto const inspect_piece = [&](fs::path const& piece) {
    return blaming_the_file([&] { return inspect(piece, absent_types); });
  };
  Pieces const pieces = find_pieces(path, inspect_piece, snapshot.notes, ranks);
  for (std::size_t const type : absent_types) {
    snapshot.notes.push_back(
        fmt::format("the header counts particles of type {}, but the file holds none", type));
  }
  for (Slice const& slice : pieces.first_slices()) {
    auto const limit = softenings.max_physical.find(static_cast<int>(slice.type));
    if (limit != softenings.max_physical.end()) snapshot.max_physical_softening.insert(*limit);
  }
  Share const share = own_share(pieces.count, ranks);
  std::optional<InputOrder> order = find_input_order(pieces, share, snapshot.notes, ranks);

  Assembler assembler(snapshot, softenings, share.count, !options.mass);
  ranks.together([&] {
    for (Slice const& slice : pieces.first_slices()) {
      if (options.with_fields) list_fields(Hdf5Source(pieces.paths[slice.piece]), slice, snapshot);
    }
    for (Slice const& slice : order ? order->slices : pieces.slices_of(share)) {
      assembler.append(Hdf5Source(pieces.paths[slice.piece]), slice);
    }
  });
  assembler.note_gaps(ranks);
  if (!ranks.any(assembler.found_softenings())) {
    soften_by_mass(snapshot.particles, softenings, ranks);
  }
  if (order) restore_input_order(snapshot.particles, std::move(order->rows));
  return snapshot;
}

}  // namespace

bool is_hdf5(fs::path const& path) { return h5::has_signature(path); }

Snapshot read_hdf5(fs::path const& path, ReadOptions const& options, Communicator const& ranks) {
  return blaming_the_file([&] {
    bool const is_flat = together(ranks, [&] { return is_miluphpc(Hdf5Source(path)); });
    return is_flat ? read_miluphpc(Hdf5Source(path), options, ranks)
                   : read_gadget_layout(path, options, ranks);
  });
}

}  // namespace infall::io
