#pragma once

#include "gravity/derivatives/kernels.hpp"
#include "gravity/walk/far_field.hpp"

namespace infall {

/// The far field of signed moments, whose L2P goes on to the second derivatives.
template <class Real, int Order, bool Softened>
struct FarDerivatives {
  using Far = FarField<Real, Order, Softened, true>;
  using V = typename Far::V;
  using Scratch = typename Far::Scratch;
  static constexpr int registers = Far::registers;

  Far far;
  Real* derivatives;

  INFALL_FUNCTION void operator()(int i, Scratch& scratch) const {
    int const node = far.step.own.level.first + i;
    auto const local = far.local_of(node, scratch);
    if (far.step.level > 0) return far.store_local(node, local);
    std::ptrdiff_t const targets = far.walk.targets.bodies.count;
    far.shift_to_particles(node, local, far.walk.targets.centre[node],
                           [&](int first, auto const& there, V const& per_radius, int count) {
                             terms::Powers<V, 2> const scale(per_radius, Real(1));
                             terms::of_degrees<0, 2>([&]<int N>() {
                               lanes::store(derivatives + N * targets + first,
                                            there[N] * scale[terms::degree<N>], count);
                             });
                           });
  }

  static void enqueue(Exec const& exec, Walk<Real> const& walk, FarStep<Real> const& step,
                      Real* derivatives) {
    lanes::for_each_group("infall::derivatives::far_field", exec, step.own.level.count,
                          FarDerivatives{{walk, step}, derivatives});
  }
};

}  // namespace infall
