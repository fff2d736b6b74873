#include <fmt/ranges.h>

#include "io/ensemble/formats.hpp"
#include "io/ensemble/names.hpp"
#include "io/hdf5/object.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::io {
namespace {

constexpr std::int32_t systems_format_version = 1;

/// A rank's part of a dataset, which has `rows` rows for each system.
struct SystemsColumn {
  char const* name;
  hid_t type;
  hsize_t rows;
  hsize_t columns;
  std::size_t value_bytes;
  void const* values;

  [[nodiscard]] std::uint64_t bytes(std::uint64_t systems) const {
    return systems * rows * columns * value_bytes;
  }
};

/// Writes all but the datasets' values, and returns where those go.
std::vector<std::uint64_t> lay_out_systems(std::string const& path, EnsembleResult const& result,
                                           std::span<SystemsColumn const> columns,
                                           std::uint64_t total) {
  std::vector<std::uint64_t> offsets;
  offsets.reserve(columns.size());
  h5::Handle file = h5::create_file(path);
  {
    h5::Handle const header = h5::create_group(file, "Ensemble");
    h5::write_number(header, "FormatVersion", systems_format_version);
    h5::write_number<std::int32_t>(header, "Bodies", result.systems.bodies);
    h5::write_number(header, "G", result.gravitational_constant);
    h5::write_text(header, "StatusNames", fmt::format("{}", fmt::join(names<SystemStatus>, ",")));
    h5::Handle const settings = h5::create_group(file, "Settings");
    for (auto const& [key, value] : result.provenance) h5::write_text(settings, key.c_str(), value);
    for (SystemsColumn const& column : columns) {
      offsets.push_back(h5::allocate_dataset(header, column.name, column.type, total * column.rows,
                                             column.columns));
    }
  }
  file.close();
  return offsets;
}

h5::Handle name_type(std::size_t bytes) {
  h5::Handle type(H5Tcopy(H5T_C_S1));
  h5::check_status(H5Tset_size(type.id(), bytes));
  h5::check_status(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  h5::check_status(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

/// Each padded with zeros to `width`.
std::string padded_names(EnsembleResult const& result, std::size_t width) {
  std::string bytes;
  for (std::uint64_t const id : result.systems.ids) {
    std::size_t const end = bytes.size() + width;
    bytes.append(system_label(result.names, id)).resize(end);
  }
  return bytes;
}

SystemNames read_system_names(h5::Handle const& file, hsize_t total) {
  if (!h5::exists(file, "Ensemble/Name")) return {};
  h5::Handle const dataset = h5::open_dataset(file, "Ensemble/Name");
  h5::Handle const type(H5Dget_type(dataset.id()));
  std::size_t const width = H5Tget_size(type.id());
  if (H5Tget_class(type.id()) != H5T_STRING || H5Tis_variable_str(type.id()) != 0 ||
      width > LineReader::max_line_bytes || h5::shape_of(dataset) != std::vector{total}) {
    refuse("Ensemble/Name should hold {} strings of one fixed length", total);
  }
  std::vector<std::uint64_t> ids(total);
  std::string bytes(total * width, '\0');
  h5::read_rows(h5::open_dataset(file, "Ensemble/ID"), H5T_NATIVE_UINT64, 0, total, 1, ids.data());
  h5::read_rows(dataset, type.id(), 0, total, 1, bytes.data());
  SystemNames read;
  for (std::size_t row = 0; row < total; ++row) {
    std::string_view const name = std::string_view(bytes).substr(row * width, width);
    read[ids[row]] = name.substr(0, name.find_first_of(std::string_view("\0\n\r", 3)));
  }
  return read;
}

}  // namespace

SystemsFile read_systems_hdf5(std::filesystem::path const& path, Communicator const& ranks) {
  h5::Handle const file = h5::open_file(path);
  auto const version = h5::read_number(file, "Ensemble", "FormatVersion");
  if (!version) refuse("it is HDF5, but not an output of infall ensemble");
  if (*version > systems_format_version) {
    refuse("it has format version {}, and this Infall reads up to {}; use a newer one", *version,
           systems_format_version);
  }
  double const bodies = h5::read_number(file, "Ensemble", "Bodies").value_or(0);
  check_body_count(bodies);
  SystemsFile read{{.bodies = static_cast<int>(bodies)}, h5::read_number(file, "Ensemble", "G")};
  Systems& systems = read.systems;
  std::vector<hsize_t> const of_ids = h5::shape_of(h5::open_dataset(file, "Ensemble/ID"));
  hsize_t const total = of_ids.empty() ? 0 : of_ids.front();
  // No compression makes a system this small.
  if (total > std::filesystem::file_size(path) / systems.bodies)
    refuse("it is too short for its {} systems", total);
  Share const share = own_share(total, ranks);

  auto const load = [&](std::string const& name, hid_t type, hsize_t rows, hsize_t columns,
                        auto& values, hsize_t each) {
    h5::Handle const dataset = h5::open_dataset(file, "Ensemble/" + name);
    std::vector<hsize_t> shape{total * rows};
    if (columns > 1) shape.push_back(columns);
    if (h5::shape_of(dataset) != shape) {
      refuse("Ensemble/{} should have the shape {}", name, fmt::join(shape, " x "));
    }
    values.resize(share.count * each);
    h5::read_rows(dataset, type, share.first * rows, share.count * rows, columns, values.data());
  };
  hsize_t const n = systems.bodies;
  // Signed, since HDF5 would turn a negative number into an unsigned 0.
  std::vector<std::int32_t> statuses;
  load("ID", H5T_NATIVE_UINT64, 1, 1, systems.ids, 1);
  load("Time", H5T_NATIVE_DOUBLE, 1, 1, systems.times, 1);
  load("Status", H5T_NATIVE_INT32, 1, 1, statuses, 1);
  load("Mass", H5T_NATIVE_DOUBLE, 1, n, systems.masses, n);
  load("Radius", H5T_NATIVE_DOUBLE, 1, n, systems.radii, n);
  load("Position", H5T_NATIVE_DOUBLE, n, 3, systems.positions, n);
  load("Velocity", H5T_NATIVE_DOUBLE, n, 3, systems.velocities, n);
  systems.statuses.reserve(statuses.size());
  for (std::int32_t const status : statuses) {
    if (status < 0 || status >= std::ssize(names<SystemStatus>)) {
      refuse("Ensemble/Status has the value {}", status);
    }
    systems.statuses.push_back(static_cast<SystemStatus>(status));
  }
  read.names = read_system_names(file, total);
  return read;
}

void write_systems_hdf5(std::filesystem::path const& path, EnsembleResult const& result,
                        Communicator const& ranks) {
  Systems const& systems = result.systems;
  auto const column_of = [&]<class Value>(Value SystemSummary::* field) {
    std::vector<Value> values(result.summaries.size());
    std::ranges::transform(result.summaries, values.begin(), field);
    return values;
  };
  auto const steps = column_of(&SystemSummary::steps);
  auto const errors = column_of(&SystemSummary::energy_error);
  auto const megnos = column_of(&SystemSummary::megno);
  static_assert(sizeof(SystemStatus) == sizeof(std::int32_t));
  hsize_t const n = systems.bodies;
  Place const place = place_of(systems.size(), ranks);

  SharedFile file(path, ranks);
  h5::has_signature(file.temporary_path());  // Prepares the library, which the types below start.
  std::vector<SystemsColumn> columns{
      {"ID", H5T_NATIVE_UINT64, 1, 1, 8, systems.ids.data()},
      {"Time", H5T_NATIVE_DOUBLE, 1, 1, 8, systems.times.data()},
      {"Status", H5T_NATIVE_INT32, 1, 1, 4, systems.statuses.data()},
      {"Steps", H5T_NATIVE_UINT64, 1, 1, 8, steps.data()},
      {"EnergyError", H5T_NATIVE_DOUBLE, 1, 1, 8, errors.data()},
      {"MEGNO", H5T_NATIVE_DOUBLE, 1, 1, 8, megnos.data()},
      {"Mass", H5T_NATIVE_DOUBLE, 1, n, 8, systems.masses.data()},
      {"Radius", H5T_NATIVE_DOUBLE, 1, n, 8, systems.radii.data()},
      {"Position", H5T_NATIVE_DOUBLE, n, 3, 8, systems.positions.data()},
      {"Velocity", H5T_NATIVE_DOUBLE, n, 3, 8, systems.velocities.data()}};
  std::size_t name_bytes = result.names.empty() ? 0 : fmt::formatted_size("{}", UINT64_MAX);
  for (auto const& [id, name] : result.names) name_bytes = std::max(name_bytes, name.size());
  std::optional<h5::Handle> text;
  std::string labels;
  if (name_bytes > 0) {
    labels = padded_names(result, name_bytes);
    columns.push_back(
        {"Name", text.emplace(name_type(name_bytes)).id(), 1, 1, name_bytes, labels.data()});
  }
  std::vector<std::uint64_t> offsets;
  ranks.together([&] {
    try {
      if (ranks.rank() != 0) return;
      offsets = lay_out_systems(file.temporary_path(), result, columns, place.total);
    } catch (Error const& error) {
      throw Error(fmt::format("cannot write {}: {}", path.string(), error.what()));
    }
  });
  offsets = ranks.concatenate(offsets);
  ranks.together([&] {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      file.write_at(
          offsets[k] + columns[k].bytes(place.first),
          {static_cast<char const*>(columns[k].values), columns[k].bytes(systems.size())});
    }
  });
  file.commit();
}

}  // namespace infall::io
