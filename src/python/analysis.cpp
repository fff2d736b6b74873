// Initial conditions, spectra, groups and densities.

#include <algorithm>

#include "python/keywords.hpp"
#include "setup/analysis/density.hpp"
#include "setup/analysis/groups.hpp"
#include "setup/analysis/spectrum.hpp"
#include "setup/models/start.hpp"

namespace infall::python {
namespace {

/// A command's options, less those about its files.
template <class Settings>
setup::Options options_in_memory(Settings& settings) {
  setup::Options options = options_of(settings);
  std::erase_if(options, [](setup::Option const& option) {
    constexpr std::array of_files{"input", "columns", "mass", "output", "format", "membership"};
    return std::ranges::count(of_files, option.key) > 0;
  });
  return options;
}

template <class Settings>
Settings settings_from(nb::list const& keywords) {
  Settings settings;
  assign_keywords(keywords, options_in_memory(settings), options_of(settings));
  return settings;
}

template <class Settings>
nb::list help_in_memory() {
  Settings settings;
  return keyword_help(options_in_memory(settings));
}

/// With a row of `values` for each of the table's, end to end.
nb::dict record_of(io::Results const& results, setup::Notes const& notes) {
  std::size_t const width = results.rows.header.size();
  std::vector<double> values(results.rows.rows * width);
  for (std::size_t row = 0; row < results.rows.rows; ++row) {
    results.rows.fill(row, std::span(values).subspan(row * width, width));
  }
  nb::dict const facts;
  for (auto const& [name, fact] : results.facts) {
    if (auto const* const text = std::get_if<std::string>(&fact))
      facts[name.c_str()] = to_python(*text);
    if (auto const* const real = std::get_if<double>(&fact)) facts[name.c_str()] = *real;
    if (auto const* const whole = std::get_if<std::uint64_t>(&fact)) facts[name.c_str()] = *whole;
  }
  nb::dict record;
  record["columns"] = to_python(results.rows.header);
  record["whole_columns"] =
      to_python(std::vector(results.whole_columns.begin(), results.whole_columns.end()));
  record["values"] = array_of<double>(std::move(values));
  record["facts"] = facts;
  record["notes"] = to_python(notes.lines);
  return record;
}

nb::tuple make_start(nb::list const& keywords, OwnedRanks const& ranks) {
  auto settings = settings_from<setup::IcSettings>(keywords);
  setup::Notes notes;
  io::Facts facts;
  Snapshot start = in_library([&] { return setup::make_start(settings, *ranks, notes, facts); });
  return nb::make_tuple(to_python(std::move(start)), to_python(notes.lines));
}

nb::tuple linear_spectrum(nb::list const& keywords) {
  auto settings = settings_from<setup::IcSettings>(keywords);
  setup::Notes notes;
  auto rows = in_library([&] { return setup::linear_spectrum(settings, notes); });
  return nb::make_tuple(array_of<double>(std::move(rows)), *settings.sigma8,
                        to_python(notes.lines));
}

nb::dict spectrum_of(nb::dict const& record, nb::list const& keywords, OwnedRanks const& ranks) {
  auto const settings = settings_from<setup::SpectrumSettings>(keywords);
  Snapshot snapshot = snapshot_from(record);
  setup::Notes notes;
  setup::MeasuredSpectrum const measured =
      in_library([&] { return setup::spectrum_of(std::move(snapshot), settings, *ranks, notes); });
  return record_of(measured.results(), notes);
}

nb::dict groups_of(nb::dict const& record, nb::list const& keywords, OwnedRanks const& ranks) {
  auto const settings = settings_from<setup::GroupsSettings>(keywords);
  Snapshot snapshot = snapshot_from(record);
  setup::Notes notes;
  setup::FoundGroups found = in_library(
      [&] { return setup::groups_of(std::move(snapshot), settings, true, *ranks, notes); });
  nb::dict result = record_of(found.results(), notes);
  result["membership"] = array_of<int>(std::move(found.catalogue.membership));
  return result;
}

nb::tuple densities_of(nb::dict const& record, nb::list const& keywords, OwnedRanks const& ranks) {
  auto const settings = settings_from<setup::DensitySettings>(keywords);
  Snapshot snapshot = snapshot_from(record);
  setup::Notes notes;
  analysis::Densities found =
      in_library([&] { return setup::densities_of(std::move(snapshot), settings, *ranks, notes); });
  return nb::make_tuple(array_of<double>(std::move(found.values)),
                        array_of<double>(std::move(found.radii)), to_python(notes.lines));
}

}  // namespace

void bind_analysis(nb::module_& core) {
  core.def("make_start", make_start);
  core.def("linear_spectrum", linear_spectrum);
  core.def("spectrum_of", spectrum_of);
  core.def("groups_of", groups_of);
  core.def("densities_of", densities_of);
  core.def("ic_options", help_in_memory<setup::IcSettings>);
  core.def("spectrum_options", help_in_memory<setup::SpectrumSettings>);
  core.def("groups_options", help_in_memory<setup::GroupsSettings>);
  core.def("density_options", help_in_memory<setup::DensitySettings>);
}

}  // namespace infall::python
