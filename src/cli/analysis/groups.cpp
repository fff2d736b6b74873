#include "setup/analysis/groups.hpp"

#include <algorithm>
#include <cmath>

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "setup/gravity.hpp"

namespace infall::cli {
namespace {

/// A run's catalogues as one table, which starts each row with its time.
class JoinedCatalogues {
 public:
  void add(setup::FoundGroups const& found) {
    io::Results const own = found.results();
    std::vector<std::string> header{"time"};
    header.insert(header.end(), own.rows.header.begin(), own.rows.header.end());
    if (!table_.rows.header.empty() && header != table_.rows.header) {
      io::refuse("only some of the snapshots have bound parts; give -o a folder");
    }
    table_ = {{header, table_.rows.rows + own.rows.rows, {}}, own.facts, own.whole_columns};
    std::erase_if(table_.facts, [](auto const& fact) {
      return std::ranges::count(std::array{"time", "redshift", "threshold", "count"}, fact.first) >
             0;
    });
    for (std::size_t row = 0; row < own.rows.rows; ++row) {
      values_.resize(values_.size() + header.size(), found.description.time);
      own.rows.fill(row, std::span(values_).last(own.rows.header.size()));
    }
  }

  void write(io::Destination const& destination) {
    table_.rows.fill = [this](std::size_t row, std::span<double> to) {
      std::ranges::copy(std::span(values_).subspan(row * to.size(), to.size()), to.begin());
    };
    write_once(destination, table_);
  }

 private:
  io::Results table_;
  std::vector<double> values_;
};

void write_membership(io::Destination const& destination, std::vector<int> const& membership) {
  auto const fill = [&](std::size_t row, std::span<double> to) { to[0] = membership[row]; };
  io::write_results(destination, {{{"group"}, membership.size(), fill}, {}, {"group"}},
                    Communicator::world());
}

void add_largest(Report& report, analysis::Group const& largest,
                 analysis::GroupOptions const& options) {
  report.add("largest.members", largest.members);
  report.add("largest.mass", largest.mass);
  if (options.threshold_density > 0) {
    report.add("largest.so_mass", largest.sphere_mass);
    report.add("largest.so_radius", largest.sphere_radius);
  }
  if (!options.binding) return;
  report.add("largest.bound_members", largest.bound.members);
  report.add("largest.bound_mass", largest.bound.mass);
  if (largest.bound.members == 0) return;
  report.add("largest.vmax", largest.bound.peak_speed);
  report.add("largest.half_mass_radius", largest.bound.half_mass_radius);
  report.add("largest.spin", largest.bound.spin);
}

void add_groups(Report& report, setup::FoundGroups const& found) {
  std::vector<analysis::Group> const& groups = found.catalogue.groups;
  analysis::GroupOptions const& options = found.options;
  std::uint64_t grouped = 0;
  for (analysis::Group const& group : groups) grouped += group.members;
  report.add("count", found.census.count);
  report.add("groups", groups.size());
  report.add("grouped", grouped);
  if (std::isfinite(options.linking_length)) report.add("linking_length", options.linking_length);
  if (options.threshold_density > 0) report.add("threshold", options.threshold_density);
  if (options.box) report.add("box", *options.box);
  if (!groups.empty()) add_largest(report, groups.front(), options);
}

}  // namespace

Report groups_command(setup::GroupsSettings settings) {
  setup::check_grouping(settings);
  setup::check_gravity(settings.gravity);
  Inputs const inputs(settings);
  if (inputs.is_run && settings.bound && settings.output.empty()) {
    settings.output = std::filesystem::path(settings.input) /
                      ("bound." + io::name_of(settings.format.value_or(io::OutputFormat::csv)));
  }
  bool const are_joined = inputs.is_run && names_table(settings.output);
  std::vector<io::Destination> outputs =
      are_joined ? std::vector{planned_table(settings.output, settings.input, settings.format)}
                 : inputs.plan(settings, "groups", io::OutputFormat::hdf5);
  for (io::Destination& output : outputs) output.provenance = setup::settings_in_force(settings);
  std::vector<io::Destination> memberships;
  for (std::size_t k = 0; k < inputs.snapshots.size() && !settings.membership.empty(); ++k) {
    memberships.push_back(planned_table(inputs.numbered(settings.membership, k), settings.input));
  }

  setup::FoundGroups last;
  JoinedCatalogues joined;
  for (std::size_t k = 0; k < inputs.snapshots.size(); ++k) {
    setup::Notes notes;
    last = setup::groups_of(inputs.read(settings, k), settings, !memberships.empty(),
                            Communicator::world(), notes);
    program_log().new_lines(notes);
    if (!memberships.empty()) write_membership(memberships[k], last.catalogue.membership);
    if (are_joined) {
      joined.add(last);
    } else {
      write_once(outputs[k], last.results());
      if (inputs.is_run) log_line("wrote {}", outputs[k].path.string());
    }
  }
  if (are_joined) joined.write(outputs.front());

  Report report;
  report.add("snapshots", inputs.snapshots.size());
  add_groups(report, last);
  report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
