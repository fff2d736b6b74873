#include "run/run.hpp"

#include "python/keywords.hpp"

namespace infall::python {
namespace {

nb::dict run_to_end(std::optional<nb::dict> const& record, nb::list const& keywords,
                    bool shows_progress, bool stops_on_signals, OwnedRanks const& ranks) {
  setup::RunSettings settings;
  assign_keywords(keywords, options_of(settings));
  std::optional<Snapshot> start;
  if (record) start = snapshot_from(*record);
  auto const result = make_owned([&] {
    return runner::run_in_folder(settings, std::move(start), {shows_progress, stops_on_signals},
                                 *ranks);
  });
  auto const [time, steps, totals] = in_library([&] {
    Simulation const& last = result->simulation;
    return std::tuple(last.time(), last.steps(), last.diagnostics());
  });

  nb::dict outcome;
  outcome["folder"] = to_python(result->folder.string());
  outcome["stop_cause"] = to_python(result->stop_cause);
  outcome["time"] = time;
  outcome["steps"] = steps;
  outcome["diagnostics"] = to_python(totals);
  outcome["notes"] = to_python(result->notes);
  if (result->check) outcome["check"] = to_python(*result->check);
  return outcome;
}

}  // namespace

void bind_run(nb::module_& core) {
  core.def("run", run_to_end);
  core.def("run_options", keyword_help_of<setup::RunSettings>);
}

}  // namespace infall::python
