// The fast particles' own steps between the slow ones' kicks. All of it also runs on several ranks.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <infall/runtime.hpp>
#include <infall/simulation.hpp>
#include <random>

#include "core/ranks/communicator.hpp"
#include "dynamics/leapfrog/split_plan.hpp"
#include "dynamics/saved_simulation.hpp"
#include "support/catch.hpp"

namespace infall::test {
namespace {

using Vector = Eigen::Vector3d;

Vector3 vector3(Vector const& v) { return {v.x(), v.y(), v.z()}; }
Vector triple(Vector3 const& v) { return {v[0], v[1], v[2]}; }
double length(Vector const& v) { return v.norm(); }

/// Enough slow particles that parting pays, which a GPU's launches put off.
int crowd_size() { return hardware().backend == "openmp" ? 2000 : 1 << 21; }

void add(Particles& particles, Vector const& x, double mass, Vector const& v, double softening) {
  particles.positions.push_back(vector3(x));
  particles.masses.push_back(mass);
  particles.velocities.push_back(vector3(v));
  particles.softenings.push_back(softening);
}

/// Fills a cube with particles that are too soft and light to hurry or to disturb anything.
void add_crowd(Particles& particles, int count, double low, double side, double mass) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> along(low, low + side);
  for (int k = 0; k < count; ++k) {
    add(particles, {along(engine), along(engine), along(engine)}, mass / count, {0, 0, 0},
        side / 1000);
  }
}

/// A circular binary in the xy plane, which starts along x.
struct Binary {
  Vector centre;
  Vector velocity;
  double separation;
  double frequency;

  void add_to(Particles& particles) const {
    double const mass = frequency * frequency * std::pow(separation, 3) / 2;
    for (double const half : {separation / 2, -separation / 2}) {
      add(particles, centre + Vector{half, 0, 0}, mass, velocity + Vector{0, half * frequency, 0},
          separation / 4);
    }
  }
  [[nodiscard]] Vector apart_at(double time) const {
    return Vector{std::cos(frequency * time), std::sin(frequency * time), 0} * separation;
  }
};

Simulation start(Particles const& all, SimulationOptions const& options) {
  Communicator const& ranks = Communicator::world();
  auto const [first, count] = share_of(all.size(), ranks.rank(), ranks.size());
  Particles own;
  for (std::size_t row = first; row < first + count; ++row) {
    add(own, triple(all.positions[row]), all.masses[row], triple(all.velocities[row]),
        all.softenings[row]);
  }
  return {own, options, ranks};
}

std::vector<Vector3> positions_of(Simulation const& simulation) {
  return Communicator::world().concatenate(simulation.particles().positions);
}

bool has_parted(Simulation const& simulation) {
  return !simulation.save().history.fast_calibrations.empty();
}

RungCounts counts_of(std::vector<double> const& from) {
  RungCounts counts;
  std::ranges::copy(from, counts.from.begin());
  counts.at_busiest = counts.from;
  return counts;
}

TEST_CASE("Particles are parted where few are fast, and not where that saves nothing") {
  CHECK(cheapest_cap(counts_of({1e7, 1e3, 1e3, 1e3}), {1e5}) == 0);
  CHECK(cheapest_cap(counts_of({1e7, 9e6, 8e6, 1e3, 1e3, 1e3}), {1e5}) == 2);
  CHECK(cheapest_cap(counts_of({1e7, 9e6, 8e6}), {1e5}) == deepest_rung);
  CHECK(cheapest_cap(counts_of({1e4, 10, 10, 10}), {1e5}) == deepest_rung);
  CHECK(cheapest_cap(counts_of({1e7}), {1e5}) == deepest_rung);
  // Ghosts would have to reach across most of the box in a longer step.
  CHECK(cheapest_cap(counts_of({1e7, 10, 10, 10, 10, 10}), {1e5, true, false, 0.9}) == 2);
  CHECK(cheapest_cap(counts_of({1e7, 10, 10, 10, 10, 10}), {1e5, true, false, 0, 3}) == 3);
  // The mesh finds all forces in every sub-step, so it parts where a tree would not.
  CHECK(cheapest_cap(counts_of({1e7, 2e6}), {1e5, true, false}) == deepest_rung);
  CHECK(cheapest_cap(counts_of({1e7, 2e6}), {1e5, true, true}) == 0);
}

TEST_CASE("Binaries of unlike speed keep their phase as they fall through a field") {
  Stepping const stepping = GENERATE(Stepping::tidal, Stepping::acceleration, Stepping::dynamical);
  Binary const binaries[] = {{{0.3, 0, 0}, {0, 0.1, 0}, 1e-3, 3},
                             {{0, 0.2, 0}, {0, 0, 0}, 1e-4, 0.7}};
  Particles particles;
  for (Binary const& binary : binaries) binary.add_to(particles);
  add_crowd(particles, crowd_size(), 100, 100, 1e-2);
  Vector3 const pull{0, 0, -1e-5};
  Simulation simulation =
      start(particles, {.time_step = 1,
                        .stepping = stepping,
                        .eta = 0.02,
                        .external_fields = {{.profile = Profile::uniform, .acceleration = pull}}});
  simulation.advance_to(2);
  CHECK(has_parted(simulation));
  CHECK(simulation.particle_steps() < 2 * particles.size() + 20000);
  CHECK(simulation.diagnostics().energy_error < 1e-5);

  std::vector<Vector3> const x = positions_of(simulation);
  for (std::size_t k = 0; k < 2; ++k) {
    Binary const& binary = binaries[k];
    Vector const apart = triple(x[2 * k]) - triple(x[2 * k + 1]);
    CHECK(length(apart - binary.apart_at(2)) < 1e-3 * binary.separation);
    // The crowd pulls with 1.5e-7.
    Vector const fallen = binary.centre + binary.velocity * 2.0 + triple(pull) * 2.0;
    CHECK(length(triple(x[2 * k + 1]) + apart * 0.5 - fallen) < 5e-7);
  }
}

TEST_CASE("A heavy body that hardly moves goes with its fast satellites") {
  Particles particles;
  add(particles, {0, 0, 0}, 1, {0, 0, 0}, 0.01);
  add(particles, {0.25, 0, 0}, 1e-9, {0, 2, 0}, 0.01);
  add_crowd(particles, crowd_size(), 1000, 1000, 1e-3);
  Simulation simulation = start(particles, {.time_step = 1, .stepping = Stepping::acceleration});
  simulation.advance_to(2);
  CHECK(has_parted(simulation));
  Vector const expected = Vector{std::cos(16), std::sin(16), 0} * 0.25;
  CHECK(length(triple(positions_of(simulation)[1]) - expected) < 1e-3);
}

/// Binaries all along the diagonal of a unit box, so that every plane cuts one, and many cross it.
std::vector<Binary> fill_diagonal(Particles& particles) {
  std::vector<Binary> binaries;
  for (int k = 0; k < 64; ++k) {
    double const along = k / 64.0;
    binaries.push_back({{along, std::fmod(27 * along, 1), std::fmod(11 * along, 1)},
                        {0.01, -0.004, 0.007},
                        1.0 / 60,
                        6});
    binaries.back().add_to(particles);
  }
  add_crowd(particles, 1500, 0, 1, 1e-6);
  return binaries;
}

TEST_CASE("In a box, fast particles feel each other across the faces") {
  Particles particles;
  std::vector<Binary> const binaries = fill_diagonal(particles);
  SimulationOptions const options{
      .gravity = {.box = Vector3{1, 1, 1}}, .time_step = 0.25, .eta = 0.05};
  Simulation parted = start(particles, options);
  parted.advance_to(1);
  CHECK(has_parted(parted));
  CHECK(parted.diagnostics().energy_error < 1e-4);

  Simulation whole = start(
      particles, {.gravity = options.gravity, .time_step = 1.0 / 256, .stepping = Stepping::fixed});
  whole.advance_to(1);

  std::vector<Vector3> const x = positions_of(parted);
  std::vector<Vector3> const y = positions_of(whole);
  double furthest = 0;
  for (std::size_t row = 0; row < 2 * binaries.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      furthest = std::max(furthest, std::abs(std::remainder(x[row][axis] - y[row][axis], 1)));
    }
  }
  CHECK(furthest < 0.01 * binaries[0].separation);
}

TEST_CASE(
    "A box that starts at rest is not parted before its speeds show how far ghosts must reach") {
  Particles particles;
  fill_diagonal(particles);
  particles.velocities.assign(particles.size(), {});
  Simulation simulation =
      start(particles, {.gravity = {.box = Vector3{1, 1, 1}}, .time_step = 0.25, .eta = 0.03});
  simulation.advance_to(0.25);
  CHECK(!has_parted(simulation));
}

TEST_CASE("A run that has parted resumes with the same bits") {
  Particles particles;
  fill_diagonal(particles);
  SimulationOptions const options{.gravity = {.method = Method::fmm, .box = Vector3{1, 1, 1}},
                                  .time_step = 0.25};
  Simulation unbroken = start(particles, options);
  unbroken.advance_to(0.25);
  REQUIRE(has_parted(unbroken));
  Simulation resumed(Communicator::world(), unbroken.save(), unbroken.options());
  unbroken.advance_to(0.75);
  resumed.advance_to(0.75);
  CHECK((positions_of(resumed) == positions_of(unbroken)));
  CHECK(resumed.substeps() == unbroken.substeps());
}

}  // namespace
}  // namespace infall::test
