#include "run/start_log.hpp"

#include <infall/runtime.hpp>

#include "core/ranks/placement.hpp"
#include "io/ranks.hpp"

namespace infall::runner {
namespace {

std::string own_softening(Particles const& share, Communicator const& ranks) {
  auto const all = io::extent_of(share.softenings, ranks);
  if (!all) return "0";
  auto const [least, most] = *all;
  if (least == most) return fmt::format("{:.7g}, from the file", least);
  return fmt::format("{:.7g} to {:.7g}, from the file", least, most);
}

}  // namespace

void log_hardware(Log& log, Communicator const& ranks) {
  Hardware const machine = hardware();
  log.line("infall {}: back end {}, device {}, {} host threads, {} lanes", version(),
           machine.backend, machine.device, machine.threads, machine.lanes);
  if (ranks.size() > 1) log.line("{} MPI ranks", ranks.size());
  // A GPU's host threads are idle.
  std::string const crowding =
      oversubscription(ranks, machine.backend == "openmp" ? machine.threads : 1);
  if (!crowding.empty()) log.line("warning: {}", crowding);
}

void log_start(Log& log, setup::GravitySettings const& settings, io::Provenance shown,
               std::string const& output, Snapshot const& snapshot, Communicator const& ranks) {
  log_hardware(log, ranks);
  log.line("{} particles at time {}{}", ranks.sum(snapshot.particles.size()), snapshot.time,
           snapshot.format.empty() ? "" : ", in the format " + snapshot.format);
  if (!settings.softening) {
    shown.emplace_back("softening", own_softening(snapshot.particles, ranks) +
                                        (settings.type_softening.empty() ? "" : " (other types)"));
  }
  if (!settings.order) shown.emplace_back("order", "chosen by the solver");
  if (!output.empty()) shown.emplace_back("output", output);
  for (auto const& [key, value] : shown) log.line("  {} = {}", key, io::abridged(value));
}

std::string describe(ErrorPercentiles const& errors) {
  return fmt::format("force error of {} samples: median {:.1e}, p99 {:.1e}, max {:.1e}",
                     errors.samples, errors.median, errors.p99, errors.max);
}

}  // namespace infall::runner
