#include "io/write.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/gadget/gadget.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/hdf5/starts.hpp"
#include "io/hdf5/xdmf.hpp"
#include "io/losses.hpp"
#include "io/particles/merged_points.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"
#include "io/table/npy.hpp"
#include "io/table/text_fields.hpp"
#include "io/table/text_table.hpp"
#include "io/tipsy/layout.hpp"
#include "io/tipsy/tipsy.hpp"

namespace infall::io {
namespace {

double value_of(Particles const& particles, std::size_t row, Quantity quantity,
                Place const& place) {
  auto const axis_from = [&](Quantity first) {
    return static_cast<std::size_t>(quantity) - static_cast<std::size_t>(first);
  };
  if (quantity == Quantity::m) return particles.masses[row];
  if (quantity <= Quantity::z) return particles.positions[row][axis_from(Quantity::x)];
  if (quantity <= Quantity::vz) {
    return particles.velocities.empty() ? 0 : particles.velocities[row][axis_from(Quantity::vx)];
  }
  if (quantity == Quantity::id) return static_cast<double>(global_id(particles, row, place));
  if (quantity == Quantity::type) return particles.type(row);
  return particles.softenings.empty() ? 0 : particles.softenings[row];
}

RowSource particle_rows(Particles const& particles, std::vector<Quantity> const& columns,
                        Communicator const& ranks) {
  Place const place = place_of(particles.size(), ranks);
  auto const fill = [&particles, columns, place](std::size_t row, std::span<double> values) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      values[k] = value_of(particles, row, columns[k], place);
    }
  };
  auto const id = [&particles, place](std::size_t row) { return global_id(particles, row, place); };
  RowSource rows{.header = {}, .rows = particles.size(), .fill = fill};
  for (Quantity const quantity : columns) {
    if (quantity == Quantity::id) rows.id_columns[rows.header.size()] = id;
    rows.header.emplace_back(symbol(quantity));
  }
  return rows;
}

void check_lengths(Snapshot const& snapshot) {
  Particles const& particles = snapshot.particles;
  auto const check = [](std::size_t length, std::size_t count, std::string const& name) {
    if (length == count) return;
    throw Error(
        fmt::format("{} particles cannot be written with {} rows of {}", count, length, name));
  };
  if (!snapshot.forces.empty()) check(snapshot.forces.size(), particles.size(), "forces");
  if (snapshot.fields.empty()) return;
  std::array<std::size_t, 256> counts{};
  for (std::size_t row = 0; row < particles.size(); ++row) ++counts[particles.type(row)];
  for (ExtraField const& field : snapshot.fields) {
    if (field.columns == 0 || field.bytes.size() % field.row_bytes() != 0) {
      refuse("the field {} does not hold whole rows of {} numbers", field.name, field.columns);
    }
    check(field.rows(), counts[field.type], field.name);
  }
}

WriteShare prepare_table(SharedFile& file, OutputFormat format, RowSource const& rows,
                         Communicator const& ranks) {
  if (format == OutputFormat::npy) return prepare_npy(file, rows, ranks);
  return prepare_text_table(file, rows, format == OutputFormat::csv ? ',' : ' ', ranks);
}

WriteShare prepare(SharedFiles& files, Destination const& destination, Snapshot const& snapshot,
                   std::span<Force const> forces, RowSource const& rows,
                   Communicator const& ranks) {
  ranks.together([&] {
    check_lengths(snapshot);
    check_ranges(destination, snapshot);
  });
  refuse_merged_points(destination, snapshot.particles, ranks);
  SharedFile& file = files.emplace_back(destination.path, ranks);
  switch (destination.format) {
    case OutputFormat::npy:
    case OutputFormat::csv:
    case OutputFormat::txt:
      return prepare_table(file, destination.format, rows, ranks);
    case OutputFormat::tipsy:
      return prepare_tipsy(files, snapshot, destination, ranks);
    case OutputFormat::gadget:
    case OutputFormat::gadget2:
      return prepare_gadget(file, snapshot, destination, ranks);
    case OutputFormat::swift:
    case OutputFormat::arepo:
      return prepare_start(files, snapshot, destination, ranks);
    case OutputFormat::hdf5:
      break;
  }
  return prepare_hdf5(files, snapshot, forces, destination, ranks);
}

/// No file gets its name until all are on the disk, and the main one gets it last.
void commit_all(SharedFiles& files, Communicator const& ranks) {
  ranks.together([&] {
    for (SharedFile& file : files) file.close();
  });
  for (auto file = files.rbegin(); file != files.rend(); ++file) file->commit();
}

}  // namespace

OutputFormat format_of(std::filesystem::path const& path) {
  std::string extension = lower_case(path.extension().string());
  extension.erase(0, 1);
  if (extension == "h5") extension = "hdf5";
  if (extension == "std") extension = "tipsy";
  auto const format = named<OutputFormat>(extension);
  if (!format) {
    refuse("cannot tell the format of {}; end its name in .{}, or give --format", path.string(),
           fmt::join(names<OutputFormat>, ", ."));
  }
  return *format;
}

void add_own_columns(Destination& destination, Particles const& particles,
                     Communicator const& ranks) {
  if (destination.format == OutputFormat::npy) return;
  std::vector<Quantity>& columns = destination.columns;
  auto const types = extent_of(particles.types, ranks);
  if (has_own_ids(particles, ranks)) columns.push_back(Quantity::id);
  if (types && (types->least != 1 || types->most != 1)) columns.push_back(Quantity::type);
  if (ranks.any(!particles.softenings.empty())) columns.push_back(Quantity::eps);
}

std::vector<std::filesystem::path> companions_of(Destination const& destination) {
  if (is_hdf5(destination.format)) return {xdmf_path(destination.path)};
  if (destination.format == OutputFormat::tipsy) return {tipsy::iord_path(destination.path)};
  return {};
}

void write_snapshot(Destination const& destination, Snapshot const& snapshot,
                    Communicator const& ranks) {
  PendingSnapshot(destination, snapshot, ranks).commit();
}

void write_forces(Destination const& destination, Snapshot const& snapshot,
                  std::span<Force const> forces, Communicator const& ranks) {
  auto const fill = [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(forces[row].acceleration, values.begin());
    values[3] = forces[row].potential;
  };
  if (!is_table(destination.format) && destination.format != OutputFormat::hdf5) {
    throw Error("forces cannot be written in the format " + name_of(destination.format));
  }
  SharedFiles files;
  ranks.together(prepare(files, destination, snapshot, forces,
                         {{"ax", "ay", "az", "phi"}, forces.size(), fill}, ranks));
  commit_all(files, ranks);
}

void write_table(Destination const& destination, RowSource const& rows, Communicator const& ranks) {
  SharedFile file(destination.path, ranks);
  ranks.together(prepare_table(file, destination.format, rows, ranks));
  file.commit();
}

PendingSnapshot::PendingSnapshot(Destination const& destination, Snapshot const& snapshot,
                                 Communicator const& ranks)
    : ranks_(ranks),
      write_share_(prepare(files_, destination, snapshot, snapshot.forces,
                           particle_rows(snapshot.particles, destination.columns, ranks), ranks)) {}

void PendingSnapshot::write() noexcept {
  if (!write_share_) return;
  try {
    std::exchange(write_share_, {})();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void PendingSnapshot::sync() noexcept {
  if (write_share_ || failure_) return;
  try {
    for (SharedFile& file : files_) file.close();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void PendingSnapshot::commit() {
  write();
  sync();
  ranks_.together([&] {
    if (failure_) std::rethrow_exception(failure_);
  });
  commit_all(files_, ranks_);
}

}  // namespace infall::io
