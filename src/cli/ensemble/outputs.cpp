#include "cli/ensemble/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <infall/error.hpp>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "io/ensemble/names.hpp"

namespace infall::cli {
namespace {

using StatusCounts = std::array<std::uint64_t, io::names<SystemStatus>.size()>;

std::string summary_text(std::vector<SystemSummary> const& summaries,
                         setup::EnsembleInput const& input,
                         setup::EnsembleSettings const& settings) {
  bool const has_megno = settings.megno;
  bool const merges = settings.on_collision == Response::merge;
  std::optional<setup::Generator> const& generator = input.generator;
  std::string text;
  if (is_printing_rank()) {
    text = has_megno ? "system,status,time,steps,energy_error,megno"
                     : "system,status,time,steps,energy_error";
    if (merges) text += ",mergers";
    for (std::string const& name :
         generator ? generator->varied_names() : std::vector<std::string>()) {
      text += ',' + name;
    }
    text += '\n';
  }
  for (SystemSummary const& summary : summaries) {
    text +=
        fmt::format("{},{},{},{},{}", io::system_cell(input.names, summary.id),
                    io::name_of(summary.status), summary.time, summary.steps, summary.energy_error);
    std::vector<double> more =
        generator ? generator->varied_values(summary.id) : std::vector<double>();
    if (merges) more.insert(more.begin(), summary.mergers);
    if (has_megno) more.insert(more.begin(), summary.megno);
    text += fmt::format("{}{}\n", more.empty() ? "" : ",", fmt::join(more, ","));
  }
  return text;
}

StatusCounts report_fates(std::vector<SystemSummary> const& summaries, Report& report) {
  Communicator const& ranks = Communicator::world();
  StatusCounts counts{};
  std::vector<float> errors;
  for (SystemSummary const& summary : summaries) {
    ++counts[static_cast<std::size_t>(summary.status)];
    if (summary.status == SystemStatus::active)
      errors.push_back(static_cast<float>(summary.energy_error));
  }
  ranks.sum_each(counts);
  for (std::size_t k = 0; k < counts.size(); ++k) {
    report.add(fmt::format("status.{}", io::names<SystemStatus>[k]), counts[k]);
  }
  errors = ranks.concatenate(errors);
  if (errors.empty()) return counts;
  auto const median = errors.begin() + std::ssize(errors) / 2;
  std::ranges::nth_element(errors, median);
  report.add("energy_error.median", static_cast<double>(*median));
  report.add("energy_error.max", static_cast<double>(std::ranges::max(errors)));
  return counts;
}

/// A few collisions of point masses are results, which each output marks. Most systems are not lost
/// that way unless the step or the input is at fault.
void check_most_are_resolved(StatusCounts const& counts) {
  std::uint64_t const lost = counts[static_cast<std::size_t>(SystemStatus::unresolved)];
  std::uint64_t const started = std::reduce(counts.begin(), counts.end()) -
                                counts[static_cast<std::size_t>(SystemStatus::disabled)];
  if (lost == 0) return;
  std::string const cause =
      fmt::format("{} of {} systems stopped as unresolved, where the step could not follow them",
                  lost, started);
  if (2 * lost <= started) return log_line("note: {}", cause);
  throw Error(cause +
              "; give --integrator hermite-adaptive or a shorter step, or stop them earlier with "
              "--hill-radii or --collision-distance");
}

}  // namespace

void write_ensemble_results(Ensemble const& systems, setup::EnsembleInput const& input,
                            setup::EnsembleRunSettings const& settings, EnsembleFiles const& files,
                            Report& report) {
  Communicator const& ranks = Communicator::world();
  std::vector<SystemSummary> summaries = systems.summaries();
  StatusCounts const counts = report_fates(summaries, report);
  if (settings.on_collision == Response::merge) {
    std::uint64_t mergers = 0;
    for (SystemSummary const& summary : summaries) mergers += summary.mergers;
    report.add("mergers", ranks.sum(mergers));
  }
  if (!files.summary.empty()) {
    io::write_texts(files.summary, summary_text(summaries, input, settings), ranks);
    report.add("summary", files.summary);
  }
  if (!files.systems.empty()) {
    io::write_systems(files.systems,
                      {systems.systems(), std::move(summaries), *settings.gravitational_constant,
                       setup::settings_in_force(settings), input.names},
                      ranks);
    report.add("output", files.systems);
  }
  try {
    check_most_are_resolved(counts);
    systems.check();
  } catch (Error const& error) {
    log_line("infall: {}", error.what());
    report.set_status(status_failure);
  }
}

}  // namespace infall::cli
