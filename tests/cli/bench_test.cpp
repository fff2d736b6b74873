#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/cli_support.hpp"
#include "models/benchmark_sets.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace infall::test {
namespace {

double fraction_within(Particles const& particles, double radius) {
  auto const inside = std::ranges::count_if(
      particles.positions, [&](Vector3 const& x) { return std::hypot(x[0], x[1], x[2]) < radius; });
  return static_cast<double>(inside) / static_cast<double>(particles.size());
}

/// The share of the particles that are in the fullest hundredth of 64^3 cells of the unit cube.
double concentration(Particles const& particles) {
  std::vector<int> cells(64 * 64 * 64);
  for (Vector3 const& position : particles.positions) {
    int cell = 0;
    for (double const x : position) cell = 64 * cell + static_cast<int>(64 * (x + 0.5)) % 64;
    ++cells.at(cell);
  }
  std::ranges::sort(cells, std::greater{});
  double sum = 0;
  for (std::size_t rank = 0; rank < cells.size() / 100; ++rank) sum += cells[rank];
  return sum / static_cast<double>(particles.size());
}

TEST_CASE("the standard sets have their stated profiles") {
  constexpr std::size_t count = 100'000;
  constexpr double noise = 0.006;

  Particles const plummer = models::benchmark_set("plummer", count);
  CHECK_THAT(fraction_within(plummer, 1), WithinAbs(std::pow(2, -1.5), noise));
  CHECK(fraction_within(plummer, 30.001) == 1);

  Particles const hernquist = models::benchmark_set("hernquist", count);
  CHECK_THAT(fraction_within(hernquist, 1), WithinAbs(1.01 * 1.01 / 4, noise));
  CHECK(fraction_within(hernquist, 100.001) == 1);

  Particles const uniform = models::benchmark_set("uniform", count);
  CHECK_THAT(fraction_within(uniform, 0.5), WithinAbs(0.5236, noise));
  CHECK(concentration(uniform) < 0.1);

  CHECK_THAT(concentration(models::benchmark_set("clustered", count)), WithinAbs(0.62, 0.08));
}

TEST_CASE("saved sets are floats, and the same on any number of threads") {
  ScratchFolder const folder;
  REQUIRE(run_infall(folder, "bench -n 1e3 --save-sets one", "OMP_NUM_THREADS=1").status == 0);
  REQUIRE(run_infall(folder, "bench -n 1e3 --save-sets three", "OMP_NUM_THREADS=3").status == 0);
  REQUIRE(folder.list("one").size() == models::benchmark_set_names.size());

  for (std::string const& name : folder.list("one")) {
    CAPTURE(name);
    std::vector<Row4> const rows = read_npy_rows(folder.path("one/" + name));
    REQUIRE(rows.size() == 1000);
    CHECK(rows == read_npy_rows(folder.path("three/" + name)));
    CHECK(rows[0][3] == 1e-3F);
    CHECK(std::ranges::all_of(rows, [](Row4 const& row) {
      return std::ranges::all_of(row, [](double x) { return static_cast<float>(x) == x; });
    }));
  }
}

TEST_CASE("bench runs every combination and reports figures that agree") {
  ScratchFolder const folder;
  Outcome const outcome = run_infall(folder,
                                     "bench --sets plummer,clustered -n 2^13 --accuracy 1e-2,1e-3 "
                                     "--method fmm --repeat 1 --steps 1 -o bench.json --json");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  auto const run = nlohmann::json::parse(outcome.out);
  CHECK(run == nlohmann::json::parse(contents(folder.path("bench.json"))));
  CHECK(run.at("schema") == 1);
  CHECK(run.at("limits").at("copy_bytes_per_second") > 0);
  double const rate = run.at("limits").at("pairs_per_second");

  REQUIRE(run.at("results").size() == 4);
  for (auto const& result : run.at("results")) {
    CAPTURE(result.dump());
    double const seconds = result.at("seconds");
    double const pairs = result.at("interactions").at("pair");
    double phases = 0;
    for (double const phase : result.at("phase_seconds")) phases += phase;

    CHECK(result.at("count") == 8192);
    CHECK(result.at("error").at("p99") > 0);
    CHECK(result.at("error").at("p99") <= result.at("settings").at("accuracy"));
    CHECK(result.at("step_seconds") > 0);
    CHECK(phases > 0);
    CHECK(phases <= 1.001 * seconds);
    CHECK(result.at("pair_equivalents").get<double>() == Approx(seconds * rate / 8192));
    CHECK(result.at("efficiency").at("whole").get<double>() == Approx(pairs / seconds / rate));
  }
}

TEST_CASE("bench times Hermite blocks of 64 stars") {
  ScratchFolder const folder;
  Result const run(folder, "bench --hermite -n 1024 --repeat 1");
  for (std::string const row : {"hermite/0/", "hermite/1/", "hermite/2/"}) {
    CHECK(run.number(row + "block_size") == Approx(64).margin(0.5));
    CHECK(run.number(row + "pairs_per_second") > 0);
  }
}

TEST_CASE("bench takes a standard box to today, and leaves only its results") {
  ScratchFolder const folder;
  Result const bench(folder, "bench --runs tiny-box -o runs.json", "TMPDIR=.");
  CHECK(folder.list() == std::vector<std::string>{"runs.json"});
  CHECK_THAT(bench.log(), ContainsSubstring("sigma8 = 0.823"));
  CHECK_THAT(bench.log(), ContainsSubstring("snapshot_0001.hdf5 at t = 1\n"));

  auto const file = nlohmann::json::parse(contents(folder.path("runs.json")));
  CHECK(file.at("hardware").at("backend") == bench.text("hardware/backend"));
  REQUIRE(file.at("runs").size() == 1);
  auto const& run = file.at("runs").at(0);
  CHECK(run.at("run") == "tiny-box");
  CHECK(run.at("count") == 32768);
  CHECK(run.at("substeps") > run.at("steps"));
  CHECK(run.at("particle_steps") > 32768 * run.at("steps").get<int>());
  CHECK(run.at("energy_error") < 2e-3);
  double phases = 0;
  for (double const phase : run.at("phase_seconds")) phases += phase;
  CHECK(phases == Approx(bench.number("runs/0/seconds")));
}

TEST_CASE("bench gives a box the spectrum that it is given, and clears up after a failure") {
  ScratchFolder folder;
  folder.write("short.txt", "0.01 100\n1 100\n");
  Outcome const outcome =
      run_infall(folder, "bench --runs tiny-box --spectrum short.txt", "TMPDIR=.");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("--spectrum has k from 0.01 to 1,"));
  CHECK(folder.list() == std::vector<std::string>{"short.txt"});
}

TEST_CASE("bench refuses bad options before it starts") {
  auto const [arguments, named] = GENERATE(table<std::string, std::string>({
      {"--sets plumber", "plumber"},
      {"-n 0", "-n"},
      {"-n 2^x", "-n"},
      {"-n 2^80", "-n"},
      {"--accuracy 1e-3,-1", "--accuracy"},
      {"--softening nan", "--softening"},
      {"--repeat 0", "--repeat"},
      {"-o missing/bench.json", "missing"},
      {"--runs galaxy,big-box", "big-box"},
      {"--runs -n 1000", "excludes"},
      {"--runs tiny-box --spectrum missing.txt", "missing.txt"},
      {"--runs galaxy -o missing/bench.json", "missing"},
      {"--spectrum table.txt", "--runs"},
      {"--save-sets sets -o bench.json", "--save-sets"},
  }));
  ScratchFolder const folder;
  Outcome const outcome = run_infall(folder, "bench " + arguments);
  INFO(arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(named));
  CHECK(folder.list().empty());
}

}  // namespace
}  // namespace infall::test
