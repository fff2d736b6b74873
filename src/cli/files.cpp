#include "cli/files.hpp"

#include "cli/log.hpp"
#include "io/file/files_read.hpp"
#include "io/file/output_file.hpp"
#include "io/losses.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"
#include "setup/input.hpp"

namespace infall::cli {
namespace {

// What the command is to write, on rank 0.
std::set<std::filesystem::path> planned_places;
io::FileSet files_to_replace;

void refuse_replacing(io::Paths const& inputs) {
  on_first_rank([&] {
    for (std::filesystem::path const& input : inputs) {
      std::filesystem::path const* const output = files_to_replace.find(input);
      if (output == nullptr) continue;
      io::refuse("the output {} would replace the input, or a part of it; give it another name",
                 output->string());
    }
  });
}

}  // namespace

void on_first_rank(std::function<void()> const& work) {
  io::on_first_rank(Communicator::world(), work);
}

Snapshot read_input(setup::FileSettings const& settings, Communicator const& ranks) {
  io::FilesRead const files;
  setup::Notes notes;
  Snapshot snapshot = setup::read_particles(settings, ranks, notes);
  refuse_replacing(io::FilesRead::so_far(ranks));
  program_log().lines(notes);
  return snapshot;
}

void plan_outputs(io::Paths const& outputs, std::vector<std::string> const& named_inputs) {
  if (is_printing_rank()) files_to_replace.add(outputs);
  refuse_replacing(io::FilesRead::so_far(Communicator::world()));
  refuse_replacing({named_inputs.begin(), named_inputs.end()});
  on_first_rank([&] {
    for (std::filesystem::path const& output : outputs) {
      io::check_writable(output);
      if (planned_places.insert(weakly_canonical(absolute(output))).second) continue;
      io::refuse("the output {} would replace another output; give it another name",
                 output.string());
    }
  });
}

io::Destination checked_destination(setup::FileSettings const& settings,
                                    std::vector<std::string> more_inputs) {
  io::Destination destination{settings.output,
                              settings.format ? *settings.format : io::format_of(settings.output)};
  more_inputs.push_back(settings.input);
  io::Paths outputs = io::companions_of(destination);
  outputs.insert(outputs.begin(), destination.path);
  plan_outputs(outputs, more_inputs);
  return destination;
}

std::vector<std::string> log_losses(io::Destination const& destination, Snapshot const& snapshot) {
  std::vector<std::string> lost = io::losses(destination, snapshot, Communicator::world());
  for (std::string const& what : lost)
    log_line("note: {} cannot hold {}", destination.path.string(), what);
  return lost;
}

}  // namespace infall::cli
