#include "setup/analysis/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dynamics/background.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "models/cosmological/lattice.hpp"
#include "setup/gravity.hpp"
#include "setup/units.hpp"
#include "setup/values/in_force.hpp"

namespace infall::setup {
namespace {

/// What --overdensity says.
struct Overdensity {
  enum class Kind : std::uint8_t { mean, critical, virial };
  Kind kind = Kind::virial;
  double factor = 0;

  explicit Overdensity(GroupingSettings const& settings) {
    std::string const text = settings.overdensity.empty() ? "200m" : settings.overdensity;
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
    double const curvature = 1 - today.omega_matter - today.omega_lambda - today.omega_radiation;
    double const omega = matter_share(today, snapshot.time);
    if (!(omega > 0)) io::refuse("the file's cosmology has no matter; give --overdensity 200m");
    if (kind == Kind::critical) return factor / omega;
    if (std::abs(curvature) > 0.01 || omega > 1.01 || today.dark_energy_evolves()) {
      io::refuse(
          "--overdensity vir is for flat universes with a cosmological constant; give a multiple "
          "such as 200c");
    }
    // The fit of Kitayama and Suto (1996, ApJ 469, 480).
    return 18 * std::numbers::pi * std::numbers::pi *
           (1 + 0.4093 * std::pow(std::max(1 / omega - 1, 0.0), 0.9052));
  }
};

/// The side of a cube as large as the snapshot's box. 0 if it has none.
double side_of_volume(Snapshot const& snapshot) {
  auto const [x, y, z] = snapshot.box.value_or(Vector3{});
  return std::cbrt(x) * std::cbrt(y) * std::cbrt(z);
}

bool takes_all_as_one(GroupingSettings const& settings, Snapshot const& description) {
  return settings.bound && !description.box && !settings.linking_length &&
         !settings.linking_fraction;
}

/// `side` is that of the volume which the particles fill at the mean density, or 0.
void check_linking(GroupingSettings const& settings, Snapshot const& description, double side,
                   std::string_view name) {
  if (takes_all_as_one(settings, description)) {
    if (settings.overdensity.empty() && !settings.min_members) return;
    io::refuse(
        "--bound takes all of {} as one group, so --overdensity and --min-members need a "
        "--linking-length",
        name);
  }
  if (side == 0 && !settings.linking_length) {
    io::refuse(
        "{} has no periodic box, and so no mean spacing to link by; give --box L if it is "
        "periodic, or else --linking-length, or --bound for one satellite or cluster",
        name);
  }
  static_cast<void>(Overdensity(settings).over_mean(description));
}

/// The side of a cube that holds one of the best resolved particles, at the mean density.
double mean_spacing(analysis::Census const& census, double side) {
  return side / std::cbrt(census.mass > 0 ? census.mass / census.resolved_mass
                                          : std::max(static_cast<double>(census.count), 1.0));
}

analysis::GroupOptions group_options(GroupingSettings const& settings, Snapshot const& description,
                                     analysis::Census const& census, double side, Notes& notes) {
  analysis::GroupOptions options{.box = description.box};
  if (takes_all_as_one(settings, description)) {
    options.linking_length = HUGE_VAL;
    options.threshold_density = settings.threshold_density.value_or(0);
    return options;
  }
  double const fraction = settings.linking_fraction.value_or(0.2);
  double const spacing =
      side > 0 ? mean_spacing(census, side) : *settings.linking_length / fraction;
  double const mean_density = census.resolved_mass / spacing / spacing / spacing;
  options.linking_length = settings.linking_length.value_or(fraction * spacing);
  options.least_members = settings.min_members.value_or(options.least_members);
  options.threshold_density = settings.threshold_density.value_or(
      census.mass > 0 ? Overdensity(settings).over_mean(description) * mean_density : 1);
  if (!std::isnormal(options.threshold_density)) {
    io::refuse("the density for the spheres is {}; use other units of mass and length",
               options.threshold_density);
  }
  if (side == 0 && !settings.threshold_density) {
    notes.add(
        "note: with no --box, the mean density is taken as {:.6g}, at which the linking length is "
        "{} of the spacing; --threshold takes its place",
        mean_density, fraction);
  }
  return options;
}

/// What keeps the energies of a file's particles from being known. Empty if nothing does.
std::string obstacle_to_binding(Snapshot const& snapshot, bool is_g_given, double side,
                                Communicator const& ranks) {
  if (!ranks.any(!snapshot.particles.velocities.empty())) return "there are no velocities";
  if (!snapshot.gravitational_constant &&
      (snapshot.format == "gadget" || snapshot.format == "hdf5")) {
    return "the file states no units; give --units or -G";
  }
  if (snapshot.format == "tipsy" && snapshot.box && !snapshot.cosmological && !is_g_given) {
    return "a Tipsy file does not say whether its box expands; give -G 1 if it does not, or else "
           "state its cosmology with infall convert --cosmological";
  }
  auto const& stated = snapshot.cosmology;
  if (snapshot.cosmological &&
      !(stated && (stated->hubble_constant > 0 || (side > 0 && stated->omega_matter > 0)))) {
    return "the file does not state how fast it expands; state its cosmology with infall convert";
  }
  return {};
}

analysis::Binding binding_of(Snapshot const& description, analysis::Census const& census,
                             double side) {
  SolverOptions const gravity = solver_options_for(description);
  analysis::Binding binding{gravity.gravitational_constant, gravity.kernel, gravity.pair_softening};
  if (!description.cosmological) return binding;
  Cosmology cosmology = *description.cosmology;
  if (cosmology.hubble_constant <= 0) {
    cosmology.hubble_constant =
        std::sqrt(8 * std::numbers::pi / 3 * binding.gravitational_constant * census.mass /
                  std::pow(side, 3) / cosmology.omega_matter);
  }
  binding.expansion = description.time;
  binding.hubble_rate = hubble_rate(cosmology, description.time);
  binding.default_softening = mean_spacing(census, side) / models::spacings_per_softening;
  return binding;
}

FoundGroups find_and_note(analysis::Matter const& matter, Snapshot const& description,
                          analysis::GroupOptions const& options, Notes& notes) {
  FoundGroups found{analysis::find_groups(matter, options), options, matter.census(), description};
  auto const too_wide = std::ranges::count_if(
      found.catalogue.groups,
      [](analysis::Group const& group) { return std::isnan(group.sphere_mass); });
  if (too_wide > 0 && options.threshold_density > 0) {
    notes.add(
        "note: {} spheres outgrow the box or take in a far larger group, so their mass is nan",
        too_wide);
  }
  return found;
}

}  // namespace

io::Results FoundGroups::results() const {
  auto const fill = [this](std::size_t row, std::span<double> values) {
    analysis::Group const& group = catalogue.groups[row];
    analysis::BoundPart const& bound = group.bound;
    auto next = values.begin();
    auto const put = [&](auto const&... runs) {
      ((next = std::ranges::copy(runs, next).out), ...);
    };
    put(std::array{1.0 * row, 1.0 * group.members, group.mass, group.sphere_mass,
                   group.sphere_radius},
        group.centre, group.centre_of_mass, group.velocity);
    if (!options.binding) return;
    put(std::array{1.0 * bound.members, bound.mass}, bound.centre, bound.velocity,
        std::array{bound.peak_speed, bound.peak_radius, bound.half_mass_radius, bound.spin});
  };
  io::Results table{{{"group", "members", "mass", "so_mass", "so_radius", "x", "y", "z", "com_x",
                      "com_y", "com_z", "vx", "vy", "vz"},
                     catalogue.groups.size(),
                     fill},
                    facts_of(description),
                    {"group", "members", "bound_members"}};
  table.facts.insert(table.facts.end(),
                     {{"count", census.count}, {"particle_mass", census.resolved_mass}});
  if (std::isfinite(options.linking_length)) {
    table.facts.insert(table.facts.end(), {{"linking_length", options.linking_length},
                                           {"min_members", options.least_members}});
  }
  if (options.threshold_density > 0)
    table.facts.emplace_back("threshold", options.threshold_density);
  if (options.binding) {
    table.rows.header.insert(
        table.rows.header.end(),
        {"bound_members", "bound_mass", "bound_x", "bound_y", "bound_z", "bound_vx", "bound_vy",
         "bound_vz", "vmax", "vmax_radius", "half_mass_radius", "spin"});
    table.facts.emplace_back("G", options.binding->gravitational_constant);
  }
  return table;
}

void check_grouping(GroupingSettings const& settings) {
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
  static_cast<void>(Overdensity(settings));
}

void check_grouping(GroupingSettings const& settings, Snapshot const& description,
                    std::string_view name) {
  check_grouping(settings);
  check_linking(settings, description, side_of_volume(description), name);
}

FoundGroups groups_of(Snapshot snapshot, GroupsSettings const& given, bool with_membership,
                      Communicator const& ranks, Notes& notes) {
  GroupsSettings const settings = with_numbers(given, units_in_force(given.gravity, snapshot));
  check_grouping(settings);
  SolverOptions const gravity = solver_options(settings.gravity);
  // A cosmological volume has its mean density even if --box 0 opens it.
  double const own_side = snapshot.cosmological ? side_of_volume(snapshot) : 0;
  settle_analysis_box(snapshot, settings, notes);
  double const side = snapshot.box ? side_of_volume(snapshot) : own_side;
  check_linking(settings, snapshot, side, name_of_input(settings));

  restate_units(snapshot, settings.gravity);
  bool const is_g_given =
      settings.gravity.gravitational_constant || !settings.gravity.units.empty();
  std::string const obstacle = obstacle_to_binding(snapshot, is_g_given, side, ranks);
  if (!obstacle.empty() && settings.bound)
    io::refuse("--bound cannot tell what is bound, since {}", obstacle);
  if (!obstacle.empty()) notes.add("note: the bound parts are left out, since {}", obstacle);
  if (snapshot.cosmological) apply_physical_softening(snapshot);

  snapshot.fields = {};
  analysis::Matter const matter(std::exchange(snapshot.particles, {}), ranks, gravity);
  analysis::GroupOptions options = group_options(settings, snapshot, matter.census(), side, notes);
  if (obstacle.empty()) options.binding = binding_of(snapshot, matter.census(), side);
  if (options.binding && gravity.softening) options.binding->default_softening = 0;
  using enum analysis::Membership;
  options.membership = !with_membership ? unwanted : (settings.bound ? bound : friends);
  return find_and_note(matter, snapshot, options, notes);
}

FoundGroups groups_of(analysis::Matter const& matter, Snapshot const& description,
                      GroupingSettings const& settings, Notes& notes) {
  double const side = side_of_volume(description);
  analysis::GroupOptions options =
      group_options(settings, description, matter.census(), side, notes);
  options.binding = binding_of(description, matter.census(), side);
  options.membership = analysis::Membership::unwanted;
  return find_and_note(matter, description, options, notes);
}

}  // namespace infall::setup
