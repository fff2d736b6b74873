#include "python/arrays.hpp"
#include "python/keywords.hpp"
#include "setup/gravity.hpp"

namespace infall::python {
namespace {

using OwnedSolver = Owned<Solver>;

/// With its notes. `fill` gives the solver its particles.
nb::tuple new_solver(Snapshot& snapshot, nb::list const& keywords, Ranks const& ranks,
                     std::function<void(Solver&)> const& fill) {
  setup::GravitySettings settings;
  assign_part<setup::ForcesSettings>(keywords, settings);
  setup::Notes notes;
  OwnedSolver solver = make_owned([&] {
    Solver made(setup::plan_solver(settings, snapshot, ranks, notes), ranks);
    fill(made);
    return made;
  });
  return nb::make_tuple(std::move(solver), to_python(notes.lines));
}

nb::tuple solver_of_snapshot(nb::dict const& record, nb::list const& keywords,
                             OwnedRanks const& ranks) {
  Snapshot snapshot = snapshot_from(record);
  return new_solver(snapshot, keywords, *ranks,
                    [&](Solver& solver) { solver.set_particles(snapshot.particles); });
}

nb::tuple solver_of_arrays(LentArray const& positions, LentArray const& masses,
                           LentArray const& softenings, nb::list const& keywords,
                           OwnedRanks const& ranks) {
  // All that the settings ask of the particles is their type, which is the default.
  Snapshot alike{.particles = {.positions = {Vector3{}}, .masses = {0}}};
  return new_solver(alike, keywords, *ranks, [&](Solver& solver) {
    solver.set_particles(input_array(positions), input_array(masses), input_array(softenings));
  });
}

void move_particles(OwnedSolver const& solver, LentArray const& positions,
                    LentArray const& masses) {
  in_library([&] { solver->move_particles(input_array(positions), input_array(masses)); });
}

void write_forces(OwnedSolver const& solver, ResultArray const& accelerations,
                  ResultArray const& potentials) {
  in_library([&] { solver->write_forces(output_array(accelerations), output_array(potentials)); });
}

void write_forces_at(OwnedSolver const& solver, LentArray const& points,
                     ResultArray const& accelerations, ResultArray const& potentials) {
  in_library([&] {
    solver->write_forces_at(input_array(points), output_array(accelerations),
                            output_array(potentials));
  });
}

/// At the particles, if there are no `points`.
void write_tides(OwnedSolver const& solver, LentArray const& points,
                 ResultArray const& accelerations, ResultArray const& potentials,
                 ResultArray const& tides) {
  in_library([&] {
    if (points) {
      solver->write_tides_at(input_array(points), output_array(tides), output_array(accelerations),
                             output_array(potentials));
    } else {
      solver->write_tides(output_array(tides));
      solver->write_forces(output_array(accelerations), output_array(potentials));
    }
  });
}

using WantedArray = std::optional<ResultArray>;

void write_gradients(OwnedSolver const& solver, LentArray const& points,
                     LentArray const& accelerations, LentArray const& potentials,
                     WantedArray const& by_positions, WantedArray const& by_masses,
                     WantedArray const& by_points) {
  auto const output = [](WantedArray const& array) {
    return array ? output_array(*array) : OutputArray{};
  };
  in_library([&] {
    Cotangents const cotangents{input_array(accelerations), input_array(potentials)};
    Gradients const gradients{output(by_positions), output(by_masses), output(by_points)};
    points ? solver->write_gradients_at(input_array(points), cotangents, gradients)
           : solver->write_gradients(cotangents, gradients);
  });
}

double potential_energy(OwnedSolver const& solver) {
  return in_library([&] { return solver->potential_energy(); });
}

nb::dict check_solver(OwnedSolver const& solver, std::size_t samples) {
  return to_python(in_library([&] { return solver->check(samples); }));
}

}  // namespace

void bind_solver(nb::module_& core) {
  nb::class_<OwnedSolver>(core, "Solver")
      .def("move_particles", move_particles)
      .def("write_forces", write_forces)
      .def("write_forces_at", write_forces_at)
      .def("write_tides", write_tides)
      .def("write_gradients", write_gradients)
      .def("potential_energy", potential_energy)
      .def("check", check_solver);
  core.def("solver_of_snapshot", solver_of_snapshot);
  core.def("solver_of_arrays", solver_of_arrays);
  core.def("solver_options", keyword_help_of<setup::GravitySettings>);
}

}  // namespace infall::python
