#include "dynamics/support.hpp"

namespace infall::test {
namespace {

std::string any_hermite() { return GENERATE(" --integrator hermite4", " --integrator hermite6"); }

TEST_CASE("A Hermite run writes snapshots at exactly the times asked for") {
  ScratchFolder folder;
  folder.write("in.txt", "# m x y z vx vy vz\n0.5 0.5 0 0 0 0.5 0\n0.5 -0.5 0 0 0 -0.5 0\n");
  Result const run(folder,
                   "run in.txt -o out --t-end 100 --snapshot-every 5 --dt 2" + any_hermite());
  for (int k = 0; k <= 20; ++k) {
    std::string const name = (k < 10 ? "out/snapshot_000" : "out/snapshot_00") + std::to_string(k);
    Snapshot const snapshot = io::read_snapshot(folder.path(name + ".hdf5"));
    CHECK(snapshot.time == 5 * k);
    CHECK(distance(snapshot.particles.positions[0],
                   {0.5 * std::cos(5 * k), 0.5 * std::sin(5 * k), 0}) < 5e-3);
  }
}

TEST_CASE("A Hermite run that is extended has the bits of an unbroken one") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -o in.hdf5 -n 300");
  std::string const run =
      "run in.hdf5 --softening 0.01 --dt 0.125 --escape-radius 4 -G 1.1 "
      "--external plummer,mass=0.1,scale=1 --snapshot-forces --structure-every 0" +
      any_hermite();
  Result const whole(folder, run + " -o whole --t-end 0.5");
  Result const first(folder, run + " -o parts --t-end 0.25");
  Result const second(folder, "run -o parts --resume --t-end 0.5");
  CHECK(whole.number("count") < 300);
  CHECK(whole.number("energy_error") < 1e-6);
  check_same_run(folder, "whole", "parts");
}

TEST_CASE("A head-on fall bounces, or with next to no softening stops and names the pair") {
  ScratchFolder folder;
  folder.write("in.txt", "# m x y z\n0.5 0 0 0\n0.5 1 0 0\n");
  std::string const run = "run in.txt" + any_hermite();
  Result const bounced(folder, run + " -o back --t-end 2.221441469079183");
  CHECK(largest_distance(last_particles(folder, "back").positions, {{0, 0, 0}, {1, 0, 0}}) < 1e-12);

  Outcome const outcome = run_infall(folder, run + " -o out --t-end 2 --softening 1e-30");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("at time 1.11072") &&
                              ContainsSubstring("the pair with id 0 (row 1) and id 1 (row 2)") &&
                              ContainsSubstring("wrote out/checkpoint at t = 1"));
}

TEST_CASE("A Hermite run refuses the options of leapfrog") {
  ScratchFolder folder;
  folder.write("in.txt", "# m x y z\n0.5 0 0 0\n0.5 1 0 0\n");
  for (std::string const option : {"--fixed-step", "--box 4", "--comoving", "--method fmm"}) {
    CHECK_THAT(
        refusal(folder, "run in.txt --t-end 1 --integrator hermite4 " + option),
        ContainsSubstring(option.substr(0, option.find(' '))) && ContainsSubstring("leapfrog"));
  }
}

TEST_CASE("Hermite runs meet DETEST C5, forwards and backwards", "[data]") {
  auto const [from, to, times] = GENERATE(table<std::string, std::string, std::string>(
      {{"t0", "t20", "--t-end 20"}, {"t20", "t0", "--t-start 20 --t-end 0"}}));
  std::string const scheme = GENERATE("hermite4 --eta 1e-5", "hermite6 --eta 0.02");
  ScratchFolder const folder;
  Result const run(folder, "run " + data_file("planets/detest_c5." + from + ".txt") +
                               " -o out -G 2.95912208286 --snapshot-every 5 " + times +
                               " --integrator " + scheme);
  CHECK(last_snapshot(folder, "out").ends_with("0004.hdf5"));
  Particles found = last_particles(folder, "out");
  for (std::vector<Vector3>* column : {&found.positions, &found.velocities}) {
    Vector3 const sun = column->front();
    for (Vector3& v : *column) v = {v[0] - sun[0], v[1] - sun[1], v[2] - sun[2]};
  }
  Particles const published =
      io::read_snapshot(data_file("planets/detest_c5." + to + ".txt")).particles;
  CHECK(largest_distance(found.positions, published.positions) < 1e-9);
  CHECK(largest_distance(found.velocities, published.velocities) < 1e-9);
}

TEST_CASE("NBabel's 1024 stars keep their energy to t = 10 with no softening", "[data]") {
  ScratchFolder const folder;
  Result const run(folder, "run " + data_file("text/nbabel_input1k") +
                               " -o out --t-end 10 --integrator hermite4");
  CHECK(run.number("energy_error") < 1e-6);
}

}  // namespace
}  // namespace infall::test
