#include "dynamics/fields/orbits.hpp"

#include <infall/error.hpp>
#include <string>

namespace infall {
namespace {

/// Of a step, over the distance to the nearest other centre.
constexpr double orbit_tolerance = 1e-13;
constexpr std::size_t most_knots = 1 << 22;

std::vector<PhasePoint<double>> plus(std::vector<PhasePoint<double>> sum,
                                     std::vector<PhasePoint<double>> const& other, double factor) {
  for (std::size_t k = 0; k < sum.size(); ++k) {
    sum[k] = {sum[k].position + other[k].position * factor,
              sum[k].velocity + other[k].velocity * factor};
  }
  return sum;
}

}  // namespace

Orbits::Orbits(FieldSet const& set, std::vector<Orbiter> orbiters, double epoch,
               std::vector<Track>& tracks)
    : set_(set), orbiters_(std::move(orbiters)), tracks_(&tracks) {
  State start;
  for (Orbiter const& orbiter : orbiters_) start.push_back(orbiter.start);
  add_knots(start, epoch, true);
}

void Orbits::reach(double time) {
  Track const& track = (*tracks_)[orbiters_.front().body];
  while (track.back().time <= time) extend(true);
  while (track.front().time >= time) extend(false);
}

PhasePoint<double> Orbits::phase_of(int body, State const& state, double time) const {
  auto const found = std::ranges::find(orbiters_, body, &Orbiter::body);
  return found != orbiters_.end() ? state[found - orbiters_.begin()]
                                  : set_.phase_of(set_.bodies[body], time);
}

/// It has the parts' present masses, and the size of the heaviest.
Satellite Orbits::satellite_of(Orbiter const& orbiter, double time) const {
  Satellite whole{};
  double mass = 0;
  for (auto const& [part, satellite] : orbiter.dragged) {
    if (satellite.mass > whole.mass) whole = satellite;
    mass += satellite.mass * set_.parts[part].growth.factor(time);
  }
  whole.mass = mass;
  return whole;
}

Orbits::State Orbits::rates(State const& state, double time) const {
  State found(state.size());
  for (std::size_t k = 0; k < state.size(); ++k) {
    Satellite const satellite = satellite_of(orbiters_[k], time);
    Triple<double> a{};
    for (int b = 0; b < set_.count; ++b) {
      if (b == orbiters_[k].body) continue;
      FieldBody const& other = set_.bodies[b];
      PhasePoint<double> const centre = phase_of(b, state, time);
      Triple<double> const x = state[k].position - centre.position;
      for (FieldPart const& part : std::span(set_.parts + other.first_part, other.parts)) {
        a = a + part.at(x, time).field.acceleration;
      }
      a = a + set_.drag(other, x, state[k].velocity - centre.velocity, time, satellite);
    }
    found[k] = {state[k].velocity, a};
  }
  return found;
}

/// The classical Runge-Kutta step.
Orbits::State Orbits::stepped(State const& state, double time, double h) const {
  State const k1 = rates(state, time);
  State const k2 = rates(plus(state, k1, h / 2), time + h / 2);
  State const k3 = rates(plus(state, k2, h / 2), time + h / 2);
  State const k4 = rates(plus(state, k3, h), time + h);
  return plus(state, plus(plus(k1, k4, 1), plus(k2, k3, 1), 2), h / 6);
}

/// So that no step passes over a body or a change unseen.
double Orbits::longest_step(State const& state, double time) const {
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < state.size(); ++k) {
    for (int b = 0; b < set_.count; ++b) {
      if (b == orbiters_[k].body) continue;
      PhasePoint<double> const centre = phase_of(b, state, time);
      least = std::min(least, set_.change_time(set_.bodies[b], state[k].position - centre.position,
                                               length(state[k].velocity - centre.velocity), time));
    }
  }
  return least / 8;
}

/// Over what is allowed.
double Orbits::error(State const& fine, State const& coarse, double time, double h) const {
  double worst = 0;
  for (std::size_t k = 0; k < fine.size(); ++k) {
    double nearest = HUGE_VAL;
    for (int b = 0; b < set_.count; ++b) {
      if (b == orbiters_[k].body) continue;
      double const size = set_.parts[set_.bodies[b].first_part].shape.size();
      nearest =
          std::min(nearest, length(fine[k].position - phase_of(b, fine, time).position) + size);
    }
    double const miss = length(fine[k].position - coarse[k].position) +
                        length(fine[k].velocity - coarse[k].velocity) * std::abs(h);
    double const rounding = 1e-15 * (length(fine[k].position) + length(fine[k].velocity * h));
    if (!std::isfinite(miss + rounding)) return HUGE_VAL;
    if (miss > 0) worst = std::max(worst, miss / (15 * orbit_tolerance * nearest + rounding));
  }
  return worst;
}

void Orbits::add_knots(State const& state, double time, bool is_ahead) {
  State const now = rates(state, time);
  for (std::size_t k = 0; k < state.size(); ++k) {
    Track& track = (*tracks_)[orbiters_[k].body];
    track.insert(is_ahead ? track.end() : track.begin(),
                 {time, state[k].position, state[k].velocity, now[k].velocity});
  }
}

/// By one step, whose two halves show its error and cancel the leading term of that.
void Orbits::extend(bool is_ahead) {
  State state;
  double time = 0;
  for (Orbiter const& orbiter : orbiters_) {
    Track const& track = (*tracks_)[orbiter.body];
    Knot const& end = is_ahead ? track.back() : track.front();
    state.push_back({end.position, end.velocity});
    time = end.time;
  }
  double& wish = next_steps_[is_ahead ? 1 : 0];
  wish = std::min(wish, longest_step(state, time));
  if (wish == HUGE_VAL) wish = 1;
  for (;;) {
    double const end = time + (is_ahead ? wish : -wish);
    double const h = end - time;
    if (h == 0 || (*tracks_)[orbiters_.front().body].size() >= most_knots) {
      throw Error("at time " + std::to_string(time) + ", the orbit of an --external field " +
                  (h == 0 ? "meets the singular centre of another; give that one a scale"
                          : "has taken 2^22 steps from its epoch; give its path as a table"));
    }
    State const coarse = stepped(state, time, h);
    State const fine = stepped(stepped(state, time, h / 2), time + h / 2, h / 2);
    double const excess = error(fine, coarse, end, h);
    wish *= std::clamp(0.8 * std::pow(excess, -0.2), 0.1, 2.0);
    if (excess <= 1) return add_knots(plus(fine, plus(fine, coarse, -1), 1.0 / 15), end, is_ahead);
  }
}

}  // namespace infall
