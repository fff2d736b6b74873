#include "cli/gravity_report.hpp"

#include <infall/runtime.hpp>

#include "cli/log.hpp"
#include "run/start_log.hpp"

namespace infall::cli {

void log_hardware() { runner::log_hardware(program_log(), Communicator::world()); }

void add_hardware(Report& report) {
  Hardware const machine = hardware();
  report.add("backend", machine.backend);
  report.add("device", machine.device);
  report.add("threads", static_cast<std::uint64_t>(machine.threads));
  report.add("ranks", static_cast<std::uint64_t>(Communicator::world().size()));
}

void add_errors(Report& report, std::string const& key, ErrorPercentiles const& errors) {
  report.add(key + ".samples", errors.samples);
  report.add(key + ".median", errors.median);
  report.add(key + ".p90", errors.p90);
  report.add(key + ".p99", errors.p99);
  report.add(key + ".max", errors.max);
}

}  // namespace infall::cli
