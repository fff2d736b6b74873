#include "cli/selftest.hpp"

#include <CLI/CLI.hpp>
#include <infall/runtime.hpp>
#include <nlohmann/json.hpp>

#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "cli/report.hpp"
#include "core/device_choice.hpp"
#include "selftest/selftest.hpp"

namespace infall::cli {
namespace {

char const* result_of(selftest::Verdict const& verdict) {
  if (!verdict.error) return "skipped";
  return verdict.is_miss() ? "missed" : "passed";
}

void print_verdict_row(std::string_view name, std::string_view error, std::string_view bound,
                       std::string_view seconds, std::string_view result) {
  if (!is_printing_rank()) return;
  print_result(fmt::format("{:44} {:>8} {:>8} {:>8}  {}\n", name, error, bound, seconds, result));
}

void print_verdict(selftest::Verdict const& verdict) {
  std::string result = result_of(verdict);
  if (verdict.is_miss() && Communicator::world().size() > 1) {
    result += fmt::format(" on rank {}", verdict.rank);
  }
  if (!verdict.remark.empty()) result += ": " + verdict.remark;
  if (!verdict.error) return print_verdict_row(verdict.name, "", "", "", result);
  print_verdict_row(verdict.name, fmt::format("{:.1e}", *verdict.error),
                    fmt::format("{:.0e}", verdict.bound), fmt::format("{:.2f}", verdict.seconds),
                    result);
}

/// An error that is absent or infinite becomes null.
nlohmann::ordered_json as_json(selftest::Verdict const& verdict) {
  return {{"name", verdict.name},
          {"result", result_of(verdict)},
          {"error", verdict.error.value_or(HUGE_VAL)},
          {"bound", verdict.bound},
          {"seconds", verdict.seconds},
          {"rank", verdict.rank},
          {"remark", verdict.remark}};
}

void run_selftest(bool json) {
  Communicator const& ranks = Communicator::world();
  log_hardware();
  Hardware const machine = hardware();
  if (ranks.size() > 1 && machine.gpu >= 0) {
    log_line("Messages go {}",
             is_mpi_gpu_aware() ? "straight from GPU memory" : "through the host");
  }

  if (!json) print_verdict_row("Check", "Error", "Bound", "Seconds", "Result");
  auto checks = nlohmann::ordered_json::array();
  std::vector<std::string> misses;
  selftest::run(ranks, [&](selftest::Verdict const& verdict) {
    if (!json) print_verdict(verdict);
    checks.push_back(as_json(verdict));
    if (verdict.is_miss()) misses.push_back(verdict.name);
  });

  if (json && is_printing_rank()) {
    nlohmann::ordered_json const all{{"passed", misses.empty()},
                                     {"backend", machine.backend},
                                     {"device", machine.device},
                                     {"ranks", ranks.size()},
                                     {"gpu_aware_mpi", ranks.size() > 1 && is_mpi_gpu_aware()},
                                     {"checks", checks}};
    print_result(all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  }
  if (misses.empty()) return log_line("The self-test passed.");
  throw Error(fmt::format(
      "the self-test missed {} of its {} checks, first \"{}\"; do not trust this build here",
      misses.size(), checks.size(), misses.front()));
}

}  // namespace

void add_selftest_command(CLI::App& app) {
  CLI::App* const command = app.add_subcommand(
      "selftest", "Check every family of kernels, on this device and these ranks");
  command->add_flag("--json")->description("Print the results as one JSON object");
  command->callback([command] { run_selftest(command->count("--json") > 0); });
}

}  // namespace infall::cli
