#include "c/options.hpp"
#include "c/snapshot.hpp"
#include "c/status.hpp"
#include "setup/gravity.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct infall_solver {
  infall::Solver solver;
  /// Unset until the present particles have been evaluated.
  std::optional<bool> is_accurate{};
  bool has_tides = false;  ///< Whether that evaluation found them.
};

namespace infall::c {
namespace {

template <class Void>
BasicArray<Void> array_from(infall_array const* given) {
  BasicArray<Void> array;
  if (given == nullptr) return array;
  if (given->type != INFALL_DOUBLE && given->type != INFALL_FLOAT)
    io::refuse("an array's type is {}; give INFALL_DOUBLE or INFALL_FLOAT", given->type);
  if (given->location != INFALL_HOST && given->location != INFALL_DEVICE)
    io::refuse("an array's location is {}; give INFALL_HOST or INFALL_DEVICE", given->location);
  array.data = given->data;
  array.type = given->type == INFALL_FLOAT ? ValueType::float32 : ValueType::float64;
  array.rows = given->rows;
  array.columns = given->columns;
  array.row_stride = given->row_stride;
  array.column_stride = given->column_stride;
  array.location = given->location == INFALL_DEVICE ? Location::device : Location::host;
  return array;
}

constexpr auto input_from = array_from<void const>;
constexpr auto output_from = array_from<void>;

/// Doubles in host memory, end to end. Left out if `data` is null.
infall_array plain(double const* data, std::size_t rows, std::size_t columns = 1) {
  if (data == nullptr) return {};
  return {const_cast<double*>(data),
          rows,
          columns,
          static_cast<std::ptrdiff_t>(columns),
          1,
          INFALL_DOUBLE,
          INFALL_HOST};
}

/// As `plain`, but the solver refuses a null pointer.
infall_array plain_positions(double const* data, std::size_t rows) {
  return {const_cast<double*>(data), rows, 3, 3, 1, INFALL_DOUBLE, INFALL_HOST};
}

infall_solver planned_solver(infall_options given, Snapshot& snapshot) {
  setup::Notes notes;
  SolverOptions const options = setup::plan_solver(given.settings, snapshot, given.ranks, notes);
  return {{options, given.ranks, given.execution}};
}

Solver& with_new_particles(infall_solver* handle) {
  required(handle, "solver").is_accurate.reset();
  handle->has_tides = false;
  return handle->solver;
}

template <class Use>
infall_status with_forces(infall_solver* handle, Use const& use, bool needs_tides = false) {
  return guarded([&] {
    auto& [solver, is_accurate, has_tides] = required(handle, "solver");
    if (needs_tides && !has_tides) {
      is_accurate = solver.evaluate_with_tides().is_accurate;
      has_tides = true;
    }
    if (!is_accurate.has_value()) is_accurate = solver.evaluate().is_accurate;
    use(solver);
    if (!*is_accurate) throw Inaccurate();
  });
}

}  // namespace
}  // namespace infall::c

using infall::c::guarded;
using infall::c::input_from;
using infall::c::output_from;
using infall::c::plain;
using infall::c::plain_positions;
using infall::c::required;

infall_status infall_solver_create(infall_solver** solver, infall_options const* options) {
  return infall::c::create(solver, "solver", [&] {
    infall::Snapshot none;
    return infall::c::planned_solver(infall::c::or_defaults(options), none);
  });
}

infall_status infall_solver_from_snapshot(infall_solver** solver, infall_snapshot const* snapshot,
                                          infall_options const* options) {
  return infall::c::create(solver, "solver", [&] {
    infall::Snapshot contents = required(snapshot, "snapshot").contents;
    infall_solver made = infall::c::planned_solver(infall::c::or_defaults(options), contents);
    made.solver.set_particles(contents.particles);
    return made;
  });
}

void infall_solver_destroy(infall_solver* solver) { delete solver; }

infall_status infall_solver_set_arrays(infall_solver* solver, infall_array const* positions,
                                       infall_array const* masses, infall_array const* softenings) {
  return guarded([&] {
    infall::c::with_new_particles(solver).set_particles(
        input_from(&required(positions, "positions")), input_from(masses), input_from(softenings));
  });
}

infall_status infall_solver_move_arrays(infall_solver* solver, infall_array const* positions,
                                        infall_array const* masses,
                                        infall_array const* softenings) {
  return guarded([&] {
    infall::c::with_new_particles(solver).move_particles(
        input_from(&required(positions, "positions")), input_from(masses), input_from(softenings));
  });
}

infall_status infall_solver_force_arrays(infall_solver* solver, infall_array const* accelerations,
                                         infall_array const* potentials) {
  return infall::c::with_forces(solver, [&](infall::Solver& evaluated) {
    evaluated.write_forces(output_from(accelerations), output_from(potentials));
  });
}

infall_status infall_solver_force_arrays_at(infall_solver* solver, infall_array const* points,
                                            infall_array const* accelerations,
                                            infall_array const* potentials) {
  return guarded([&] {
    required(solver, "solver")
        .solver.write_forces_at(input_from(&required(points, "points")), output_from(accelerations),
                                output_from(potentials));
  });
}

infall_status infall_solver_tide_arrays(infall_solver* solver, infall_array const* tides) {
  auto const write = [&](infall::Solver& evaluated) { evaluated.write_tides(output_from(tides)); };
  return infall::c::with_forces(solver, write, /*needs_tides=*/true);
}

infall_status infall_solver_tide_arrays_at(infall_solver* solver, infall_array const* points,
                                           infall_array const* tides,
                                           infall_array const* accelerations,
                                           infall_array const* potentials) {
  return guarded([&] {
    required(solver, "solver")
        .solver.write_tides_at(input_from(&required(points, "points")), output_from(tides),
                               output_from(accelerations), output_from(potentials));
  });
}

infall_status infall_solver_set_particles(infall_solver* solver, size_t count,
                                          double const* positions, double const* masses,
                                          double const* softenings) {
  infall_array const arrays[] = {plain_positions(positions, count), plain(masses, count),
                                 plain(softenings, count)};
  return infall_solver_set_arrays(solver, &arrays[0], &arrays[1], &arrays[2]);
}

infall_status infall_solver_move_particles(infall_solver* solver, size_t count,
                                           double const* positions, double const* masses,
                                           double const* softenings) {
  infall_array const arrays[] = {plain_positions(positions, count), plain(masses, count),
                                 plain(softenings, count)};
  return infall_solver_move_arrays(solver, &arrays[0], &arrays[1], &arrays[2]);
}

infall_status infall_solver_forces(infall_solver* solver, size_t count, double* accelerations,
                                   double* potentials) {
  infall_array const arrays[] = {plain(accelerations, count, 3), plain(potentials, count)};
  return infall_solver_force_arrays(solver, &arrays[0], &arrays[1]);
}

infall_status infall_solver_forces_at(infall_solver* solver, size_t count, double const* points,
                                      double* accelerations, double* potentials) {
  infall_array const arrays[] = {plain_positions(points, count), plain(accelerations, count, 3),
                                 plain(potentials, count)};
  return infall_solver_force_arrays_at(solver, &arrays[0], &arrays[1], &arrays[2]);
}

infall_status infall_solver_tides(infall_solver* solver, size_t count, double* tides) {
  infall_array const array = plain(tides, count, 9);
  return infall_solver_tide_arrays(solver, &array);
}

infall_status infall_solver_tides_at(infall_solver* solver, size_t count, double const* points,
                                     double* tides, double* accelerations, double* potentials) {
  infall_array const arrays[] = {plain_positions(points, count), plain(tides, count, 9),
                                 plain(accelerations, count, 3), plain(potentials, count)};
  return infall_solver_tide_arrays_at(solver, &arrays[0], &arrays[1], &arrays[2], &arrays[3]);
}

infall_status infall_solver_potential_energy(infall_solver* solver, double* energy) {
  return infall::c::with_forces(solver, [&](infall::Solver& evaluated) {
    required(energy, "energy") = evaluated.potential_energy();
  });
}

infall_status infall_solver_check(infall_solver* solver, double* error) {
  return infall::c::with_forces(
      solver, [&](infall::Solver& evaluated) { required(error, "error") = evaluated.check().p99; });
}
