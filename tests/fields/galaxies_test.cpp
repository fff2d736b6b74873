#include "dynamics/support.hpp"
#include "fields/succeed.hpp"

namespace infall::test {
namespace {

double mass_within(Particles const& particles, double radius) {
  double mass = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    if (distance(particles.positions[row], {}) < radius) mass += particles.masses[row];
  }
  return mass;
}

TEST_CASE("A sphere has the mass and the radius that are asked for, and is in equilibrium") {
  std::string const model = GENERATE("plummer", "hernquist", "king", "nfw");
  CAPTURE(model);
  ScratchFolder folder;
  succeed(
      folder,
      "ic " + model +
          " -n 2e4 --units pc-msun-kms --total-mass 1e5Msun --half-mass-radius 0.005kpc -o a.hdf5");
  Result const info(folder, "info a.hdf5");
  CHECK_THAT(info.number("mass"), WithinRel(1e5, 1e-12));
  CHECK_THAT(mass_within(io::read_snapshot(folder.path("a.hdf5")).particles, 5),
             WithinRel(5e4, 0.025));
  CHECK_THAT(-2 * info.number("kinetic_energy"), WithinRel(info.number("potential_energy"), 0.03));
}

TEST_CASE("An NFW halo has 200 times the critical density within r200, and NFW's profile there") {
  ScratchFolder folder;
  Result const made(folder, "ic nfw -n 4e4 --m200 1e11Msun --concentration 8 -o a.hdf5");
  // The critical density is 277.54 h^2 solar masses in a cubic kpc.
  double const r200 = std::cbrt(1e11 / (4 * pi / 3 * 200 * 277.54 * 0.49));
  CHECK_THAT(made.number("r200"), WithinRel(r200, 1e-4));
  Particles const halo = io::read_snapshot(folder.path("a.hdf5")).particles;
  auto const shape = [](double x) { return std::log1p(x) - x / (1 + x); };
  CHECK_THAT(mass_within(halo, r200), WithinRel(1e11, 0.01));
  CHECK_THAT(mass_within(halo, r200 / 8), WithinRel(1e11 * shape(1) / shape(8), 0.04));
}

TEST_CASE("Each part of a galaxy is in virial equilibrium, at small radii and large") {
  ScratchFolder folder;
  folder.write(
      "galaxy.toml",
      "model = 'galaxy'\nn = 9e4\n[disc]\nmass = '2e10 Msun'\nscale = '2.5 kpc'\nshare = 0.4\n"
      "[bulge]\nmass = 4e9\nshare = 0.3\n[halo]\nm200 = '6e11 Msun'\nconcentration = 10\n");
  succeed(folder, "ic galaxy.toml -o a.hdf5");
  Snapshot const made = io::read_snapshot(folder.path("a.hdf5"));
  Particles const& all = made.particles;
  std::vector<Force> const forces = Simulation(all, {.gravity = solver_options_for(made)}).forces();
  for (auto const& [type, size] : {std::pair(1, 60.0), {2, 2.0}, {2, 8.0}, {3, 1.0}, {3, 4.0}}) {
    CAPTURE(type, size);
    // In equilibrium the sum of m w(r) r^2 has no second derivative, for any weight w.
    double motion = 0;
    double imbalance = 0;
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (all.type(row) != type) continue;
      auto const dot = [](Vector3 const& a, Vector3 const& b) {
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
      };
      Vector3 const& x = all.positions[row];
      Vector3 const& v = all.velocities[row];
      double const weight = all.masses[row] * std::exp(-dot(x, x) / (2 * size * size));
      motion += weight * dot(v, v);
      imbalance +=
          weight * (dot(v, v) + dot(x, forces[row].acceleration) - std::pow(dot(x, v) / size, 2));
    }
    CHECK(std::abs(imbalance) < 0.03 * motion);
  }
}

TEST_CASE("A merger has the orbit and the mass ratio that are asked for") {
  ScratchFolder folder;
  succeed(folder,
          "ic merger -n 4e4 --mass-ratio 3 --pericentre 20 --eccentricity 0.9 --separation 200 -o "
          "a.hdf5");
  Particles const both = io::read_snapshot(folder.path("a.hdf5")).particles;
  auto const discs = std::ranges::equal_range(both.types, 2);
  auto const first = static_cast<std::size_t>(discs.begin() - both.types.begin());
  std::array<double, 2> masses{};
  Vector3 x{};
  Vector3 v{};
  for (std::size_t row = first; row < first + discs.size(); ++row) {
    bool const is_first = row < first + 3 * discs.size() / 4;
    masses.at(is_first ? 0 : 1) += both.masses[row];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      x[axis] += (is_first ? 1 : -3) * both.masses[row] * both.positions[row][axis];
      v[axis] += (is_first ? 1 : -3) * both.masses[row] * both.velocities[row][axis];
    }
  }
  CHECK_THAT(masses[0], WithinRel(3 * masses[1], 1e-9));
  CHECK_THAT(distance(x, {}), WithinRel(200, 1e-3));
  double const mass = 7 * 4.0 / 3;
  CHECK_THAT(std::abs(x[0] * v[1] - x[1] * v[0]), WithinRel(std::sqrt(mass * 20 * 1.9), 0.15));
  CHECK_THAT(distance(v, {}), WithinRel(std::sqrt(mass * (2.0 / 200 - 0.1 / 20)), 0.06));
}

TEST_CASE("Mistakes in a model's size are named") {
  ScratchFolder folder;
  auto const [options, message] = GENERATE(table<std::string, std::string>(
      {{"king --units pc-msun-kms", "needs --total-mass and --half-mass-radius"},
       {"king --m200 3", "are for nfw"},
       {"nfw --m200 1e12 --total-mass 1e12", "one or the other"},
       {"galaxy --disc hieght=1", "height"},
       {"galaxy --disc toomre-q=9", "too hot"},
       {"galaxy --halo m200=1e12,scale=3", "for Hernquist"},
       {"galaxy --halo share=0.9 --disc share=0.2", "add up to 1.1"},
       {"merger --eccentricity 0.5 --separation 100", "from 5 to 15"},
       {"box --box 10 --total-mass 3", "the isolated models"}}));
  CHECK_THAT(refusal(folder, "ic " + options + " -n 1000 -o a.hdf5"), ContainsSubstring(message));
}

}  // namespace
}  // namespace infall::test
