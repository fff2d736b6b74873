#pragma once

// What kind of field an ExternalField is, and which are sound.

#include <algorithm>
#include <infall/simulation.hpp>
#include <span>

namespace infall {

inline bool has_moving_centre(ExternalField const& field) {
  return field.velocity || !field.path.empty();
}

/// Whether it can change the total energy.
inline bool does_work(ExternalField const& field) {
  return has_moving_centre(field) || field.pattern_speed != 0 || field.growth_times ||
         field.profile == Profile::friction;
}

/// Whether an ExternalSource is all that it takes.
inline bool is_plain(ExternalField const& field) {
  return field.profile <= Profile::uniform && field.angle == 0 && !does_work(field);
}

inline bool depends_on_velocity(SimulationOptions const& options) {
  return options.field_function.takes_velocities() ||
         std::ranges::count(options.external_fields, Profile::friction, &ExternalField::profile) >
             0;
}

/// Whether the two are parts of one rigid body.
inline bool move_together(ExternalField const& a, ExternalField const& b) {
  return a.centre == b.centre && a.velocity == b.velocity && a.path == b.path &&
         (!a.velocity || a.epoch == b.epoch);
}

/// Whether friction knows its density. That of a bar is left out.
inline bool has_matter(Profile profile) {
  using enum Profile;
  return profile == plummer || profile == hernquist || profile == nfw ||
         profile == miyamoto_nagai || profile == logarithmic || profile == power_law;
}

// These throw InputError.
void check_fields(std::span<ExternalField const> fields);
void require_paths_to_reach(std::span<ExternalField const> fields, double time);

}  // namespace infall
