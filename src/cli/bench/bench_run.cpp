#include "cli/bench/bench_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <infall/runtime.hpp>
#include <nlohmann/json.hpp>

#include "cli/bench/bench_file.hpp"
#include "cli/bench/bench_hermite.hpp"
#include "cli/bench/bench_measure.hpp"
#include "cli/log.hpp"
#include "cli/report.hpp"
#include "io/file/output_file.hpp"
#include "io/names.hpp"
#include "io/refuse.hpp"
#include "io/write.hpp"
#include "models/benchmark_sets.hpp"

namespace infall::cli {
namespace {

using Json = nlohmann::ordered_json;

void print_line(std::string const& line) { print_result(line + '\n'); }

/// The time that `work` takes at the device's `rate`, over the time that it took.
double efficiency(double work, double rate, double seconds) {
  return seconds > 0 ? work / rate / seconds : 0;
}

Json efficiencies(Evaluation const& typical, double count, DeviceLimits const& limits) {
  // At the least, the tree reads and writes x y z m as floats, and the upward pass reads them.
  double const bytes = count * 4 * sizeof(float);
  auto const pairs = static_cast<double>(typical.pair_interactions);
  return {{"tree", efficiency(2 * bytes, limits.copy_bytes_per_second, typical.tree_seconds)},
          {"upward", efficiency(bytes, limits.copy_bytes_per_second, typical.upward_seconds)},
          {"near", efficiency(pairs, limits.pairs_per_second, typical.near_seconds)},
          {"whole", efficiency(pairs, limits.pairs_per_second, typical.seconds)}};
}

Json describe_run(Hardware const& device, DeviceLimits const& limits) {
  Json file = new_bench_file(device);
  file["limits"] = {{"pairs_per_second", limits.pairs_per_second},
                    {"copy_bytes_per_second", limits.copy_bytes_per_second}};
  return file;
}

Json measure(BenchPlan const& plan, std::string const& set, Particles const& particles,
             SolverOptions const& options, DeviceLimits const& limits) {
  auto const [first_seconds, typical, error] = measure_forces(particles, options, plan.repeats);
  auto const count = static_cast<double>(particles.size());
  Json result{
      {"set", set},
      {"count", particles.size()},
      {"softening", options.softening.value()},
      {"series", io::name_of(options.method)},
      {"settings",
       {{"accuracy", options.accuracy},
        {"kernel", io::name_of(options.kernel)},
        {"method", io::name_of(typical.method)},
        {"precision", io::name_of(typical.precision)},
        {"order", typical.order},
        {"tolerance", typical.tolerance}}},
      {"first_seconds", first_seconds},
      {"seconds", typical.seconds},
      {"phase_seconds",
       {{"tree", typical.tree_seconds},
        {"upward", typical.upward_seconds},
        {"far", typical.far_seconds},
        {"near", typical.near_seconds}}},
      {"interactions",
       {{"cell_cell", typical.cell_cell_interactions},
        {"cell_particle", typical.cell_particle_interactions},
        {"pair", typical.pair_interactions}}},
      {"error",
       {{"median", error.median}, {"p90", error.p90}, {"p99", error.p99}, {"max", error.max}}},
      {"bytes_per_particle", static_cast<double>(typical.device_bytes) / count},
      {"pair_equivalents", typical.seconds * limits.pairs_per_second / count},
      {"efficiency", efficiencies(typical, count, limits)}};
  if (plan.steps > 0) result["step_seconds"] = measure_step(particles, options, plan.steps);
  if (plan.active > 0) {
    auto const [seconds, share, whole] =
        measure_substep(particles, options, plan.steps, plan.active);
    result["substep"] = {{"seconds", seconds}, {"active_share", share}, {"whole_seconds", whole}};
    log_line("{}: a sub-step with {:.2f}% active takes {:.2f} ms, and a whole step {:.2f}", set,
             100 * share, 1e3 * seconds, 1e3 * whole);
  }
  return result;
}

constexpr char const* row_format =
    "{:<9} {:>10} {:>7} {:>9} {:>8} {:>5} {:>7} {:>7} {:>8} {:>8} {:>8} {:>7} {:>7} {:>8} {:>8} "
    "{:>7} {:>5}";

std::string table_header() {
  return fmt::format(row_format, "set", "n", "kernel", "softening", "accuracy", "order", "p99",
                     "max", "ms", "first", "step", "tree", "upward", "far", "near", "pair-eq",
                     "bytes");
}

std::string table_row(Json const& result) {
  auto const number = [&](char const* path) { return result.value(Json::json_pointer(path), 0.0); };
  auto const ms = [&](char const* path) { return fmt::format("{:.2f}", 1e3 * number(path)); };
  auto const error = [&](char const* path) { return fmt::format("{:.1e}", number(path)); };
  return fmt::format(
      row_format, result["set"].get<std::string>(), number("/count"),
      result["settings"]["kernel"].get<std::string>(), number("/softening"),
      error("/settings/accuracy"), number("/settings/order"), error("/error/p99"),
      error("/error/max"), ms("/seconds"), ms("/first_seconds"),
      result.contains("step_seconds") ? ms("/step_seconds") : "-", ms("/phase_seconds/tree"),
      ms("/phase_seconds/upward"), ms("/phase_seconds/far"), ms("/phase_seconds/near"),
      std::round(number("/pair_equivalents")), std::round(number("/bytes_per_particle")));
}

void show(BenchPlan const& plan, std::string const& line) { show_table_line(line, plan.json); }

void save(Particles const& particles, std::filesystem::path const& path) {
  auto const fill = [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(particles.positions[row], values.begin());
    values[3] = particles.masses[row];
  };
  io::write_table({path, io::OutputFormat::npy},
                  {.header = {"x", "y", "z", "m"}, .rows = particles.size(), .fill = fill});
}

DeviceLimits start_benchmarks(BenchPlan const& plan) {
  if (!plan.output.empty()) io::check_writable(plan.output);
  Hardware const device = hardware();
  DeviceLimits const limits = measure_limits(plan.solvers.front().precision);
  log_line("{} on {}, {} threads: direct sum {:.3g} pairs/s, copy {:.3g} bytes/s", device.backend,
           device.device, device.threads, limits.pairs_per_second, limits.copy_bytes_per_second);
  return limits;
}

}  // namespace

void run_benchmarks(BenchPlan const& plan) {
  DeviceLimits const limits = start_benchmarks(plan);
  show(plan, table_header());
  Json run = describe_run(hardware(), limits);
  for (std::size_t const count : plan.counts) {
    for (std::string const& set : plan.sets) {
      Particles const particles = models::benchmark_set(set, count);
      for (SolverOptions const& options : plan.solvers) {
        run["results"].push_back(measure(plan, set, particles, options, limits));
        show(plan, table_row(run["results"].back()));
        if (!plan.output.empty()) save_bench_file(run, plan.output);
      }
    }
  }
  if (plan.json) print_line(run.dump());
}

void run_hermite_benchmarks(BenchPlan const& plan) {
  if (std::ranges::min(plan.counts) < 1024) io::refuse("--hermite needs an -n of 1024 or more");
  Json run = describe_run(hardware(), start_benchmarks(plan));
  constexpr char const* format = "{:<10} {:>9} {:>10} {:>10} {:>9} {:>7}";
  show(plan, fmt::format(format, "integrator", "precision", "n", "pairs/s", "block-us", "active"));
  for (std::size_t const count : plan.counts) {
    for (auto const& [integrator, precision] : {std::pair{Integrator::hermite4, Precision::mixed},
                                                {Integrator::hermite4, Precision::double_},
                                                {Integrator::hermite6, Precision::double_}}) {
      auto const [rate, seconds, active] =
          measure_hermite(count, integrator, precision, plan.repeats);
      run["hermite"].push_back({{"integrator", io::name_of(integrator)},
                                {"precision", io::name_of(precision)},
                                {"count", count},
                                {"pairs_per_second", rate},
                                {"block_seconds", seconds},
                                {"block_size", active}});
      show(plan, fmt::format(format, io::name_of(integrator), io::name_of(precision), count,
                             fmt::format("{:.3g}", rate), fmt::format("{:.1f}", 1e6 * seconds),
                             fmt::format("{:.1f}", active)));
      if (!plan.output.empty()) save_bench_file(run, plan.output);
    }
  }
  if (plan.json) print_line(run.dump());
}

void save_benchmark_sets(BenchPlan const& plan, std::filesystem::path const& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) io::refuse("cannot make the folder {}: {}", folder.string(), failure.message());

  Report report;
  for (std::size_t const count : plan.counts) {
    for (std::string const& set : plan.sets) {
      std::string const name = fmt::format("{}-{}", set, count);
      std::filesystem::path const path = folder / (name + ".npy");
      io::check_writable(path);
      save(models::benchmark_set(set, count), path);
      report.add(name, path.string());
    }
  }
  report.print(plan.json);
}

}  // namespace infall::cli
