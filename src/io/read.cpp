#include "io/read.hpp"

#include <cmath>
#include <memory>

#include "core/arrays/validate.hpp"
#include "io/file/input_file.hpp"
#include "io/file/pieces.hpp"
#include "io/gadget/gadget.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/particles/type_rows.hpp"
#include "io/refuse.hpp"
#include "io/table/npy.hpp"
#include "io/table/table.hpp"
#include "io/table/text_table.hpp"
#include "io/tipsy/tipsy.hpp"

namespace infall::io {
namespace {

/// Enough of a file's start to tell every format apart.
constexpr std::size_t head_bytes = 512;

std::unique_ptr<Table> open_table(InputFile& file, std::string_view head,
                                  Communicator const& ranks) {
  if (is_npy(head)) return open_npy(file, ranks);
  if (head.empty()) refuse("the file is empty");
  if (head.starts_with("\x1f\x8b") || head.starts_with("PK\x03\x04")) {
    refuse("this is a compressed file, an archive or a workbook; unpack it, or save it as CSV");
  }
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    refuse("this is UTF-16 or UTF-32 text; save it as UTF-8");
  }
  if (head.find('\0') != std::string_view::npos) {
    refuse("the format is unknown; Infall reads Tipsy, GADGET, HDF5, .npy and UTF-8 tables");
  }
  if (head.find("set SnapShot") != std::string_view::npos) {
    refuse("this is NEMO's structured text; make a table with its snapprint, and give --columns");
  }
  return open_text_table(file, ranks);
}

Snapshot read_by_content(std::filesystem::path const& path, std::string_view columns,
                         ReadOptions const& options, Communicator const& ranks) {
  InputFile file = together(ranks, [&] { return InputFile(path); });
  std::string const head = file.head(head_bytes);
  auto const refuse_columns = [&] {
    if (!columns.empty()) refuse("--columns is for tables and .npy arrays only; leave it out");
  };
  if (is_hdf5(path)) {
    refuse_columns();
    return read_hdf5(path, options, ranks);
  }
  if (is_gadget(head)) {
    refuse_columns();
    return read_gadget(path, options, ranks);
  }
  if (is_tipsy(head)) {
    refuse_columns();
    return read_tipsy(path, options, ranks);
  }
  Snapshot snapshot = read_particles(*open_table(file, head, ranks), columns, options, ranks);
  snapshot.format = is_npy(head) ? "npy" : "text";
  return snapshot;
}

/// Tells each rank its place, and gives it the optional columns that any rank has.
void join_shares(Snapshot& snapshot, Communicator const& ranks) {
  Particles& particles = snapshot.particles;
  Place const place = place_of(particles.size(), ranks);
  snapshot.first_row = place.first;
  snapshot.total = place.total;
  snapshot.has = {ranks.any(!particles.velocities.empty()),
                  ranks.any(!particles.softenings.empty()), ranks.any(!particles.ids.empty()),
                  ranks.any(!particles.types.empty())};
  ranks.together([&] {
    if (snapshot.has.velocities) particles.velocities.resize(particles.size());
    if (snapshot.has.softenings) particles.softenings.resize(particles.size());
    if (snapshot.has.ids || ranks.size() == 1) return;
    particles.ids.resize(particles.size());
    std::iota(particles.ids.begin(), particles.ids.end(), place.first);
  });
}

/// A field that some pieces of a snapshot lack is of no use.
void drop_partial_fields(Snapshot& snapshot, Communicator const& ranks) {
  if (snapshot.fields.empty()) return;
  TypeRows const rows = count_types(snapshot.particles, Grouping::all, ranks);
  std::vector<ExtraField> whole;
  for (ExtraField& field : snapshot.fields) {
    if (ranks.any(field.rows() != rows.own[field.type].count)) {
      snapshot.skipped.push_back(field.name);
    } else {
      whole.push_back(std::move(field));
    }
  }
  snapshot.fields = std::move(whole);
}

}  // namespace

Snapshot read_snapshot(std::filesystem::path const& path, std::string_view columns,
                       Communicator const& ranks, ReadOptions const& options) {
  try {
    Snapshot snapshot = read_by_content(existing_piece(path), columns, options, ranks);
    if (options.mass) snapshot.particles.masses.assign(snapshot.particles.size(), *options.mass);
    drop_partial_fields(snapshot, ranks);
    if (!std::isfinite(snapshot.time)) refuse("the time is {}", snapshot.time);
    join_shares(snapshot, ranks);
    apply_velocity_factor(snapshot);
    ranks.together([&] { validate(snapshot.particles, snapshot.first_row); });
    return snapshot;
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

std::vector<Vector3> read_points(std::filesystem::path const& path, Communicator const& ranks) {
  try {
    InputFile file = together(ranks, [&] { return InputFile(path); });
    return read_positions(*open_table(file, file.head(head_bytes), ranks), ranks);
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

PathTable read_path(std::filesystem::path const& path) {
  try {
    InputFile file(path);
    return read_path(*open_table(file, file.head(head_bytes), {}));
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace infall::io
