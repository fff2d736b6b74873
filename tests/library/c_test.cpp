#include <infall/infall.h>

#include <cmath>
#include <infall/snapshot.hpp>
#include <numbers>

#include "library/support.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

template <class T, void (*destroy)(T*)>
struct Owned {
  Owned() = default;
  Owned(Owned const&) = delete;
  Owned& operator=(Owned const&) = delete;
  ~Owned() { destroy(handle); }
  operator T*() const { return handle; }

  T* handle = nullptr;
};

using CSnapshot = Owned<infall_snapshot, infall_snapshot_destroy>;
using CSolver = Owned<infall_solver, infall_solver_destroy>;
using CSimulation = Owned<infall_simulation, infall_simulation_destroy>;

void ok(infall_status status) {
  INFO(infall_error_message());
  REQUIRE(status == INFALL_OK);
}

void refused(infall_status status, std::string const& cause) {
  CHECK(status == INFALL_BAD_INPUT);
  CHECK_THAT(infall_error_message(), ContainsSubstring(cause));
}

struct COptions : Owned<infall_options, infall_options_destroy> {
  COptions(std::initializer_list<std::pair<char const*, double>> numbers = {}) {
    ok(infall_options_create(&handle));
    for (auto const& [name, value] : numbers) ok(infall_options_set_number(handle, name, value));
  }
};

/// A massless body on a circle of radius 1, for a central mass of 1.
void make_tracer(CSnapshot& snapshot) {
  double const position[] = {1, 0, 0};
  double const velocity[] = {0, 1, 0};
  double const mass = 0;
  ok(infall_snapshot_create(&snapshot.handle, 1, position, &mass, velocity, nullptr, nullptr,
                            nullptr));
}

Vector3 only_position(infall_simulation const* simulation) {
  CSnapshot now;
  ok(infall_simulation_snapshot(simulation, &now.handle));
  Vector3 position{};
  ok(infall_snapshot_particles(now, 1, position.data(), nullptr, nullptr, nullptr, nullptr,
                               nullptr));
  return position;
}

}  // namespace

TEST_CASE("C: a solver follows its options and gives the direct sum's forces") {
  Particles cluster = make_set("plummer", 2000);
  std::size_t const count = cluster.size();
  COptions const options{{"accuracy", 1e-4}, {"G", 3}, {"softening", 0.05}};
  ok(infall_options_set_text(options, "method", "fmm"));
  ok(infall_options_set_text(options, "kernel", "plummer"));
  SolverOptions const same{
      .kernel = Kernel::plummer, .softening = 0.05, .gravitational_constant = 3};
  CSolver solver;
  ok(infall_solver_create(&solver.handle, options));
  double* const positions = cluster.positions[0].data();
  ok(infall_solver_set_particles(solver, count, positions, cluster.masses.data(), nullptr));
  ok(infall_solver_forces(solver, count, nullptr, nullptr));
  for (Vector3& position : cluster.positions) position[2] *= 0.5;
  ok(infall_solver_move_particles(solver, count, positions, nullptr, nullptr));

  std::vector<Force> forces(count);
  infall_array const accelerations{forces.data(), count, 3, 4, 1, INFALL_DOUBLE, INFALL_HOST};
  infall_array const potentials{&forces[0].potential, count, 1, 4, 1, INFALL_DOUBLE, INFALL_HOST};
  ok(infall_solver_force_arrays(solver, &accelerations, &potentials));
  CHECK(error_of(Ranks(), forces, cluster, same) < 1e-4);
  double error = 0;
  ok(infall_solver_check(solver, &error));
  CHECK((error > 0 && error < 1e-4));

  Vector3 const point{0.3, -2, 1};
  Force found{};
  ok(infall_solver_forces_at(solver, 1, point.data(), found.acceleration.data(), &found.potential));
  Errors const errors = errors_at({found}, {point}, cluster, same);
  CHECK(std::max(errors.max, errors.potential_p99) < 1e-3);
}

TEST_CASE("C: tides follow the particles") {
  CSolver solver;
  ok(infall_solver_create(&solver.handle, nullptr));
  std::vector<double> positions{0, 0, 0, 0, 0, 2};
  std::vector<double> const masses{8, 0};
  std::vector<double> tides(18);
  ok(infall_solver_set_particles(solver, 2, positions.data(), masses.data(), nullptr));
  ok(infall_solver_forces(solver, 2, nullptr, nullptr));
  ok(infall_solver_tides(solver, 2, tides.data()));
  CHECK_THAT(tides[17], WithinRel(2, 1e-12));
  positions[5] = 1;
  ok(infall_solver_move_particles(solver, 2, positions.data(), nullptr, nullptr));
  ok(infall_solver_tides(solver, 2, tides.data()));
  CHECK_THAT(tides[9], WithinRel(-8, 1e-12));

  Vector3 const point{4, 0, 0};
  double potential = 0;
  ok(infall_solver_tides_at(solver, 1, point.data(), tides.data(), nullptr, &potential));
  CHECK_THAT(tides[0], WithinRel(0.25, 1e-12));
  CHECK_THAT(potential, WithinRel(-2, 1e-12));
  refused(infall_solver_tides(solver, 1, tides.data()), "tides");
}

TEST_CASE("C: a growing field's work is the energy that it adds") {
  COptions const options{{"dt", 0.01}};
  ok(infall_options_set_text(options, "external", "point-mass,mass=1"));
  ok(infall_options_set_numbers(options, "external.growth-times", 2, std::array{0.0, 1.0}.data()));
  Vector3 const position{1, 0, 0};
  Vector3 const velocity{0, 1, 0};
  double const mass = 1;
  CSnapshot star;
  ok(infall_snapshot_create(&star.handle, 1, position.data(), &mass, velocity.data(), nullptr,
                            nullptr, nullptr));
  CSimulation simulation;
  ok(infall_simulation_create(&simulation.handle, star, options));
  auto const energy = [&] {
    infall_diagnostics now{};
    ok(infall_simulation_diagnostics(simulation, &now));
    return now.kinetic_energy + now.external_energy;
  };
  double const before = energy();
  ok(infall_simulation_advance_to(simulation, 1));
  double work = 0;
  ok(infall_simulation_field_work(simulation, &work));
  CHECK(work < -0.1);
  CHECK_THAT(work, WithinRel(energy() - before, 1e-2));
}

TEST_CASE("C: a snapshot passes through a file, whose G a solver takes unless told another") {
  ScratchFolder const folder;
  std::vector<double> const positions{0, 0, 0, 0, 0, 2};
  std::vector<double> const masses{1, 3};
  std::vector<std::uint64_t> const ids{9, 4};
  CSnapshot made;
  ok(infall_snapshot_create(&made.handle, 2, positions.data(), masses.data(), nullptr, nullptr,
                            ids.data(), nullptr));
  infall_header header{1.5, 10, {}};
  ok(infall_snapshot_set_header(made, &header));
  ok(infall_snapshot_save(made, folder.path("pair.npy").c_str(), nullptr));
  CHECK_THAT(infall_snapshot_notes(made), StartsWith("not held: "));
  ok(infall_snapshot_save(made, folder.path("pair.hdf5").c_str(), nullptr));

  CSnapshot loaded;
  ok(infall_snapshot_load(&loaded.handle, folder.path("pair.hdf5").c_str(), nullptr));
  REQUIRE(infall_snapshot_count(loaded) == 2);
  std::vector<double> read_positions(6);
  std::vector<double> softenings(2, NAN);
  std::vector<std::uint64_t> read_ids(2);
  std::vector<std::uint8_t> types(2);
  ok(infall_snapshot_particles(loaded, 2, read_positions.data(), nullptr, nullptr,
                               softenings.data(), read_ids.data(), types.data()));
  CHECK(read_positions == positions);
  CHECK(softenings == std::vector{0.0, 0.0});
  CHECK(read_ids == ids);
  CHECK(types == std::vector<std::uint8_t>{1, 1});
  header = {};
  ok(infall_snapshot_header(loaded, &header));
  CHECK(header.time == 1.5);

  COptions const own_g{{"G", 2}};
  bool const overrides = GENERATE(false, true);
  CSolver solver;
  ok(infall_solver_from_snapshot(&solver.handle, loaded, overrides ? own_g.handle : nullptr));
  double energy = 0;
  ok(infall_solver_potential_energy(solver, &energy));
  CHECK_THAT(energy, WithinRel(overrides ? -3 : -15, 1e-6));
}

TEST_CASE("C: a tracer circles in a named field, or in the caller's own") {
  COptions const options{{"dt", 0.005}, {"t_start", 1}};
  double central_mass = 1;
  auto const kepler = [](double, std::size_t count, double const* x, double* a, double* phi,
                         void* mass) {
    for (std::size_t i = 0; i < count; ++i) {
      double const r = std::hypot(x[3 * i], x[3 * i + 1], x[3 * i + 2]);
      phi[i] = -*static_cast<double*>(mass) / r;
      for (std::size_t k = 3 * i; k < 3 * i + 3; ++k) a[k] = phi[i] * x[k] / (r * r);
    }
    return *static_cast<double*>(mass) > 0 ? 0 : 7;
  };
  bool const is_own = GENERATE(false, true);
  if (is_own) {
    ok(infall_options_set_field(options, kepler, &central_mass));
  } else {
    ok(infall_options_set_text(options, "external", "point-mass"));
    ok(infall_options_set_number(options, "external.mass", central_mass));
  }
  CSnapshot tracer;
  make_tracer(tracer);
  CSimulation simulation;
  ok(infall_simulation_create(&simulation.handle, tracer, options));
  ok(infall_simulation_step_towards(simulation, 9));
  infall_diagnostics now{};
  ok(infall_simulation_diagnostics(simulation, &now));
  CHECK(now.steps == 1);
  CHECK_THAT(now.time, WithinRel(1.005, 1e-12));

  ok(infall_simulation_advance_to(simulation, 1 + std::numbers::pi / 2));
  Vector3 const position = only_position(simulation);
  CHECK_THAT(position[0], WithinAbs(0, 1e-4));
  CHECK_THAT(position[1], WithinAbs(1, 1e-4));
  Force force{};
  ok(infall_simulation_forces(simulation, 1, force.acceleration.data(), &force.potential));
  CHECK_THAT(force.acceleration[1], WithinAbs(-1, 1e-4));
  CHECK_THAT(force.potential, WithinAbs(-1, 1e-4));

  if (!is_own) return;
  central_mass = 0;
  CHECK(infall_simulation_advance_to(simulation, 9) == INFALL_FAILURE);
  CHECK_THAT(infall_error_message(), ContainsSubstring("the field function returned 7"));
}

TEST_CASE("C: particles are added and removed between steps") {
  CSnapshot tracer;
  make_tracer(tracer);
  CSimulation simulation;
  ok(infall_simulation_create(&simulation.handle, tracer, COptions{{"dt", 0.005}}));
  Vector3 const origin{};
  double const mass = 1;
  std::uint64_t const id = 77;
  CSnapshot star;
  ok(infall_snapshot_create(&star.handle, 1, origin.data(), &mass, nullptr, nullptr, &id, nullptr));
  ok(infall_simulation_add(simulation, star));
  ok(infall_simulation_advance_to(simulation, std::numbers::pi));
  ok(infall_simulation_remove(simulation, 1, &id));
  refused(infall_simulation_remove(simulation, 1, &id), "77");
  ok(infall_simulation_advance_to(simulation, std::numbers::pi + 2));
  CHECK_THAT(only_position(simulation)[0], WithinAbs(-1, 1e-3));
  CHECK_THAT(only_position(simulation)[1], WithinAbs(-2, 1e-3));
}

TEST_CASE("C: a particle gets a new mass and velocity between steps") {
  CSnapshot tracer;
  make_tracer(tracer);
  CSimulation simulation;
  ok(infall_simulation_create(&simulation.handle, tracer, COptions{{"dt", 0.5}}));
  std::array const masses{3.0, 3.0};
  Vector3 const velocity{0, 0, 2};
  refused(infall_simulation_update(simulation, 2, masses.data(), nullptr, nullptr), "2 masses");
  ok(infall_simulation_update(simulation, 1, masses.data(), velocity.data(), nullptr));
  ok(infall_simulation_advance_to(simulation, 1));
  infall_diagnostics now{};
  ok(infall_simulation_diagnostics(simulation, &now));
  CHECK(now.kinetic_energy == 6);
  CHECK(now.energy_error == 0);
  CHECK_THAT(only_position(simulation)[2], WithinAbs(2, 1e-12));
}

TEST_CASE("C: a cosmological file runs in comoving coordinates") {
  ScratchFolder const folder;
  std::string const path = folder.path("start.hdf5");
  save(path, {.particles = {{{0.5, 0.5, 0.5}}, {1e-9}, {{0.01, 0, 0}}},
              .time = 0.25,
              .box = Vector3{1, 1, 1},
              .cosmological = true,
              .cosmology = Cosmology{}});
  CSnapshot start;
  ok(infall_snapshot_load(&start.handle, path.c_str(), nullptr));
  CSimulation simulation;
  refused(infall_simulation_create(&simulation.handle, start, nullptr), "or --hubble");
  ok(infall_simulation_create(&simulation.handle, start, COptions{{"hubble", 1}}));
  ok(infall_simulation_advance_to(simulation, 1));
  // With Omega_m = 1, a free particle goes 2 a0 v0 (a0^-1/2 - a^-1/2) / H0.
  CHECK_THAT(only_position(simulation)[0], WithinAbs(0.505, 1e-6));
}

TEST_CASE("C: every failure is a status with a message") {
  COptions const options;
  refused(infall_options_set_number(options, "acuracy", 1), "'acuracy'; did you mean accuracy");
  refused(infall_options_set_text(options, "accuracy", "high"), "needs a finite number");
  double const two[] = {1, 2};
  refused(infall_options_set_numbers(options, "accuracy", 2, two), "takes 1 number");
  refused(infall_options_set_numbers(options, "box", 2, two), "length or three");
  refused(infall_options_set_number(options, "fixed-step", 2), "takes 0 or 1");
  refused(infall_options_set_number(options, "method", 1), "takes text");
  refused(infall_options_set_text(options, "method", "pm"), "auto, fmm, tree, direct");
  refused(infall_options_set_number(options, "order", 2.5), "whole number");
  refused(infall_options_set_number(options, "external.mass", 1), "set 'external' first");
  ok(infall_options_set_text(options, "external", "nfw"));
  refused(infall_options_set_number(options, "external.height", 1), "nfw takes mass, scale");
  refused(infall_options_set_number(nullptr, "dt", 1), "'options' is null");
  refused(infall_options_set_text(options, nullptr, "fmm"), "'name' is null");

  CSolver solver;
  refused(infall_solver_create(&solver.handle, COptions{{"accuracy", 2}}), "accuracy is 2");
  CHECK(solver.handle == nullptr);
  double numbers[6] = {0, 0, 0, 0, 0, 0};
  double const masses[] = {1, 1};
  refused(infall_solver_forces(solver, 2, numbers, nullptr), "'solver' is null");
  ok(infall_solver_create(&solver.handle, nullptr));
  refused(infall_solver_forces(solver, 2, numbers, nullptr), "no particles");
  refused(infall_solver_set_particles(solver, 2, nullptr, masses, nullptr), "null pointer");
  refused(infall_solver_set_particles(solver, 2, numbers, nullptr, nullptr), "the masses");
  ok(infall_solver_set_particles(solver, 2, numbers, masses, nullptr));
  refused(infall_solver_forces(solver, 2, numbers, nullptr), "at the same position");
  numbers[0] = 1;
  ok(infall_solver_move_particles(solver, 2, numbers, nullptr, nullptr));
  refused(infall_solver_forces(solver, 1, numbers, nullptr), "must be 2 x 3");
  infall_array const strange{numbers, 2, 3, 3, 1, 5, INFALL_HOST};
  refused(infall_solver_force_arrays(solver, &strange, nullptr), "type is 5");
  ok(infall_solver_forces(solver, 2, numbers, nullptr));
  CHECK_THAT(numbers[0], WithinRel(-1, 1e-6));

  ScratchFolder const folder;
  CSnapshot snapshot;
  refused(infall_snapshot_load(&snapshot.handle, folder.path("absent").c_str(), nullptr), "absent");
  CHECK(infall_snapshot_create(&snapshot.handle, SIZE_MAX, numbers, masses, nullptr, nullptr,
                               nullptr, nullptr) == INFALL_FAILURE);
  make_tracer(snapshot);
  refused(
      infall_snapshot_particles(snapshot, 2, numbers, nullptr, nullptr, nullptr, nullptr, nullptr),
      "2 rows, but there are 1");
}

}  // namespace infall::test
