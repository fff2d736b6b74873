#pragma once

// Defines derivative_kernels. Each precision and kind is compiled in a file of its own.

#include "gravity/derivatives/far_derivatives.hpp"
#include "gravity/derivatives/near_derivatives.hpp"
#include "gravity/derivatives/signed_moments.hpp"

namespace infall {

template <class Real, bool Softened, class Sum>
DerivativeKernels<Real> kernels_of() {
  // Each order costs build time, so there is one. Softened expansions grow faster with it.
  constexpr int order = Softened && sizeof(Real) == 4 ? 5 : 6;
  return {order,
          Softened,
          Sum::series,
          Expansion<order, Softened, true>::moment_quads,
          Sum::quads,
          SignedMoments<Real, order, Softened>::enqueue,
          FarDerivatives<Real, order, Softened>::enqueue,
          near_derivatives<Real, order, Softened, Sum>};
}

template <class Real, bool Softened>
DerivativeKernels<Real> derivative_kernels(Derivative wanted) {
  return wanted == Derivative::tides ? kernels_of<Real, Softened, TideSum<Real>>()
                                     : kernels_of<Real, Softened, GradientSum<Real>>();
}

}  // namespace infall
