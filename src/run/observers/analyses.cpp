#include "run/observers/analyses.hpp"

#include <chrono>

#include "setup/analysis/during_run.hpp"
#include "setup/analysis/groups.hpp"
#include "setup/analysis/spectrum.hpp"
#include "setup/simulation.hpp"

namespace infall::runner {
namespace {

/// So that linear theory can be drawn beside the results.
void add_linear_theory(io::Facts& facts, setup::BoxStartSettings const& start) {
  if (!start.spectrum.empty()) facts.emplace_back("spectrum", start.spectrum);
  if (start.sigma8) facts.emplace_back("sigma8", *start.sigma8);
  if (start.omega_baryon) facts.emplace_back("omega_baryon", *start.omega_baryon);
  if (start.spectral_index) facts.emplace_back("spectral_index", *start.spectral_index);
}

}  // namespace

void Analyser::at_output(Simulation const& simulation, std::uint64_t number) {
  using Clock = std::chrono::steady_clock;
  auto const timing = context_.meter.time(&RunCost::analysis);
  setup::RunSettings const& settings = context_.settings;
  Clock::time_point start = Clock::now();
  auto const write = [&](std::filesystem::path const& path, io::Results results) {
    add_linear_theory(results.facts, settings.start);
    io::on_first_rank(context_.ranks, [&] {
      io::write_results({path, io::format_of(path), setup::settings_in_force(settings)}, results);
    });
    std::chrono::duration<double> const taken = Clock::now() - start;
    context_.log.line("wrote {} at t = {}, in {:.3f} s", path.string(), simulation.time(),
                      taken.count());
    start = Clock::now();
  };

  setup::Analyses const wanted = setup::analyses_of(settings);
  Snapshot const description = setup::description_of(settings, simulation.time());
  analysis::Matter const matter(simulation, context_.ranks);
  if (wanted.spectrum) {
    write(context_.folder.spectrum(number),
          setup::spectrum_of(matter, description, settings.power).results());
  }
  if (wanted.groups) {
    setup::Notes notes;
    write(context_.folder.catalogue(number),
          setup::groups_of(matter, description, settings.grouping, notes).results());
    context_.log.new_lines(notes);
  }
}

}  // namespace infall::runner
