#include "dynamics/fields/kinds.hpp"

#include <cmath>

#include "core/option_range.hpp"

namespace infall {
namespace {

double sum_of(Vector3 const& v) { return v[0] + v[1] + v[2]; }

void check_shape(ExternalField const& field) {
  using enum Profile;
  Profile const profile = field.profile;
  if (profile == uniform) return;
  if (profile == logarithmic) {
    require_positive("the speed of --external", field.speed);
    require_positive("the y-ratio of --external", field.y_ratio);
    require_positive("the z-ratio of --external", field.z_ratio);
  } else if (profile == bar) {
    require_positive("the amplitude of --external", field.amplitude);
  } else if (profile == friction) {
    require_not_negative("the mass of --external", field.mass);
  } else {
    require_positive("the mass of --external", field.mass);
  }
  if (profile == miyamoto_nagai || profile == long_murali) {
    require_positive("the height of --external", field.height);
  }
  if (profile == long_murali) require_positive("the half-length of --external", field.half_length);
  if (profile == power_law && !(field.slope >= 0 && field.slope < 2)) {
    throw InputError(
        fmt::format("the slope of --external is {}; give one from 0 to under 2", field.slope));
  }
  bool const has_harmonics = field.j2 != 0 || field.j4 != 0 || field.j6 != 0;
  if (profile == plummer || profile == hernquist || profile == nfw || profile == power_law ||
      profile == bar || (profile == point_mass && has_harmonics)) {
    require_positive("the scale of --external", field.scale);
  }
  require_not_negative("the scale of --external", field.scale);
}

void check_path(std::span<Waypoint const> path) {
  if (path.size() == 1) throw InputError("the path of --external needs at least two rows");
  for (std::size_t k = 0; k < path.size(); ++k) {
    auto const& [time, position, velocity] = path[k];
    if (!std::isfinite(time + sum_of(position) + sum_of(velocity.value_or(Vector3{})))) {
      throw InputError(fmt::format("row {} of the path of --external is not finite", k + 1));
    }
    if (velocity.has_value() != path.front().velocity.has_value()) {
      throw InputError("the path of --external needs a velocity in every row, or in none");
    }
    if (k > 0 && time <= path[k - 1].time) {
      throw InputError(fmt::format("the times in the path of --external do not rise at {}", time));
    }
  }
}

void check_motion(ExternalField const& field) {
  check_path(field.path);
  if (field.velocity && !field.path.empty()) {
    throw InputError("--external has a velocity for its own orbit, and a path too; keep one");
  }
  for (double const factor : field.growth_factors) {
    require_not_negative("a growth factor of --external", factor);
  }
  if (auto const& times = field.growth_times) {
    auto const [first, last] = *times;
    if (!(first < last) || !std::isfinite(last - first)) {
      throw InputError("the growth-times of --external need a time and then a later one");
    }
  } else if (field.growth_factors != ExternalField{}.growth_factors) {
    throw InputError("the growth-factors of --external need growth-times");
  }
}

void check_friction(ExternalField const& field, std::span<ExternalField const> all) {
  bool const is_on_particles = field.profile == Profile::friction;
  require_positive("the coulomb-log of --external", field.coulomb_logarithm);
  require_positive("the friction-mass of --external", field.friction_mass);
  require_not_negative("the friction-radius of --external", field.friction_radius.value_or(0));
  if (!field.friction && !is_on_particles) {
    if (!field.friction_mass && !field.friction_radius && !field.coulomb_logarithm) return;
    throw InputError(
        "friction-mass, friction-radius and coulomb-log of --external need friction=true");
  }
  if (!is_on_particles && !field.velocity) {
    throw InputError("friction of --external acts on the centre's own orbit; give its velocity");
  }
  bool const has_total_mass = field.mass > 0 && field.profile != Profile::nfw;
  if (!is_on_particles && !has_total_mass && !field.friction_mass) {
    throw InputError("this --external has no total mass for its friction; give friction-mass");
  }
  if (std::ranges::none_of(all, [&](ExternalField const& host) {
        return has_matter(host.profile) && (is_on_particles || !move_together(host, field));
      })) {
    throw InputError("friction needs another --external with matter in it, such as a halo");
  }
}

}  // namespace

void check_fields(std::span<ExternalField const> fields) {
  for (ExternalField const& field : fields) {
    if (!std::isfinite(sum_of(field.centre) + sum_of(field.acceleration) +
                       sum_of(field.velocity.value_or(Vector3{})) + field.j2 + field.j4 + field.j6 +
                       field.epoch + field.angle + field.pattern_speed)) {
      throw InputError("a value of --external is not finite");
    }
    check_shape(field);
    check_motion(field);
    check_friction(field, fields);
  }
  if (std::ranges::count(fields, Profile::friction, &ExternalField::profile) > 1) {
    throw InputError("--external friction is given twice; one covers all other fields' matter");
  }
  std::optional<double> epoch;
  for (ExternalField const& field : fields) {
    if (!field.velocity) continue;
    if (epoch && *epoch != field.epoch) {
      throw InputError("fields on their own orbits pull each other, so give them the same epoch");
    }
    epoch = field.epoch;
  }
  if (epoch) require_paths_to_reach(fields, *epoch);
}

void require_paths_to_reach(std::span<ExternalField const> fields, double time) {
  for (ExternalField const& field : fields) {
    if (field.path.empty()) continue;
    double const first = field.path.front().time;
    double const last = field.path.back().time;
    // For times that were rounded when the table was written.
    double const slack = 1e-6 * (last - first);
    if (time >= first - slack && time <= last + slack) continue;
    throw InputError(fmt::format(
        "the path of --external goes from t = {:.7g} to {:.7g}, but is needed at {:.7g}; extend "
        "it, or check the units of its times",
        first, last, time));
  }
}

}  // namespace infall
