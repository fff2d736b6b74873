#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/file/pieces.hpp"
#include "io/hdf5/object.hpp"

namespace infall::io {

/// An HDF5 file whose datasets have a row a particle. It refuses those that HDF5 would read as
/// zeros or not at all.
class Hdf5Source {
 public:
  explicit Hdf5Source(std::filesystem::path const& path)
      : path_(path), file_(h5::open_file(path)) {}

  [[nodiscard]] h5::Handle const& file() const { return file_; }
  [[nodiscard]] bool has(std::string const& name) const { return h5::exists(file_, name); }
  /// Empty for a scalar.
  [[nodiscard]] std::vector<hsize_t> shape(std::string const& name) const;

  /// Refuses positions that the file cannot be holding, before memory is set aside for them.
  void check_positions(std::string const& name, std::uint64_t rows, std::size_t columns) const;

  // These read the slice's rows, from a dataset that must have `slice.stored` of them.
  void read_reals(std::string const& name, Slice const& slice, std::size_t columns,
                  double* values) const;
  /// False if any is negative or fractional.
  [[nodiscard]] bool read_ids(std::string const& name, Slice const& slice,
                              std::uint64_t* ids) const;
  /// Adds nothing if the group has no such dataset, or one of another shape.
  void append_to(ExtraField& field, std::string const& name, Slice const& slice) const;

  /// With no rows yet. Unset unless the dataset has `rows` rows of a few numbers.
  [[nodiscard]] std::optional<ExtraField> describe_field(std::string const& name,
                                                         std::uint64_t rows) const;

 private:
  [[nodiscard]] h5::Handle open(std::string const& name, Slice const& slice,
                                std::size_t columns) const;
  /// Returns the size of the files that hold the rows.
  std::uint64_t check_parts(h5::Handle const& dataset, std::string const& name,
                            Share const& rows) const;

  std::filesystem::path path_;
  h5::Handle file_;
};

/// A failure within the library is, when reading, a fault of the input.
template <class Read>
auto blaming_the_file(Read read) {
  try {
    return read();
  } catch (InputError const&) {
    throw;
  } catch (Error const& error) {
    throw InputError(std::string("the HDF5 file is cut short, damaged or in use: ") + error.what());
  }
}

}  // namespace infall::io
