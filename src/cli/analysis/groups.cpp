#include "analysis/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "cli/analysis/input.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::cli {
namespace {

/// What --overdensity says.
struct Overdensity {
  enum class Kind : std::uint8_t { mean, critical, virial };
  Kind kind = Kind::virial;
  double factor = 0;

  explicit Overdensity(std::string_view text) {
    if (text == "vir") return;
    kind = text.ends_with('c') ? Kind::critical : Kind::mean;
    bool const has_letter = text.ends_with('c') || text.ends_with('m');
    factor = io::parse_number(text.substr(0, text.size() - 1)).value_or(0);
    if (has_letter && factor > 1 && std::isfinite(factor)) return;
    io::refuse(
        "--overdensity is vir, or a number above 1 and then m (mean) or c (critical), as in "
        "200m or 500c, not {}",
        io::in_quotes(text));
  }

  [[nodiscard]] double over_mean(Snapshot const& snapshot) const {
    if (kind == Kind::mean) return factor;
    if (!snapshot.cosmological || !snapshot.cosmology || !snapshot.box) {
      io::refuse(
          "that --overdensity needs a periodic box and a file that states its cosmology; "
          "give a multiple of the mean density, such as 200m, or --threshold");
    }
    Cosmology const& today = *snapshot.cosmology;
    double const a = snapshot.time;
    double const curvature = 1 - today.omega_matter - today.omega_lambda - today.omega_radiation;
    double const omega = today.omega_matter / (today.omega_matter + today.omega_radiation / a +
                                               curvature * a + today.omega_lambda * a * a * a);
    if (!(omega > 0)) io::refuse("the file's cosmology has no matter; give --overdensity 200m");
    if (kind == Kind::critical) return factor / omega;
    if (std::abs(curvature) > 0.01 || omega > 1.01) {
      io::refuse("--overdensity vir is for flat universes; give a multiple such as 200c");
    }
    // The fit of Kitayama and Suto (1996, ApJ 469, 480).
    return 18 * std::numbers::pi * std::numbers::pi *
           (1 + 0.4093 * std::pow(std::max(1 / omega - 1, 0.0), 0.9052));
  }
};

void check_group_settings(setup::GroupsSettings const& settings) {
  if (settings.linking_length && settings.linking_fraction) {
    io::refuse("give --linking-length or --linking-fraction, not both");
  }
  if (settings.threshold_density && !settings.overdensity.empty()) {
    io::refuse("give --threshold or --overdensity, not both");
  }
  if (settings.linking_length.value_or(1) <= 0) io::refuse("--linking-length must be positive");
  if (settings.linking_fraction.value_or(1) <= 0) io::refuse("--linking-fraction must be positive");
  if (settings.threshold_density.value_or(1) <= 0) io::refuse("--threshold must be positive");
  if (settings.min_members == 0U) io::refuse("--min-members must be at least 1");
  auto const resolved = [](std::string const& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  if (!settings.membership.empty() && resolved(settings.membership) == resolved(settings.output)) {
    io::refuse("--membership names the catalogue, {}; give it another name", settings.output);
  }
}

/// The side of a cube as large as the box or, with open boundaries, of one that holds the
/// particles.
double side_of_volume(Snapshot const& snapshot) {
  if (auto const& box = snapshot.box) {
    return std::cbrt((*box)[0]) * std::cbrt((*box)[1]) * std::cbrt((*box)[2]);
  }
  double side = 0;
  for (int axis = 0; axis < 3 && snapshot.particles.size() > 0; ++axis) {
    auto const [least, most] = std::ranges::minmax(snapshot.particles.positions, {},
                                                   [&](Vector3 const& at) { return at[axis]; });
    side = std::max(side, most[axis] - least[axis]);
  }
  return side;
}

analysis::GroupOptions group_options(setup::GroupsSettings const& settings,
                                     Overdensity const& overdensity, Snapshot const& snapshot) {
  std::vector<double> const& masses = snapshot.particles.masses;
  double const side = side_of_volume(snapshot);
  double const mass = std::accumulate(masses.begin(), masses.end(), 0.0);
  double const spacing = side / std::cbrt(std::max<std::size_t>(masses.size(), 1));
  analysis::GroupOptions options{.box = snapshot.box};
  options.linking_length =
      settings.linking_length.value_or(settings.linking_fraction.value_or(0.2) * spacing);
  options.least_members = settings.min_members.value_or(options.least_members);
  options.threshold_density = settings.threshold_density.value_or(
      mass > 0 ? overdensity.over_mean(snapshot) * (mass / side / side / side) : 1);
  if (side > 0 && !std::isnormal(options.threshold_density)) {
    io::refuse("the density for the spheres is {}; use other units of mass and length",
               options.threshold_density);
  }
  if (!snapshot.box && !(settings.linking_length && settings.threshold_density)) {
    log_line(
        "note: with no --box, the mean spacing and density are those of the cube that holds "
        "the particles, of side {:.6g}; --linking-length and --threshold take their place",
        side);
  }
  return options;
}

io::RowSource catalogue_rows(std::vector<analysis::Group> const& groups,
                             Particles const& particles) {
  auto const fill = [&](std::size_t row, std::span<double> values) {
    analysis::Group const& group = groups[row];
    auto next = std::ranges::copy(std::array{1.0 * row, 1.0 * group.members, group.mass,
                                             group.sphere_mass, group.sphere_radius},
                                  values.begin())
                    .out;
    for (Vector3 const& vector :
         {particles.positions[group.densest], group.centre_of_mass, group.velocity}) {
      next = std::ranges::copy(vector, next).out;
    }
  };
  return {{"group", "members", "mass", "so_mass", "so_radius", "x", "y", "z", "com_x", "com_y",
           "com_z", "vx", "vy", "vz"},
          groups.size(),
          fill};
}

}  // namespace

Report groups_command(setup::GroupsSettings settings) {
  require_one_rank("groups");
  if (settings.output.empty()) {
    settings.output = std::filesystem::path(settings.input).stem().string() + "_groups.csv";
  }
  check_group_settings(settings);
  Overdensity const overdensity(settings.overdensity.empty() ? "200m" : settings.overdensity);
  TableOutput const output(settings.output, settings);
  std::optional<TableOutput> membership;
  if (!settings.membership.empty()) membership.emplace(settings.membership, settings);
  Snapshot snapshot = read_input(settings);
  settle_analysis_box(snapshot, settings);

  analysis::GroupOptions const options = group_options(settings, overdensity, snapshot);
  analysis::Catalogue const catalogue = analysis::find_groups(snapshot.particles, options);
  std::uint64_t grouped = 0;
  std::uint64_t too_wide = 0;
  for (analysis::Group const& group : catalogue.groups) {
    grouped += group.members;
    too_wide += std::isnan(group.sphere_mass) ? 1 : 0;
  }
  if (too_wide > 0) {
    log_line("note: {} spheres outgrow the box or take in a far larger group, so their mass is nan",
             too_wide);
  }
  output.write(catalogue_rows(catalogue.groups, snapshot.particles));
  if (membership) {
    membership->write(
        {{"group"}, catalogue.membership.size(), [&](std::size_t row, std::span<double> to) {
           to[0] = catalogue.membership[row];
         }});
  }

  Report report;
  report.add("count", snapshot.particles.size());
  report.add("groups", catalogue.groups.size());
  report.add("grouped", grouped);
  report.add("linking_length", options.linking_length);
  report.add("threshold", options.threshold_density);
  if (snapshot.box) report.add("box", *snapshot.box);
  if (!catalogue.groups.empty()) {
    analysis::Group const& largest = catalogue.groups.front();
    report.add("largest.members", largest.members);
    report.add("largest.mass", largest.mass);
    report.add("largest.so_mass", largest.sphere_mass);
    report.add("largest.so_radius", largest.sphere_radius);
  }
  report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
