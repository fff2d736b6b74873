#pragma once

// A conjunction is a least separation of a planet and the star in x and y.

#include "ensemble/kernels/journal.hpp"

namespace infall::ensemble {

/// Half the rate of change of the squared separation on the sky.
INFALL_FUNCTION Real sky_rate(Triple<Real> const& x, Triple<Real> const& v) {
  return x.x * v.x + x.y * v.y;
}

/// Whether a step may hold a conjunction of a kind that is asked for.
struct Conjunction {
  Real first_rate;
  Real last_rate;
  Flag is_likely;

  /// From the planet's motion about the star at the step's two ends.
  INFALL_FUNCTION Conjunction(Job const& job, Real h, Triple<Real> const& x0,
                              Triple<Real> const& v0, Triple<Real> const& x1,
                              Triple<Real> const& v1)
      : first_rate(sky_rate(x0, v0)),
        last_rate(sky_rate(x1, v1)),
        is_likely(h * first_rate < 0.0 && h * last_rate >= 0.0 &&
                  ((max(x0.z, x1.z) > 0.0 && job.transits) ||
                   (min(x0.z, x1.z) < 0.0 && job.occultations))) {}
};

template <class Crew>
INFALL_FUNCTION Flag has_conjunction(Crew const& crew, Job const& job, Passage const& p) {
  Frame const& a = p.before;
  Frame const& b = p.after;
  Triple<Real> const x0 = crew.of_body(a.x, 0);
  Triple<Real> const v0 = crew.of_body(a.v, 0);
  Triple<Real> const x1 = crew.of_body(b.x, 0);
  Triple<Real> const v1 = crew.of_body(b.v, 0);
  Flag found = false;
  crew.each_planet([&](int k) {
    Conjunction const ends(job, p.h, a.x[k] - x0, a.v[k] - v0, b.x[k] - x1, b.v[k] - v1);
    found = found || ends.is_likely;
  });
  return found;
}

INFALL_FUNCTION Triple<Real> about_star(Group const& group, Triple<Real> const* vectors, int body) {
  return group.system.crew.of_body(vectors, body) - group.system.crew.of_body(vectors, 0);
}

/// Newton's step in time from the glimpse towards the conjunction.
INFALL_FUNCTION Real time_to_conjunction(Group const& group, int planet) {
  Real const mu = group.system.star_mass + group.system.crew.of_body(group.system.mass, planet);
  Triple<Real> const x = about_star(group, group.glimpse.x, planet);
  Triple<Real> const v = about_star(group, group.glimpse.v, planet);
  Real const inverse = rsqrt(norm2(x));
  return sky_rate(x, v) / (mu * inverse * inverse * inverse * sky_rate(x, x) - sky_rate(v, v));
}

/// The conjunction's time after the base, by Newton's method within a bracket on the integrator's
/// own partial steps. Leaves the glimpse there.
template <class Method>
INFALL_FUNCTION Real time_conjunction(Group& group, int planet, Conjunction const& ends,
                                      Flag is_open) {
  constexpr int max_iterations = 60;
  // In shares of the step.
  Real low = 0.0;
  Real high = 1.0;
  Real share = choose(is_open, ends.first_rate / (ends.first_rate - ends.last_rate), 0.0);
  INFALL_NO_UNROLL
  for (int iteration = 0; iteration < max_iterations && any(is_open); ++iteration) {
    glance<Method, false>(group, share * group.h);
    Real const rate = sky_rate(about_star(group, group.glimpse.x, planet),
                               about_star(group, group.glimpse.v, planet));
    low = choose(group.h * rate < 0.0, share, low);
    high = choose(group.h * rate < 0.0, high, share);
    Real const newton = share + time_to_conjunction(group, planet) / group.h;
    Real const next = choose(newton >= low && newton <= high, newton, 0.5 * (low + high));
    is_open = is_open && abs(next - share) > 1e-11;
    share = choose(is_open, next, share);
  }
  return share * group.h;
}

/// Logs those of the step's transits and occultations that lie between the time reached and the
/// target. Without a radius for the star, every conjunction counts.
template <class Method>
INFALL_OUTLINED void log_transits(Group& group, Flag chosen, Flag is_whole) {
  AnyCrew const& crew = group.system.crew;
  Real const star_radius = crew.of_body(group.radius, 0);
  Real const unit = choose(star_radius > 0.0, star_radius, 1.0);
  INFALL_NO_UNROLL
  for (int planet = 1; planet < crew.bodies; ++planet) {
    Conjunction const ends(group.job, group.h, about_star(group, group.before.x, planet),
                           about_star(group, group.before.v, planet),
                           about_star(group, group.after.x, planet),
                           about_star(group, group.after.v, planet));
    Flag found = chosen && ends.is_likely && !group.is_paused;
    if (!any(found)) continue;
    Real into_step = time_conjunction<Method>(group, planet, ends, found);
    Real const time = group.clock.after(into_step);
    if constexpr (Corrected<Method>) {
      // The corrector moves it so little that one more of Newton's steps is enough.
      glance<Method>(group, into_step);
      Real const shift = time_to_conjunction(group, planet);
      into_step = into_step + choose(abs(shift) < abs(group.h), shift, 0.0);
    }
    Triple<Real> const x = about_star(group, group.glimpse.x, planet);
    Triple<Real> const v = about_star(group, group.glimpse.v, planet);
    Real const impact = sqrt(sky_rate(x, x));
    Real const reach = star_radius + crew.of_body(group.radius, planet);
    found = found && (impact < reach || !(star_radius > 0.0)) &&
            (time - group.reached) * group.h > 0.0 &&
            (is_whole || (time - group.job.target) * group.h <= 0.0);
    Finding finding{EventKind::transit, group.clock.after(into_step), Real(planet), -1.0,
                    impact / unit,      sqrt(sky_rate(v, v)) / unit};
    note(group, found && x.z > 0.0 && group.job.transits, finding);
    finding.kind = EventKind::occultation;
    note(group, found && x.z < 0.0 && group.job.occultations, finding);
  }
}

}  // namespace infall::ensemble
