#include "cli/files.hpp"

#include "cli/log.hpp"
#include "io/file/output_file.hpp"
#include "io/losses.hpp"
#include "io/read.hpp"
#include "io/refuse.hpp"

namespace infall::cli {

void on_first_rank(std::function<void()> const& work) {
  Communicator::world().together([&] {
    if (Communicator::world().rank() == 0) work();
  });
}

io::Snapshot read_input(Settings const& settings, Communicator const& ranks) {
  if (settings.input.empty()) {
    io::refuse("name a file of particles after the command, or as `input` in the settings file");
  }
  if (settings.particle_mass.value_or(0) < 0) io::refuse("--mass must not be negative");
  io::Snapshot snapshot =
      io::read_snapshot(settings.input, settings.columns, ranks,
                        {.mass = settings.particle_mass, .with_fields = !settings.output.empty()});
  for (std::string const& note : snapshot.notes) log_line("note: {}: {}", settings.input, note);
  return snapshot;
}

io::Destination checked_destination(Settings const& settings,
                                    std::vector<std::string> more_inputs) {
  auto const chosen = io::named<io::OutputFormat>(settings.format);
  io::Destination destination{settings.output, chosen ? *chosen : io::format_of(settings.output)};
  more_inputs.insert(more_inputs.end(), {settings.input, settings.at});
  std::vector<std::filesystem::path> outputs = io::companions_of(destination);
  outputs.insert(outputs.begin(), destination.path);
  Communicator::world().together([&] {
    if (Communicator::world().rank() != 0) return;
    for (std::filesystem::path const& output : outputs) {
      for (std::string const& input : more_inputs) {
        std::error_code absent;
        if (!std::filesystem::equivalent(input, output, absent)) continue;
        io::refuse("the output {} would replace the input; give it another name", output.string());
      }
      io::check_writable(output);
    }
  });
  return destination;
}

std::vector<std::string> log_losses(io::Destination const& destination,
                                    io::Snapshot const& snapshot) {
  std::vector<std::string> lost = io::losses(destination, snapshot, Communicator::world());
  for (std::string const& what : lost)
    log_line("note: {} cannot hold {}", destination.path.string(), what);
  return lost;
}

}  // namespace infall::cli
