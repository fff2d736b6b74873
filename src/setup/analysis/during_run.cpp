#include "setup/analysis/during_run.hpp"

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/analysis/groups.hpp"
#include "setup/analysis/spectrum.hpp"
#include "setup/simulation.hpp"

namespace infall::setup {

Analyses analyses_of(RunSettings const& settings) {
  std::vector<std::string_view> words;
  if (!settings.analyses.empty()) io::split_fields(settings.analyses, ',', words);
  Analyses wanted;
  for (std::string_view const word : words) {
    if (word != "spectrum" && word != "groups" && word != "bound") {
      io::refuse("--analyse takes spectrum, groups or bound, with commas between, not {}",
                 io::in_quotes(word));
    }
    wanted.spectrum = wanted.spectrum || word == "spectrum";
    wanted.groups = wanted.groups || word == "groups";
    wanted.bound = wanted.bound || word == "bound";
  }
  return wanted;
}

void check_analyses_are_asked_for(RunSettings const& settings) {
  auto const require = [](bool is_wanted, io::Provenance const& given, char const* analysis) {
    if (is_wanted || given.empty()) return;
    io::refuse("--{} needs --analyse {}", given.front().first, analysis);
  };
  Analyses const wanted = analyses_of(settings);
  require(wanted.spectrum, settings_in_force(settings.power), "spectrum");
  require(wanted.groups, settings_in_force(settings.grouping), "groups");
  if (io::Provenance const view = settings_in_force(settings.viewing);
      !view.empty() && !settings.pictures) {
    io::refuse("--{} needs --pictures", view.front().first);
  }
}

void check_analyses(RunSettings const& settings, double time) {
  if (settings.pictures && !settings.writes_snapshots()) {
    io::refuse("--pictures are drawn from the snapshots, so leave out --no-snapshots");
  }
  Analyses const wanted = analyses_of(settings);
  Snapshot const description = description_of(settings, time);
  if (wanted.spectrum) {
    check_power_settings(settings.power);
    check_spectrum_box(description, "the run");
  }
  if (settings.viewing.view_width.value_or(1) <= 0) io::refuse("--width must be positive");
  if (wanted.bound && (description.box || description.cosmological)) {
    io::refuse("--analyse bound is for one satellite or cluster; for a box, analyse groups");
  }
  if (wanted.groups) check_grouping(settings.grouping, description, "the run");
}

}  // namespace infall::setup
