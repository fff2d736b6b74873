#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/particles/extra_field.hpp"

// A thin layer over HDF5's C interface. Every failure throws Error with the library's own cause.
namespace infall::io::h5 {

/// Throws Error with the library's cause if `status` is negative.
void check_status(std::int64_t status);

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  [[nodiscard]] hid_t id() const { return id_; }
  /// Unlike the destructor, reports a failure to write what was still buffered.
  void close();

 private:
  hid_t id_;
};

template <class Number>
hid_t native_type() {
  if constexpr (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<Number, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<Number, std::uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<Number, std::uint64_t>) return H5T_NATIVE_UINT64;
}

hid_t native_type(NumberKind kind);

bool has_signature(std::filesystem::path const& path);
Handle open_file(std::filesystem::path const& path);
Handle create_file(std::filesystem::path const& path);

/// `name` may be a path through groups that do not exist.
bool exists(Handle const& file, std::string const& name);

bool has_attribute(Handle const& file, std::string const& group, char const* name);
/// The values of an attribute of any shape and numeric type. Empty if there is no such attribute.
std::vector<double> read_numbers(Handle const& file, std::string const& group, char const* name);
std::optional<double> read_number(Handle const& file, std::string const& group, char const* name);
std::optional<std::string> read_text(Handle const& file, std::string const& group,
                                     char const* name);

Handle open_dataset(Handle const& file, std::string const& name);
std::vector<hsize_t> shape_of(Handle const& dataset);
bool is_virtual(Handle const& dataset);
/// Unset unless the dataset holds plain numbers. The kind holds every value exactly.
std::optional<NumberKind> kind_of(Handle const& dataset);
/// Of the datasets in a group.
std::vector<std::string> dataset_names(Handle const& file, std::string const& group);
/// Reads `rows` rows of `columns` values from `first`, converted to `type`. The dataset may be
/// flat.
void read_rows(Handle const& dataset, hid_t type, hsize_t first, hsize_t rows, hsize_t columns,
               void* values);

Handle create_group(Handle const& parent, std::string const& name);
/// An empty `shape` makes a scalar.
void write_attribute(Handle const& object, char const* name, hid_t type,
                     std::span<hsize_t const> shape, void const* values);
void write_text(Handle const& object, char const* name, std::string const& text);

template <class Number>
void write_number(Handle const& object, char const* name, Number value) {
  write_attribute(object, name, native_type<Number>(), {}, &value);
}

template <class Number>
void write_numbers(Handle const& object, char const* name, std::vector<Number> const& values) {
  hsize_t const count = values.size();
  write_attribute(object, name, native_type<Number>(), {&count, 1}, values.data());
}

/// Sets aside a dataset's bytes in one run, and returns its offset in the file, for anyone to write
/// them there. One column makes a one-dimensional dataset.
std::uint64_t allocate_dataset(Handle const& group, char const* name, hid_t type, hsize_t rows,
                               hsize_t columns);

}  // namespace infall::io::h5
