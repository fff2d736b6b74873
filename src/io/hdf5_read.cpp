#include <cmath>
#include <set>

#include "io/hdf5.hpp"
#include "io/hdf5_metadata.hpp"
#include "io/hdf5_object.hpp"
#include "io/input_file.hpp"
#include "io/pieces.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_types = 256;
/// Beyond what deflate can reach, so a larger dataset is one that was never written.
constexpr std::uint64_t max_compression = 2000;

std::string dataset_name(std::size_t type, char const* field) {
  return fmt::format("PartType{}/{}", type, field);
}

std::vector<std::uint64_t> read_counts(h5::Handle const& file, char const* name) {
  std::vector<std::uint64_t> counts;
  for (double const count : h5::read_numbers(file, "Header", name)) {
    counts.push_back(count > 0 && count < 0x1p63 ? static_cast<std::uint64_t>(count) : 0);
  }
  return counts;
}

/// Opens a dataset that must hold `rows` x `columns` values.
h5::Handle open_checked(h5::Handle const& file, std::string const& name, hsize_t rows,
                        hsize_t columns) {
  h5::Handle dataset = h5::open_dataset(file, name);
  std::vector<hsize_t> const shape = h5::shape_of(dataset);
  if (shape != std::vector{rows, columns} && shape != std::vector{rows * columns}) {
    refuse("{} has the shape ({}), but the header's counts call for {} x {}", name,
           fmt::join(shape, ", "), rows, columns);
  }
  // HDF5 reads the missing parts of a virtual dataset as zeros, with no error.
  if (h5::is_virtual(dataset)) refuse("{} only points to other files; name one of those", name);
  return dataset;
}

PieceHeader inspect(fs::path const& path) {
  std::uint64_t const file_bytes = InputFile(path).size();
  h5::Handle const file = h5::open_file(path);
  double const files = h5::read_number(file, "Header", "NumFilesPerSnapshot").value_or(1);
  PieceHeader header{.counts = read_counts(file, "NumPart_ThisFile"),
                     .totals = read_counts(file, "NumPart_Total"),
                     .files = std::llround(files),
                     .time = h5::read_number(file, "Header", "Time").value_or(0)};
  if (header.counts.empty() || header.counts.size() > max_types) {
    refuse("this HDF5 file is not in GADGET's layout, with counts in /Header/NumPart_ThisFile");
  }
  std::vector<std::uint64_t> const high_words = read_counts(file, "NumPart_Total_HighWord");
  for (std::size_t type = 0; type < std::min(high_words.size(), header.totals.size()); ++type) {
    header.totals[type] |= high_words[type] << 32;
  }

  for (std::size_t type = 0; type < header.counts.size(); ++type) {
    std::uint64_t const count = header.counts[type];
    std::string const name = dataset_name(type, "Coordinates");
    check_particle_count(count);
    if (!h5::exists(file, name)) {
      if (count > 0) refuse("the header counts {} particles, but {} is missing", count, name);
      continue;
    }
    h5::Handle const coordinates = open_checked(file, name, count, 3);
    std::uint64_t const stored =
        std::min<std::uint64_t>(H5Dget_storage_size(coordinates.id()), file_bytes);
    if (count * 3 * sizeof(float) > stored * max_compression) {
      refuse("{} claims {} particles, but holds only {} bytes", name, count, stored);
    }
  }
  return header;
}

/// Fills the columns of a snapshot, one type of one piece after another.
class Assembler {
 public:
  Assembler(Snapshot& snapshot, std::uint64_t total) : snapshot_(&snapshot), total_(total) {}

  void append_piece(fs::path const& path) {
    h5::Handle const file = h5::open_file(path);
    std::vector<std::uint64_t> const counts = read_counts(file, "NumPart_ThisFile");
    std::vector<double> mass_table = h5::read_numbers(file, "Header", "MassTable");
    mass_table.resize(counts.size());
    for (std::size_t type = 0; type < counts.size(); ++type) {
      if (counts[type] > 0) append_type({&file, type, counts[type]}, mass_table[type]);
    }
  }

  void finish() {
    Particles& particles = snapshot_->particles;
    auto const note_gaps = [&](char const* field, bool partly_present, char const* outcome) {
      if (!partly_present || !absent_.contains(field)) return false;
      snapshot_->notes.push_back(fmt::format("some types have no {}, so {}", field, outcome));
      return true;
    };
    note_gaps("Velocities", true, "those are at rest");
    note_gaps("Softenings", !particles.softenings.empty(), "theirs are 0");
    if (note_gaps("ParticleIDs", true, "rows are numbered from 0")) particles.ids.clear();
    if (!input_rows_.empty()) restore_input_order();
  }

 private:
  struct Group {
    h5::Handle const* file;
    std::size_t type;
    std::uint64_t count;
  };

  /// Reads straight into the group's rows of `column`, if the file has the field.
  template <class Value>
  bool read(Group const& group, char const* field, std::vector<Value>& column) {
    constexpr bool is_vector = std::is_same_v<Value, Vector3>;
    std::string const name = dataset_name(group.type, field);
    if (!h5::exists(*group.file, name)) {
      absent_.insert(field);
      return false;
    }
    h5::Handle const dataset = open_checked(*group.file, name, group.count, is_vector ? 3 : 1);
    column.resize(total_);
    h5::read_dataset(dataset, h5::native_type<std::conditional_t<is_vector, double, Value>>(),
                     &column[first_]);
    return true;
  }

  void append_type(Group const& group, double table_mass) {
    Particles& particles = snapshot_->particles;
    read(group, "Coordinates", particles.positions);
    read(group, "Velocities", particles.velocities);
    read(group, "ParticleIDs", particles.ids);
    read(group, "Softenings", particles.softenings);
    read(group, "InputRows", input_rows_);
    if (!read(group, "Masses", particles.masses)) {
      if (table_mass == 0) {
        refuse("type {0} has no masses; add PartType{0}/Masses or its entry in /Header/MassTable",
               group.type);
      }
      particles.masses.resize(total_);
      std::fill_n(&particles.masses[first_], group.count, table_mass);
    }
    first_ += group.count;
    particles.types.resize(first_, static_cast<std::uint8_t>(group.type));
  }

  /// Follows the cycles of the permutation, so as to need no second copy.
  void restore_input_order() {
    std::vector<bool> taken(total_);
    for (std::uint64_t const row : input_rows_) {
      if (row >= total_ || taken[row]) {
        snapshot_->notes.emplace_back("InputRows no longer fits, so rows are in the file's order");
        return;
      }
      taken[row] = true;
    }
    Particles& all = snapshot_->particles;
    for (std::size_t row = 0; row < total_; ++row) {
      while (input_rows_[row] != row) {
        std::size_t const home = input_rows_[row];
        auto const send_home = [&](auto&... columns) {
          ((columns.empty() ? void() : std::swap(columns[row], columns[home])), ...);
        };
        send_home(all.positions, all.velocities, all.masses, all.softenings, all.ids, all.types,
                  input_rows_);
      }
    }
  }

  Snapshot* snapshot_;
  std::uint64_t total_;
  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> input_rows_;
  std::set<std::string> absent_;
};

/// A failure within the library is, when reading, a fault of the input.
template <class Read>
auto blaming_the_file(Read read) {
  try {
    return read();
  } catch (InputError const&) {
    throw;
  } catch (Error const& error) {
    refuse("the HDF5 file is cut short, damaged or in use: {}", error.what());
  }
}

}  // namespace

bool is_hdf5(fs::path const& path) { return h5::has_signature(path); }

Snapshot read_hdf5(fs::path const& path) {
  return blaming_the_file([&] {
    Snapshot snapshot = read_hdf5_metadata(h5::open_file(path));
    Pieces const pieces = find_pieces(
        path,
        [](fs::path const& piece) { return blaming_the_file([&] { return inspect(piece); }); },
        snapshot.notes);
    Assembler assembler(snapshot, pieces.count);
    for (fs::path const& piece : pieces.paths) assembler.append_piece(piece);
    assembler.finish();
    return snapshot;
  });
}

}  // namespace infall::io
