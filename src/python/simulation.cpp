#include "setup/simulation.hpp"

#include <algorithm>

#include "python/keywords.hpp"
#include "setup/values/in_force.hpp"

namespace infall::python {
namespace {

/// A simulation with the settings in force, guarded against its own field function.
class GuardedSimulation {
 public:
  /// `field` is null, or takes the time, the positions and the velocities, of which there are none
  /// unless it `takes_velocities`, and returns rows of ax ay az phi. The package keeps it alive, so
  /// that Python's collector sees any cycle through it.
  GuardedSimulation(Snapshot snapshot, setup::SimulationSettings settings, nb::handle field,
                    bool takes_velocities, Ranks const& ranks, setup::Notes& notes)
      : settings_(std::move(settings)), field_(field) {
    FieldFunction function;
    if (field.is_valid() && takes_velocities) {
      function = [this](double time, Vectors x, Vectors v, std::span<Force> forces) {
        call_field(time, x, v, forces);
      };
    } else if (field.is_valid()) {
      function = [this](double time, Vectors x, std::span<Force> forces) {
        call_field(time, x, {}, forces);
      };
    }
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
  [[nodiscard]] setup::SimulationSettings const& settings() const { return settings_; }
  Snapshot snapshot() { return setup::snapshot_of(simulation(), settings_); }

 private:
  using Vectors = FieldFunction::Vectors;
  enum class State { ready, in_field, ended };

  void call_field(double time, Vectors positions, Vectors velocities, std::span<Force> forces) {
    nb::gil_scoped_acquire const gil;
    state_ = State::in_field;
    try {
      auto const found = rows_from<Force, double>(
          field_(time, array_of<double>(std::vector(positions.begin(), positions.end())),
                 array_of<double>(std::vector(velocities.begin(), velocities.end()))));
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
                         std::optional<nb::callable> const& field, bool takes_velocities,
                         OwnedRanks const& ranks) {
  setup::SimulationSettings settings;
  assign_part<setup::RunSettings>(keywords, settings);
  Snapshot snapshot = snapshot_from(record);
  nb::handle const function = field ? field->ptr() : nullptr;
  setup::Notes notes;
  OwnedSimulation simulation = make_owned([&] {
    return GuardedSimulation(std::move(snapshot), settings, function, takes_velocities, *ranks,
                             notes);
  });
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

nb::object field_centres(OwnedSimulation const& guarded) {
  return array_of<double>(in_library([&] { return guarded->simulation().field_centres(); }));
}

io::Powers powers_named(std::string const& kind) {
  if (kind == "time") return io::powers::time;
  if (kind == "speed") return io::powers::speed;
  return kind == "mass" ? io::powers::mass : io::powers::length;
}

/// Of a value with a unit, in the simulation's units.
double number_in_simulation(OwnedSimulation const& guarded, nb::handle text, nb::handle kind,
                            nb::handle label) {
  return setup::number_of(text_from(text), powers_named(text_from(kind)),
                          setup::units_in_force(guarded->settings()), text_from(label));
}

/// Likewise in those that the option `units` names, or else those of a snapshot.
double number_in_units(nb::handle units, nb::dict const& record, nb::handle text, nb::handle kind,
                       nb::handle label) {
  return setup::number_of(text_from(text), powers_named(text_from(kind)),
                          setup::units_in_force(text_from(units), {}, snapshot_from(record)),
                          text_from(label));
}

bool has_unit_system(nb::handle units) {
  return setup::units_in_force(text_from(units), {}, {}).system.has_value();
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
      .def("field_centres", field_centres)
      .def("number_of", number_in_simulation)
      .def("escapers", simulation_escapers)
      .def("forces", simulation_forces)
      .def("check", check_simulation)
      .def("step_towards", step_simulation)
      .def("add", add_particles)
      .def("remove", remove_particles)
      .def("update", update_particles);
  core.def("new_simulation", new_simulation);
  core.def("has_unit_system", has_unit_system);
  core.def("number_in_units", number_in_units);
  core.def("simulation_options", keyword_help_of<setup::SimulationSettings>);
}

}  // namespace infall::python
