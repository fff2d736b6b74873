#include <cmath>
#include <numbers>

#include "cli/cli_support.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

/// A triple across the face of a box of side 8, a pair, and a loner.
constexpr char const* few_bodies =
    "m x y z vx vy vz\n1 4 4 4 0 0 0\n2 4.25 4 4 3 0 0\n1 7.75 1 1 0 0 0\n"
    "9 2 6 6 0 0 0\n2 0 1 1 0 4 0\n1 0.25 1 1 0 0 0\n";

TEST_CASE("groups writes its catalogue and each particle's group") {
  ScratchFolder folder;
  folder.write("in.txt", few_bodies);
  Result const result(folder,
                      "groups in.txt --box 8 --linking-length 0.25 --min-members 2 "
                      "--membership of.csv");
  CHECK(result.number("groups") == 2);
  CHECK(result.number("grouped") == 5);
  CHECK_THAT(result.number("threshold"), WithinRel(200 * 16.0 / 512, 1e-14));
  CHECK(contents(folder.path("of.csv")) == "group\n1\n1\n0\n-1\n0\n0\n");
  std::string const catalogue = contents(folder.path("in_groups.csv"));
  CHECK_THAT(
      catalogue,
      StartsWith("group,members,mass,so_mass,so_radius,x,y,z,com_x,com_y,com_z,vx,vy,vz,"
                 "bound_members,bound_mass,bound_x,bound_y,bound_z,bound_vx,bound_vy,bound_vz,"
                 "vmax,vmax_radius,half_mass_radius,spin\n0,3,4,4,0.53"));
  CHECK_THAT(catalogue, ContainsSubstring(",1,1,0,2,0,3,4,"));
  CHECK_THAT(catalogue, ContainsSubstring("\n1,2,3,3,"));
  CHECK_THAT(catalogue, ContainsSubstring("\n# time = 0\n"));

  Result const open(folder, "groups in.txt --linking-length 0.25 --min-members 3");
  CHECK(open.number("groups") == 0);
  CHECK_THAT(Result(folder, "groups in.txt --box 8").number("linking_length"),
             WithinRel(0.2 * 8 / std::cbrt(6), 1e-14));
}

TEST_CASE("A zoom's linking length is that of its lightest particles") {
  ScratchFolder const folder;
  constexpr int side = 12;
  Snapshot zoom{.time = 1, .box = Vector3{side, side, side}, .cosmological = true};
  auto const add = [&](Vector3 const& position, double mass, int type) {
    zoom.particles.positions.push_back(position);
    zoom.particles.masses.push_back(mass);
    zoom.particles.types.push_back(type);
  };
  int const boundary_type = GENERATE(1, 2);
  for (int k = 0; k < side * side * side; ++k) {
    std::array const cell{k % side, k / side % side, k / side / side};
    Vector3 const at{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]};
    if (std::ranges::max(cell) < 4) {
      add(at, 1, 1);
    } else if ((cell[0] | cell[1] | cell[2]) % 2 == 0) {
      add(at, 8, boundary_type);
    }
  }
  auto const linking_length = [&] {
    io::write_snapshot({folder.path("a.hdf5")}, zoom);
    Result const result(folder, "groups a.hdf5");
    CHECK_THAT(result.number("threshold"), WithinRel(200, 1e-9));
    return result.number("linking_length");
  };
  CHECK_THAT(linking_length(), WithinRel(0.2, 1e-12));

  // Gas that takes a sixth of each light particle's mass doubles their number.
  for (std::size_t row = 0; row < zoom.particles.size(); ++row) {
    if (zoom.particles.masses[row] != 1) continue;
    zoom.particles.masses[row] = 5.0 / 6;
    add({zoom.particles.positions[row][0] + 0.5, 0.001 * row, 0}, 1.0 / 6, 0);
  }
  CHECK_THAT(linking_length(), WithinRel(0.2 / std::cbrt(2), 1e-12));

  add({0.5, 0.5, 0.5}, 1e-12, 1);
  add({0.5, 0.5, 0.7}, 0, 1);
  CHECK_THAT(linking_length(), WithinRel(0.2 / std::cbrt(2), 0.01));
}

TEST_CASE("With open boundaries an outlier changes no group") {
  ScratchFolder folder;
  folder.write("near.txt", "m x y z\n1 0 0 0\n1 0.1 0 0\n1 5 0 0\n");
  folder.write("far.txt", "m x y z\n1 0 0 0\n1 0.1 0 0\n1 5e6 0 0\n");
  for (std::string const name : {"near", "far"}) {
    Result const result(folder, "groups " + name + ".txt --linking-length 0.2 --min-members 2");
    CHECK_THAT(result.number("threshold"), WithinRel(200, 1e-12));
  }
  CHECK(contents(folder.path("near_groups.csv")) == contents(folder.path("far_groups.csv")));
}

TEST_CASE("info gives no energy for a G that does not fit a file without units") {
  ScratchFolder folder;
  folder.write("in", "m x y z vx vy vz\n1 0 0 0 0 150 0\n1 1 0 0 0 -150 0\n");
  Result const made(folder, "convert in a.gadget");
  Result const assumed(folder, "info a.gadget");
  CHECK_THAT(assumed.log(), ContainsSubstring("the potential energy is left out"));
  CHECK_THROWS(assumed.number("total_energy"));
  CHECK_THAT(Result(folder, "info a.gadget -G 43007").number("potential_energy"),
             WithinRel(-43007, 1e-6));
}

TEST_CASE("A cosmological snapshot gives its box, and the critical and virial densities") {
  ScratchFolder const folder;
  Snapshot snapshot{.particles = {{{0.1, 0.2, 0.3}}, {0.3}},
                    .time = 1,
                    .box = Vector3{1, 1, 1},
                    .cosmological = true,
                    .cosmology = Cosmology{0.3, 0.7, 0, 2.894405}};
  auto const threshold = [&](std::string const& overdensity) {
    io::write_snapshot({folder.path("a.hdf5")}, snapshot);
    return Result(folder, "groups a.hdf5 --overdensity " + overdensity).number("threshold");
  };
  // The critical density is 1 today.
  CHECK_THAT(threshold("200m"), WithinRel(60, 1e-12));
  CHECK_THAT(threshold("500c"), WithinRel(500, 1e-12));
  // Bryan and Norman's fit, which is another, gives 101.1.
  CHECK_THAT(threshold("vir"), WithinRel(101.1, 0.01));
  snapshot.time = 0.5;
  CHECK_THAT(threshold("200c"), WithinRel(200 * (0.3 + 0.7 / 8), 1e-12));
  CHECK(Result(folder, "info a.hdf5").number("redshift") == 1);
}

TEST_CASE("Catalogues, densities and pictures have the same bytes with any number of threads") {
  ScratchFolder const folder;
  Result const made(folder, "ic merger -n 20000 -o a.hdf5");
  std::string const command =
      GENERATE("groups a.hdf5 --linking-length 0.08 --min-members 3 -o out.csv",
               "density a.hdf5 -o out.npy", "plot a.hdf5 --pixels 256 -o out.png");
  auto const output = [&](std::string const& threads) {
    return contents(
        folder.path(Result(folder, command, "OMP_NUM_THREADS=" + threads).text("output")));
  };
  std::string const first = output("1");
  CHECK(first.size() > 5000);
  CHECK((output("3") == first));
}

TEST_CASE("A run analyses its own start, also without snapshots and after a break") {
  ScratchFolder folder;
  std::string const run =
      "run --ic box -n 8^3 --box 4 --z-start 9 --dt 0.25 --dark-energy -0.8,0.1 --redshifts 5,4 "
      "--analyse spectrum,groups --min-members 4 --linking-fraction 0.5 ";
  Result const whole(folder, run + "--z-end 3 -o whole");
  Result const stopped(folder, run + "--z-end 4 -o broken --no-snapshots");
  Result const resumed(folder, "run -o broken --resume --z-end 3");
  CHECK(!std::filesystem::exists(folder.path("broken/snapshot_0000.hdf5")));
  CHECK(std::filesystem::exists(folder.path("broken/groups_0003.hdf5")));

  Result const measured(folder, "spectrum whole -o after");
  CHECK(measured.number("snapshots") == 4);
  for (std::string const name : {"/spectrum_0000.csv", "/spectrum_0003.csv"}) {
    std::string const during = contents(folder.path("whole" + name));
    CHECK(contents(folder.path("broken" + name)) == during);
    CHECK_THAT(during, StartsWith(contents(folder.path("after" + name))));
    CHECK_THAT(during, ContainsSubstring("# w0 = -0.8\n# wa = 0.1\n"));
  }

  CHECK(Result(folder, "groups whole").number("snapshots") == 4);

  // Only the run's own files give way.
  Result const again(folder, "run whole/snapshot_0000.hdf5 --z-end 8 -o broken --overwrite");
  CHECK(!std::filesystem::exists(folder.path("broken/spectrum_0003.csv")));
  CHECK(Result(folder, "info broken/snapshot_0001.hdf5").number("cosmology/w0") == -0.8);
  folder.write("broken/spectrum_0001.csv", "someone else's");
  CHECK_THAT(refusal(folder, "spectrum broken"), ContainsSubstring("not written by Infall"));
  CHECK_THAT(refusal(folder, run + "--z-end 3 -o broken --overwrite"),
             ContainsSubstring("not written by Infall"));
}

TEST_CASE("density gives a lone particle the kernel's peak") {
  ScratchFolder folder;
  folder.write("in", few_bodies);
  Result const result(folder, "density in --radius 0.125 -o d.csv");
  CHECK_THAT(result.number("density/max"), WithinRel(9 * 8 / std::numbers::pi * 512, 1e-14));
  CHECK_THAT(contents(folder.path("d.csv")), StartsWith("density,radius\n1303.79"));
}

TEST_CASE("info gives the centre, the energies and the half-mass radius") {
  ScratchFolder folder;
  folder.write("in", "m x y z vx vy vz\n1 0 0 7 4 0 0\n3 4 0 7 0 0 0\n");
  Result const result(folder, "info in -G 2");
  CHECK(result.number("centre_of_mass/0") == 3);
  CHECK(result.number("centre_of_mass/2") == 7);
  CHECK(result.number("centre_of_mass_velocity/0") == 1);
  CHECK(result.number("half_mass_radius") == 1);
  CHECK_THAT(result.number("potential_energy"), WithinRel(-1.5, 1e-6));
  CHECK_THAT(result.number("total_energy"), WithinRel(6.5, 1e-6));
  CHECK_THAT(Result(folder, "info in --softening 3 --kernel plummer").number("potential_energy"),
             WithinRel(-0.6, 1e-6));

  folder.write("heap", "m x y z\n1 1 1 1\n1 1 1 1\n");
  Result const heap(folder, "info heap");
  CHECK(heap.number("half_mass_radius") == 0);
  CHECK_THAT(heap.log(), ContainsSubstring("the potential energy is left out"));
}

TEST_CASE("info gives the units, and a Plummer sphere's closed forms") {
  ScratchFolder const folder;
  io::write_snapshot({folder.path("a.hdf5")},
                     {.particles = {{{0, 0, 0}}, {1}}, .units = UnitSystem{6e20, 2e40, 3e5}});
  Result const result(folder, "info a.hdf5");
  CHECK(result.number("units/mass_in_g") == 2e40);
  CHECK(result.number("units/time_in_s") == 2e15);

  Result const made(folder, "ic plummer -n 30000 -o p.npy");
  Result const sphere(folder, "info p.npy");
  CHECK_THAT(sphere.number("half_mass_radius"), WithinRel(0.7686, 0.02));
  CHECK_THAT(sphere.number("total_energy"), WithinRel(-0.25, 0.02));
}

TEST_CASE("The analysis commands refuse bad options, and write nothing") {
  ScratchFolder folder;
  folder.write("in.csv", few_bodies);
  std::vector<std::pair<std::string, std::string>> const cases{
      {"groups in.csv --linking-length 0", "positive"},
      {"groups in.csv --linking-length 1 --linking-fraction 1", "not both"},
      {"groups in.csv --overdensity 200", "200m"},
      {"groups in.csv --overdensity 200c --box 8", "cosmology"},
      {"groups in.csv", "--linking-length"},
      {"groups in.csv --min-members 0", "at least 1"},
      {"groups in.csv -o in.csv", "replace the input"},
      {"groups in.csv -o a.tipsy", ".csv"},
      {"groups in.csv --bound --min-members 3", "as one group"},
      {"groups . -o tables", "no snapshot"},
      {"spectrum in.csv", "periodic box"},
      {"spectrum in.csv --box 8,8,4", "cubic"},
      {"spectrum in.csv --box 8 --mesh 15", "even"},
      {"spectrum in.csv --box 8 --mesh 4096", "more ranks"},
      {"spectrum in.csv --box 8 --folds 9", "--folds"},
      {"spectrum in.csv --box 8 --mass 0", "no mass"},
      {"ic box -n 8^3 --box 50 --lpt 3 -o a.hdf5", "1 or 2"},
      {"ic box -n 8^3 --box 50 --little-h 70 -o a.hdf5", "as in 0.7"},
      {"ic box -n 8^3 --box 50 --omega-baryon 0.5 -o a.hdf5", "below --omega-matter"},
      {"ic box -n 8^3 --box 50 --dark-energy -0.5,0.6 -o a.hdf5", "must be negative"},
      {"ic box -n 8^3 --box 50 --dark-energy -0.9 -o a.gadget", "cannot state dark energy"},
      {"ic zeldovich -n 8 --lpt 2 -o a.hdf5", "is for box"},
      {"run in.csv --t-end 1 --analyse haloes", "spectrum, groups or bound"},
      {"run in.csv --t-end 1 --analyse spectrum", "periodic box"},
      {"run in.csv --t-end 1 --analyse groups", "--linking-length"},
      {"run in.csv --t-end 1 --mesh 16", "needs --analyse spectrum"},
      {"run in.csv --t-end 1 --pictures --no-snapshots", "--no-snapshots"},
      {"run in.csv --t-end 1 --sigma8 1", "needs --ic"},
      {"run in.csv --z-end 0 --ic box -n 8 --box 10", "leave out the input"},
      {"groups in.csv -o a.csv --membership ./a.csv", "another name"},
      {"groups in.csv --box 1,2", "--box"},
      {"density in.csv --neighbours 1e9", "2 to 1024"},
      {"density in.csv --radius 5 --box 8 -o a.npy", "half of the box"},
      {"plot in.csv -o a.jpg", ".png"},
      {"plot in.csv -o absent/a.png", "cannot write"},
      {"plot in.csv --pixels 1e9", "8192"},
      {"plot in.csv --range 0,1", "--range"},
      {"plot in.csv --centre 1,2", "three"},
      {"plot in.csv --width -1", "--width"},
      {"plot in.csv --types 4", "no particle"},
      {"plot . -o frames", "no snapshot"},
      {"plot", "name a file"},
      {"info in.csv --softening -1", "--softening"}};
  for (auto const& [arguments, cause] : cases) {
    CHECK_THAT(refusal(folder, arguments), ContainsSubstring(cause));
    CHECK(folder.list() == std::vector<std::string>{"in.csv"});
  }
}

TEST_CASE("info gives the King model's known energy", "[data]") {
  ScratchFolder const folder;
  Result const result(folder, "info '" + data_file("tipsy/king_soft.bin") + "'");
  CHECK_THAT(result.number("potential_energy"), WithinRel(-64.84732556, 1e-4));
}

}  // namespace
}  // namespace infall::test
