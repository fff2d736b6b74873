#include <algorithm>
#include <cmath>

#include "cli/cli_support.hpp"
#include "io/hdf5/object.hpp"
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
    if (name.ends_with(".hdf5"))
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

TEST_CASE("A run accounts for its time and its memory") {
  ScratchFolder const folder;
  Result const start(folder, "ic plummer -n 2000 -o in.hdf5");
  Result const result(folder, "run in.hdf5 -o out --softening 0.05 --method fmm --t-end 0.05");
  double whole = 0;
  for (std::string const phase :
       {"device_start", "reading", "setup", "steps", "snapshots", "checkpoints"}) {
    CAPTURE(phase);
    CHECK(result.number("phase_seconds/" + phase) > 0);
    whole += result.number("phase_seconds/" + phase);
  }
  CHECK(whole == Approx(result.number("seconds")));
  CHECK(result.number("step_phase_seconds/near") > 0);
  CHECK(result.number("step_phase_seconds/near") + result.number("step_phase_seconds/other") <=
        result.number("phase_seconds/steps"));
  // Positions, masses and velocities alone are 56 bytes.
  CHECK(result.number("peak_bytes_per_particle") > 56);
  CHECK(2000 * result.number("peak_bytes_per_particle") ==
        Approx(result.number("peak_device_bytes")));
  CHECK(result.log().find("time by phase") > result.log().rfind("wrote "));
  CHECK_THAT(result.log(), ContainsSubstring("\n  checkpoints "));
}

TEST_CASE("A checkpoint of several blocks resumes, whether or not the last step was cut short") {
  std::string const end = GENERATE("0.015625", "0.02");
  std::string const run = "run in.hdf5 --softening 0.05 --theta 0.8 --fixed-step --dt 0.015625 ";
  ScratchFolder const folder;
  Result const start(folder, "ic plummer -n 20000 -o in.hdf5");
  Result const unbroken(folder, run + "-o whole --t-end 0.03125");
  Result const first(folder, run + "-o parts --t-end " + end);
  Result const second(folder, run + "-o parts --t-end 0.03125 --resume");
  CHECK_THAT(second.log(), ContainsSubstring("resuming 20000 particles at time 0.015625"));
  CHECK(io::read_snapshot(folder.path("parts/snapshot_0002.hdf5")).particles.positions ==
        io::read_snapshot(folder.path("whole/snapshot_0001.hdf5")).particles.positions);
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
  CHECK(folder.list("out") == Names{"checkpoint", "checkpoint.previous", "diagnostics.csv",
                                    "snapshot_0000.hdf5", "snapshot_0000.xdmf",
                                    "snapshot_notes.hdf5"});
}

TEST_CASE("An interval that is no power of two gives exactly its times") {
  ScratchFolder folder;
  folder.write("in", binary);
  std::string const steps = GENERATE("", " --softening 0.01", " --step-criterion dynamical");
  Result const result(folder, "run in -o out --t-end 100 --snapshot-every 5" + steps);
  Reals expected;
  for (int k = 0; k <= 20; ++k) expected.push_back(5 * k);
  CHECK(snapshot_times(folder, "out") == expected);
  CHECK(result.number("energy_error") < 1e-4);
}

TEST_CASE("Listed times join the regular ones") {
  ScratchFolder folder;
  folder.write("in", binary);
  Result const result(
      folder,
      "run in -o out --t-start 3 --t-end 1 --snapshot-every 1 --snapshot-times 1.25,7,2,2.9");
  CHECK(snapshot_times(folder, "out") == Reals{3, 2.9, 2, 1.25, 1});
}

TEST_CASE("Block steps are the default where there is softening") {
  ScratchFolder folder;
  folder.write("in", binary);
  auto const substeps = [&](std::string const& options) {
    return Result(folder, "run in --overwrite --t-end 1 --dt 0.5 " + options).number("substeps");
  };
  CHECK(substeps("--softening 0.05 --fixed-step") == 2);
  // 0.1 sqrt(1.4 * 0.05 / 0.5) is 0.037, so the step is 1/32.
  CHECK(substeps("--softening 0.05") == 32);
  CHECK(substeps("--softening 0.05 --eta 0.05") == 64);
}

TEST_CASE("Named units set G, stay with the snapshots, and are suggested when G is wrong") {
  ScratchFolder folder;
  folder.write("earth", "m x y z vx vy vz\n1 0 0 0 0 0 0\n3e-6 1 0 0 0 6.2831 0\n");
  CHECK_THAT(refusal(folder, "run earth -o a --t-end 0"), ContainsSubstring("au-yr-msun"));
  CHECK_THAT(Result(folder, "run earth -o b --t-end 0.5 --dt 0.001 --units au-yr-msun").log(),
             !ContainsSubstring("warning"));
  Result const second(folder, "run b/snapshot_0001.hdf5 -o c --t-end 1 --dt 0.001");
  auto const last = io::read_snapshot(folder.path("c/snapshot_0001.hdf5"));
  CHECK_THAT(last.particles.positions.at(1)[0], WithinAbs(1, 1e-4));
  CHECK_THAT(last.particles.positions.at(1)[1], WithinAbs(0, 1e-3));
  CHECK(last.units.value().length_in_cm == 1.495978707e13);

  auto const [name, g] = GENERATE(table<std::string, double>({{"nbody", 1},
                                                              {"gadget", 43007.1057},
                                                              {"pc-msun-kms", 4.30091727e-3},
                                                              {"si", 6.6743e-11},
                                                              {"cgs", 6.6743e-8},
                                                              {"10,1,1", 6.6743e-9}}));
  CHECK_THAT(Result(folder, "forces earth --units " + name).number("potential_energy"),
             WithinRel(-3e-6 * g, 1e-7));
  CHECK_THAT(refusal(folder, "forces earth --units gadet"), ContainsSubstring("gadget?"));
}

TEST_CASE("Snapshots can hold the forces, and have pictures beside them") {
  ScratchFolder folder;
  folder.write("in", binary);
  Result const result(
      folder,
      "run in -o out --t-end 0 --snapshot-forces --pictures --external uniform,acceleration=1:2:3");
  auto const file = io::h5::open_file(folder.path("out/snapshot_0000.hdf5"));
  auto const read = [&](std::string const& name, hsize_t columns) {
    Reals values(2 * columns);
    io::h5::read_rows(io::h5::open_dataset(file, "PartType1/" + name), H5T_NATIVE_DOUBLE, 0, 2,
                      columns, values.data());
    return values;
  };
  CHECK_THAT(read("Acceleration", 3), Catch::Matchers::Approx(Reals{0.5, 2, 3, 1.5, 2, 3}));
  CHECK_THAT(read("Potential", 1), Catch::Matchers::Approx(Reals{-1, 0}).margin(1e-12));
  CHECK(contents(folder.path("out/snapshot_0000.png")).substr(1, 3) == "PNG");
}

TEST_CASE("External fields are the same by flag and by file, and their mistakes are named") {
  ScratchFolder folder;
  folder.write("in", binary);
  folder.write("run.toml",
               "input = 'in'\nt-end = 1\nwall-time = 01:00:00\nsnapshot-times = [0.3, 0.4]\n"
               "[[external]]\ntype = 'nfw'\nmass = 3\nscale = 2\ncentre = [1, 0.1, 0]\n"
               "[[external]]\ntype = 'logarithmic'\nspeed = 0.2\nscale = 1\nz_ratio = 0.7\n");
  Result const by_file(folder, "run run.toml -o a");
  Result const by_flags(
      folder,
      "run in -o b --t-end 1 --snapshot-times 0.3,0.4 --external nfw,mass=3,scale=2,centre=1:0.1:0 "
      "--external logarithmic,speed=0.2,scale=1,z-ratio=0.7");
  CHECK(by_file.number("external_energy") < -1);
  CHECK((contents(folder.path("a/snapshot_0003.hdf5")) ==
         contents(folder.path("b/snapshot_0003.hdf5"))));

  auto const [field, message] =
      GENERATE(table<std::string, std::string>({{"plumer,mass=1", "plummer?"},
                                                {"nfw,mass=1,scael=1", "scale?"},
                                                {"nfw,mass=1", "needs its scale"},
                                                {"nfw,mass=-1,scale=1", "mass"},
                                                {"point-mass,mass=1,centre=1", "three numbers"},
                                                {"point-mass,mass=1,j2=0.1", "scale"},
                                                {"point-mass,mass=1,centre=0.5:0:0", "centre"},
                                                {"point-mass,mass=1 --box 9", "--box"}}));
  CHECK_THAT(refusal(folder, "run in -o c --t-end 1 --external " + field),
             ContainsSubstring(message));
}

TEST_CASE("The outer planets run backwards to their published start", "[data]") {
  ScratchFolder const folder;
  Result const result(
      folder, "run " + data_file("planets/detest_c5.t20.txt") +
                  " -o out -G 2.95912208286 --t-start 20 --t-end 0 --dt 0.002 --snapshot-every 5");
  CHECK(snapshot_times(folder, "out") == Reals{20, 15, 10, 5, 0});
  auto const x = io::read_snapshot(folder.path("out/snapshot_0004.hdf5")).particles.positions;
  auto const start = io::read_snapshot(data_file("planets/detest_c5.t0.txt")).particles.positions;
  for (std::size_t row = 0; row < start.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      CHECK_THAT(x.at(row)[axis] - x[0][axis], WithinAbs(start[row][axis], 1e-6));
    }
  }
}

TEST_CASE("A comoving run names what its file leaves out", "[data]") {
  ScratchFolder const folder;
  std::string const run = "run " + data_file("gadget/lcdm_gas_littleendian.dat") + " --z-end 0";
  CHECK_THAT(refusal(folder, run), ContainsSubstring("--box") &&
                                       ContainsSubstring("--omega-matter") &&
                                       ContainsSubstring("--units"));
  CHECK_THAT(refusal(folder, run + " --omega-matter 0.3 --units gadget"), EndsWith("give --box\n"));
  CHECK(folder.list().empty());
}

}  // namespace
}  // namespace infall::test
