#include "io/hdf5/object.hpp"

#include <array>
#include <infall/error.hpp>

#include "io/file/files_read.hpp"

namespace infall::io::h5 {
namespace {

/// More values than any header attribute has.
constexpr hssize_t max_attribute_values = 1 << 16;

/// Call before anything else in the library.
void prepare_library() {
  // HDF5's own clean-up at exit crashes on a file that a full disk kept it from closing.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

[[noreturn]] void fail() {
  std::string cause = "unknown cause";
  auto const keep_innermost = [](unsigned depth, H5E_error2_t const* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  // A failed system call comes with a page of detail around its message.
  constexpr std::string_view marker = "error message = '";
  if (auto const found = cause.find(marker); found != std::string::npos) {
    cause.erase(0, found + marker.size());
    cause.resize(std::min(cause.find('\''), cause.size()));
  }
  throw Error(cause.substr(0, cause.find('\n')));
}

template <class Status>
Status checked(Status status) {
  if (status < 0) fail();
  return status;
}

std::optional<Handle> open_attribute(Handle const& file, std::string const& group,
                                     char const* name) {
  if (!has_attribute(file, group, name)) return std::nullopt;
  return Handle(H5Aopen_by_name(file.id(), group.c_str(), name, H5P_DEFAULT, H5P_DEFAULT));
}

hssize_t count_values(Handle const& attribute) {
  return checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id()));
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), H5T_VARIABLE));
  checked(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

/// Without time stamps, equal snapshots are equal files.
Handle untimed_properties(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle create_space(std::span<hsize_t const> shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

}  // namespace

void check_status(std::int64_t status) { checked(status); }

hid_t native_type(NumberKind kind) {
  return std::array{H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT64, H5T_NATIVE_UINT64}.at(
      static_cast<std::size_t>(kind));
}

Handle::Handle(hid_t id) : id_(checked(id)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Handle::close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

bool has_signature(std::filesystem::path const& path) {
  prepare_library();
#if H5_VERSION_GE(1, 12, 0)
  return H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0;
#else
  return H5Fis_hdf5(path.c_str()) > 0;
#endif
}

Handle open_file(std::filesystem::path const& path) {
  prepare_library();
  FilesRead::note(path);
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

Handle create_file(std::filesystem::path const& path) {
  prepare_library();
  Handle const properties = untimed_properties(H5P_FILE_CREATE);
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties.id(), H5P_DEFAULT));
}

bool exists(Handle const& file, std::string const& name) {
  std::size_t const slash = name.rfind('/');
  if (slash != std::string::npos &&
      H5Lexists(file.id(), name.substr(0, slash).c_str(), H5P_DEFAULT) <= 0) {
    return false;
  }
  return checked(H5Lexists(file.id(), name.c_str(), H5P_DEFAULT)) > 0;
}

bool has_attribute(Handle const& file, std::string const& group, char const* name) {
  return exists(file, group) &&
         checked(H5Aexists_by_name(file.id(), group.c_str(), name, H5P_DEFAULT)) > 0;
}

std::vector<double> read_numbers(Handle const& file, std::string const& group, char const* name) {
  auto const attribute = open_attribute(file, group, name);
  if (!attribute) return {};
  H5T_class_t const kind = H5Tget_class(Handle(H5Aget_type(attribute->id())).id());
  hssize_t const count = count_values(*attribute);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || count == 0 || count > max_attribute_values) {
    return {};
  }
  std::vector<double> values(count);
  checked(H5Aread(attribute->id(), H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

std::optional<double> read_number(Handle const& file, std::string const& group, char const* name) {
  std::vector<double> const values = read_numbers(file, group, name);
  if (values.empty()) return std::nullopt;
  return values.front();
}

std::optional<std::string> read_text(Handle const& file, std::string const& group,
                                     char const* name) {
  auto const attribute = open_attribute(file, group, name);
  if (!attribute || count_values(*attribute) != 1) return std::nullopt;
  // HDF5 converts neither between fixed and variable lengths, nor between ASCII and UTF-8.
  Handle const type(H5Aget_type(attribute->id()));
  if (H5Tget_class(type.id()) != H5T_STRING) throw Error(group + "/" + name + " is not text");
  if (checked(H5Tis_variable_str(type.id())) == 0) {
    std::string padded(H5Tget_size(type.id()), '\0');
    checked(H5Aread(attribute->id(), type.id(), padded.data()));
    padded.resize(std::min(padded.find('\0'), padded.size()));
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
  }
  char* letters = nullptr;
  checked(H5Aread(attribute->id(), type.id(), static_cast<void*>(&letters)));
  std::string text = letters == nullptr ? "" : letters;
  H5free_memory(letters);
  return text;
}

Handle open_dataset(Handle const& file, std::string const& name) {
  // The parts of a virtual dataset lie beside its file, whatever the current folder.
  Handle const access(H5Pcreate(H5P_DATASET_ACCESS));
  checked(H5Pset_virtual_prefix(access.id(), "${ORIGIN}"));
  Handle dataset(H5Dopen2(file.id(), name.c_str(), access.id()));
  // A link may have led to another file.
  std::string holder(checked(H5Fget_name(dataset.id(), nullptr, 0)), '\0');
  checked(H5Fget_name(dataset.id(), holder.data(), holder.size() + 1));
  FilesRead::note(holder);
  return dataset;
}

std::vector<hsize_t> shape_of(Handle const& dataset) {
  Handle const space(H5Dget_space(dataset.id()));
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space.id())));
  checked(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr));
  return shape;
}

bool is_virtual(Handle const& dataset) {
  return H5Pget_layout(Handle(H5Dget_create_plist(dataset.id())).id()) == H5D_VIRTUAL;
}

std::optional<NumberKind> kind_of(Handle const& dataset) {
  Handle const type(H5Dget_type(dataset.id()));
  if (H5Tget_class(type.id()) == H5T_FLOAT) {
    return H5Tget_size(type.id()) <= sizeof(float) ? NumberKind::float32 : NumberKind::float64;
  }
  if (H5Tget_class(type.id()) != H5T_INTEGER) return std::nullopt;
  return H5Tget_sign(type.id()) == H5T_SGN_NONE ? NumberKind::uint64 : NumberKind::int64;
}

std::vector<std::string> dataset_names(Handle const& file, std::string const& group) {
  std::vector<std::string> names;
  auto const keep = [](hid_t owner, char const* name, H5L_info_t const*, void* list) -> herr_t {
    hid_t const object = H5Oopen(owner, name, H5P_DEFAULT);
    if (object < 0) return 0;
    if (H5Iget_type(object) == H5I_DATASET) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    }
    return H5Oclose(object);
  };
  checked(H5Literate_by_name(file.id(), group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep,
                             &names, H5P_DEFAULT));
  return names;
}

void read_rows(Handle const& dataset, hid_t type, hsize_t first, hsize_t rows, hsize_t columns,
               void* values) {
  if (rows == 0) return;
  std::vector<hsize_t> shape = shape_of(dataset);
  hsize_t const stride = shape.size() == 1 ? columns : 1;
  std::vector<hsize_t> start(shape.size());
  start.at(0) = first * stride;
  shape.at(0) = rows * stride;
  Handle const in_file(H5Dget_space(dataset.id()));
  checked(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, shape.data(),
                              nullptr));
  Handle const in_memory = create_space(shape);
  checked(H5Dread(dataset.id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values));
}

Handle create_group(Handle const& parent, std::string const& name) {
  Handle const properties = untimed_properties(H5P_GROUP_CREATE);
  return Handle(H5Gcreate2(parent.id(), name.c_str(), H5P_DEFAULT, properties.id(), H5P_DEFAULT));
}

void write_attribute(Handle const& object, char const* name, hid_t type,
                     std::span<hsize_t const> shape, void const* values) {
  Handle const space = create_space(shape);
  Handle attribute(H5Acreate2(object.id(), name, type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), type, values));
  attribute.close();
}

void write_text(Handle const& object, char const* name, std::string const& text) {
  char const* const letters = text.c_str();
  write_attribute(object, name, text_type().id(), {}, static_cast<void const*>(&letters));
}

std::uint64_t allocate_dataset(Handle const& group, char const* name, hid_t type, hsize_t rows,
                               hsize_t columns) {
  std::array const shape{rows, columns};
  Handle const space = create_space(std::span(shape).first(columns == 1 ? 1 : 2));
  Handle const properties = untimed_properties(H5P_DATASET_CREATE);
  checked(H5Pset_layout(properties.id(), H5D_CONTIGUOUS));
  checked(H5Pset_alloc_time(properties.id(), H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(properties.id(), H5D_FILL_TIME_NEVER));
  Handle dataset(
      H5Dcreate2(group.id(), name, type, space.id(), H5P_DEFAULT, properties.id(), H5P_DEFAULT));
  haddr_t const offset = rows > 0 ? H5Dget_offset(dataset.id()) : 0;
  if (offset == HADDR_UNDEF) fail();
  dataset.close();
  return offset;
}

}  // namespace infall::io::h5
