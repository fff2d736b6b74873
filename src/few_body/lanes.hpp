#pragma once

// This layer's integrators are written for `Lanes` and a crew. `Lanes` names the numbers: a Real
// and a Flag in each lane, with `any`, `choose` and `value_of`. A crew is the lanes that hold one
// system's bodies, as in ensemble/kernels/crew.hpp. Here are both for a thread that works alone.

#include <type_traits>

#include "core/vector.hpp"

namespace infall::few_body {

using Vector = Triple<double>;

struct OneLane {
  using Real = double;
  using Flag = bool;

  static INFALL_FUNCTION bool any(bool flag) { return flag; }
  template <class T>
  static INFALL_FUNCTION T choose(bool condition, T const& if_true,
                                  std::type_identity_t<T> const& if_false) {
    return condition ? if_true : if_false;
  }
  template <class T>
  static INFALL_FUNCTION T value_of(T const& number) {
    return number;
  }
};

/// The most stars in a group.
inline constexpr int most_members = 8;

/// One thread, with all the bodies.
struct OneThread {
  static constexpr int slots = most_members;

  /// The other body of a pair, which comes up once.
  struct Other {
    static constexpr bool is_mutual = true;
    static constexpr bool counts = true;
    static constexpr bool is_first_visit = true;
    int slot;

    template <class T>
    INFALL_FUNCTION T of(T const* array) const {
      return array[slot];
    }
  };

  int bodies;

  [[nodiscard]] static INFALL_FUNCTION bool exists(int /*slot*/) { return true; }

  template <class Visit>
  INFALL_FUNCTION void each(Visit const& visit) const {
    for (int k = 0; k < bodies; ++k) visit(k);
  }
  template <int First, class Visit>
  INFALL_FUNCTION void each_pair(Visit const& visit) const {
    for (int k = First; k < bodies; ++k) {
      for (int other = k + 1; other < bodies; ++other) visit(k, Other{other});
    }
  }
  template <class T>
  static INFALL_FUNCTION T sum(T const& own) {
    return own;
  }
  static INFALL_FUNCTION double most(double own) { return own; }
};

}  // namespace infall::few_body
