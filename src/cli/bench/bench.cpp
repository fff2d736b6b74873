#include "cli/bench/bench.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <memory>

#include "cli/bench/bench_run.hpp"
#include "cli/bench/bench_whole_runs.hpp"
#include "core/ranks/communicator.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/snapshot.hpp"
#include "io/table/text_fields.hpp"
#include "models/benchmark_sets.hpp"

namespace infall::cli {
namespace {

struct Arguments {
  std::vector<std::string> sets{models::benchmark_set_names.begin(),
                                models::benchmark_set_names.end()};
  std::vector<std::string> counts{"2^20"};
  std::vector<double> accuracies{1e-3, 1e-4};
  std::vector<double> softenings{models::benchmark_softening};
  std::vector<std::string> kernels{"plummer"};
  std::string method = "auto";
  std::string precision = "mixed";
  int repeats = 5;
  int steps = 5;
  double active = 0;
  bool hermite = false;
  std::string output;
  bool json = false;
  std::string sets_folder;
  std::vector<std::string> runs;
  std::string spectrum;
};

std::size_t parse_count(std::string_view text) {
  bool const is_power = text.starts_with("2^");
  double const number = io::parse_number(text.substr(is_power ? 2 : 0)).value_or(0);
  double const count = is_power ? std::exp2(number) : number;
  if (!(count >= 2 && count <= io::max_particles) || std::floor(count) != count) {
    io::refuse("-n needs whole numbers from 2 to {}, such as 1e6 or 2^20, not {}",
               io::max_particles, io::in_quotes(text));
  }
  return static_cast<std::size_t>(count);
}

BenchPlan make_plan(Arguments const& arguments) {
  BenchPlan plan{.sets = arguments.sets,
                 .repeats = arguments.repeats,
                 .steps = arguments.steps,
                 .active = arguments.active,
                 .output = arguments.output,
                 .json = arguments.json};
  if (plan.active > 0 && plan.steps == 0) io::refuse("--active needs --steps above 0");
  for (std::string const& text : arguments.counts) plan.counts.push_back(parse_count(text));
  for (std::string const& kernel : arguments.kernels) {
    for (double const softening : arguments.softenings) {
      for (double const accuracy : arguments.accuracies) {
        plan.solvers.push_back({.accuracy = accuracy,
                                .method = io::named<Method>(arguments.method).value(),
                                .precision = io::named<Precision>(arguments.precision).value(),
                                .kernel = io::named<Kernel>(kernel).value(),
                                .softening = softening});
        validate(plan.solvers.back());
      }
    }
  }
  return plan;
}

CLI::Validator one_of(std::span<std::string_view const> choices) {
  return CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end()));
}

/// The standard runs have the default settings, so they exclude the options added before them.
void add_whole_run_options(CLI::App& command, Arguments& arguments) {
  std::vector<CLI::Option*> const others = command.get_options([](CLI::Option const* option) {
    return !option->check_lname("output") && !option->check_lname("json") &&
           !option->check_lname("help");
  });
  CLI::Option* const runs =
      command
          .add_option("--runs", arguments.runs,
                      "Time whole simulations instead: box, small-box, tiny-box, cusp or galaxy "
                      "(default: those that suit the back end)")
          ->delimiter(',')
          ->expected(0, -1);
  for (CLI::Option* const other : others) runs->excludes(other);
  command
      .add_option("--spectrum", arguments.spectrum,
                  "A table of k and P(k) for the boxes, in place of Eisenstein and Hu's fit")
      ->needs(runs);
}

}  // namespace

void add_bench_command(CLI::App& app) {
  auto const arguments = std::make_shared<Arguments>();
  CLI::App* const command = app.add_subcommand(
      "bench", "Time the solver on the standard sets, against the device's limits");
  auto const add = [command](char const* flags, auto& field, char const* help) {
    return command->add_option(flags, field, help)->capture_default_str();
  };
  constexpr int max_repeats = 1'000'000;

  add("--sets", arguments->sets, "The sets of particles")
      ->delimiter(',')
      ->check(one_of(models::benchmark_set_names));
  add("-n", arguments->counts, "The numbers of particles, as in 1e5,2^24")->delimiter(',');
  add("--accuracy", arguments->accuracies, "The errors to ask for")->delimiter(',');
  add("--softening", arguments->softenings, "Plummer-equivalent lengths")->delimiter(',');
  add("--kernel", arguments->kernels, "The softening kernels")
      ->delimiter(',')
      ->check(one_of(io::names<Kernel>));
  add("--method", arguments->method, "How to sum the forces")->check(one_of(io::names<Method>));
  add("--precision", arguments->precision, "The arithmetic of the forces")
      ->check(one_of(io::names<Precision>));
  add("--repeat", arguments->repeats, "Evaluations after the first, whose median is reported")
      ->check(CLI::Range(1, max_repeats));
  add("--steps", arguments->steps, "Leapfrog steps to time")->check(CLI::Range(0, max_repeats));
  add("--active", arguments->active, "Also time a sub-step with this share of the particles active")
      ->check(CLI::Range(0.0, 1.0));
  command->add_flag("--hermite", arguments->hermite,
                    "Time the Hermite integrators' direct sums and block steps instead, at -n "
                    "particles (default 2^17)");
  CLI::Option* const output =
      add("-o,--output", arguments->output, "A JSON file, rewritten after each result");
  command->add_flag("--json", arguments->json, "Print the results as one JSON object");
  add("--save-sets", arguments->sets_folder,
      "Time nothing, and write the sets into this folder as NAME-N.npy, in rows of x y z m")
      ->excludes(output, "--hermite");
  add_whole_run_options(*command, *arguments);

  command->callback([arguments, command] {
    if (Communicator::world().size() > 1) {
      io::refuse(
          "bench times one device; for several ranks, use `infall forces --repeat` or `infall "
          "run`");
    }
    if (command->count("--runs") > 0) {
      std::erase(arguments->runs, "");
      return time_whole_runs(
          {arguments->runs, arguments->spectrum, arguments->output, arguments->json});
    }
    if (arguments->hermite && command->count("-n") == 0) arguments->counts = {"2^17"};
    BenchPlan const plan = make_plan(*arguments);
    if (arguments->hermite) {
      run_hermite_benchmarks(plan);
    } else if (arguments->sets_folder.empty()) {
      run_benchmarks(plan);
    } else {
      save_benchmark_sets(plan, arguments->sets_folder);
    }
  });
}

}  // namespace infall::cli
