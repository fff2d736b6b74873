#include "io/hdf5/source.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "io/file/input_file.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

/// Beyond what deflate can reach, so a larger dataset is one that was never written.
constexpr std::uint64_t max_compression = 2000;
constexpr hsize_t max_field_columns = 1024;

void check_filters(h5::Handle const& dataset, std::string const& name) {
  h5::Handle const creation(H5Dget_create_plist(dataset.id()));
  for (int k = 0; k < H5Pget_nfilters(creation.id()); ++k) {
    std::array<char, 64> label{};
    H5Z_filter_t const filter = H5Pget_filter2(creation.id(), k, nullptr, nullptr, nullptr,
                                               label.size() - 1, label.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse("{} needs HDF5's filter {} ({}); set HDF5_PLUGIN_PATH to its plugin, or save with gzip",
           name, filter, in_quotes(label.data()));
  }
}

template <class Query>
std::string mapping_text(Query query, h5::Handle const& creation, std::size_t index) {
  ssize_t const length = query(creation.id(), index, nullptr, 0);
  h5::check_status(length);
  std::string text(length, '\0');
  query(creation.id(), index, text.data(), text.size() + 1);
  return text;
}

bool is_contiguous(h5::Handle const& dataset) {
  return H5Pget_layout(h5::Handle(H5Dget_create_plist(dataset.id())).id()) == H5D_CONTIGUOUS;
}

hssize_t count_points(h5::Handle const& dataset) {
  return H5Sget_simple_extent_npoints(h5::Handle(H5Dget_space(dataset.id())).id());
}

}  // namespace

std::vector<hsize_t> Hdf5Source::shape(std::string const& name) const {
  return h5::shape_of(h5::open_dataset(file_, name));
}

// HDF5 reads the missing parts of a virtual dataset as zeros, with no error.
std::uint64_t Hdf5Source::check_parts(h5::Handle const& dataset, std::string const& name,
                                      Share const& rows) const {
  h5::Handle const creation(H5Dget_create_plist(dataset.id()));
  std::size_t parts = 0;
  h5::check_status(H5Pget_virtual_count(creation.id(), &parts));
  hssize_t mapped = 0;
  std::uint64_t bytes = 0;
  for (std::size_t k = 0; k < parts; ++k) {
    h5::Handle const target(H5Pget_virtual_vspace(creation.id(), k));
    hssize_t const points = H5Sget_select_npoints(target.id());
    if (points <= 0) continue;
    mapped += points;
    std::array<hsize_t, H5S_MAX_RANK> low{};
    std::array<hsize_t, H5S_MAX_RANK> high{};
    h5::check_status(H5Sget_select_bounds(target.id(), low.data(), high.data()));
    if (overlap({low[0], high[0] - low[0] + 1}, rows).count == 0) continue;

    std::string const stated = mapping_text(H5Pget_virtual_filename, creation, k);
    std::filesystem::path part = stated == "." ? path_ : path_.parent_path() / stated;
    std::error_code ignored;
    if (!exists(part, ignored)) part = path_.parent_path() / part.filename();
    try {
      h5::Handle const file = h5::open_file(part);
      auto const source =
          h5::open_dataset(file, mapping_text(H5Pget_virtual_dsetname, creation, k));
      if (count_points(source) < points) throw Error("it has too few rows");
      bytes += file_size(part);
    } catch (Error const& error) {
      refuse("part of {} is in {}, which is missing or damaged: {}", name, part.string(),
             error.what());
    }
  }
  if (mapped < count_points(dataset)) {
    refuse("{} points to other files for only some of its rows; name one of those files", name);
  }
  return bytes;
}

h5::Handle Hdf5Source::open(std::string const& name, Slice const& slice,
                            std::size_t columns) const {
  h5::Handle dataset = h5::open_dataset(file_, name);
  std::vector<hsize_t> const found = h5::shape_of(dataset);
  hsize_t const rows = slice.stored;
  if (found != std::vector<hsize_t>{rows, columns} && found != std::vector{rows * columns}) {
    refuse("{} has the shape ({}), but the counts call for {} x {}", name, fmt::join(found, ", "),
           rows, columns);
  }
  if (!h5::kind_of(dataset)) refuse("{} must hold plain numbers", name);
  check_filters(dataset, name);
  hsize_t const stride = found.size() == 1 ? columns : 1;
  if (h5::is_virtual(dataset)) {
    check_parts(dataset, name, {slice.rows.first * stride, slice.rows.count * stride});
  }
  return dataset;
}

void Hdf5Source::check_positions(std::string const& name, std::uint64_t rows,
                                 std::size_t columns) const {
  h5::Handle const dataset = open(name, {.stored = rows, .rows = {0, 0}}, columns);
  std::uint64_t const stored = h5::is_virtual(dataset)
                                   ? check_parts(dataset, name, {0, rows * columns})
                                   : H5Dget_storage_size(dataset.id());
  if (rows > stored * max_compression / (columns * sizeof(float))) {
    refuse("{} claims {} particles, but holds only {} bytes", name, rows, stored);
  }
  // The size of a contiguous dataset is only what its header claims.
  if (rows == 0 || !is_contiguous(dataset)) return;
  try {
    std::vector<double> last(columns);
    h5::read_rows(dataset, H5T_NATIVE_DOUBLE, rows - 1, 1, columns, last.data());
  } catch (Error const& error) {
    refuse("{} claims {} particles, but the last cannot be read: {}", name, rows, error.what());
  }
}

void Hdf5Source::read_reals(std::string const& name, Slice const& slice, std::size_t columns,
                            double* values) const {
  h5::Handle const dataset = open(name, slice, columns);
  auto const [first, rows] = slice.rows;
  if (h5::kind_of(dataset) != NumberKind::float32) {
    return h5::read_rows(dataset, H5T_NATIVE_DOUBLE, first, rows, columns, values);
  }
  // HDF5 widens floats slowly, so they are read into the second half and spread from there.
  std::size_t const count = rows * columns;
  char* const floats = reinterpret_cast<char*>(values) + count * sizeof(float);
  h5::read_rows(dataset, H5T_NATIVE_FLOAT, first, rows, columns, floats);
  for (std::size_t k = 0; k < count; ++k) {
    values[k] = decode<float>(floats + k * sizeof(float), std::endian::native);
  }
}

bool Hdf5Source::read_ids(std::string const& name, Slice const& slice, std::uint64_t* ids) const {
  h5::Handle const dataset = open(name, slice, 1);
  NumberKind kind = h5::kind_of(dataset).value_or(NumberKind::float64);
  if (kind == NumberKind::float32) kind = NumberKind::float64;
  h5::read_rows(dataset, h5::native_type(kind), slice.rows.first, slice.rows.count, 1, ids);
  if (kind == NumberKind::uint64) return true;
  for (std::uint64_t& id : std::span(ids, slice.rows.count)) {
    if (kind == NumberKind::int64) {
      if (std::bit_cast<std::int64_t>(id) < 0) return false;
      continue;
    }
    auto const real = std::bit_cast<double>(id);
    if (!(real >= 0 && real < 0x1p64) || std::floor(real) != real) return false;
    id = static_cast<std::uint64_t>(real);
  }
  return true;
}

std::optional<ExtraField> Hdf5Source::describe_field(std::string const& name,
                                                     std::uint64_t rows) const {
  h5::Handle const dataset = h5::open_dataset(file_, name);
  std::vector<hsize_t> const found = h5::shape_of(dataset);
  auto const kind = h5::kind_of(dataset);
  if (!kind || found.empty() || found.size() > 2 || found[0] != rows) return std::nullopt;
  hsize_t const columns = found.size() == 2 ? found[1] : 1;
  if (columns == 0 || columns > max_field_columns) return std::nullopt;
  return ExtraField{.name = name.substr(name.rfind('/') + 1), .kind = *kind, .columns = columns};
}

void Hdf5Source::append_to(ExtraField& field, std::string const& name, Slice const& slice) const {
  auto const found = has(name) ? describe_field(name, slice.stored) : std::nullopt;
  if (!found || found->columns != field.columns) return;
  h5::Handle const dataset = open(name, slice, field.columns);
  std::size_t const start = field.bytes.size();
  field.bytes.resize(start + slice.rows.count * field.row_bytes());
  h5::read_rows(dataset, h5::native_type(field.kind), slice.rows.first, slice.rows.count,
                field.columns, field.bytes.data() + start);
}

}  // namespace infall::io
