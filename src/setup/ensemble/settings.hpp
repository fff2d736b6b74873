#pragma once

#include "io/ensemble/names.hpp"
#include "setup/settings.hpp"

namespace infall::setup {

/// Which systems an ensemble has, how they are integrated, and what is watched for.
struct EnsembleSettings {
  std::string bodies;
  std::string grid;
  std::optional<std::uint64_t> clones;
  std::string scatter;
  std::optional<std::uint64_t> seed;
  std::optional<ensemble::Centre> frame;

  std::optional<EnsembleIntegrator> integrator;
  std::optional<double> dt;
  std::optional<double> dt_min;
  std::optional<double> eta;
  std::optional<double> step_tolerance;
  std::optional<std::uint64_t> stages;
  std::optional<double> max_energy_error;
  std::optional<double> gravitational_constant;
  std::string units;
  std::optional<double> speed_of_light;
  std::vector<double> radii;
  std::optional<EnsembleMapping> mapping;

  std::optional<double> escape_radius;
  std::optional<Response> on_ejection;
  std::optional<double> hill_radii;
  std::optional<Response> on_encounter;
  std::optional<double> collision_distance;
  std::optional<Response> on_collision;
  std::optional<Response> on_crossing;
  bool transits = false;
  bool occultations = false;
  std::vector<double> rv_times;
  std::string rv_file;
  std::optional<double> snapshot_every;
  bool megno = false;
  Waiting values;  ///< Of the type that extends this too.
};

struct EnsembleRunSettings : FileSettings, JobSettings, EnsembleSettings {
  std::optional<double> t_end;
  std::string event_log;
  std::string summary;
};

struct QuerySettings : FileSettings {
  std::string query_times;
  std::string query_systems;
  std::string query_bodies;
  std::string query_events;
  bool elements = false;
  std::optional<ensemble::Centre> frame;
};

Options options_of(EnsembleSettings& s);
Options options_of(EnsembleRunSettings& s);
Options options_of(QuerySettings& s);

}  // namespace infall::setup
