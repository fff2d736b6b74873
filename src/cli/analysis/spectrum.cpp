#include "setup/analysis/spectrum.hpp"

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"

namespace infall::cli {

Report spectrum_command(setup::SpectrumSettings settings) {
  setup::check_power_settings(settings);
  Inputs const inputs(settings);
  std::vector<io::Destination> outputs = inputs.plan(settings, "spectrum", io::OutputFormat::csv);
  setup::MeasuredSpectrum last;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    setup::Notes notes;
    last = setup::spectrum_of(inputs.read(settings, k), settings, Communicator::world(), notes);
    program_log().new_lines(notes);
    outputs[k].provenance = setup::settings_in_force(settings);
    write_once(outputs[k], last.results());
    if (inputs.is_run) log_line("wrote {}", outputs[k].path.string());
  }

  Report report;
  report.add("snapshots", outputs.size());
  report.add(last.own_facts);
  report.add("bins", last.bins.size());
  report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
