#pragma once

// The fields that move, turn, grow or drag, as kernels take them. V is a double, or a Jet that
// carries derivatives along an orbit.

#include <numbers>

#include "core/parallel.hpp"
#include "dynamics/fields/shape.hpp"

namespace infall {

template <class V>
struct MovingPull {
  FieldAt<V> field;
  /// The energy that a unit mass gains in a unit time, other than from its potential energy.
  V power;

  INFALL_FUNCTION static MovingPull none() { return {{{0, 0, 0}, 0, 0}, 0}; }
  INFALL_FUNCTION void include(MovingPull const& other) {
    field = field + other.field;
    power = power + other.power;
  }
};

template <class V>
struct PhasePoint {
  Triple<V> position;
  Triple<V> velocity;
};

/// A centre's motion at one time.
struct Knot {
  double time;
  Triple<double> position;
  Triple<double> velocity;
  Triple<double> acceleration;
};

/// On the quintic through the two knots about the time, or the parabola from the nearer end.
template <class V>
INFALL_FUNCTION PhasePoint<V> phase_among(Knot const* knots, int count, V const& time) {
  double const t = value_of(time);
  if (t < knots[0].time || t >= knots[count - 1].time) {
    Knot const& end = knots[t < knots[0].time ? 0 : count - 1];
    V const since = time - end.time;
    Triple<V> const gain = as<V>(end.acceleration) * since;
    return {as<V>(end.position) + (as<V>(end.velocity) + gain * 0.5) * since,
            as<V>(end.velocity) + gain};
  }
  int const later = partition_point(1, count - 1, [&](int k) { return knots[k].time <= t; });
  Knot const& first = knots[later - 1];
  Knot const& last = knots[later];
  double const h = last.time - first.time;
  Triple<double> const c1 = first.velocity * h;
  Triple<double> const c2 = first.acceleration * (0.5 * h * h);
  // What the parabola lacks at the far end.
  Triple<double> const x = last.position - first.position - c1 - c2;
  Triple<double> const v = last.velocity * h - c1 - c2 * 2;
  Triple<double> const a = last.acceleration * (0.5 * h * h) - c2;
  Triple<double> const terms[] = {
      x * 6 - v * 3 + a, v * 7 - x * 15 - a * 2, x * 10 - v * 4 + a, c2, c1, first.position};
  V const u = (time - first.time) * (1 / h);
  PhasePoint<V> sum{as<V>(terms[0]), {0, 0, 0}};
  for (int k = 1; k < 6; ++k)
    sum = {sum.position * u + as<V>(terms[k]), sum.velocity * u + sum.position};
  return {sum.position, sum.velocity * (1 / h)};
}

/// Goes from 0 to 1 as u does, with two continuous derivatives (Dehnen 2000, AJ 119, 800).
template <class V>
INFALL_FUNCTION V smooth_step(V const& u) {
  if (value_of(u) <= 0 || value_of(u) >= 1) return value_of(u) <= 0 ? 0 : 1;
  return u * u * u * (10 + u * (6 * u - 15));
}

/// The factor of a field that grows.
struct Ramp {
  double start = 0;
  double span = 0;  ///< 0 if it does not grow.
  double first = 1;
  double last = 1;

  /// From the nearer end of the growth. It is negative between them.
  [[nodiscard]] INFALL_FUNCTION double time_outside(double time) const {
    return abs(time - (start + 0.5 * span)) - 0.5 * span;
  }
  template <class V>
  [[nodiscard]] INFALL_FUNCTION V factor(V const& time) const {
    return span > 0 ? first + (last - first) * smooth_step((time - start) / span) : V(1);
  }
  template <class V>
  [[nodiscard]] INFALL_FUNCTION V slope(V const& time) const {
    if (!(value_of(time) > start && value_of(time) < start + span)) return 0;
    V const u = (time - start) / span;
    return 30 * (last - first) / span * u * u * (1 - u) * (1 - u);
  }
};

/// A fixed potential along an orbit.
INFALL_FUNCTION double potential_along(FieldAt<double> const& field, Triple<double> const& /*x*/) {
  return field.potential;
}
INFALL_FUNCTION Jet potential_along(FieldAt<Jet> const& field, Triple<Jet> const& x) {
  Triple<double> const a = values_of(field.acceleration);
  return {field.potential, -dot(a, firsts_of(x)),
          -dot(firsts_of(field.acceleration), firsts_of(x)) - dot(a, seconds_of(x))};
}

/// One ExternalField, about its body's centre.
struct FieldPart {
  Shape shape;
  bool is_plain;  ///< Then the kernels add its pull themselves.
  double epoch;
  double angle;  ///< In radians.
  double pattern_speed;
  Ramp growth;

  template <class V>
  struct Turn {
    V cosine;
    V sine;

    [[nodiscard]] INFALL_FUNCTION Triple<V> into(Triple<V> const& x) const {
      return {cosine * x.x + sine * x.y, cosine * x.y - sine * x.x, x.z};
    }
    [[nodiscard]] INFALL_FUNCTION Triple<V> out_of(Triple<V> const& x) const {
      return {cosine * x.x - sine * x.y, cosine * x.y + sine * x.x, x.z};
    }
  };

  template <class V>
  [[nodiscard]] INFALL_FUNCTION Turn<V> turn_at(V const& time) const {
    if (angle == 0 && pattern_speed == 0) return {1, 0};
    V const phase = angle + pattern_speed * (time - epoch);
    double const cosine = std::cos(value_of(phase));
    double const sine = std::sin(value_of(phase));
    return {through(phase, cosine, -sine, -cosine), through(phase, sine, cosine, -sine)};
  }

  /// The power is that of turning and growing.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION MovingPull<V> at(Triple<V> const& offset, V const& time) const {
    Turn<V> const turn = turn_at(time);
    Triple<V> const x = turn.into(offset);
    FieldAt<V> const whole = shape.at(x);
    V const factor = growth.factor(time);
    Triple<V> const a = whole.acceleration * factor;
    return {
        {turn.out_of(a), whole.potential * value_of(factor), whole.rate * value_of(factor)},
        pattern_speed * (x.x * a.y - x.y * a.x) + growth.slope(time) * potential_along(whole, x)};
  }
};

/// What friction acts on.
struct Satellite {
  double mass;  ///< Times G.
  double radius;
  double coulomb_logarithm;  ///< 0 if it varies.
};

/// ln sigma^2 of a body's matter, and its slope by ln r.
struct Dispersion {
  double log_variance;
  double slope;
};
inline constexpr double dispersion_spacing = 0.05;  ///< In ln r.

/// The fields that share a centre.
struct FieldBody {
  Triple<double> centre;  ///< If it has no knots.
  int first_part = 0;
  int parts = 0;
  int first_knot = 0;
  int knots = 0;
  int first_dispersion = 0;
  int dispersions = 0;  ///< 0 if nothing feels its friction.
  double least_log_radius = 0;
};

struct FieldSet {
  FieldBody const* bodies = nullptr;
  int count = 0;
  FieldPart const* parts = nullptr;
  Knot const* knots = nullptr;
  Dispersion const* dispersions = nullptr;
  bool drags = false;
  Satellite dragged{};  ///< With a mass of 0, each particle has its own.
  double g = 1;

  template <class V>
  [[nodiscard]] INFALL_FUNCTION PhasePoint<V> phase_of(FieldBody const& body, V const& time) const {
    if (body.knots == 0) return {as<V>(body.centre), {0, 0, 0}};
    return phase_among(knots + body.first_knot, body.knots, time);
  }

  /// Of the parts that are not plain.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION MovingPull<V> gravity(Triple<V> const& x, V const& time) const {
    MovingPull<V> sum = MovingPull<V>::none();
    INFALL_NO_UNROLL
    for (int b = 0; b < count; ++b) {
      PhasePoint<V> const centre = phase_of(bodies[b], time);
      INFALL_NO_UNROLL
      for (int k = 0; k < bodies[b].parts; ++k) {
        FieldPart const& part = parts[bodies[b].first_part + k];
        if (part.is_plain) continue;
        MovingPull<V> pull = part.at(x - centre.position, time);
        pull.power = pull.power + dot(pull.field.acceleration, centre.velocity);
        sum.include(pull);
      }
    }
    return sum;
  }

  /// On a particle, from all bodies.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION MovingPull<V> friction(PhasePoint<V> const& particle, double mass,
                                                       V const& time) const {
    MovingPull<V> sum = MovingPull<V>::none();
    Satellite satellite = dragged;
    if (satellite.mass == 0) satellite.mass = g * mass;
    INFALL_NO_UNROLL
    for (int b = 0; drags && b < count; ++b) {
      PhasePoint<V> const centre = phase_of(bodies[b], time);
      Triple<V> const a = drag(bodies[b], particle.position - centre.position,
                               particle.velocity - centre.velocity, time, satellite);
      sum.include({{a, 0, 0}, dot(a, particle.velocity)});
    }
    return sum;
  }

  /// Chandrasekhar's formula for a Maxwellian host (Binney and Tremaine 2008, eq. 8.7), with the
  /// Coulomb logarithm of Petts et al. (2016, MNRAS 463, 858). `x` and `v` are about the host.
  template <class V>
  [[nodiscard]] INFALL_FUNCTION Triple<V> drag(FieldBody const& host, Triple<V> const& x,
                                               Triple<V> const& v, V const& time,
                                               Satellite const& satellite) const {
    V const r2 = norm2(x);
    V const v2 = norm2(v);
    if (host.dispersions == 0 || !(satellite.mass > 0 && value_of(r2) > 0 && value_of(v2) > 0)) {
      return {0, 0, 0};
    }
    V laplacian = 0;
    V when_whole = 0;
    INFALL_NO_UNROLL
    for (int k = 0; k < host.parts; ++k) {
      FieldPart const& part = parts[host.first_part + k];
      V const own = part.shape.laplacian(part.turn_at(time).into(x));
      laplacian = laplacian + own * part.growth.factor(time);
      when_whole = when_whole + own;
    }
    if (!(value_of(laplacian) > 0 && value_of(when_whole) > 0)) return {0, 0, 0};
    V const r = sqrt(r2);
    V const variance = variance_at(host, r) * (laplacian / when_whole);

    V const ratio = sqrt(v2 / (2 * variance));
    double const u = value_of(ratio);
    double const bell = 2 * std::numbers::inv_sqrtpi * std::exp(-u * u);
    // The difference cancels at low speeds.
    double const share =
        u > 1e-2 ? std::erf(u) - u * bell : bell * u * u * u * (2.0 / 3 + 4.0 / 15 * u * u);
    V const slower = through(ratio, share, 2 * u * u * bell, 4 * u * (1 - u * u) * bell);

    V const deflection = satellite.mass / v2;
    V const reach =
        r / (value_of(deflection) < satellite.radius ? V(satellite.radius) : deflection);
    V const coulomb = satellite.coulomb_logarithm > 0 ? V(satellite.coulomb_logarithm)
                                                      : 0.5 * log_1p(reach * reach);
    // The formula fails where the host has far less mass within the orbit than the satellite has,
    // and would shrink the orbit without end.
    V const sinking = smooth_step(40 * variance * r / satellite.mass - 1);
    return v * (-satellite.mass / v2 * laplacian / sqrt(v2) * slower * coulomb * sinking);
  }

  /// The least time in which a body moves, turns or grows enough to change the field at `offset`.
  [[nodiscard]] INFALL_FUNCTION double change_time(FieldBody const& body,
                                                   Triple<double> const& offset, double speed,
                                                   double time) const {
    double least = HUGE_VAL;
    for (int k = 0; k < body.parts; ++k) {
      FieldPart const& part = parts[body.first_part + k];
      if (speed > 0) least = min(least, (sqrt(norm2(offset)) + part.shape.size()) / speed);
      if (part.pattern_speed != 0) least = min(least, 0.5 / abs(part.pattern_speed));
      Ramp const& growth = part.growth;
      if (growth.span > 0) least = min(least, max(growth.time_outside(time), growth.span / 8));
    }
    return least;
  }

  [[nodiscard]] INFALL_FUNCTION double change_time(Triple<double> const& x, double time) const {
    double least = HUGE_VAL;
    for (int b = 0; b < count; ++b) {
      PhasePoint<double> const centre = phase_of(bodies[b], time);
      least = min(least,
                  change_time(bodies[b], x - centre.position, sqrt(norm2(centre.velocity)), time));
    }
    return least;
  }

  /// For a Hermite scheme, whose criteria see no change coming. Its steps also close in on the
  /// kinks of a bar and of a growth, across which they lose their order.
  [[nodiscard]] INFALL_FUNCTION double longest_step(PhasePoint<double> const& particle,
                                                    double time) const {
    double least = change_time(particle.position, time) / 4;
    for (int b = 0; b < count; ++b) {
      for (int k = 0; k < bodies[b].parts; ++k) {
        FieldPart const& part = parts[bodies[b].first_part + k];
        if (Ramp const& growth = part.growth; growth.span > 0) {
          least = min(least, abs(growth.time_outside(time)) + 1e-3 * growth.span);
        }
        double const seam = part.shape.seam();
        if (seam == 0) continue;
        PhasePoint<double> const centre = phase_of(bodies[b], time);
        double const gap = abs(sqrt(norm2(particle.position - centre.position)) - seam);
        least = min(least, (gap + 2e-4 * seam) / sqrt(norm2(particle.velocity - centre.velocity)));
      }
    }
    return least;
  }

 private:
  template <class V>
  [[nodiscard]] INFALL_FUNCTION V variance_at(FieldBody const& host, V const& r) const {
    V const place = (logarithm(r) - host.least_log_radius) * (1 / dispersion_spacing);
    Dispersion const* const table = dispersions + host.first_dispersion;
    if (value_of(place) <= 0 || value_of(place) >= host.dispersions - 1) {
      return std::exp(table[value_of(place) <= 0 ? 0 : host.dispersions - 1].log_variance);
    }
    int const k = static_cast<int>(value_of(place));
    V const u = place - k;
    double const rise = table[k + 1].log_variance - table[k].log_variance;
    double const first = table[k].slope * dispersion_spacing - rise;
    double const last = table[k + 1].slope * dispersion_spacing - rise;
    return exponential(table[k].log_variance + u * (rise + (1 - u) * (first * (1 - u) - last * u)));
  }
};

}  // namespace infall
