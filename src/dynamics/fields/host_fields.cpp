#include "dynamics/fields/host_fields.hpp"

#include "dynamics/fields/moving_fields.hpp"

namespace infall::hermite {

HostFields::HostFields(MovingFields const& moving)
    : moving_(&moving), sources_(external_sources(moving.options())) {}

bool HostFields::exists() const {
  return !sources_.empty() || moving_->exists() || moving_->options().field_function;
}

ExternalPull HostFields::gravity(Vector const& x, double time) const {
  ExternalPull const plain = total_pull(sources_.data(), static_cast<int>(sources_.size()), x, {});
  return moving_->exists() ? plain + moving_->on_host().gravity(x, time).field : plain;
}

ExternalPull HostFields::at(Vector const& x, Vector const& v, double time) const {
  SimulationOptions const& options = moving_->options();
  if (!options.field_function) return gravity(x, time);
  PhasePoint<double> const point{x, v};
  return gravity(x, time) + callers_pulls(options, time, {&point, 1}).front();
}

ExternalPull HostFields::built_in(Motion const& body, double time) const {
  ExternalPull const pull = gravity(body.position, time);
  if (!moving_->exists()) return pull;
  PhasePoint<double> const now{body.position, body.velocity};
  return pull + moving_->on_host().friction(now, body.mass, time).field;
}

std::vector<ExternalPull> HostFields::callers(std::span<Star const> stars, double time) const {
  std::vector<PhasePoint<double>> points;
  points.reserve(stars.size());
  for (Star const& star : stars) points.push_back({star.motion.position, star.motion.velocity});
  return callers_pulls(moving_->options(), time, points);
}

double HostFields::longest_step(Motion const& body, double time) const {
  return moving_->on_host().longest_step({body.position, body.velocity}, time);
}

GroupField HostFields::along(few_body::Path const& centre, double start, double span) const {
  GroupField field{sources_.data(), static_cast<int>(sources_.size()), moving_->on_host(), start};
  SimulationOptions const& options = moving_->options();
  if (!options.field_function) return field;
  field.has_caller = true;
  field.centre = centre;
  field.span = span;
  field.first_tide = callers_tide(options, start, {centre.position(0), centre.velocity(0)});
  field.last_tide =
      callers_tide(options, start + span, {centre.position(span), centre.velocity(span)});
  return field;
}

}  // namespace infall::hermite
