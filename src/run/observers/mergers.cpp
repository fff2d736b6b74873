#include "run/observers/mergers.hpp"

#include <fmt/ranges.h>

#include "io/ranks.hpp"

namespace infall::runner {

MergerTable::MergerTable(RunFolder const& folder, std::optional<std::uint64_t> last_step,
                         Communicator const& ranks)
    : path_(folder.mergers()), ranks_(ranks) {
  io::on_first_rank(ranks_, [&] {
    if (exists(path_)) table_.emplace(path_, mergers_header, last_step);
  });
}

void MergerTable::after_step(Simulation const& simulation, bool /*is_snapshot_time*/) {
  if (simulation.mergers().empty()) return;
  io::on_first_rank(ranks_, [&] {
    if (!table_) table_.emplace(path_, mergers_header, std::nullopt);
    std::string rows;
    for (Merger const& merger : simulation.mergers()) {
      rows += fmt::format("{},{},{},{},{},{},{},{},{}\n", merger.time, simulation.steps(),
                          merger.id, merger.lost_id, merger.lost_mass, merger.mass,
                          fmt::join(merger.position, ","), fmt::join(merger.velocity, ","),
                          merger.energy);
    }
    table_->append(rows);
  });
}

void MergerTable::before_checkpoint() {
  io::on_first_rank(ranks_, [&] {
    if (table_) table_->sync();
  });
}

}  // namespace infall::runner
