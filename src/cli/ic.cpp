#include <chrono>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "setup/models/start.hpp"

namespace infall::cli {

Report ic_command(setup::IcSettings settings) {
  Communicator const& ranks = Communicator::world();
  setup::check_start(settings, ranks);
  if (settings.output.empty()) io::refuse("name the output, as in -o {}.hdf5", settings.model);
  io::Destination destination = checked_destination(settings, {settings.spectrum});
  if (settings.binary_share > 0 && !io::is_hdf5(destination.format) &&
      !io::is_table(destination.format)) {
    io::refuse("the floats of {} cannot hold a binary's orbit; write .hdf5, .npy or text",
               settings.output);
  }
  if (settings.model == "box") keep_freed_memory();

  using Clock = std::chrono::steady_clock;
  Clock::time_point const start = Clock::now();
  setup::Notes notes;
  io::Facts facts;
  Snapshot const snapshot = setup::make_start(settings, ranks, notes, facts);
  std::chrono::duration<double> const making = Clock::now() - start;
  program_log().lines(notes);
  destination.provenance = setup::settings_in_force(settings);
  io::write_snapshot(destination, snapshot, ranks);
  log_losses(destination, snapshot);

  Report report;
  report.add("model", settings.model);
  report.add("count", *settings.count);
  report.add("seed", *settings.seed);
  report.add("output", settings.output);
  report.add(facts);
  if (settings.model == "box") report.add("seconds", making.count());
  return report;
}

}  // namespace infall::cli
