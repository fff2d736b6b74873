#pragma once

#include "ensemble/kernels/job.hpp"

namespace infall::ensemble {

/// Adds a step to the integrals of MEGNO (Cincotta and Simo 2000), Y = 2 / t integral t d ln(delta)
/// and its mean over time, and gives the tangent vector delta a length of 1 again.
template <class Method, class Crew>
INFALL_FUNCTION void follow_tangent(System<Crew> const& system, Coordinates<Crew, Dual>& next,
                                    Real h, Flag chosen, Clock& clock) {
  Crew const& crew = system.crew;
  Real own = 0.0;
  Method::observe(system, next, [&](int k, Triple<Dual> const& x, Triple<Dual> const& v) {
    own = own +
          choose(crew.exists(k), norm2(slope_of(x)) + norm2(slope_of(v) * clock.time_scale), 0.0);
  });
  Real const length2 = crew.sum(own);
  Real const scale = rsqrt(length2);
  auto const shrink = [&](int, int, Triple<Dual>& vector) {
    vector.x.slope = vector.x.slope * scale;
    vector.y.slope = vector.y.slope * scale;
    vector.z.slope = vector.z.slope * scale;
  };
  each_vector<Method::vectors>(crew, shrink, next);

  Real const logarithm = doubles::per_lane(chosen, [](double x) { return std::log(x); }, length2);
  Real const growth = clock.growth + (clock.elapsed() + 0.5 * abs(h)) * logarithm;
  clock.growth_sum = choose(chosen, clock.growth_sum + growth * abs(h) / (clock.elapsed() + abs(h)),
                            clock.growth_sum);
  clock.growth = choose(chosen, growth, clock.growth);
}

}  // namespace infall::ensemble
