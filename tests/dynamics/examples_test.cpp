#include <map>

#include "dynamics/support.hpp"

namespace infall::test {
namespace {

/// Puts an example in the folder as example.toml, with the published file that it reads.
void set_out(ScratchFolder& folder, std::string const& name, std::string const& data = "") {
  static std::map<std::string, std::string> const examples{
#include "examples.inc"
  };
  folder.write("example.toml", examples.at(name));
  if (data.empty()) return;
  std::filesystem::path const file = data_file(data);
  std::filesystem::create_symlink(file, folder.path(file.filename()));
}

TEST_CASE("A pancake follows Zel'dovich's closed form") {
  ScratchFolder folder;
  set_out(folder, "pancake");
  Result const made(folder,
                    "ic pancake -n 4096 --box 10 --omega-matter 1 --redshift 19 -o pancake.hdf5");
  Result const result(folder, "run example.toml");
  CHECK(result.number("energy_error") < 1e-3);
  constexpr double k = 2 * pi / 10;
  for (auto const& [name, a] : {std::pair{"0001", 0.1}, {"0002", 0.25}, {"0003", 0.5}}) {
    auto const now =
        io::read_snapshot(folder.path(std::string("pancake/snapshot_") + name + ".hdf5"));
    CHECK(now.time == a);
    std::vector<Vector3> positions;
    std::vector<Vector3> velocities;
    for (int row = 0; row < 4096; ++row) {
      auto const q = [](int index) { return (index % 16 + 0.5) * 10 / 16; };
      double const psi = std::sin(k * q(row / 256)) / k;
      positions.push_back({q(row / 256) + a * psi, q(row / 16), q(row)});
      velocities.push_back({100 * std::sqrt(a) * psi, 0, 0});
    }
    CHECK(largest_distance(now.particles.positions, positions) < 0.02 * a / k);
    CHECK(largest_distance(now.particles.velocities, velocities) < 0.04 * 100 * std::sqrt(a) / k);
  }
}

TEST_CASE("The LCDM example goes from no input to a spectrum, a catalogue and a picture") {
  ScratchFolder folder;
  set_out(folder, "lcdm");
  Result const result(folder, "run example.toml -n 8^3 --box 10 --dt 0.125");
  CHECK(result.number("redshift") == 0);
  CHECK_THAT(contents(folder.path("lcdm/spectrum_0003.csv")),
             ContainsSubstring("# redshift = 0\n"));
  CHECK_THAT(contents(folder.path("lcdm/groups_0003.hdf5")), ContainsSubstring("bound_mass"));
  CHECK_THAT(contents(folder.path("lcdm/snapshot_0003.png")), StartsWith("\x89PNG"));
}

TEST_CASE("A cluster in a galaxy's field keeps the energy") {
  ScratchFolder folder;
  set_out(folder, "tidal_stream");
  Result const made(folder, "ic plummer -n 200 -o cluster.hdf5");
  CHECK(Result(folder, "run example.toml").number("energy_error") < 1e-3);
}

TEST_CASE("The King model passes ChaNGa's energy test on ChaNGa's steps", "[data]") {
  ScratchFolder folder;
  set_out(folder, "king", "tipsy/king_soft.bin");
  Result const result(folder, "run example.toml");
  CHECK(result.number("steps") == 10);
  CHECK_THAT(result.number("total_energy"), WithinAbs(-32.19, 0.005));
  // PKDGRAV's.
  CHECK_THAT(result.number("kinetic_energy"), WithinAbs(32.30355, 0.01));
}

TEST_CASE("The periodic example gives the published forces", "[data]") {
  ScratchFolder folder;
  set_out(folder, "lambs_periodic", "tipsy/lambs_30K.std");
  std::ifstream published(data_file("tipsy/lambs_30K.periodic.acc"));
  std::size_t count = 0;
  published >> count;
  std::vector<Vector3> exact(count);
  double mean_square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (Vector3& a : exact) {
      published >> a[axis];
      mean_square += a[axis] * a[axis] / static_cast<double>(count);
    }
  }
  std::string const accuracy = GENERATE("1e-3", "1e-5");
  Result const result(folder, "forces example.toml --accuracy " + accuracy);
  std::vector<Row4> const found = read_npy_rows(folder.path("lambs_forces.npy"));
  REQUIRE(found.size() == 30000);
  int within = 0;
  for (std::size_t row = 0; row < found.size(); ++row) {
    double const size = std::max(distance(exact.at(row), {}), std::sqrt(mean_square));
    double const error = distance({found[row][0], found[row][1], found[row][2]}, exact[row]) / size;
    within += error <= std::stod(accuracy) ? 1 : 0;
  }
  CHECK(within >= 29700);
}

TEST_CASE("The galaxy example starts with the known energies", "[data]") {
  ScratchFolder folder;
  set_out(folder, "galaxy", "gadget/galaxy_littleendian.dat");
  Result const result(folder, "run example.toml --t-end 0.004");
  CHECK_THAT(result.number("total_energy"), WithinRel(420817.0329 - 737032.4729, 3e-4));
  CHECK_THAT(result.log(), !ContainsSubstring("warning"));
}

TEST_CASE("The cosmological example starts in the growing mode", "[data]") {
  ScratchFolder folder;
  set_out(folder, "cube300", "tipsy/cube300.tbin");
  Result const result(folder, "run example.toml --z-end 18");
  CHECK_THAT(result.log(), !ContainsSubstring("warning"));
  CHECK(result.number("energy_error") < 1e-3);
  // Peculiar velocities grow as sqrt(a). Near its own spacing, a softened lattice pulls less.
  CHECK_THAT(result.number("kinetic_energy"), WithinRel(0.0295183384 * 0.05 / 19, 0.02));
}

}  // namespace
}  // namespace infall::test
