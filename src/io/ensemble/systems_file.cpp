#include "io/ensemble/systems_file.hpp"

#include <algorithm>

#include "io/ensemble/formats.hpp"
#include "io/hdf5/object.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::io {
namespace {

enum class SystemsFormat : std::uint8_t { swarm, table, hdf5 };

SystemsFormat systems_format(std::filesystem::path const& path) {
  std::string const extension = lower_case(path.extension().string());
  if (extension == ".txt") return SystemsFormat::swarm;
  if (extension == ".csv") return SystemsFormat::table;
  if (extension == ".hdf5" || extension == ".h5") return SystemsFormat::hdf5;
  refuse("cannot tell the format of {}; end its name in .txt (Swarm-NG), .hdf5 or .csv",
         path.string());
}

SystemsFile read_any_systems(std::filesystem::path const& path, OrbitConvention const& convention,
                             Communicator const& ranks) {
  InputFile file(path);
  if (h5::has_signature(path)) return read_systems_hdf5(path, ranks);
  std::string const start = file.head(4096);
  if (start.find('\0') != std::string::npos) {
    refuse("it is not text in UTF-8; give Swarm-NG's text format, a CSV table or an HDF5 output");
  }
  LineReader lines(file);
  return start.find(swarm_tag) != std::string::npos ? read_swarm_text(lines, ranks)
                                                    : read_body_table(lines, convention, ranks);
}

}  // namespace

void check_body_count(double bodies) {
  if (bodies >= 2 && bodies <= Systems::max_bodies) return;
  refuse("the number of bodies in a system is {}; an ensemble takes 2 to {}", bodies,
         Systems::max_bodies);
}

SystemsFile read_systems(std::filesystem::path const& path, OrbitConvention const& convention,
                         Communicator const& ranks) {
  return together(ranks, [&] {
    try {
      return read_any_systems(path, convention, ranks);
    } catch (Error const& error) {
      refuse("{}: {}", path.string(), error.what());
    }
  });
}

void check_systems_format(std::filesystem::path const& path) { systems_format(path); }

void write_texts(std::filesystem::path const& path, std::string const& own,
                 Communicator const& ranks) {
  std::uint64_t const offset = place_of(own.size(), ranks).first;
  SharedFile file(path, ranks);
  ranks.together([&] { file.write_at(offset, own); });
  file.commit();
}

void write_systems(std::filesystem::path const& path, EnsembleResult const& result,
                   Communicator const& ranks) {
  SystemsFormat const format = systems_format(path);
  if (format == SystemsFormat::hdf5) return write_systems_hdf5(path, result, ranks);
  std::uint64_t const total = ranks.sum<std::uint64_t>(result.summaries.size());
  bool const is_first = ranks.rank() == 0;
  if (format == SystemsFormat::table) {
    return write_texts(path, body_table_text(result, is_first), ranks);
  }
  std::string text = swarm_text(result, total, is_first);
  // Swarm-NG reads no further than the last system.
  if (ranks.rank() == ranks.size() - 1) text += name_lines(result.names);
  write_texts(path, text, ranks);
}

}  // namespace infall::io
