#include <complex>

#include "dynamics/support.hpp"

namespace infall::test {
namespace {

constexpr double box_side = 200;
/// P = 5 / k, as CAMB would write it.
constexpr char const* spectrum_text = "#  k/h   P\r\n 0.1E-02  0.5E+04\r\n 0.1E+03  0.5E-01\r\n";

Snapshot zeldovich_start(ScratchFolder& folder, int side, std::string const& more = "") {
  folder.write("pk.txt", spectrum_text);
  Result const made(
      folder,
      "ic zeldovich --spectrum pk.txt --box 200 --omega-matter 1 --redshift 24 -o ic.hdf5 -n " +
          std::to_string(side * side * side) + more);
  return io::read_snapshot(folder.path("ic.hdf5"));
}

Vector3 lattice_point(int row, int side) {
  auto const place = [&](int index) { return (index % side + 0.5) * box_side / side; };
  return {place(row / side / side), place(row / side), place(row)};
}

/// The amplitude of one wave in the displacement, by a plain sum.
std::array<std::complex<double>, 3> wave_in(Particles const& particles, int side,
                                            Vector3 const& k) {
  std::array<std::complex<double>, 3> sum{};
  for (int row = 0; row < side * side * side; ++row) {
    Vector3 const q = lattice_point(row, side);
    auto const phase = std::polar(std::pow(side, -3), -(k[0] * q[0] + k[1] * q[1] + k[2] * q[2]));
    for (int axis = 0; axis < 3; ++axis) {
      sum[axis] += phase * std::remainder(particles.positions[row][axis] - q[axis], box_side);
    }
  }
  return sum;
}

TEST_CASE("A Zel'dovich start has the power asked for, no curl, and the growing mode's velocity") {
  ScratchFolder folder;
  constexpr int side = 14;
  Snapshot const start = zeldovich_start(folder, side);
  Particles const& particles = start.particles;
  CHECK(start.time == 0.04);
  // The critical density is 27.75 in these units.
  CHECK_THAT(particles.masses[0], WithinRel(27.75 * std::pow(box_side / side, 3), 1e-3));

  constexpr int waves = 6 * 13 * 13;
  constexpr double unit = 2 * pi / box_side;
  double mean_power = 0;
  double curl = 0;
  for (int wave = 0; wave < waves; ++wave) {
    int const x = 1 + wave / 169;
    int const y = wave / 13 % 13 - 6;
    Vector3 const k{unit * x, unit * y, unit * (wave % 13 - 6)};
    auto const psi = wave_in(particles, side, k);
    double const power =
        std::norm(k[0] * psi[0] + k[1] * psi[1] + k[2] * psi[2]) * std::pow(box_side, 3);
    mean_power += power / (0.04 * 0.04 * 5 / distance(k, {})) / waves;
    curl += std::abs(k[0] * psi[1] - k[1] * psi[0]) + std::abs(k[0] * psi[2] - k[2] * psi[0]);
  }
  CHECK_THAT(mean_power, WithinAbs(1, 3 / std::sqrt(waves)));
  CHECK(curl < 1e-12);

  // a H is 100 / sqrt(a).
  std::vector<Vector3> expected(particles.size());
  for (int row = 0; row < side * side * side; ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      expected[row][axis] = 500 * (particles.positions[row][axis] - lattice_point(row, side)[axis]);
    }
  }
  CHECK(largest_distance(particles.velocities, expected) < 1e-4);
}

TEST_CASE("A finer lattice keeps the long waves, and another seed does not") {
  ScratchFolder folder;
  Vector3 const k{2 * pi / box_side, -4 * pi / box_side, 0};
  auto const coarse = wave_in(zeldovich_start(folder, 5).particles, 5, k)[1];
  CHECK(std::abs(wave_in(zeldovich_start(folder, 8).particles, 8, k)[1] / coarse - 1.0) < 1e-9);
  CHECK(std::abs(wave_in(zeldovich_start(folder, 5, " --seed 2").particles, 5, k)[1] / coarse -
                 1.0) > 0.1);
  // For P = A / k, the variance in spheres is 9 A / (8 pi^2 R^2).
  double const sigma8 = std::sqrt(45 / (512 * pi * pi));
  CHECK_THAT(
      std::abs(wave_in(zeldovich_start(folder, 5, " --sigma8 0.8").particles, 5, k)[1] / coarse),
      WithinRel(0.8 / sigma8, 1e-4));
}

TEST_CASE("A Zel'dovich start refuses what it cannot make") {
  ScratchFolder folder;
  folder.write("pk.txt", spectrum_text);
  folder.write("logs.txt", "k P\n-2 3\n1 -1\n");
  auto const [options, message] = GENERATE(table<std::string, std::string>(
      {{"-n 1001 --box 100 --spectrum pk.txt", "1000 = 10^3"},
       {"-n 1000 --spectrum pk.txt", "--box"},
       {"-n 1000 --box 100", "--spectrum"},
       {"-n 1000 --box 0.1 --spectrum pk.txt", "extend the table"},
       {"-n 1000 --box 100 --spectrum logs.txt", "logs.txt: line 2"}}));
  CHECK_THAT(refusal(folder, "ic zeldovich -o ic.hdf5 --omega-matter 0.3 " + options),
             ContainsSubstring(message));
  CHECK(folder.list().size() == 2);
}

}  // namespace
}  // namespace infall::test
