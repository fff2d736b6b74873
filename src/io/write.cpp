#include "io/write.hpp"

#include <algorithm>
#include <cctype>

#include "io/hdf5.hpp"
#include "io/npy.hpp"
#include "io/output_file.hpp"
#include "io/refuse.hpp"
#include "io/text_table.hpp"

namespace infall::io {
namespace {

void write(Destination const& destination, Snapshot const& snapshot, std::span<Force const> forces,
           RowSource const& rows) {
  OutputFile file(destination.path);
  switch (destination.format) {
    case OutputFormat::hdf5:
      try {
        write_hdf5(file.temporary_path(), snapshot, forces, destination.provenance);
      } catch (Error const& error) {
        throw Error(fmt::format("cannot write {}: {}", destination.path.string(), error.what()));
      }
      break;
    case OutputFormat::npy:
      write_npy(file, rows);
      break;
    case OutputFormat::csv:
      write_text_table(file, rows, ',');
      break;
    case OutputFormat::txt:
      write_text_table(file, rows, ' ');
      break;
  }
  file.commit();
}

}  // namespace

OutputFormat format_of(std::filesystem::path const& path) {
  std::string extension = path.extension().string();
  extension.erase(0, 1);
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  auto const format = named<OutputFormat>(extension == "h5" ? "hdf5" : extension);
  if (!format) {
    refuse("cannot tell the format of {}; end its name in .{}, or give --format", path.string(),
           fmt::join(names<OutputFormat>, ", ."));
  }
  return *format;
}

void write_snapshot(Destination const& destination, Snapshot const& snapshot) {
  Particles const& particles = snapshot.particles;
  auto const fill = [&](std::size_t row, std::span<double> values) {
    values[0] = particles.masses[row];
    std::ranges::copy(particles.positions[row], &values[1]);
    std::ranges::copy(particles.velocities.empty() ? Vector3{} : particles.velocities[row],
                      &values[4]);
  };
  write(destination, snapshot, {},
        {{"m", "x", "y", "z", "vx", "vy", "vz"}, particles.size(), fill});
}

void write_forces(Destination const& destination, Snapshot const& snapshot,
                  std::span<Force const> forces) {
  auto const fill = [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(forces[row].acceleration, values.begin());
    values[3] = forces[row].potential;
  };
  write(destination, snapshot, forces, {{"ax", "ay", "az", "phi"}, forces.size(), fill});
}

}  // namespace infall::io
