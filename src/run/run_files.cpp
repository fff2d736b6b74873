#include "run/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <infall/error.hpp>

#include "analysis/pictures/picture.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/file/files_read.hpp"
#include "io/hdf5/object.hpp"
#include "io/hdf5/xdmf.hpp"
#include "io/table/text_fields.hpp"

namespace infall::runner {
namespace {

namespace fs = std::filesystem;

std::optional<RunFile> as_run_file(fs::path const& path) {
  using enum RunFile::Kind;
  fs::path const name = path.filename();
  if (name == diagnostics_name) return RunFile{path, diagnostics};
  if (name == escapers_name) return RunFile{path, escapers};
  if (name == mergers_name) return RunFile{path, mergers};
  if (name == bound_mass_name) return RunFile{path, bound_mass};
  if (name == checkpoint_name || name == previous_name || name == damaged_name) {
    return RunFile{path, checkpoint};
  }
  std::string const stem = name.stem().string();
  auto const number = io::parse_integer(stem.substr(stem.find('_') + 1));
  if (!number) return std::nullopt;
  if (name == spectrum_name(*number)) return RunFile{path, spectrum, number};
  if (name == catalogue_name(*number)) return RunFile{path, catalogue, number};
  if (stem + ".hdf5" != snapshot_name(*number)) return std::nullopt;
  if (name.extension() == ".hdf5") return RunFile{path, snapshot, number};
  if (name.extension() == ".xdmf") return RunFile{path, xdmf, number};
  if (name.extension() == ".png") return RunFile{path, picture, number};
  return std::nullopt;
}

bool is_own_hdf5(fs::path const& path) try {
  return io::h5::exists(io::h5::open_file(path), "Infall");
} catch (Error const&) {
  return false;
}

/// A killed run may have left less than the header.
bool starts_as(fs::path const& table, std::string_view header) {
  return io::peek(table, header.size()) == header.substr(0, file_size(table));
}

}  // namespace

std::string snapshot_name(std::uint64_t number) {
  return fmt::format("snapshot_{:04}.hdf5", number);
}

std::string spectrum_name(std::uint64_t number) {
  return fmt::format("spectrum_{:04}.csv", number);
}

std::string catalogue_name(std::uint64_t number) {
  return fmt::format("groups_{:04}.hdf5", number);
}

bool RunFile::is_own() const {
  if (std::error_code absent; !is_regular_file(path, absent)) return false;
  switch (kind) {
    case Kind::snapshot:
    case Kind::catalogue:
      return is_own_hdf5(path);
    case Kind::spectrum:
      return file_size(path) > 0 && starts_as(path, "k,power,modes\n");
    case Kind::xdmf:
      return io::is_own_xdmf(path);
    case Kind::picture:
      return analysis::is_own_picture(path);
    case Kind::diagnostics:
      return starts_as(path, "time,step,kinetic_energy,potential_energy,total_energy,");
    case Kind::escapers:
      return starts_as(path, "time,step,id,m,x,y,z,vx,vy,vz");
    case Kind::mergers:
      return starts_as(path, mergers_header);
    case Kind::bound_mass:
      return starts_as(path, bound_mass_header);
    case Kind::checkpoint:
      break;
  }
  return path.filename() == damaged_name || io::is_checkpoint(path);
}

std::vector<RunFile> run_files_in(fs::path const& folder) {
  std::vector<RunFile> files;
  if (!is_directory(folder)) return files;
  for (fs::path const& path : fs::directory_iterator(folder)) {
    if (auto file = as_run_file(path)) files.push_back(*std::move(file));
  }
  std::ranges::sort(files, {}, &RunFile::path);
  return files;
}

std::vector<fs::path> snapshots_in(fs::path const& folder) {
  std::vector<RunFile> files = run_files_in(folder);
  std::ranges::sort(files, {}, &RunFile::number);
  std::vector<fs::path> paths;
  for (RunFile const& file : files) {
    if (file.kind == RunFile::Kind::snapshot) paths.push_back(file.path);
  }
  if (!paths.empty()) return paths;
  throw InputError(fmt::format("{} holds no {} or the like; name a run's folder, or one snapshot",
                               folder.string(), snapshot_name(0)));
}

std::vector<fs::path> unfinished_files_in(fs::path const& folder) {
  std::vector<fs::path> files;
  for (fs::path const& path : fs::directory_iterator(folder)) {
    // As OutputFile names them: .NAME.PROCESS.partial
    std::string const inner = path.stem().stem().string();
    if (path.extension() == ".partial" && inner.starts_with('.') && as_run_file(inner.substr(1))) {
      files.push_back(path);
    }
  }
  return files;
}

}  // namespace infall::runner
