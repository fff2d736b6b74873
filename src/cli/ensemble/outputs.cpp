#include "cli/ensemble/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/ensemble/names.hpp"
#include "io/file/output_file.hpp"
#include "io/refuse.hpp"
#include "setup/ensemble/library_options.hpp"

namespace infall::cli {
namespace {

bool logs_events(setup::EnsembleRunSettings const& settings) {
  EnsembleOptions const options = setup::ensemble_options_from(settings);
  auto const logs = [](Response response) {
    return response == Response::log || response == Response::both;
  };
  return options.transits || options.occultations || options.snapshot_interval ||
         !settings.rv_times.empty() || !settings.rv_file.empty() ||
         (options.escape_radius && logs(options.on_ejection)) ||
         (options.hill_radii && logs(options.on_encounter)) || logs(options.on_collision) ||
         logs(options.on_crossing);
}

std::string summary_text(std::vector<SystemSummary> const& summaries,
                         std::optional<setup::Generator> const& generator, bool has_megno) {
  std::string text;
  if (is_printing_rank()) {
    text = has_megno ? "system,status,time,steps,energy_error,megno"
                     : "system,status,time,steps,energy_error";
    for (std::string const& name :
         generator ? generator->varied_names() : std::vector<std::string>()) {
      text += ',' + name;
    }
    text += '\n';
  }
  for (SystemSummary const& summary : summaries) {
    text += fmt::format("{},{},{},{},{}", summary.id, io::name_of(summary.status), summary.time,
                        summary.steps, summary.energy_error);
    std::vector<double> more =
        generator ? generator->varied_values(summary.id) : std::vector<double>();
    if (has_megno) more.insert(more.begin(), summary.megno);
    text += fmt::format("{}{}\n", more.empty() ? "" : ",", fmt::join(more, ","));
  }
  return text;
}

void report_fates(std::vector<SystemSummary> const& summaries, Report& report) {
  Communicator const& ranks = Communicator::world();
  std::array<std::uint64_t, io::names<SystemStatus>.size()> counts{};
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
  if (std::uint64_t const lost = counts[static_cast<std::size_t>(SystemStatus::unresolved)];
      lost > 0) {
    log_line("warning: {} systems stopped as unresolved: two bodies came too close for the step",
             lost);
  }
  errors = ranks.concatenate(errors);
  if (errors.empty()) return;
  auto const median = errors.begin() + std::ssize(errors) / 2;
  std::ranges::nth_element(errors, median);
  report.add("energy_error.median", static_cast<double>(*median));
  report.add("energy_error.max", static_cast<double>(std::ranges::max(errors)));
  if (*median > 0.01F)
    log_line("warning: the median energy error is {:.2g}; shorten the step", *median);
}

}  // namespace

EnsembleFiles checked_ensemble_files(setup::EnsembleRunSettings const& settings) {
  namespace fs = std::filesystem;
  EnsembleFiles files{settings.output, settings.summary, settings.event_log, ""};
  if (!files.systems.empty()) io::check_systems_format(files.systems);
  std::string const& main = files.systems.empty() ? files.summary : files.systems;
  if (!main.empty()) files.checkpoint = main + ".checkpoint";
  if (files.log.empty() && !main.empty() && logs_events(settings)) {
    files.log = fs::path(main).replace_extension(".events");
  }
  if (main.empty() && (settings.resume || !settings.wall_time.empty())) {
    io::refuse(
        "--resume and --wall-time need -o or --summary, beside which the checkpoint is kept");
  }
  if (main.empty() && files.log.empty()) log_line("note: without -o, only the totals are kept");
  on_first_rank([&] {
    std::vector<fs::path> taken;
    for (std::string const& input : {settings.input, settings.rv_file}) {
      if (!input.empty()) taken.push_back(fs::weakly_canonical(fs::absolute(input)));
    }
    for (std::string const& output : {files.systems, files.summary, files.log, files.checkpoint}) {
      if (output.empty()) continue;
      io::check_writable(output);
      taken.push_back(fs::weakly_canonical(fs::absolute(output)));
      if (std::ranges::count(taken, taken.back()) == 1) continue;
      io::refuse("the output {} would replace an input or another output; give it another name",
                 output);
    }
  });
  return files;
}

void write_ensemble_results(Ensemble const& systems,
                            std::optional<setup::Generator> const& generator,
                            setup::EnsembleRunSettings const& settings, EnsembleFiles const& files,
                            Report& report) {
  Communicator const& ranks = Communicator::world();
  std::vector<SystemSummary> summaries = systems.summaries();
  report_fates(summaries, report);
  if (!files.summary.empty()) {
    io::write_texts(files.summary, summary_text(summaries, generator, settings.megno), ranks);
    report.add("summary", files.summary);
  }
  if (files.systems.empty()) return;
  io::write_systems(files.systems,
                    {systems.systems(), std::move(summaries), *settings.gravitational_constant,
                     setup::settings_in_force(settings)},
                    ranks);
  report.add("output", files.systems);
}

}  // namespace infall::cli
