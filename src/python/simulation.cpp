#include "setup/simulation.hpp"

#include <algorithm>

#include "python/keywords.hpp"

namespace infall::python {
namespace {

/// A simulation with the settings in force, guarded against its own field function.
class GuardedSimulation {
 public:
  /// `field` is null, or takes the time and the positions and returns rows of ax ay az phi. The
  /// package keeps it alive, so that Python's collector sees any cycle through it.
  GuardedSimulation(Snapshot snapshot, setup::SimulationSettings settings, nb::handle field,
                    Ranks const& ranks, setup::Notes& notes)
      : settings_(std::move(settings)), field_(field) {
    FieldFunction function;
    if (field.is_valid()) function = std::bind_front(&GuardedSimulation::call_field, this);
    SimulationOptions const options =
        setup::plan_simulation(settings_, snapshot, ranks, notes, function);
    simulation_.emplace(std::move(snapshot.particles), options, ranks);
  }
  GuardedSimulation(GuardedSimulation const&) = delete;
  GuardedSimulation& operator=(GuardedSimulation const&) = delete;

  Simulation& simulation() {
    if (state_ == State::in_field) throw Error("a field function cannot use its own simulation");
    if (state_ == State::ended) {
      throw Error("this simulation ended when its field function raised; make a new one");
    }
    return *simulation_;
  }
  Snapshot snapshot() { return setup::snapshot_of(simulation(), settings_); }

 private:
  enum class State { ready, in_field, ended };

  void call_field(double time, std::span<Vector3 const> positions, std::span<Force> forces) {
    nb::gil_scoped_acquire const gil;
    state_ = State::in_field;
    try {
      auto const found = rows_from<Force, double>(
          field_(time, array_of<double>(std::vector(positions.begin(), positions.end()))));
      if (found.size() != forces.size()) throw Error("the field needs a row a particle");
      std::ranges::copy(found, forces.begin());
    } catch (nb::python_error& raised) {
      // The library passes on only its own errors, so Python's waits in this thread's state.
      state_ = State::ended;
      raised.restore();
      throw Error("the field function raised an exception");
    } catch (std::exception const&) {
      state_ = State::ended;
      throw;
    }
    state_ = State::ready;
  }

  setup::SimulationSettings settings_;
  nb::handle field_;
  State state_ = State::ready;
  std::optional<Simulation> simulation_;
};

using OwnedSimulation = Owned<GuardedSimulation>;

/// With its notes.
nb::tuple new_simulation(nb::dict const& record, nb::list const& keywords,
                         std::optional<nb::callable> const& field, OwnedRanks const& ranks) {
  setup::SimulationSettings settings;
  assign_part<setup::RunSettings>(keywords, settings);
  Snapshot snapshot = snapshot_from(record);
  nb::handle const function = field ? field->ptr() : nullptr;
  setup::Notes notes;
  OwnedSimulation simulation = make_owned(
      [&] { return GuardedSimulation(std::move(snapshot), settings, function, *ranks, notes); });
  return nb::make_tuple(std::move(simulation), to_python(notes.lines));
}

/// All that the package reads after each step, in one call.
nb::dict simulation_status(OwnedSimulation const& guarded) {
  auto const [time, time_step, steps, escapers, mergers, integrator, totals] = in_library([&] {
    Simulation const& now = guarded->simulation();
    return std::tuple(now.time(), now.time_step(), now.steps(), now.escapers().size(),
                      now.mergers(), now.options().integrator, now.diagnostics());
  });
  nb::dict record;
  record["time"] = time;
  record["dt"] = time_step;
  record["steps"] = steps;
  record["escapers"] = escapers;
  nb::list merged;
  for (auto const& [when, id, lost_id, lost_mass, mass, x, v, energy] : mergers) {
    merged.append(nb::make_tuple(when, id, lost_id, lost_mass, mass,
                                 nb::make_tuple(x[0], x[1], x[2]), nb::make_tuple(v[0], v[1], v[2]),
                                 energy));
  }
  record["mergers"] = merged;
  record["integrator"] = to_python(io::name_of(integrator));
  record["diagnostics"] = to_python(totals);
  return record;
}

nb::dict simulation_snapshot(OwnedSimulation const& guarded) {
  return to_python(in_library([&] { return guarded->snapshot(); }));
}

nb::dict simulation_escapers(OwnedSimulation const& guarded) {
  return to_python(in_library([&] {
    Simulation const& now = guarded->simulation();
    return Snapshot{.particles = now.escapers(), .time = now.time()};
  }));
}

nb::object simulation_forces(OwnedSimulation const& guarded) {
  return array_of<double>(in_library([&] { return guarded->simulation().forces(); }));
}

nb::dict check_simulation(OwnedSimulation const& guarded, std::size_t samples) {
  return to_python(in_library([&] { return guarded->simulation().check(samples); }));
}

void step_simulation(OwnedSimulation const& guarded, double time) {
  in_library([&] { guarded->simulation().step_towards(time); });
}

void add_particles(OwnedSimulation const& guarded, nb::dict const& record) {
  Particles const particles = snapshot_from(record).particles;
  in_library([&] { guarded->simulation().add(particles); });
}

void remove_particles(OwnedSimulation const& guarded, nb::handle given) {
  auto const ids = rows_from<std::uint64_t>(given);
  in_library([&] { guarded->simulation().remove(ids); });
}

void update_particles(OwnedSimulation const& guarded, nb::dict const& record) {
  auto const masses = rows_from<double>(record["masses"]);
  auto const velocities = rows_from<Vector3, double>(record["velocities"]);
  auto const radii = rows_from<double>(record["radii"]);
  in_library([&] { guarded->simulation().update(masses, velocities, radii); });
}

}  // namespace

void bind_simulation(nb::module_& core) {
  nb::class_<OwnedSimulation>(core, "Simulation")
      .def("status", simulation_status)
      .def("snapshot", simulation_snapshot)
      .def("escapers", simulation_escapers)
      .def("forces", simulation_forces)
      .def("check", check_simulation)
      .def("step_towards", step_simulation)
      .def("add", add_particles)
      .def("remove", remove_particles)
      .def("update", update_particles);
  core.def("new_simulation", new_simulation);
  core.def("simulation_options", keyword_help_of<setup::SimulationSettings>);
}

}  // namespace infall::python
