#include "c/snapshot.hpp"

#include <cstring>

#include "c/options.hpp"
#include "c/status.hpp"
#include "setup/input.hpp"

namespace infall::c {
namespace {

/// An empty column stands for zeros.
template <class Row>
void copy_column(std::vector<Row> const& column, std::size_t count, void* values) {
  if (values == nullptr || count == 0) return;
  if (column.empty()) {
    std::memset(values, 0, count * sizeof(Row));
  } else {
    std::memcpy(values, column.data(), count * sizeof(Row));
  }
}

std::string as_lines(std::vector<std::string> const& items, std::string const& start = "") {
  std::string text;
  for (std::string const& item : items) text.append(start).append(item).push_back('\n');
  return text;
}

SaveOptions save_options(setup::FileSettings const& files) {
  return {files.format ? io::name_of(*files.format) : "", files.output_columns,
          files.double_output};
}

}  // namespace
}  // namespace infall::c

using infall::c::guarded;
using infall::c::required;

infall_status infall_snapshot_create(infall_snapshot** snapshot, size_t count,
                                     double const* positions, double const* masses,
                                     double const* velocities, double const* softenings,
                                     uint64_t const* ids, uint8_t const* types) {
  return infall::c::create(snapshot, "snapshot", [&] {
    using infall::Vector3;
    using infall::c::column_from;
    if (count > 0) {
      required(positions, "positions");
      required(masses, "masses");
    }
    infall_snapshot made{{.particles = {
                              column_from<Vector3>(positions, count),
                              column_from<double>(masses, count),
                              column_from<Vector3>(velocities, count),
                              column_from<double>(softenings, count),
                              column_from<std::uint64_t>(ids, count),
                              column_from<std::uint8_t>(types, count),
                          }}};
    validate(made.contents.particles);
    return made;
  });
}

infall_status infall_snapshot_load(infall_snapshot** snapshot, char const* path,
                                   infall_options const* options) {
  return infall::c::create(snapshot, "snapshot", [&] {
    infall_options const given = infall::c::or_defaults(options);
    infall_snapshot made{infall::load(
        &required(path, "path"), {given.files.columns, given.files.particle_mass}, given.ranks)};
    infall::setup::FileSettings files = given.files;
    files.input_units = given.settings.units;
    infall::setup::settle_mass(made.contents, files);
    made.notes = infall::c::as_lines(made.contents.notes) +
                 infall::c::as_lines(made.contents.skipped, "not read: ");
    return made;
  });
}

void infall_snapshot_destroy(infall_snapshot* snapshot) { delete snapshot; }

infall_status infall_snapshot_save(infall_snapshot* snapshot, char const* path,
                                   infall_options const* options) {
  return guarded([&] {
    infall_options const given = infall::c::or_defaults(options);
    infall_snapshot& saved = required(snapshot, "snapshot");
    saved.notes =
        infall::c::as_lines(infall::save(&required(path, "path"), saved.contents,
                                         infall::c::save_options(given.files), given.ranks),
                            "not held: ");
  });
}

char const* infall_snapshot_notes(infall_snapshot const* snapshot) {
  return snapshot != nullptr ? snapshot->notes.c_str() : "";
}

size_t infall_snapshot_count(infall_snapshot const* snapshot) {
  return snapshot != nullptr ? snapshot->contents.particles.size() : 0;
}

infall_status infall_snapshot_particles(infall_snapshot const* snapshot, size_t count,
                                        double* positions, double* masses, double* velocities,
                                        double* softenings, uint64_t* ids, uint8_t* types) {
  return guarded([&] {
    using infall::c::copy_column;
    infall::Particles const& particles = required(snapshot, "snapshot").contents.particles;
    infall::c::check_count(count, particles.size());
    copy_column(particles.positions, count, positions);
    copy_column(particles.masses, count, masses);
    copy_column(particles.velocities, count, velocities);
    copy_column(particles.softenings, count, softenings);
    for (std::size_t row = 0; row < count; ++row) {
      if (ids != nullptr) ids[row] = particles.id(row);
      if (types != nullptr) types[row] = static_cast<std::uint8_t>(particles.type(row));
    }
  });
}

infall_status infall_snapshot_header(infall_snapshot const* snapshot, infall_header* header) {
  return guarded([&] {
    infall::Snapshot const& contents = required(snapshot, "snapshot").contents;
    auto const [x, y, z] = contents.box.value_or(infall::Vector3{});
    required(header, "header") = {
        contents.time, contents.gravitational_constant.value_or(0), {x, y, z}};
  });
}

infall_status infall_snapshot_set_header(infall_snapshot* snapshot, infall_header const* header) {
  return guarded([&] {
    infall::Snapshot& contents = required(snapshot, "snapshot").contents;
    double const g = required(header, "header").gravitational_constant;
    infall::Vector3 const box = std::to_array(header->box);
    contents.time = header->time;
    contents.gravitational_constant = g != 0 ? std::optional(g) : std::nullopt;
    contents.box = box != infall::Vector3{} ? std::optional(box) : std::nullopt;
  });
}
