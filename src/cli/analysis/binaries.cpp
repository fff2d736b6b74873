#include <algorithm>

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "setup/cluster.hpp"
#include "setup/gravity.hpp"

namespace infall::cli {
namespace {

struct BinaryRow {
  double time;
  std::array<std::uint64_t, 2> ids;
  std::array<double, analysis::binary_columns.size()> values;
};

io::RowSource table_of(std::vector<BinaryRow> const& rows) {
  io::RowSource table{.header = {"time", "id1", "id2"}, .rows = rows.size(), .fill = {}};
  table.header.insert(table.header.end(), analysis::binary_columns.begin(),
                      analysis::binary_columns.end());
  table.fill = [&rows](std::size_t row, std::span<double> to) {
    to[0] = rows[row].time;
    std::ranges::copy(rows[row].values, std::ranges::copy(rows[row].ids, to.begin() + 1).out);
  };
  table.id_columns = {{1, [&rows](std::size_t row) { return rows[row].ids[0]; }},
                      {2, [&rows](std::size_t row) { return rows[row].ids[1]; }}};
  return table;
}

void add_structure(Report& report, analysis::Structure const& structure) {
  report.add("binaries", structure.binaries.size());
  report.add("hard_binaries", structure.hard_binaries());
  if (std::isnan(structure.centre[0])) return;
  report.add("centre", structure.centre);
  if (!std::isnan(structure.core_radius)) {
    report.add("core_radius", structure.core_radius);
    report.add("core_density", structure.core_density);
  }
  for (std::size_t k = 0; k < analysis::lagrangian_percents.size(); ++k) {
    report.add(fmt::format("lagrangian_radius.{}", analysis::lagrangian_percents[k]),
               structure.lagrangian_radii[k]);
  }
}

}  // namespace

Report binaries_command(setup::BinariesSettings settings) {
  require_one_rank("binaries");
  setup::check_gravity(settings);
  Inputs const inputs(settings);
  std::filesystem::path const input = settings.input;
  if (settings.output.empty()) {
    settings.output =
        inputs.is_run ? (input / "binaries.csv").string() : input.stem().string() + "_binaries.csv";
  }
  io::Destination const output = planned_table(settings.output, settings.input);

  std::vector<BinaryRow> rows;
  analysis::Structure last;
  double time = 0;
  for (std::filesystem::path const& path : inputs.snapshots) {
    settings.input = path.string();
    Snapshot snapshot = read_input(settings);
    time = snapshot.time;
    setup::Notes notes;
    last = setup::structure_of(std::move(snapshot), settings, notes);
    if (path == inputs.snapshots.front()) program_log().lines(notes);
    for (analysis::Binary const& binary : last.binaries) {
      rows.push_back({time, binary.ids, analysis::columns_of(binary, last.centre)});
    }
  }
  io::write_results(output, {table_of(rows)});

  Report report;
  report.add("snapshots", inputs.snapshots.size());
  report.add("time", time);
  add_structure(report, last);
  report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
