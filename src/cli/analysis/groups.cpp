#include "analysis/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/resolution.hpp"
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
}

/// The side of a cube as large as the snapshot's box. 0 if it has none.
double side_of_volume(Snapshot const& snapshot) {
  auto const [x, y, z] = snapshot.box.value_or(Vector3{});
  return std::cbrt(x) * std::cbrt(y) * std::cbrt(z);
}

/// The side of a cube that holds one particle of this mass, at the mean density.
double mean_spacing(Particles const& particles, double particle_mass, double side) {
  double const mass = std::accumulate(particles.masses.begin(), particles.masses.end(), 0.0);
  return side / std::cbrt(mass > 0 ? mass / particle_mass : std::max<double>(particles.size(), 1));
}

analysis::GroupOptions group_options(setup::GroupsSettings const& settings,
                                     Overdensity const& overdensity, Snapshot const& snapshot,
                                     double side) {
  if (side == 0 && !settings.linking_length) {
    io::refuse(
        "{} has no periodic box, and so no mean spacing to link by; give --box L if it is "
        "periodic, or else --linking-length",
        settings.input);
  }
  double const fraction = settings.linking_fraction.value_or(0.2);
  double const particle_mass = analysis::resolved_particle_mass(snapshot.particles);
  double const spacing = side > 0 ? mean_spacing(snapshot.particles, particle_mass, side)
                                  : *settings.linking_length / fraction;
  double const mean_density = particle_mass / spacing / spacing / spacing;
  analysis::GroupOptions options{.box = snapshot.box};
  options.linking_length = settings.linking_length.value_or(fraction * spacing);
  options.least_members = settings.min_members.value_or(options.least_members);
  options.threshold_density = settings.threshold_density.value_or(
      particle_mass > 0 ? overdensity.over_mean(snapshot) * mean_density : 1);
  if (!std::isnormal(options.threshold_density)) {
    io::refuse("the density for the spheres is {}; use other units of mass and length",
               options.threshold_density);
  }
  if (side == 0 && !settings.threshold_density) {
    log_line(
        "note: with no --box, the mean density is taken as {:.6g}, at which the linking length is "
        "{} of the spacing; --threshold takes its place",
        mean_density, fraction);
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
  // A cosmological volume has its mean density even if --box 0 opens it.
  double const own_side = snapshot.cosmological ? side_of_volume(snapshot) : 0;
  settle_analysis_box(snapshot, settings);
  double const side = snapshot.box ? side_of_volume(snapshot) : own_side;

  analysis::GroupOptions const options = group_options(settings, overdensity, snapshot, side);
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
