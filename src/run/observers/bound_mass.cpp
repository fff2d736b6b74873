#include "run/observers/bound_mass.hpp"

#include <fmt/ranges.h>

#include "io/ranks.hpp"
#include "run/run_files.hpp"
#include "setup/analysis/groups.hpp"
#include "setup/simulation.hpp"

namespace infall::runner {

BoundMassTable::BoundMassTable(RunContext const& context, std::optional<std::uint64_t> last_step)
    : context_(context) {
  io::on_first_rank(context.ranks, [&] {
    std::filesystem::path const path = context.folder.bound_mass();
    table_.emplace(path, bound_mass_header, exists(path) ? last_step : std::nullopt);
  });
}

void BoundMassTable::after_step(Simulation const& simulation, bool is_snapshot_time) {
  if (!is_snapshot_time) return;
  auto const timing = context_.meter.time(&RunCost::analysis);
  setup::GroupingSettings all_as_one;
  all_as_one.bound = true;
  setup::Notes notes;
  setup::FoundGroups const found = setup::groups_of(
      analysis::Matter(simulation, context_.ranks),
      setup::description_of(context_.settings, simulation.time()), all_as_one, notes);
  io::on_first_rank(context_.ranks, [&] {
    std::vector<analysis::Group> const& groups = found.catalogue.groups;
    analysis::BoundPart const bound = groups.empty() ? analysis::BoundPart{} : groups.front().bound;
    table_->append(fmt::format("{},{},{},{},{},{},{}\n", simulation.time(), simulation.steps(),
                               bound.mass, bound.members, fmt::join(bound.centre, ","),
                               fmt::join(bound.velocity, ","), bound.half_mass_radius));
  });
}

void BoundMassTable::before_checkpoint() {
  io::on_first_rank(context_.ranks, [&] { table_->sync(); });
}

}  // namespace infall::runner
