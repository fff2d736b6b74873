#include "cli/analysis/input.hpp"

#include <fmt/ranges.h>

#include "cli/files.hpp"
#include "cli/log.hpp"
#include "core/ranks/communicator.hpp"
#include "io/refuse.hpp"
#include "io/write.hpp"
#include "setup/gravity.hpp"

namespace infall::cli {

void require_one_rank(std::string_view command) {
  if (Communicator::world().size() == 1) return;
  io::refuse("{} works on one rank only; start it without mpirun, or with one task", command);
}

void settle_analysis_box(Snapshot& snapshot, setup::AnalysisSettings const& settings,
                         bool with_note) {
  if (!settings.box.empty()) {
    snapshot.box = setup::box_of(settings.box);
    return;
  }
  bool const is_periodic = snapshot.periodic.value_or(snapshot.cosmological);
  if (snapshot.box && with_note) {
    log_line("note: the file states a box of {}, which is {}", fmt::join(*snapshot.box, " x "),
             is_periodic ? "taken as periodic; --box 0 opens it"
                         : "not used: boundaries are open without --box");
  }
  if (!is_periodic) snapshot.box.reset();
}

TableOutput::TableOutput(std::string const& path, setup::FileSettings const& settings) {
  std::string const extension = std::filesystem::path(path).extension().string();
  if (extension != ".npy" && extension != ".csv" && extension != ".txt") {
    io::refuse("{} will hold a table; end its name in .csv, .txt or .npy", path);
  }
  setup::FileSettings table = settings;
  table.output = path;
  destination_ = checked_destination(table);
}

void TableOutput::write(io::RowSource const& rows) const { io::write_table(destination_, rows); }

}  // namespace infall::cli
