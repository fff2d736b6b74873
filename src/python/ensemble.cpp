#include <cmath>
#include <infall/ensemble.hpp>

#include "io/ensemble/systems_file.hpp"
#include "python/keywords.hpp"
#include "setup/ensemble/input.hpp"
#include "setup/ensemble/library_options.hpp"
#include "setup/values/in_force.hpp"

namespace infall::python {
namespace {

struct EnsembleRun {
  Ensemble ensemble;
  setup::EnsembleRunSettings settings;
  Ranks ranks;
  io::SystemNames names;
};

using OwnedEnsemble = Owned<EnsembleRun>;

setup::EnsembleRunSettings ensemble_settings_from(nb::list const& keywords) {
  setup::EnsembleRunSettings settings;
  assign_part<setup::EnsembleRunSettings, setup::EnsembleSettings>(keywords, settings);
  return setup::with_numbers(settings, setup::units_in_force(settings.units, {}, {}));
}

/// With the number of systems and of their bodies, and notes.
nb::tuple new_ensemble(setup::EnsembleInput input, setup::EnsembleRunSettings const& settings,
                       Ranks const& ranks) {
  std::size_t const count = input.systems.size();
  int const bodies = input.systems.bodies;
  OwnedEnsemble run = make_owned([&] {
    return EnsembleRun{
        Ensemble(std::move(input.systems), setup::ensemble_options_from(settings), ranks), settings,
        ranks, std::move(input.names)};
  });
  return nb::make_tuple(std::move(run), count, bodies, to_python(input.notes.lines));
}

nb::tuple ensemble_of_arrays(nb::dict const& record, nb::list const& keywords,
                             OwnedRanks const& ranks) {
  setup::EnsembleRunSettings const settings = ensemble_settings_from(keywords);
  if (!settings.bodies.empty() || !settings.grid.empty() || !settings.scatter.empty() ||
      settings.clones || settings.seed || settings.frame || !settings.rv_file.empty()) {
    throw nb::type_error(
        "body, grid, clones, scatter, seed, frame and rv_file are for Ensemble.load and generate");
  }
  Systems systems{};
  systems.bodies = nb::cast<int>(record["bodies"]);
  systems.masses = rows_from<double>(record["masses"]);
  systems.positions = rows_from<Vector3, double>(record["positions"]);
  systems.velocities = rows_from<Vector3, double>(record["velocities"]);
  systems.radii = rows_from<double>(record["radii"]);
  systems.ids = rows_from<std::uint64_t>(record["ids"]);
  systems.times = rows_from<double>(record["times"]);
  return new_ensemble({std::move(systems)}, settings, *ranks);
}

nb::tuple ensemble_of_input(nb::str const& path, nb::list const& keywords,
                            OwnedRanks const& ranks) {
  setup::EnsembleRunSettings settings = ensemble_settings_from(keywords);
  settings.input = text_from(path);
  setup::EnsembleInput input = in_library([&] { return setup::load_ensemble(settings, *ranks); });
  return new_ensemble(std::move(input), settings, *ranks);
}

void save_ensemble(OwnedEnsemble const& run, nb::str const& path) {
  std::string const name = text_from(path);
  in_library([&] {
    io::check_systems_format(name);
    io::write_systems(name,
                      {run->ensemble.systems(), run->ensemble.summaries(),
                       setup::ensemble_options_from(run->settings).gravitational_constant,
                       setup::settings_in_force(run->settings), run->names},
                      run->ranks);
  });
}

bool step_ensemble(OwnedEnsemble const& run, double time) {
  return in_library([&] { return run->ensemble.step_towards(time); });
}

void check_ensemble(OwnedEnsemble const& run) {
  in_library([&] { run->ensemble.check(); });
}

nb::dict system_names(OwnedEnsemble const& run) {
  nb::dict names;
  for (auto const& [id, name] : run->names) names[nb::int_(id)] = to_python(name);
  return names;
}

nb::dict ensemble_systems(OwnedEnsemble const& run) {
  Systems systems = in_library([&] { return run->ensemble.systems(); });
  nb::dict record;
  record["masses"] = array_of<double>(std::move(systems.masses));
  record["positions"] = array_of<double>(std::move(systems.positions));
  record["velocities"] = array_of<double>(std::move(systems.velocities));
  record["radii"] = array_of<double>(std::move(systems.radii));
  return record;
}

/// One member of each row.
template <class Scalar, class Row, class Member>
nb::object column_of(std::vector<Row> const& rows, Member Row::* member) {
  std::vector<Scalar> column;
  column.reserve(rows.size());
  for (Row const& row : rows) column.push_back(static_cast<Scalar>(row.*member));
  return array_of<Scalar>(std::move(column));
}

nb::dict ensemble_outcomes(OwnedEnsemble const& run) {
  auto const summaries = in_library([&] { return run->ensemble.summaries(); });
  nb::dict record;
  record["ids"] = column_of<std::uint64_t>(summaries, &SystemSummary::id);
  record["times"] = column_of<double>(summaries, &SystemSummary::time);
  record["statuses"] = column_of<std::uint8_t>(summaries, &SystemSummary::status);
  record["steps"] = column_of<std::uint64_t>(summaries, &SystemSummary::steps);
  record["energy_errors"] = column_of<double>(summaries, &SystemSummary::energy_error);
  record["megno"] = column_of<double>(summaries, &SystemSummary::megno);
  record["mergers"] = column_of<std::int64_t>(summaries, &SystemSummary::mergers);
  return record;
}

/// The bodies of an event that holds none are NaN.
nb::dict take_events(OwnedEnsemble const& run, std::size_t bodies) {
  auto const events = in_library([&] { return run->ensemble.take_events(); });
  BodyState const absent{.position = {NAN, NAN, NAN}, .velocity = {NAN, NAN, NAN}};
  std::vector<Vector3> positions;
  std::vector<Vector3> velocities;
  for (Event const& event : events) {
    for (std::size_t body = 0; body < bodies; ++body) {
      BodyState const& state = event.bodies.empty() ? absent : event.bodies[body];
      positions.push_back(state.position);
      velocities.push_back(state.velocity);
    }
  }
  nb::dict record;
  record["kind"] = column_of<std::uint8_t>(events, &Event::kind);
  record["system"] = column_of<std::uint64_t>(events, &Event::system);
  record["time"] = column_of<double>(events, &Event::time);
  record["body"] = column_of<std::int64_t>(events, &Event::body);
  record["other"] = column_of<std::int64_t>(events, &Event::other);
  record["distance"] = column_of<double>(events, &Event::distance);
  record["speed"] = column_of<double>(events, &Event::speed);
  record["positions"] = array_of<double>(std::move(positions));
  record["velocities"] = array_of<double>(std::move(velocities));
  return record;
}

template <class Enum>
nb::list names_in_order() {
  return to_python(std::vector<std::string>(io::names<Enum>.begin(), io::names<Enum>.end()));
}

}  // namespace

void bind_ensemble(nb::module_& core) {
  nb::class_<OwnedEnsemble>(core, "Ensemble")
      .def("save", save_ensemble)
      .def("step_towards", step_ensemble)
      .def("check", check_ensemble)
      .def("names", system_names)
      .def("systems", ensemble_systems)
      .def("outcomes", ensemble_outcomes)
      .def("take_events", take_events);
  core.def("ensemble_of_arrays", ensemble_of_arrays);
  core.def("ensemble_of_input", ensemble_of_input);
  core.def("ensemble_options", keyword_help_of<setup::EnsembleSettings>);
  core.def("status_names", names_in_order<SystemStatus>);
  core.def("event_names", names_in_order<EventKind>);
}

}  // namespace infall::python
