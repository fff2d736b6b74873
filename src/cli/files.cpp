#include "cli/files.hpp"

#include "cli/log.hpp"
#include "io/file/output_file.hpp"
#include "io/losses.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "setup/input.hpp"

namespace infall::cli {

void on_first_rank(std::function<void()> const& work) {
  io::on_first_rank(Communicator::world(), work);
}

Snapshot read_input(setup::FileSettings const& settings, Communicator const& ranks) {
  setup::Notes notes;
  Snapshot snapshot = setup::read_particles(settings, ranks, notes);
  program_log().lines(notes);
  return snapshot;
}

io::Destination checked_destination(setup::FileSettings const& settings,
                                    std::vector<std::string> more_inputs) {
  io::Destination destination{settings.output,
                              settings.format ? *settings.format : io::format_of(settings.output)};
  more_inputs.push_back(settings.input);
  std::vector<std::filesystem::path> outputs = io::companions_of(destination);
  outputs.insert(outputs.begin(), destination.path);
  on_first_rank([&] {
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

std::vector<std::string> log_losses(io::Destination const& destination, Snapshot const& snapshot) {
  std::vector<std::string> lost = io::losses(destination, snapshot, Communicator::world());
  for (std::string const& what : lost)
    log_line("note: {} cannot hold {}", destination.path.string(), what);
  return lost;
}

}  // namespace infall::cli
