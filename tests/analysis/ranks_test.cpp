#include "analysis/clouds.hpp"
#include "cli/cli_support.hpp"
#include "io/hdf5/object.hpp"
#include "io/read.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

TEST_CASE("The ranks' images add up, also where a rank has no particles") {
  ScratchFolder folder;
  folder.write("in", "m x y z\n1 0 0 0\n20 1 0.5 0\n300 -1 2 0\n");
  Result const alone(folder, "plot in -o alone.png --pixels 256");
  Result const shared(folder, "plot in -o shared.png --pixels 256", on_ranks(4));
  CHECK((contents(folder.path("shared.png")) == contents(folder.path("alone.png"))));
}

TEST_CASE("info finds the same centre, half-mass radius and energy on several ranks") {
  ScratchFolder const folder;
  Result const made(folder, "ic merger -n 3000 -o a.hdf5");
  Result const alone(folder, "info a.hdf5");
  Result const shared(folder, "info a.hdf5", on_ranks(3));
  for (std::string const key : {"centre_of_mass/1", "half_mass_radius"}) {
    CHECK_THAT(shared.number(key), WithinRel(alone.number(key), 1e-13));
  }
  CHECK_THAT(shared.number("potential_energy"), WithinRel(alone.number("potential_energy"), 2e-4));
}

TEST_CASE("A run on several ranks draws what one rank does") {
  ScratchFolder folder;
  folder.write("in", "m x y z vx vy vz\n1 0 0 0 0 0 0\n0 1 0 0 0 1 0\n0.5 -2 1 0 0 0 0\n");
  std::string const run = "run in --pictures --t-end 0.25 --dt 0.25 -o ";
  Result const alone(folder, run + "alone");
  Result const shared(folder, run + "shared", on_ranks(2));
  CHECK((contents(folder.path("shared/snapshot_0000.png")) ==
         contents(folder.path("alone/snapshot_0000.png"))));
}

TEST_CASE("Catalogues and densities have the same bytes on any number of ranks") {
  ScratchFolder const folder;
  auto const [kind, count, options] = GENERATE(table<std::string, int, std::string>(
      {{"clumps", 6000, "groups --box 1,1.25,0.75 --min-members 3 -G 1"},
       {"line", 500, "groups --linking-length 0.02 --min-members 1 -G 1"},
       {"heaps", 500, "groups --box 1 -G 1"},
       {"cusp", 3000, "groups --bound -G 1"},
       {"uniform", 2, "groups --box 1 --min-members 1 -G 1"},
       {"outlier", 2000, "density"},
       {"clumps", 2000, "density --box 1 --radius 0.1"}}));
  CAPTURE(kind, options);
  Particles particles = cloud(kind, count);
  particles.velocities = cloud("uniform", count + 1).positions;
  particles.velocities.pop_back();
  io::write_snapshot({folder.path("a.hdf5")}, {.particles = particles});
  bool const has_groups = options.starts_with("groups");
  auto const outputs = [&, command = options](std::string const& ranks) {
    Result const result(
        folder, command + " a.hdf5 -o out.hdf5" + (has_groups ? " --membership of.csv" : ""),
        ranks);
    std::string const summary =
        std::to_string(result.number(has_groups ? "grouped" : "density/median"));
    return summary + contents(folder.path("out.hdf5")) +
           (has_groups ? contents(folder.path("of.csv")) : "");
  };
  CHECK((outputs(on_ranks(3)) == outputs("")));
}

TEST_CASE("Starts and their spectra are the same on more ranks than suit them") {
  ScratchFolder const folder;
  std::string const start =
      std::string("ic box --box 20 --redshift 3 -n ") + GENERATE("3^3", "10^3");
  Result const alone(folder, start + " -o alone.hdf5");
  Result const shared(folder, start + " -o shared.hdf5", on_ranks(4));
  std::vector<Vector3> const found =
      io::read_snapshot(folder.path("shared.hdf5")).particles.velocities;
  std::vector<Vector3> const exact =
      io::read_snapshot(folder.path("alone.hdf5")).particles.velocities;
  REQUIRE(found.size() == exact.size());
  double error = 0;
  for (std::size_t k = 0; k < 3 * exact.size(); ++k)
    error += std::abs(found[k / 3][k % 3] - exact[k / 3][k % 3]);
  CHECK(error < 1e-8);

  Result const one(folder, "spectrum alone.hdf5 --mesh 10 -o alone.npy");
  Result const four(folder, "spectrum alone.hdf5 --mesh 10 -o shared.npy", on_ranks(4));
  std::vector<Vector3> const bins = io::read_points(folder.path("shared.npy"));
  std::vector<Vector3> const exact_bins = io::read_points(folder.path("alone.npy"));
  REQUIRE(bins.size() == 9);
  for (std::size_t k = 0; k < bins.size(); ++k)
    CHECK_THAT(bins[k][1], WithinRel(exact_bins[k][1], 1e-10));
}

TEST_CASE("A run on several ranks analyses what its snapshots hold") {
  ScratchFolder const folder;
  Result const run(folder,
                   "run --ic box -n 8^3 --box 4 --z-start 4 --z-end 3 --dt 0.25 -o run "
                   "--analyse groups --linking-fraction 0.5 --min-members 4",
                   on_ranks(3));
  Result const after(folder, "groups run --linking-fraction 0.5 --min-members 4 -o after");
  REQUIRE(after.number("groups") > 2);
  auto const column = [&](std::string const& where, char const* name) {
    io::h5::Handle const dataset =
        io::h5::open_dataset(io::h5::open_file(folder.path(where + "/groups_0001.hdf5")), name);
    std::vector<double> values(io::h5::shape_of(dataset).front());
    io::h5::read_rows(dataset, H5T_NATIVE_DOUBLE, 0, values.size(), 1, values.data());
    return values;
  };
  for (char const* name : {"members", "so_mass", "x", "vx", "bound_mass"}) {
    CHECK_THAT(column("run", name), Catch::Matchers::Approx(column("after", name)));
  }
}

}  // namespace
}  // namespace infall::test
