#pragma once

// An integrator is a struct in a file of its own, listed below. It has:
//   vectors       how many of a Coordinates's vectors it keeps between steps
//   cost          the work of a step, where that of Wisdom-Holman is 1
//   most_solo     the most bodies for which it gets a kernel of their own
//   serves        whether it is the integrator of that name
//   default_step  its longest step, in a system's shortest time scale
//   constants     a table that it finds on the device as Physics::constants
//   start         turns the bodies' x and v into its state, in place
//   step          makes the state a time h later, for any h up to the state's `step`
//   observe       gives the bodies' x and v again
// One whose state is not quite the real one also has:
//   is_corrected  true
//   real_step     as `step`, but to the real state, in the chosen lanes. It is only observed.
// A system's bits must not depend on its neighbours, so a lane that has converged stays as it is.

#include <tuple>

#include "ensemble/integrators/cash_karp.hpp"
#include "ensemble/integrators/gauss.hpp"
#include "ensemble/integrators/hermite.hpp"
#include "ensemble/integrators/midpoint.hpp"
#include "ensemble/integrators/regularised.hpp"
#include "ensemble/integrators/verlet.hpp"
#include "ensemble/integrators/wisdom_holman.hpp"

namespace infall::ensemble {

using Integrators =
    std::tuple<Hermite, CashKarp, WisdomHolman, Verlet, Midpoint, Gauss, Regularised>;

}  // namespace infall::ensemble
