#include "io/read.hpp"

#include <cmath>
#include <memory>

#include "io/gadget.hpp"
#include "io/hdf5.hpp"
#include "io/input_file.hpp"
#include "io/npy.hpp"
#include "io/refuse.hpp"
#include "io/table.hpp"
#include "io/text_table.hpp"
#include "io/tipsy.hpp"

namespace infall::io {
namespace {

/// Enough of a file's start to tell every format apart.
constexpr std::size_t head_bytes = 512;

std::unique_ptr<Table> open_table(InputFile& file, std::string_view head) {
  if (is_npy(head)) return open_npy(file);
  if (head.empty()) refuse("the file is empty");
  if (head.starts_with("\x1f\x8b") || head.starts_with("PK\x03\x04")) {
    refuse("this is a compressed file, an archive or a workbook; unpack it, or save it as CSV");
  }
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    refuse("this is UTF-16 or UTF-32 text; save it as UTF-8");
  }
  if (head.find('\0') != std::string_view::npos) {
    refuse("the format is unknown; Infall reads Tipsy, GADGET, GADGET HDF5, .npy and UTF-8 tables");
  }
  return open_text_table(file);
}

Snapshot read_by_content(std::filesystem::path const& path, std::string_view columns) {
  InputFile file(path);
  std::string const head = file.head(head_bytes);
  auto const refuse_columns = [&] {
    if (!columns.empty()) refuse("--columns is for tables and .npy arrays only; leave it out");
  };
  if (is_hdf5(path)) {
    refuse_columns();
    return read_hdf5(path);
  }
  if (is_gadget(head)) {
    refuse_columns();
    return read_gadget(path);
  }
  if (is_tipsy(head)) {
    refuse_columns();
    return read_tipsy(file);
  }
  Snapshot snapshot = read_particles(*open_table(file, head), columns);
  snapshot.format = is_npy(head) ? "npy" : "text";
  return snapshot;
}

}  // namespace

Snapshot read_snapshot(std::filesystem::path const& path, std::string_view columns) {
  try {
    Snapshot snapshot = read_by_content(path, columns);
    if (!std::isfinite(snapshot.time)) refuse("the time is {}", snapshot.time);
    validate(snapshot.particles);
    return snapshot;
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

std::vector<Vector3> read_points(std::filesystem::path const& path) {
  try {
    InputFile file(path);
    return read_positions(*open_table(file, file.head(head_bytes)));
  } catch (InputError const& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace infall::io
