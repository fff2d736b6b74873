#include "dynamics/background.hpp"
#include "dynamics/support.hpp"

namespace infall::test {
namespace {

template <class Function>
double midpoint_sum(double from, double to, Function const& f) {
  constexpr int panels = 200000;
  double sum = 0;
  for (int k = 0; k < panels; ++k) sum += f(from + (k + 0.5) * (to - from) / panels);
  return sum * (to - from) / panels;
}

TEST_CASE("Linear growth follows Heath's integral, and Meszaros's solution with radiation") {
  auto const [matter, lambda] =
      GENERATE(table<double, double>({{1, 0}, {0.3, 0.7}, {0.3, 0}, {1.5, 0.2}}));
  auto const heath = [omega = matter, vacuum = lambda](double a) {
    auto const rate = [&](double b) {
      return std::sqrt(omega / (b * b * b) + (1 - omega - vacuum) / (b * b) + vacuum);
    };
    return rate(a) * midpoint_sum(0, a, [&](double b) { return std::pow(b * rate(b), -3); });
  };
  Growth const growth = linear_growth({matter, lambda, 0, 70}, 0.4);
  CHECK_THAT(growth.factor, WithinRel(heath(0.4) / heath(1), 1e-6));
  CHECK_THAT(growth.rate,
             WithinRel(std::log(heath(0.4004) / heath(0.4 / 1.001)) / std::log(1.001) / 2, 1e-5));
  CHECK_THAT(linear_growth({0.9, 0, 0.1, 1}, 0.05).factor,
             WithinRel((0.05 + 2.0 / 27) / (1 + 2.0 / 27), 1e-6));
}

TEST_CASE("A long wave grows as linear theory says, however long the big steps") {
  constexpr int side = 16;
  constexpr double first = 0.02;
  constexpr double amplitude = 1e-4;
  Cosmology const universe{0.3, 0.7, 0, 1};
  Growth const growth = linear_growth(universe, first);
  auto const wave = [](double q) { return std::sin(2 * pi * q); };
  auto const place = [](int index) { return (index % side + 0.5) / side; };
  Particles lattice;
  for (int row = 0; row < side * side * side; ++row) {
    double const shift = amplitude * wave(place(row));
    lattice.positions.push_back({place(row) + shift, place(row / side), place(row / side / side)});
    lattice.velocities.push_back(
        {first * hubble_rate(universe, first) * growth.rate * shift, 0, 0});
    lattice.masses.push_back(3 * 0.3 / (8 * pi) / std::pow(side, 3));
  }
  Simulation simulation(lattice, {.gravity = {.softening = 0.01, .box = Vector3{1, 1, 1}},
                                  .time_step = 1.4,
                                  .start_time = first,
                                  .eta = 10,
                                  .cosmology = universe,
                                  .max_energy_error = 10});
  simulation.advance_to(1);
  CHECK(simulation.substeps() == 3);
  // A lattice's waves along an axis grow a little faster than a fluid's.
  CHECK_THAT((simulation.particles().positions[3][0] - place(3)) / wave(place(3)),
             WithinRel(amplitude / growth.factor, 0.03));
}

TEST_CASE("A pull that neighbours share does not shorten their tidal steps") {
  Particles ring{{{0, 0, 0}}, {1}, {{0, 0, 0}}};
  auto const on_orbit = [](int k, double time) {
    double const radius = 1 + 1e-3 * (k % 32);
    double const angle = 1e-3 * (k >> 5) + time * std::pow(radius, -1.5);
    return Vector3{radius * std::cos(angle), radius * std::sin(angle), 0};
  };
  for (int k = 0; k < 1024; ++k) {
    auto const [x, y, z] = ring.positions.emplace_back(on_orbit(k, 0));
    double const rate = std::pow(std::hypot(x, y), -1.5);
    ring.velocities.push_back({-rate * y, rate * x, z});
    ring.masses.push_back(0);
  }
  auto const steps_by = [&](Stepping stepping) {
    Simulation simulation(ring,
                          {.gravity = {.softening = 1e-3}, .time_step = 0.5, .stepping = stepping});
    simulation.advance_to(1);
    std::vector<Vector3> const x = simulation.particles().positions;
    double furthest = 0;
    for (int k = 0; k < 1024; ++k)
      furthest = std::max(furthest, distance(x[k + 1], on_orbit(k, 1)));
    CHECK(furthest < 3e-4);
    return simulation.particle_steps();
  };
  CHECK(3 * steps_by(Stepping::tidal) < steps_by(Stepping::acceleration));
}

TEST_CASE("A free particle slows as 1 / a, and goes as far as the Friedmann equation says") {
  Simulation simulation({{{1, 1, 1}}, {0}, {{3, 0, 0}}},
                        {.gravity = {.box = Vector3{50, 50, 50}},
                         .time_step = 0.7,
                         .start_time = 0.1,
                         .cosmology = Cosmology{0.3, 0.6, 0.02, 2}});
  simulation.advance_to(1.5);
  CHECK(simulation.steps() == 4);
  double const way = midpoint_sum(0.1, 1.5, [](double a) {
    return 0.3 / (2 * a * std::sqrt(0.02 + 0.3 * a + 0.08 * a * a + 0.6 * std::pow(a, 4)));
  });
  CHECK_THAT(simulation.particles().positions[0][0], WithinRel(1 + way, 1e-8));
  CHECK_THAT(simulation.particles().velocities[0][0], WithinRel(0.2, 1e-14));
}

TEST_CASE("A binary in comoving coordinates keeps its physical orbit") {
  // Einstein-de Sitter with H0 = 1/9, so that t = 6 a^(3/2). It starts at a = 1/4, where H = 8/9.
  constexpr double flow = 0.5 * 8 / 9;
  Particles const start{{{-2, 0, 0}, {2, 0, 0}}, {0.5, 0.5}, {{flow, -0.5, 0}, {-flow, 0.5, 0}}};
  bool const in_blocks = GENERATE(false, true);
  Simulation simulation(start, {.gravity = {.softening = 0.01},
                                .time_step = in_blocks ? 1.0 / 64 : 1.0 / 1024,
                                .start_time = 0.25,
                                .stepping = in_blocks ? Stepping::acceleration : Stepping::fixed,
                                .eta = 0.05,
                                .cosmology = Cosmology{1, 0, 0, 1.0 / 9}});
  simulation.advance_to(1);
  CHECK(distance(simulation.particles().positions[1],
                 {0.5 * std::cos(5.25), 0.5 * std::sin(5.25), 0}) < 2e-4);
  CHECK(simulation.diagnostics().energy_error < 1e-4);
}

TEST_CASE("Softening is comoving at first, and then physical") {
  Particles const pair{{{-0.5, 0, 0}, {0.5, 0, 0}}, {1e-12, 1e-12}};
  Simulation simulation(pair, {.gravity = {.kernel = Kernel::plummer, .softening = 4},
                               .start_time = 0.1,
                               .cosmology = Cosmology{1, 0, 0, 1},
                               .physical_softening_from = 0.25});
  for (double const a : {0.2, 0.5, 1.0}) {
    simulation.advance_to(a);
    Particles const now = simulation.particles();
    double const r = a * distance(now.positions[0], now.positions[1]);
    CHECK_THAT(simulation.diagnostics().potential_energy,
               WithinRel(-1e-24 / std::hypot(r, 4 * std::min(a, 0.25)), 1e-9));
    CHECK_THAT(now.softenings.at(0), WithinRel(4.0, 1e-15));
  }
}

TEST_CASE("A comoving run takes Tipsy's velocities as dx/dt, and writes at listed redshifts") {
  ScratchFolder folder;
  constexpr auto big = std::endian::big;
  folder.write("in", packed(big, 0.25, 1, 3, 0, 1, 0, 0) +
                         packed_reals(big, 4, 0, 0, 0, 0, 8, 0, 0, 0.1, 0));
  Result const result(
      folder, "run in -o out --z-end 0 --redshifts 1,9 --box 100 --omega-matter 1 --hubble 1");
  CHECK(result.number("redshift") == 0);
  Snapshot const middle = io::read_snapshot(folder.path("out/snapshot_0001.hdf5"));
  CHECK(middle.time == 0.5);
  CHECK(middle.cosmological);
  // a^2 dx/dt stays 1/2, and dt = sqrt(a) da.
  CHECK_THAT(middle.particles.velocities[0][0], WithinRel(1.0, 1e-14));
  CHECK_THAT(last_particles(folder, "out").positions[0][0], WithinRel(1.0, 1e-10));

  // The snapshot has all that a further run needs.
  Result const further(folder, "run out/snapshot_0001.hdf5 -o further --z-end 0");
  CHECK_THAT(last_particles(folder, "further").positions[0][0], WithinRel(1.0, 1e-10));

  CHECK_THAT(refusal(folder, "run in --z-end 0 --omega-matter 1"), ContainsSubstring("--box"));
  CHECK_THAT(refusal(folder, "run in --t-end 1 --omega-matter 1 --no-comoving"),
             ContainsSubstring("--comoving"));
  CHECK_THAT(
      refusal(folder,
              "run in --comoving --t-end 3 --box 1 --omega-matter 2 --omega-lambda 0 --hubble 1"),
      ContainsSubstring("does not expand"));
}

}  // namespace
}  // namespace infall::test
