#include "cli/ensemble/files.hpp"

#include <algorithm>

#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/ensemble/event_log.hpp"
#include "io/ensemble/saved.hpp"
#include "io/ensemble/systems_file.hpp"
#include "io/refuse.hpp"
#include "setup/ensemble/library_options.hpp"

namespace infall::cli {
namespace {

bool logs_events(setup::EnsembleRunSettings const& settings) {
  EnsembleOptions const options = setup::ensemble_options_from(settings);
  auto const logs = [](Response response) {
    return response != Response::ignore && response != Response::stop;
  };
  return options.transits || options.occultations || options.snapshot_interval ||
         !settings.rv_times.empty() || !settings.rv_file.empty() ||
         (options.escape_radius && logs(options.on_ejection)) ||
         (options.hill_radii && logs(options.on_encounter)) ||
         ((settings.on_collision || settings.collision_distance) && logs(options.on_collision)) ||
         logs(options.on_crossing);
}

/// For the files that the user did not name, and so cannot have meant by --overwrite.
void refuse_unless_own(std::filesystem::path const& path,
                       bool (*is_own)(std::filesystem::path const&)) {
  if (!exists(path) || is_empty(path) || is_own(path)) return;
  io::refuse(
      "{} was not written by Infall, or is damaged, and this ensemble needs its name; move it "
      "away, or give -o another",
      path.string());
}

}  // namespace

EnsembleFiles::EnsembleFiles(setup::EnsembleRunSettings const& settings)
    : systems(settings.output),
      summary(settings.summary),
      log(settings.event_log),
      entries_{{"summary", summary}, {"log", log}} {
  if (!systems.empty()) io::check_systems_format(systems);
  std::string const& main = systems.empty() ? summary : systems;
  if (!main.empty()) checkpoint = main + ".checkpoint";
  if (log.empty() && logs_events(settings)) log = default_log();
  if (main.empty() && (settings.resume || !settings.wall_time.empty())) {
    io::refuse(
        "--resume and --wall-time need -o or --summary, beside which the checkpoint is kept");
  }
  if (main.empty() && log.empty()) log_line("note: without -o, only the totals are kept");

  io::Paths outputs{systems, summary, log, checkpoint};
  std::erase(outputs, std::filesystem::path());
  if (!log.empty()) outputs.push_back(io::partial_log_path(log));
  plan_outputs(outputs, {settings.input, settings.rv_file});
  on_first_rank([&] {
    for (std::string const& output : {systems, summary, log}) {
      if (!output.empty()) locks_.emplace_back(output);
    }
    is_resumed_ = settings.resume && !settings.overwrite && std::filesystem::exists(checkpoint);
    if (!is_resumed_) check_earlier_files(settings);
  });
  Communicator::world().broadcast(is_resumed_);
}

std::string EnsembleFiles::default_log() const {
  std::filesystem::path main = systems.empty() ? summary : systems;
  return main.empty() ? "" : main.replace_extension(".events").string();
}

void EnsembleFiles::add_default_log(setup::EnsembleRunSettings const& settings) {
  if (!log.empty() || default_log().empty()) return;
  log = default_log();
  plan_outputs({log, io::partial_log_path(log)}, {settings.input, settings.rv_file});
  on_first_rank([&] {
    locks_.emplace_back(log);
    if (!is_resumed_) check_earlier_files(settings);
  });
}

void EnsembleFiles::check_log_is_new() const {
  on_first_rank([&] {
    if (!std::filesystem::exists(log)) return;
    io::refuse("{} exists, and does not belong to {}; move it away, or give --log another name",
               log, checkpoint);
  });
}

void EnsembleFiles::check_earlier_files(setup::EnsembleRunSettings const& settings) const {
  std::string const partial_log = log.empty() ? "" : io::partial_log_path(log).string();
  refuse_unless_own(checkpoint, io::is_ensemble_checkpoint);
  refuse_unless_own(partial_log, io::is_event_log);
  if (settings.event_log.empty()) refuse_unless_own(log, io::is_event_log);
  if (settings.overwrite) return;
  if (std::filesystem::exists(checkpoint)) {
    io::refuse("{} is from an earlier run; give --resume to go on, or --overwrite to start anew",
               checkpoint);
  }
  // A job that was killed before its first checkpoint starts again by the same command.
  for (std::string const& output : {systems, summary, log, settings.resume ? "" : partial_log}) {
    if (!std::filesystem::exists(output)) continue;
    io::refuse("{} exists{}; give another name, or --overwrite to replace it", output,
               settings.resume ? ", but has no checkpoint to go on from" : "");
  }
}

void EnsembleFiles::check_entries(io::Provenance& recorded) const {
  for (auto const& entry : entries_) {
    auto const found = std::ranges::find(recorded, entry.first, &io::Provenance::value_type::first);
    if (found == recorded.end()) continue;  // The first release recorded none.
    // The folder may have moved.
    std::filesystem::path const now = entry.second;
    bool const is_own = now.filename() == std::filesystem::path(found->second).filename();
    recorded.erase(found);
    on_first_rank([&] {
      if (is_own || !exists(now)) return;
      io::refuse("{} exists, and does not belong to {}; give the same --{} as before, or a new one",
                 entry.second, checkpoint, entry.first);
    });
  }
}

}  // namespace infall::cli
