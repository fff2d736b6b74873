#include "setup/input.hpp"

#include "io/read.hpp"
#include "io/refuse.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {

void settle_mass(Snapshot& snapshot, FileSettings settings) {
  if (!settings.file_values.contains("mass")) return;
  settle_values(reading_options(settings), units_in_force(settings.input_units, {}, snapshot));
  snapshot.particles.masses.assign(snapshot.particles.size(), *settings.particle_mass);
}

Snapshot read_particles(FileSettings const& settings, Communicator const& ranks, Notes& notes) {
  if (settings.input.empty()) {
    io::refuse("name a file of particles after the command, or as `input` in the settings file");
  }
  if (settings.particle_mass.value_or(0) < 0) io::refuse("--mass must not be negative");
  Snapshot snapshot =
      io::read_snapshot(settings.input, settings.columns, ranks,
                        {.mass = settings.particle_mass, .with_fields = !settings.output.empty()});
  settle_mass(snapshot, settings);
  for (std::string const& note : snapshot.notes) notes.add("note: {}: {}", settings.input, note);
  return snapshot;
}

}  // namespace infall::setup
