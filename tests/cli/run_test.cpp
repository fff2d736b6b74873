#include <algorithm>
#include <cmath>

#include "cli/cli_support.hpp"
#include "io/read.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

using Names = std::vector<std::string>;
using Reals = std::vector<double>;

/// A circular orbit of separation 1, whose angle is the time.
constexpr char const* binary = "m x y z vx vy vz\n0.5 0.5 0 0 0 0.5 0\n0.5 -0.5 0 0 0 -0.5 0\n";

void check_separation(std::string const& path, double angle, double tolerance) {
  auto const x = io::read_snapshot(path).particles.positions;
  CHECK_THAT(x.at(0)[0] - x.at(1)[0], WithinAbs(std::cos(angle), tolerance));
  CHECK_THAT(x.at(0)[1] - x.at(1)[1], WithinAbs(std::sin(angle), tolerance));
}

Reals snapshot_times(ScratchFolder const& folder, std::string const& run) {
  Reals times;
  for (std::string const& name : folder.list(run)) {
    if (name != "diagnostics.csv")
      times.push_back(io::read_snapshot(folder.path(run) + "/" + name).time);
  }
  return times;
}

std::vector<Reals> diagnostics(std::string const& path) {
  std::string text = contents(path);
  std::ranges::replace(text, ',', ' ');
  std::istringstream numbers(text.substr(text.find('\n')));
  std::vector<Reals> rows;
  for (std::size_t cell = 0; !(numbers >> std::ws).eof(); ++cell) {
    if (cell % 12 == 0) rows.emplace_back();
    REQUIRE(numbers >> rows.back().emplace_back());
  }
  return rows;
}

TEST_CASE("A run ends exactly at a time between steps") {
  ScratchFolder folder;
  folder.write("in", binary);
  Result const result(folder, "run in -o out --t-end 0.3 --dt 0.015625");
  CHECK(result.number("time") == 0.3);
  CHECK(result.number("steps") == 20);
  CHECK_THAT(result.number("total_energy"), WithinAbs(-0.125, 1e-6));
  CHECK(snapshot_times(folder, "out") == Reals{0, 0.3});
  check_separation(folder.path("out/snapshot_0001.hdf5"), 0.3, 5e-5);

  CHECK_THAT(contents(folder.path("out/diagnostics.csv")),
             StartsWith("time,step,kinetic_energy,potential_energy,total_energy,energy_error,"));
  auto const rows = diagnostics(folder.path("out/diagnostics.csv"));
  REQUIRE(rows.size() == 21);
  CHECK_THAT(rows.back(),
             Catch::Matchers::Approx(Reals{0.3, 20, 0.125, -0.25, -0.125, 0, 0, 0, 0, 0, 0, 0.25})
                 .margin(1e-5));
  CHECK(result.number("energy_error") == std::abs(rows.back()[4] - rows[0][4]) / -rows[0][4]);
  CHECK_THAT(result.log(), ContainsSubstring("100%") && !ContainsSubstring("\r"));
}

TEST_CASE("No body, one body and two bodies run") {
  ScratchFolder folder;
  folder.write("none", "m x y z\n");
  CHECK(Result(folder, "run none --t-end 2").number("time") == 2);
  CHECK(snapshot_times(folder, "none_run") == Reals{0, 2});

  folder.write("one", "m x y z vx vy vz\n2 1 0 0 1 2 -3\n");
  CHECK(Result(folder, "run one --t-end 2").number("total_energy") == 14);
  auto const x = io::read_snapshot(folder.path("one_run/snapshot_0001.hdf5")).particles.positions;
  CHECK_THAT(Reals(x.at(0).begin(), x.at(0).end()), Catch::Matchers::Approx(Reals{3, 4, -6}));

  folder.write("two", binary);
  Result const orbit(folder, "run two --t-end 6");
  CHECK_THAT(orbit.log(), ContainsSubstring("chosen from the first forces"));
  check_separation(folder.path("two_run/snapshot_0001.hdf5"), 6,
                   6 * std::pow(orbit.number("dt"), 2));
}

TEST_CASE("Snapshots fall on their times, forwards and backwards") {
  ScratchFolder folder;
  folder.write("in", binary);
  Result const forwards(folder, "run in -o a --t-end 0.45 --dt 0.0125 --snapshot-every 0.1");
  CHECK(snapshot_times(folder, "a") == Reals{0, 0.1, 0.2, 0.3, 0.4, 0.45});
  CHECK(forwards.number("steps") == 36);

  Result const backwards(
      folder, "run a/snapshot_0003.hdf5 -o b --t-end -0.1 --dt 0.0125 --snapshot-every 0.1");
  CHECK(snapshot_times(folder, "b") == Reals{0.3, 0.2, 0.1, 0, -0.1});
  CHECK(backwards.number("steps") == 32);
  check_separation(folder.path("b/snapshot_0003.hdf5"), 0, 1e-6);

  CHECK(Result(folder, "run in -o c --t-end 0").number("steps") == 0);
  CHECK(snapshot_times(folder, "c") == Reals{0});
}

TEST_CASE("A run keeps rows, ids and types, and stores the softenings in force") {
  ScratchFolder const folder;
  Particles const particles{.positions = {{9, 0, 0}, {0, 0, 0}, {5, 0, 0}},
                            .masses = {1, 2, 3},
                            .softenings = {0.1, 0.2, 0.3},
                            .ids = {9007199254740993, 4, 9007199254740995},
                            .types = {4, 1, 4}};
  io::write_snapshot({folder.path("in")}, {.particles = particles, .gravitational_constant = 3});
  Result const result(folder, "run in -o out --t-end 0.1 --dt 0.1 --type-softening 1=0.5");
  auto const last = io::read_snapshot(folder.path("out/snapshot_0001.hdf5"));
  CHECK(last.particles.masses == particles.masses);
  CHECK(last.particles.ids == particles.ids);
  CHECK(last.particles.types == particles.types);
  CHECK(last.particles.softenings == Reals{0.1, 0.5, 0.3});
  CHECK(last.gravitational_constant == 3);
  CHECK_THAT(last.particles.velocities[1][0], WithinRel(0.1 * 3 * (1.0 / 81 + 3.0 / 25), 1e-3));
}

TEST_CASE("Flags and a settings file give the same bits, and flags win") {
  ScratchFolder folder;
  Result const made(folder, "ic plummer -n 2000 -o in.hdf5");
  folder.write("run.toml",
               "input = 'in.hdf5'\noutput = 'b'\nt_end = 5\ndt = 0.01\nmethod = 'fmm'\nG = 1.1\n"
               "accuracy = 3e-4\nkernel = 'plummer'\n[type-softening]\n1 = 0.07\n");
  Result const by_flags(folder,
                        "run in.hdf5 -o a --t-end 0.03 --dt 0.01 --method fmm -G 1.1 "
                        "--accuracy 3e-4 --kernel plummer --type-softening 1=0.07");
  Result const by_file(folder, "run run.toml --t-end 0.03");
  CHECK(by_file.number("steps") == 3);
  for (std::string const name : {"snapshot_0001.hdf5", "diagnostics.csv"}) {
    CHECK((contents(folder.path("a/" + name)) == contents(folder.path("b/" + name))));
  }
}

TEST_CASE("An earlier run is replaced only when asked, and only by a run that starts") {
  ScratchFolder folder;
  folder.write("in", binary);
  folder.write("coincident", "m x y z\n1 0 0 0\n1 0 0 0\n");
  Result const first(folder, "run in -o out --t-end 1 --dt 0.5 --snapshot-every 0.5");
  folder.write("out/snapshot_notes.hdf5", "mine");
  Names const before = folder.list("out");

  CHECK_THAT(refusal(folder, "run in -o out --t-end 1"), ContainsSubstring("--overwrite"));
  CHECK_THAT(refusal(folder, "run out/snapshot_0002.hdf5 -o out --t-end 2 --overwrite"),
             ContainsSubstring("holds the input"));
  refusal(folder, "run coincident -o out --t-end 1 --overwrite");
  CHECK(folder.list("out") == before);

  Result const second(folder, "run in -o out --t-end 0 --overwrite");
  CHECK(folder.list("out") ==
        Names{"diagnostics.csv", "snapshot_0000.hdf5", "snapshot_notes.hdf5"});
}

TEST_CASE("The King model passes ChaNGa's energy test", "[data]") {
  ScratchFolder const folder;
  Result const result(folder, "run " + data_file("tipsy/king_soft.bin") + " --t-end 1 --dt 0.0125");
  CHECK(result.number("steps") == 80);
  CHECK_THAT(result.number("total_energy"), WithinAbs(-32.19, 0.005));
}

}  // namespace
}  // namespace infall::test
