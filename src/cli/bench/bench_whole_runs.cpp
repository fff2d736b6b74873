#include "cli/bench/bench_whole_runs.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <system_error>

#include "cli/bench/bench_file.hpp"
#include "cli/bench/standard_runs.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "io/table/power_table.hpp"
#include "run/cost.hpp"

namespace infall::cli {
namespace {

using Json = nlohmann::ordered_json;

/// A new folder in TMPDIR, which goes with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code failure;
    std::string name = std::filesystem::temp_directory_path(failure) / "infall-bench-XXXXXX";
    if (!failure && mkdtemp(name.data()) == nullptr) failure = {errno, std::generic_category()};
    if (failure) {
      io::refuse("cannot make a temporary folder: {}; set TMPDIR to a folder that you can write to",
                 failure.message());
    }
    path_ = name;
  }
  TemporaryFolder(TemporaryFolder const&) = delete;
  TemporaryFolder& operator=(TemporaryFolder const&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::vector<std::string> runs_that_suit(Hardware const& device) {
  std::vector<std::string> names;
  for (StandardRun const& standard : standard_runs()) {
    bool const suits = device.backend == "openmp" ? standard.suits_cpu : standard.suits_gpu;
    if (suits) names.emplace_back(standard.name);
  }
  log_line("the runs that suit this back end are {}; --runs takes other names too",
           fmt::join(names, ", "));
  return names;
}

Json as_object(runner::NamedSeconds const& parts) {
  Json object = Json::object();
  for (auto const& [name, seconds] : parts) object[std::string(name)] = seconds;
  return object;
}

Json time_whole_run(StandardRun const& standard, std::string const& spectrum) {
  TemporaryFolder const folder;
  RunOptions options = standard.options;
  options.emplace_back("input", make_start(standard, spectrum, folder.path()));
  options.emplace_back("output", folder.path() / "run");
  RunResult const result = run(options, {.shows_progress = true});
  if (!result.is_finished()) {
    throw Error(fmt::format("{} was stopped by {}", standard.name, result.stop_cause));
  }

  Simulation const& simulation = result.simulation;
  RunCost const& cost = result.cost;
  Json entry{{"run", standard.name},
             {"count", standard.count},
             {"seconds", cost.seconds},
             {"phase_seconds", as_object(runner::phases_of(cost))},
             {"step_phase_seconds", as_object(runner::step_phases_of(cost))},
             {"steps", simulation.steps()},
             {"substeps", simulation.substeps()},
             {"particle_steps", simulation.particle_steps()},
             {"energy_error", simulation.diagnostics().energy_error},
             {"peak_device_bytes", cost.peak_device_bytes},
             {"peak_bytes_per_particle", cost.peak_bytes_per_particle}};
  if (standard.box > 0) entry["spectrum"] = spectrum.empty() ? "eisenstein-hu" : spectrum;
  return entry;
}

constexpr char const* whole_run_format =
    "{:<9} {:>9} {:>8} {:>7} {:>7} {:>8} {:>9} {:>11} {:>9} {:>9} {:>14} {:>8} {:>5}";

std::string whole_run_header() {
  return fmt::format(whole_run_format, "run", "n", "seconds", "reading", "setup", "steps",
                     "snapshots", "checkpoints", "big-steps", "sub-steps", "particle-steps", "dE/E",
                     "bytes");
}

std::string whole_run_row(Json const& entry) {
  auto const number = [&](char const* key) { return entry.at(key).get<double>(); };
  auto const phase = [&](char const* key) {
    return fmt::format("{:.2f}", entry.at("phase_seconds").at(key).get<double>());
  };
  return fmt::format(whole_run_format, entry.at("run").get<std::string>(), number("count"),
                     fmt::format("{:.2f}", number("seconds")), phase("reading"), phase("setup"),
                     phase("steps"), phase("snapshots"), phase("checkpoints"), number("steps"),
                     number("substeps"), fmt::format("{:.3g}", number("particle_steps")),
                     fmt::format("{:.1e}", number("energy_error")),
                     std::round(number("peak_bytes_per_particle")));
}

}  // namespace

void time_whole_runs(WholeRunsPlan const& plan) {
  // What is wrong is refused before any run has taken its time.
  for (std::string const& name : plan.names) standard_run_called(name);
  if (!plan.spectrum.empty()) io::read_power_table(plan.spectrum);
  if (!plan.output.empty()) plan_outputs({plan.output}, {plan.spectrum});
  // A signal then ends the run in hand, and its folder is removed.
  catch_stop_signals();
  keep_freed_memory();

  Hardware const device = hardware();
  Json file = new_bench_file(device);
  for (std::string const& name : plan.names.empty() ? runs_that_suit(device) : plan.names) {
    file["runs"].push_back(time_whole_run(standard_run_called(name), plan.spectrum));
    if (!plan.output.empty()) save_bench_file(file, plan.output);
  }
  // After the runs' own logs, so that the table is in one piece.
  show_table_line(whole_run_header(), plan.json);
  for (Json const& entry : file["runs"]) show_table_line(whole_run_row(entry), plan.json);
  if (plan.json) print_result(file.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace infall::cli
