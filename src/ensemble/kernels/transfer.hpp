#pragma once

// Brings a group's systems from their records at the start of a launch, and back at its end.

#include <atomic_sum.hpp>

#include "ensemble/integrators/jacobi.hpp"
#include "ensemble/kernels/journal.hpp"

namespace infall::ensemble {

INFALL_FUNCTION Real load_head(Group const& group, int field) {
  return doubles::load(group.job.records + field, group.record);
}

/// Where the part of the body in a slot starts.
INFALL_FUNCTION Real part_at(Group const& group, int slot) {
  Layout const& layout = group.job.layout;
  return group.record + layout.body(0) + group.system.crew.body(slot) * layout.body_size();
}

INFALL_FUNCTION Triple<Real> load_vector(double const* array, Real at) {
  return {doubles::load(array, at), doubles::load(array + 1, at), doubles::load(array + 2, at)};
}

/// The vector at `field` of a body's part, with the tangent of the integrator's vector `number`.
template <class N>
INFALL_FUNCTION Triple<N> load_numbers(Job const& job, Real at, int field, int number) {
  Triple<Real> const value = load_vector(job.records + field, at);
  if constexpr (has_slope<N>) {
    Triple<Real> const slope = load_vector(job.records + job.layout.tangents() + 3 * number, at);
    return {{value.x, slope.x}, {value.y, slope.y}, {value.z, slope.z}};
  } else {
    return value;
  }
}

/// Loads all but the integrator's state. Returns where a system sets out, or turns round.
INFALL_OUTLINED Flag load_systems(Group& group, int number) {
  Job const& job = group.job;
  System<AnyCrew>& system = group.system;
  system.crew = AnyCrew(job.layout.bodies, job.team_width);
  system.physics = job.physics;
  int const first = number * (doubles::width / job.team_width);
  auto const place = [&](int lane) { return first + lane / job.team_width; };
  group.row =
      doubles::by_lane([&](int lane) { return job.rows[min(place(lane), job.running - 1)]; });
  group.record = group.row * job.record_size;
  group.logged = load_head(group, head::logged);
  group.is_loaded =
      doubles::by_lane(place) < job.running && (group.logged > 0.0 || !job.is_for_midway);
  group.is_paused = false;
  if (!any(group.is_loaded)) return false;

  Real total = 0.0;
  system.crew.each([&](int k) {
    system.mass[k] =
        job.gravitational_constant * doubles::load(job.records + part::mass, part_at(group, k));
    group.radius[k] = doubles::load(job.records + part::radius, part_at(group, k));
    system.partner[k] =
        system.is_chain() ? 0.0 : doubles::load(job.records + part::partner, part_at(group, k));
    total = total + choose(system.crew.exists(k), system.mass[k], 0.0);
  });
  system.star_mass = system.crew.of_body(system.mass, 0);
  system.per_star_mass = 1.0 / system.star_mass;
  system.per_total_mass = 1.0 / system.crew.sum(total);
  jacobi::weigh_orbits(system);
  system.longest_step = load_head(group, head::longest_step);

  Clock& clock = group.clock;
  group.reached = load_head(group, head::reached);
  clock.direction = choose(group.reached < job.target, Real(1.0), -1.0);
  Real const last_direction = load_head(group, head::direction);
  Flag const sets_out = group.is_loaded && !(clock.direction == last_direction);
  auto const kept = [&](int field, Real fresh) {
    return choose(sets_out, fresh, load_head(group, field));
  };
  auto const first_due = [&](double time, double direction, double last) {
    return job.schedule.next(time, direction, last == 0);
  };
  clock.start = kept(head::start, group.reached);
  clock.time = kept(head::time, group.reached);
  clock.time_low = kept(head::time_low, 0.0);
  clock.due = kept(head::due, doubles::per_lane(sets_out, first_due, group.reached, clock.direction,
                                                last_direction));
  clock.growth = kept(head::growth, 0.0);
  clock.growth_sum = kept(head::growth_sum, 0.0);
  clock.steps = load_head(group, head::steps);
  clock.status = 0.0;
  clock.time_scale = load_head(group, head::time_scale);
  clock.slack = 0x1p-51 * max(abs(clock.start), Real(abs(job.target)));
  return sets_out;
}

template <class Method, class N>
INFALL_OUTLINED void load_phase(Group const& group, Flag sets_out,
                                Coordinates<AnyCrew, N>& coordinates) {
  Job const& job = group.job;
  AnyCrew const& crew = group.system.crew;
  auto const load = [&](int k, int number, Triple<N>& vector) {
    vector = load_numbers<N>(job, part_at(group, k), part::vectors + 3 * number, number);
  };
  each_vector<Method::vectors>(crew, load, coordinates);
  coordinates.step = load_head(group, head::step);
  Flag const starts = sets_out || (group.is_loaded && load_head(group, head::restarts) > 0.0);
  if (!any(starts)) return;

  Coordinates<AnyCrew, N> fresh;
  crew.each([&](int k) {
    Real const at = part_at(group, k);
    fresh.x[k] = choose(sets_out, load_numbers<N>(job, at, part::position, 0), coordinates.x[k]);
    fresh.v[k] = choose(sets_out, load_numbers<N>(job, at, part::velocity, 1), coordinates.v[k]);
  });
  Method::start(group.system, fresh);
  auto const take = [&](int, int, Triple<N>& to, Triple<N> const& from) {
    to = choose(starts, from, to);
  };
  each_vector<Method::vectors>(crew, take, coordinates, fresh);
  coordinates.step = choose(starts, fresh.step, coordinates.step);
}

template <int Vectors, class N>
INFALL_OUTLINED void store_phase(Group const& group, Coordinates<AnyCrew, N> const& coordinates) {
  Job const& job = group.job;
  AnyCrew const& crew = group.system.crew;
  auto const store = [&](int k, int number, Triple<N> const& vector) {
    Flag const is_own = group.is_loaded && crew.exists(k);
    Real const at = part_at(group, k) + 3 * number;
    store_vector(is_own, job.records + part::vectors, at, value_of(vector));
    if constexpr (has_slope<N>) {
      store_vector(is_own, job.records + job.layout.tangents(), at, slope_of(vector));
    }
  };
  each_vector<Vectors>(crew, store, coordinates);
}

/// Stores the clock, and shows the glimpse if it is at the target or further than what was shown.
INFALL_OUTLINED void store_systems(Group const& group, Flag has_landed) {
  Job const& job = group.job;
  AnyCrew const& crew = group.system.crew;
  Clock const& clock = group.clock;
  Flag const has_stopped = clock.status > 0.0;
  Flag const is_shown = group.is_loaded && (has_landed || has_stopped ||
                                            ((clock.time - group.reached) * clock.direction > 0.0 &&
                                             (job.target - clock.time) * clock.direction > 0.0));
  crew.each([&](int k) {
    Flag const is_own = is_shown && crew.exists(k);
    store_vector(is_own, job.records + part::position, part_at(group, k), group.glimpse.x[k]);
    store_vector(is_own, job.records + part::velocity, part_at(group, k), group.glimpse.v[k]);
  });

  Flag const writes = group.is_loaded && crew.leads();
  Real const last_landing = load_head(group, head::landing_steps);
  Real const landing =
      choose(is_shown, one_if(has_landed && clock.until(job.target) > clock.slack), last_landing);
  auto const count = [&](double steps, double logged) {
    // Unsigned sums wrap, so a landing step that is given up counts as minus one.
    add_atomically(&job.counters->steps,
                   static_cast<unsigned long long>(static_cast<long long>(steps)));
    if (logged > 0) add_atomically(&job.counters->midway, 1ULL);
    return 0.0;
  };
  doubles::per_lane(writes, count,
                    clock.steps + landing - load_head(group, head::steps) - last_landing,
                    group.logged);

  auto const put = [&](int field, Real value) {
    doubles::store(writes, job.records + field, group.record, value);
  };
  put(head::status, clock.status);
  put(head::reached,
      choose(is_shown, choose(has_landed, Real(job.target), clock.time), group.reached));
  put(head::direction, clock.direction);
  put(head::start, clock.start);
  put(head::time, clock.time);
  put(head::time_low, clock.time_low);
  put(head::step, group.base.step);
  put(head::steps, clock.steps);
  put(head::landing_steps, landing);
  put(head::due, clock.due);
  put(head::logged, group.logged);
  put(head::growth, clock.growth);
  put(head::growth_sum, clock.growth_sum);
  put(head::restarts, 0.0);
}

/// Takes the systems whose next step would pass the target exactly to it, and stores them all. The
/// base stays where it is, so that a later target is reached with the same steps.
template <class Method>
INFALL_FUNCTION void land(Group& group, Flag has_arrived) {
  Clock& clock = group.clock;
  Flag has_failed = false;
  do {
    has_arrived = has_arrived && !has_failed;
    Real const h = choose(has_arrived, clock.until(group.job.target) * clock.direction, 0.0);
    has_failed = !glance<Method>(group, h) && has_arrived;
    clock.status =
        choose(has_failed, Real(static_cast<int>(SystemStatus::unresolved)), clock.status);
  } while (any(has_failed));
  store_systems(group, has_arrived);
}

}  // namespace infall::ensemble
