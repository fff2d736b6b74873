#include "setup/ensemble/library_options.hpp"

#include "io/refuse.hpp"
#include "setup/units.hpp"

namespace infall::setup {

EnsembleOptions ensemble_options_from(EnsembleSettings const& settings) {
  using Kind = EnsembleIntegrator;
  EnsembleOptions options;
  options.integrator = settings.integrator.value_or(options.integrator);
  options.mapping = settings.mapping.value_or(options.mapping);
  if (settings.step_tolerance && options.integrator != Kind::rkck &&
      options.integrator != Kind::regularised) {
    io::refuse("--tolerance is for --integrator rkck and regularised");
  }
  if (settings.stages && options.integrator != Kind::gauss) {
    io::refuse("--stages is for --integrator gauss");
  }
  options.time_step = settings.dt;
  options.min_time_step = settings.dt_min.value_or(0);
  options.eta = settings.eta;
  options.tolerance = settings.step_tolerance.value_or(options.tolerance);
  if (settings.stages) options.gauss_stages = std::min<std::uint64_t>(*settings.stages, 1000);
  options.max_energy_error = settings.max_energy_error.value_or(options.max_energy_error);
  if (!settings.units.empty()) {
    options.gravitational_constant = units_called(settings.units).gravitational_constant;
  }
  if (settings.gravitational_constant) {
    options.gravitational_constant = *settings.gravitational_constant;
  }
  options.speed_of_light = settings.speed_of_light;

  if (settings.on_ejection && !settings.escape_radius) {
    io::refuse("--on-ejection needs --escape-radius");
  }
  if (settings.on_encounter && !settings.hill_radii) {
    io::refuse("--on-encounter needs --hill-radii");
  }
  options.escape_radius = settings.escape_radius;
  options.hill_radii = settings.hill_radii;
  options.collision_distance = settings.collision_distance.value_or(0);
  options.on_ejection = settings.on_ejection.value_or(options.on_ejection);
  options.on_encounter = settings.on_encounter.value_or(options.on_encounter);
  options.on_collision = settings.on_collision.value_or(options.on_collision);
  options.on_crossing = settings.on_crossing.value_or(options.on_crossing);
  options.transits = settings.transits;
  options.occultations = settings.occultations;
  options.radial_velocity_times = settings.rv_times;
  options.snapshot_interval = settings.snapshot_every;
  options.megno = settings.megno;
  return options;
}

}  // namespace infall::setup
