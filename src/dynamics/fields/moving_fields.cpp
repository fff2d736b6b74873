#include "dynamics/fields/moving_fields.hpp"

#include "core/arrays/triples.hpp"
#include "dynamics/fields/dispersion.hpp"
#include "dynamics/fields/spline.hpp"

namespace infall {
namespace {

double half_mass_radius(ExternalField const& field) {
  if (field.profile == Profile::point_mass) return 0;
  if (field.profile == Profile::plummer) return field.scale / std::sqrt(std::cbrt(4.0) - 1);
  return field.scale * (field.profile == Profile::hernquist ? 1 + std::numbers::sqrt2 : 1);
}

FieldPart part_of_body(ExternalField const& field, double g) {
  Ramp growth;
  if (auto const& times = field.growth_times) {
    growth = {times->front(), times->back() - times->front(), field.growth_factors.front(),
              field.growth_factors.back()};
  }
  return {Shape(field, g),     is_plain(field), field.epoch, field.angle * std::numbers::pi / 180,
          field.pattern_speed, growth};
}

}  // namespace

MovingFields::MovingFields(SimulationOptions const& options, double time) : options_(&options) {
  std::vector<ExternalField> const& fields = options.external_fields;
  if (std::ranges::all_of(fields, is_plain)) return;
  require_paths_to_reach(fields, time);
  std::vector<std::vector<ExternalField const*>> sharing;
  double epoch = 0;
  for (ExternalField const& field : fields) {
    if (field.velocity) epoch = field.epoch;
    if (field.profile == Profile::friction) {
      dragged_ = Satellite{options.gravity.gravitational_constant * field.mass, field.scale,
                           field.coulomb_logarithm.value_or(0)};
      continue;
    }
    auto const body = std::ranges::find_if(
        sharing, [&](auto const& members) { return move_together(*members.front(), field); });
    (body != sharing.end() ? *body : sharing.emplace_back()).push_back(&field);
  }
  for (auto const& members : sharing) add_body(members);
  if (dragged_ || std::ranges::any_of(fields, &ExternalField::friction)) tabulate_dispersions();
  if (!orbiters_.empty()) {
    take_knots(-HUGE_VAL, HUGE_VAL);
    whole_bodies_ = bodies_;
    whole_knots_ = knots_;
    orbits_.emplace(set_of(whole_bodies_, whole_knots_), orbiters_, epoch, tracks_);
  }
  cover(time, time);
}

void MovingFields::add_body(std::vector<ExternalField const*> const& members) {
  double const g = options_->gravity.gravitational_constant;
  ExternalField const& first = *members.front();
  if (first.velocity) {
    orbiters_.push_back(
        {static_cast<int>(bodies_.size()), {triple(first.centre), triple(*first.velocity)}, {}});
  }
  bodies_.push_back(
      {triple(first.centre), static_cast<int>(parts_.size()), static_cast<int>(members.size())});
  Track& track = tracks_.emplace_back();
  if (!first.path.empty()) {
    std::vector<Knot> const knots = knots_through(first.path, first.centre);
    track.assign(knots.begin(), knots.end());
  }
  for (ExternalField const* const field : members) {
    if (field->friction) {
      orbiters_.back().dragged.emplace_back(
          static_cast<int>(parts_.size()),
          Satellite{g * field->friction_mass.value_or(field->mass),
                    field->friction_radius.value_or(half_mass_radius(*field)),
                    field->coulomb_logarithm.value_or(0)});
    }
    parts_.push_back(part_of_body(*field, g));
  }
}

void MovingFields::tabulate_dispersions() {
  for (FieldBody& body : bodies_) {
    DispersionTable const table =
        dispersions_of(std::span(parts_).subspan(body.first_part, body.parts));
    body.first_dispersion = static_cast<int>(dispersions_.size());
    body.dispersions = static_cast<int>(table.rows.size());
    body.least_log_radius = table.least_log_radius;
    dispersions_.insert(dispersions_.end(), table.rows.begin(), table.rows.end());
  }
}

void MovingFields::cover(double from, double to) {
  if (std::ranges::none_of(options_->external_fields, has_moving_centre)) return;
  if (orbits_) {
    orbits_->reach(from);
    orbits_->reach(to);
  }
  take_knots(std::min(from, to), std::max(from, to));
}

/// With a knot beyond each end, so that a time has the same two whichever step it ends or starts.
void MovingFields::take_knots(double first, double last) {
  knots_.clear();
  for (std::size_t b = 0; b < bodies_.size(); ++b) {
    Track const& track = tracks_[b];
    auto begin = std::ranges::lower_bound(track, first, {}, &Knot::time);
    auto end = std::ranges::upper_bound(track, last, {}, &Knot::time);
    if (begin != track.begin()) --begin;
    if (end != track.end()) ++end;
    bodies_[b].first_knot = static_cast<int>(knots_.size());
    bodies_[b].knots = static_cast<int>(end - begin);
    knots_.insert(knots_.end(), begin, end);
  }
  is_device_behind_ = true;
}

FieldSet MovingFields::set_of(std::vector<FieldBody> const& bodies,
                              std::vector<Knot> const& knots) const {
  return {bodies.data(),
          static_cast<int>(bodies.size()),
          parts_.data(),
          knots.data(),
          dispersions_.data(),
          dragged_.has_value(),
          dragged_.value_or(Satellite{}),
          options_->gravity.gravitational_constant};
}

FieldSet MovingFields::on_device(Exec const& exec) {
  if (device_parts_.data() == nullptr) {
    device_parts_.upload(exec, parts_);
    device_dispersions_.upload(exec, dispersions_);
  }
  if (std::exchange(is_device_behind_, false)) {
    device_bodies_.upload(exec, bodies_);
    device_knots_.reserve_with_headroom(knots_.size());
    device_knots_.upload(exec, knots_);
  }
  FieldSet set = on_host();
  set.bodies = device_bodies_.data();
  set.parts = device_parts_.data();
  set.knots = device_knots_.data();
  set.dispersions = device_dispersions_.data();
  return set;
}

std::vector<Vector3> MovingFields::centres(double time) const {
  std::vector<Vector3> found;
  for (FieldBody const& body : bodies_) {
    if (body.knots > 0) found.push_back(vector3(on_host().phase_of(body, time).position));
  }
  return found;
}

}  // namespace infall
