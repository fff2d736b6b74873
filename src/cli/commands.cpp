#include "cli/commands.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

#include "run/interruptions.hpp"

namespace infall::cli {
namespace {

template <class Settings>
Command command_of(char const* name, char const* summary, Report (*action)(Settings)) {
  auto const settings = std::make_shared<Settings>();
  setup::Options options = setup::options_of(*settings);
  options.push_back({"json", "--json", &settings->json, "", "Print the result as one JSON object",
                     setup::Role::incidental});
  return {name, summary, std::move(options), [settings, action] {
            if constexpr (std::derived_from<Settings, setup::GravitySettings>) {
              settings->input_units = settings->units;
            } else if constexpr (std::same_as<Settings, setup::GroupsSettings>) {
              settings->input_units = settings->gravity.units;
            }
            Report const report = action(*settings);
            report.print(settings->json);
            return report.status();
          }};
}

}  // namespace

std::vector<Command> all_commands() {
  return {
      command_of("forces", "Compute accelerations and potentials", forces_command),
      command_of("run", "Evolve a system, writing snapshots and diagnostics", run_command),
      command_of("ensemble", "Evolve many planetary systems at once", ensemble_command),
      command_of("query", "Print an ensemble's events as CSV", query_command),
      command_of("info", "Describe a file of particles", info_command),
      command_of("ic", "Make initial conditions", ic_command),
      command_of("convert", "Change a file's format; select, move and join particles",
                 convert_command),
      command_of("plot", "Draw the projected density of a snapshot or a run", plot_command),
      command_of("spectrum", "Measure the power spectrum of a periodic box", spectrum_command),
      command_of("groups", "Find haloes, with their masses and their bound parts", groups_command),
      command_of("binaries", "List a cluster's binaries with their orbits, and give its radii",
                 binaries_command),
      command_of("density", "Compute each particle's smoothed density", density_command)};
}

void catch_stop_signals() {
  // Never destroyed, since that would put the default handlers back while the device stops.
  alignas(runner::StopSignals) static std::byte storage[sizeof(runner::StopSignals)];
  new (storage) runner::StopSignals;
}

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  // So that the thread which reads the input has no heap of its own.
  mallopt(M_ARENA_MAX, 1);
  // Small pages would take longer to fault in than to fill. Those that are never used cost nothing.
  constexpr std::size_t heap = std::size_t{2} << 30;
  if (void* const start = std::aligned_alloc(std::size_t{2} << 20, heap)) {
    madvise(start, heap, MADV_HUGEPAGE);
    std::free(start);
  }
#endif
}

}  // namespace infall::cli
