#include "ensemble/record_keeper.hpp"

#include <cmath>

#include "ensemble/device_systems.hpp"
#include "ensemble/measures.hpp"

namespace infall::ensemble {
namespace {

BodyState state_at(double const* own) {
  return {own[part::mass], vector_at(own + part::position), vector_at(own + part::velocity)};
}

}  // namespace

RecordKeeper::RecordKeeper(EnsembleOptions const& options, int bodies)
    : options_(options),
      layout_(layout_for(options, bodies)),
      step_in_scales_(default_step(options)) {}

void RecordKeeper::read(double const* record, Members& members) const {
  for (int place = 0; place < layout_.bodies; ++place) {
    double const* const own = record + layout_.body(place);
    double const* const carrier = place < record[head::bodies]
                                      ? own
                                      : record + layout_.body(static_cast<int>(own[part::partner]));
    auto const number = static_cast<int>(own[part::number]);
    members.states[number] = state_at(carrier);
    members.states[number].mass = own[part::mass];
    members.radii[number] = own[part::radius];
    members.carriers[number] = static_cast<int>(carrier[part::number]);
  }
}

void RecordKeeper::arrange(Members const& members, double* record) {
  left_.clear();
  numbers_.clear();
  for (int number = 0; number < members.size(); ++number) {
    if (members.carriers[number] != number) continue;
    left_.push_back(members.states[number]);
    numbers_.push_back(number);
  }
  std::array<std::uint8_t, Systems::max_bodies> places{};
  std::array<std::uint8_t, Systems::max_bodies> partners{};
  int count = 1;
  if (options_.integrator == EnsembleIntegrator::wh && record[head::status] == 0) {
    for (auto const [body, partner] :
         hierarchy_.orbits_of(left_, options_.gravitational_constant)) {
      places[numbers_[body]] = count++;
      partners[numbers_[body]] = numbers_[partner];
    }
  } else {
    for (int const number : std::span(numbers_).subspan(1)) places[number] = count++;
  }
  record[head::bodies] = count;
  for (int number = 0; number < members.size(); ++number) {
    if (members.carriers[number] != number) {
      places[number] = count++;
      partners[number] = members.carriers[number];
    }
    double* const own = record + layout_.body(places[number]);
    own[part::mass] = members.states[number].mass;
    own[part::radius] = members.radii[number];
    std::ranges::copy(members.states[number].position, own + part::position);
    std::ranges::copy(members.states[number].velocity, own + part::velocity);
    own[part::number] = number;
    own[part::partner] = places[partners[number]];
  }
}

void RecordKeeper::begin(double* record) {
  std::span<BodyState const> const bodies = bodies_left(record);
  record[head::first_energy] = energy_of(bodies, options_).total();
  if (bodies.size() > 1) {
    record[head::time_scale] = time_scale_of(bodies, options_.gravitational_constant);
    record[head::longest_step] =
        options_.time_step.value_or(step_in_scales_ * record[head::time_scale]);
  } else {
    record[head::time_scale] = 1;
    record[head::longest_step] = HUGE_VAL;
  }
  if (layout_.has_tangents) seed_tangent(record);
}

void RecordKeeper::merge(std::span<std::array<int, 2> const> pairs, double* record) {
  record[head::earlier_error] = energy_error(record);
  Members members(layout_.bodies);
  read(record, members);
  for (auto const [first, second] : pairs) members.merge(first, second);
  // Another monitor may have stopped it for good.
  if (record[head::status] == static_cast<int>(SystemStatus::collision)) record[head::status] = 0;
  arrange(members, record);
  begin(record);
  for (int place = 0; place < layout_.bodies; ++place) {
    double* const own = record + layout_.body(place);
    std::copy_n(own + part::position, 6, own + part::vectors);
  }
  record[head::restarts] = 1;
}

double RecordKeeper::energy_error(double const* record) {
  if (record[head::direction] == 0 || record[head::bodies] == 1) return record[head::earlier_error];
  Energy const energy = energy_of(bodies_left(record), options_);
  double const first = record[head::first_energy];
  // A parabolic system has no energy to compare with.
  double const scale = std::abs(first) > -1e-9 * energy.potential ? first : energy.potential;
  return record[head::earlier_error] + (energy.total() - first) / std::abs(scale);
}

std::span<BodyState const> RecordKeeper::bodies_left(double const* record) {
  left_.clear();
  for (int place = 0; place < record[head::bodies]; ++place) {
    left_.push_back(state_at(record + layout_.body(place)));
  }
  return left_;
}

/// Any direction will do that is not special to the orbits.
void RecordKeeper::seed_tangent(double* record) const {
  for (int place = 0; place < record[head::bodies]; ++place) {
    for (int axis = 0; axis < 6; ++axis) {
      double const number = 6 * place + axis + 1;
      double const unit =
          std::sqrt(3 * record[head::bodies]) * (axis < 3 ? 1 : record[head::time_scale]);
      record[layout_.body(place) + layout_.tangents() + axis] = std::sin(number * number) / unit;
    }
  }
}

}  // namespace infall::ensemble
