// Runs and forces follow what their input states.

#include "dynamics/support.hpp"

namespace infall::test {
namespace {

void make_wave(ScratchFolder const& folder) {
  Result const made(folder,
                    "ic pancake -n 216 --box 12 --omega-matter 1 --redshift 9 -o wave.hdf5");
}

TEST_CASE("A cosmological file is periodic and comoving unless told otherwise") {
  ScratchFolder folder;
  make_wave(folder);
  auto const energy = [&](std::string const& options) {
    return Result(folder, "forces wave.hdf5 " + options).number("potential_energy");
  };
  CHECK(energy("") == energy("--box 12"));
  CHECK(energy("--box 0") < 10 * -std::abs(energy("")));

  Result const plain(folder, "run wave.hdf5 -o plain --t-end 0.125");
  Result const told(folder, "run wave.hdf5 -o told --z-end 7 --box 12");
  check_same_run(folder, "plain", "told");
  CHECK(plain.number("redshift") == 7);

  Result const still(folder, "run wave.hdf5 -o still --t-end 0.1001 --no-comoving --box 0");
  Snapshot const end = io::read_snapshot(last_snapshot(folder, "still"));
  CHECK_FALSE(end.cosmological);
  CHECK_FALSE(end.box.has_value());
}

TEST_CASE("A cosmological file without softening gets a fortieth of the spacing") {
  ScratchFolder folder;
  make_wave(folder);
  Result const converted(folder, "convert wave.hdf5 wave.gadget");
  std::string const command = "run wave.gadget -o run --t-end 0.101";
  CHECK_THAT(refusal(folder, command), ContainsSubstring("fits --units gadget-mpc"));
  CHECK_THAT(refusal(folder, command + " --units gadget"),
             ContainsSubstring("fits --units gadget-mpc"));
  CHECK_THAT(Result(folder, command + " --units gadget-mpc").log(),
             ContainsSubstring("gets 0.05,"));
  CHECK_THAT(last_particles(folder, "run").softenings.at(0), WithinRel(0.05, 1e-6));
}

TEST_CASE("A run from a snapshot keeps its external fields") {
  ScratchFolder folder;
  folder.write("planet.txt", "m x y z vx vy vz\n1e-9 1 0 0 0 1 0\n");
  Result const first(folder, "run planet.txt -o first --t-end 1 --external point-mass,mass=1");
  auto const end_of = [&](std::string const& options) {
    Result const next(folder,
                      "run first/snapshot_0001.hdf5 -o next --overwrite --t-end 2 " + options);
    return last_particles(folder, "next").positions.at(0);
  };
  Vector3 const on_orbit{std::cos(2), std::sin(2), 0};
  CHECK(distance(end_of(""), on_orbit) < 1e-8);
  CHECK(distance(end_of("--external point-mass,mass=1"), on_orbit) < 1e-8);
  CHECK(distance(end_of("--no-inherit"),
                 {std::cos(1) - std::sin(1), std::sin(1) + std::cos(1), 0}) < 1e-8);
}

TEST_CASE("A run from a snapshot keeps its physical softening") {
  ScratchFolder folder;
  make_wave(folder);
  std::string const limit = GENERATE("--physical-softening 19", "--max-physical-softening 1=0.04");
  Result const first(folder, "run wave.hdf5 -o first --z-end 7 --softening 0.8 " + limit);
  // The work of the shrinking softening is no error.
  CHECK(first.number("energy_error") < 1e-4);
  auto const energy = [&](std::string const& options) {
    return Result(folder, "run first/snapshot_0001.hdf5 -o next --overwrite --z-end 7 " + options)
        .number("potential_energy");
  };
  CHECK_THAT(energy(""), WithinRel(first.number("potential_energy"), 1e-9));
  CHECK_THAT(energy("--no-inherit --softening 0.32"), WithinRel(energy(""), 1e-9));
  CHECK_THAT(energy("--no-inherit"), !WithinRel(energy(""), 1e-4));
  CHECK_THAT(Result(folder, "forces first/snapshot_0001.hdf5").number("potential_energy") * 8,
             WithinRel(energy(""), 1e-9));
}

TEST_CASE("Other codes' waves grow alike, with the physics that they state", "[data]") {
  ScratchFolder folder;
  auto const run = [](std::string const& name) {
    return "run " + data_file("cases/wave_" + name + ".hdf5") + " -o " + name + " --z-end 30";
  };
  CHECK_THAT(Result(folder, run("swift_w-0.7")).log(), ContainsSubstring("dark-energy = -0.7"));
  CHECK_THAT(refusal(folder, run("swift_ic")), ContainsSubstring("--omega-matter"));
  double const energy = Result(folder, run("gadget4")).number("kinetic_energy");
  CHECK_THAT(Result(folder, run("gizmo")).number("kinetic_energy"), WithinRel(energy, 1e-2));
}

TEST_CASE("Each type has its own longest physical softening") {
  Particles const pairs{.positions = {{0, 0, 0}, {0, 0, 0}, {1e6, 0, 0}, {1e6, 0, 0}},
                        .masses = {1, 1, 1, 1},
                        .softenings = {1, 1, 1, 1},
                        .types = {1, 1, 2, 2}};
  SimulationOptions options{.gravity = {.kernel = Kernel::plummer}, .start_time = 0.5};
  options.cosmology = {.omega_matter = 1, .hubble_constant = 1};
  options.max_physical_softening = {{1, 0.125}, {2, 4}};
  Simulation const simulation(pairs, options);
  CHECK_THAT(simulation.diagnostics().potential_energy, WithinRel(-(4 + 1) / 0.5, 1e-5));
  CHECK(simulation.particles().softenings == pairs.softenings);
}

}  // namespace
}  // namespace infall::test
