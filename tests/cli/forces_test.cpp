#include <cmath>

#include "cli/cli_support.hpp"

namespace infall::test {
namespace {

using Names = std::vector<std::string>;

constexpr char const* three_bodies = "m x y z\n1 0 0 0\n1 1 0 0\n1 10 0 0\n";

TEST_CASE("forces writes each body's acceleration and potential") {
  ScratchFolder folder;
  folder.write("in", three_bodies);
  std::string const method = GENERATE("fmm", "tree", "direct");
  Result const result(folder, "forces in -o out.npy -G 2 --check --repeat 2 --method " + method);
  std::vector<Row4> const exact{{2 * 1.01, 0, 0, 2 * -1.1},
                                {2 * (1.0 / 81 - 1), 0, 0, 2 * -10.0 / 9},
                                {2 * (-0.01 - 1.0 / 81), 0, 0, 2 * -19.0 / 90}};
  auto const rows = read_npy_rows(folder.path("out.npy"));
  CHECK(acceleration_p99(rows, exact) < 1e-5);
  CHECK(potential_p99(rows, exact) < 1e-5);
  CHECK_THAT(result.number("potential_energy"), WithinRel(-2 * (1.1 + 1.0 / 9), 1e-5));
  CHECK(result.text("method") == method);
  CHECK(result.number("check/median") <= result.number("check/p99"));
  CHECK(result.number("check/max") < 1e-5);
  CHECK(result.number("first_seconds") > 0);
  CHECK(result.number("seconds") > 0);
  CHECK_THAT(result.log(), ContainsSubstring("back end " + result.text("backend")) &&
                               ContainsSubstring("G = 2\n") &&
                               ContainsSubstring("accuracy = 0.001\n"));
}

TEST_CASE("forces gives the field at other points, as text too") {
  ScratchFolder folder;
  folder.write("in", "4 0 0 0\n");
  folder.write("points", "2 0 0\n0 0 -1e6\n");
  Result const result(folder, "forces in --at points -o out.npy --check");
  std::vector<Row4> const exact{{-1, 0, 0, -2}, {0, 0, 4e-12, -4e-6}};
  auto const rows = read_npy_rows(folder.path("out.npy"));
  CHECK(acceleration_p99(rows, exact) < 1e-5);
  CHECK(potential_p99(rows, exact) < 1e-5);
  CHECK(result.number("check/samples") == 2);

  Result const as_text(folder, "forces in --at points -o out --format csv");
  std::string const table = contents(folder.path("out"));
  REQUIRE_THAT(table, StartsWith("ax,ay,az,phi\n"));
  CHECK(std::stod(table.substr(table.find('\n'))) == rows[0][0]);
}

TEST_CASE("The softening option overrides the file's, and the log says so") {
  ScratchFolder folder;
  folder.write("in", "m x y z eps\n1 0 0 0 0\n1 1000 0 0 0\n");
  Result const result(folder, "forces in -o out.npy --softening 500 --kernel plummer");
  CHECK_THAT(read_npy_rows(folder.path("out.npy"))[0][0], WithinRel(0.715541753e-6, 1e-5));
  CHECK_THAT(result.log(), ContainsSubstring("softening = 500\n"));
}

TEST_CASE("Softening comes from the type's option, the general one or the file, in that order") {
  ScratchFolder folder;
  folder.write("in", "m x y z eps\n1 0 0 0 1\n1 1 0 0 3\n");
  auto const [options, length] = GENERATE(table<std::string, double>({
      {"", 3},
      {"--pair-softening mean", 2},
      {"--softening 0", 0},
      {"--softening 5 --type-softening 2=7", 5},
      {"--softening 5 --type-softening 2=7,1=4", 4},
  }));
  CAPTURE(options);
  double const exact = -1 / std::hypot(1, length);
  Result const result(folder, "forces in --kernel plummer -o out.hdf5 " + options);
  CHECK_THAT(result.number("potential_energy"), WithinRel(exact, 1e-5));
  // The snapshot carries all that was in force.
  CHECK_THAT(Result(folder, "forces out.hdf5").number("potential_energy"), WithinRel(exact, 1e-5));
}

TEST_CASE("Bad values are named by their row, and nothing is written") {
  ScratchFolder folder;
  std::string const row = GENERATE("1 nan 0 0 0", "1 0 -inf 0 0", "-1 1 0 0 0", "1 1 0 0 -0.1");
  folder.write("in", "m x y z eps\n1 5 0 0 0\n" + row + "\n");
  CHECK_THAT(refusal(folder, "forces in -o out.npy"), ContainsSubstring("in: row 2"));
  CHECK_THAT(refusal(folder, "run in -o out --t-end 1"), ContainsSubstring("in: row 2"));
  CHECK(folder.list() == Names{"in"});
}

TEST_CASE("Coincident bodies without softening are refused by their ids") {
  ScratchFolder folder;
  folder.write("in", "id m x y z\n71 1 1 2 3\n72 1 0 0 0\n73 1 1 2 3\n");
  CHECK_THAT(refusal(folder, "forces in -o out.npy"),
             ContainsSubstring("71") && ContainsSubstring("73"));
  CHECK(folder.list() == Names{"in"});
}

TEST_CASE("forces accepts no particles") {
  ScratchFolder folder;
  folder.write("in", "m x y z\n");
  CHECK(Result(folder, "forces in -o out.npy --check").number("potential_energy") == 0);
  CHECK(read_npy_rows(folder.path("out.npy")).empty());
}

TEST_CASE("A cluster has one energy at the origin and 10 kpc from it", "[data]") {
  ScratchFolder const folder;
  std::string const method = GENERATE("auto", "fmm");
  auto const forces = [&](std::string const& file, std::string const& options) {
    Result const result(folder, "forces " + data_file(file) + " -o out.npy " + options);
    CHECK_THAT(result.number("potential_energy"), WithinRel(-529.7028497, 1e-4));
    return read_npy_rows(folder.path("out.npy"));
  };
  auto exact =
      forces("text/ngc6101_pckms_cluster.dat", "-G 4.30091e-3 --method direct --precision double");
  for (Row4& row : exact) row = {1000 * row[0], 1000 * row[1], 1000 * row[2], row[3]};
  auto const far = forces("text/ngc6101_kpckms_galaxy.dat", "-G 4.30091e-6 --method " + method);
  CHECK(acceleration_p99(far, exact) <= 1e-3);
}

TEST_CASE("Real snapshots meet the default accuracy against exact sums", "[data]") {
  ScratchFolder const folder;
  auto const [file, options, exact_file, energy] =
      GENERATE(table<std::string, std::string, std::string, double>({
          {"tipsy/king_soft.bin", "", "exact/king_soft.spline_acc_pot.npy", -64.84732556},
          {"gadget/galaxy_littleendian.dat", "-G 43007.1057 --type-softening 1=1.0,2=0.4",
           "exact/galaxy.spline_acc_pot.npy", -737032.4729},
      }));
  std::string const method = GENERATE("auto", "fmm", "tree");
  CAPTURE(file, method);
  Result const result(
      folder, "forces " + data_file(file) + " -o out.npy --method " + method + " " + options);
  auto const rows = read_npy_rows(folder.path("out.npy"));
  auto const exact = read_npy_rows(data_file(exact_file));
  CHECK(acceleration_p99(rows, exact) <= 1e-3);
  CHECK(potential_p99(rows, exact) <= 1e-3);
  CHECK_THAT(result.number("potential_energy"), WithinRel(energy, 1e-4));
}

TEST_CASE("An unsoftened cosmological box meets its published forces", "[data]") {
  // The count, then all x, all y and all z.
  std::istringstream published(contents(data_file("tipsy/lambs_30K.open.acc")));
  std::size_t count = 0;
  published >> count;
  std::vector<Row4> exact(count);
  for (int axis = 0; axis < 3; ++axis) {
    for (Row4& row : exact) published >> row[axis];
  }
  ScratchFolder const folder;
  std::string const method = GENERATE("auto", "fmm");
  Result const result(folder, "forces " + data_file("tipsy/lambs_30K.std") +
                                  " --softening 0 -o out.npy --method " + method);
  CHECK(acceleration_p99(read_npy_rows(folder.path("out.npy")), exact) <= 1e-3);
}

TEST_CASE("The log says what of a file is not simulated", "[data]") {
  ScratchFolder const folder;
  Result const result(folder, "forces " + data_file("gadget/test_g2_snap.0") + " --softening 1");
  CHECK_THAT(result.log(), ContainsSubstring("box = 3000") && ContainsSubstring("collisionless") &&
                               ContainsSubstring("no factor of a") && ContainsSubstring("G is 1"));
}

}  // namespace
}  // namespace infall::test
