#pragma once

// A crew is the lanes that work on one system. Each lane holds some of the bodies, in slots.
// Integrators and monitors are written against this interface, and so serve every mapping.

#include <utility>

#include "ensemble/kernels/number.hpp"

namespace infall::ensemble {

/// The other body of a pair, in the same lane. The pair comes up once, and serves both bodies.
struct Mate {
  static constexpr bool is_mutual = true;
  static constexpr bool counts = true;
  static constexpr bool is_first_visit = true;
  int slot;
  int body;

  template <class T>
  INFALL_FUNCTION T of(T const* array) const {
    return array[slot];
  }
};

/// The other body of a pair, in any lane of a team. Each body of the pair has its own visit.
struct Peer {
  static constexpr bool is_mutual = false;
  Flag counts;  ///< False where a body meets itself, or is left out.
  Flag is_first_visit;
  int slot;
  int body;
  int team;

  template <class T>
  INFALL_FUNCTION T of(T const* array) const {
    int const place = body & (team - 1);
    return each_part([&](Real x) { return doubles::from_place(x, place, team); }, array[slot]);
  }
};

/// One lane, with a number of bodies that is known when compiling, so that they stay in registers.
template <int Bodies>
struct Solo {
  static constexpr int slots = Bodies;

  Solo() = default;
  INFALL_FUNCTION Solo(int /*bodies*/, int /*width*/) {}

  [[nodiscard]] INFALL_FUNCTION int count() const { return Bodies; }
  [[nodiscard]] INFALL_FUNCTION Real body(int slot) const { return slot; }
  [[nodiscard]] INFALL_FUNCTION bool is_star(int slot) const { return slot == 0; }
  [[nodiscard]] INFALL_FUNCTION bool is_planet(int slot) const { return slot > 0; }
  [[nodiscard]] INFALL_FUNCTION bool exists(int /*slot*/) const { return true; }

  template <int First = 0, class Visit>
  INFALL_FUNCTION void each(Visit const& visit) const {
    if constexpr (First < Bodies) {
      visit(First);
      each<First + 1>(visit);
    }
  }
  /// In a team, this also visits the star.
  template <class Visit>
  INFALL_FUNCTION void each_planet(Visit const& visit) const {
    each<1>(visit);
  }
  /// `visit(number)` for the planets in turn, in all lanes at once.
  template <class Visit>
  INFALL_FUNCTION void each_number(Visit const& visit) const {
    each<1>(visit);
  }
  /// `visit(slot, other)` for the pairs among the bodies from `First` on.
  template <int First, class Visit>
  INFALL_FUNCTION void each_pair(Visit const& visit) const {
    if constexpr (First < Bodies) {
      each<First + 1>([&](int other) { visit(First, Mate{other, other}); });
      each_pair<First + 1>(visit);
    }
  }

  template <class T>
  INFALL_FUNCTION T of_body(T const* array, int number) const {
    return array[number];
  }
  template <class T>
  INFALL_FUNCTION void set_body(T* array, int number, std::type_identity_t<T> const& value) const {
    array[number] = value;
  }
  /// Returns the sum of the planets' `term(slot)`, and calls `put(slot, sum)` with that of the
  /// planets before each. In a team, this also visits the star.
  template <class T, class Term, class Put>
  INFALL_FUNCTION T sum_over_planets(Term const& term, Put const& put) const {
    T total{};
    each<1>([&](int k) {
      T const own = term(k);
      put(k, total);
      total = k == 1 ? own : total + own;
    });
    return total;
  }
  /// Over the lanes of the crew, which all get the same bits.
  template <class T>
  INFALL_FUNCTION T sum(T const& own) const {
    return own;
  }
  [[nodiscard]] INFALL_FUNCTION Real most(Real own) const { return own; }
};

/// A power of two of lanes, which take the bodies in turn. Slots past the last body repeat it, so
/// that they compute nothing harmful, and sums must leave them out.
template <int Slots>
struct Team {
  static constexpr int slots = Slots;
  int bodies;
  int width;
  int shift;  ///< The logarithm of `width`.
  Real place;

  Team() = default;
  INFALL_FUNCTION Team(int count, int lanes)
      : bodies(count),
        width(lanes),
        shift(intrinsics::population(lanes - 1)),
        place(doubles::by_lane([lanes](int lane) { return lane & (lanes - 1); })) {}

  [[nodiscard]] INFALL_FUNCTION int count() const { return bodies; }
  [[nodiscard]] INFALL_FUNCTION int slots_used() const {
    return Slots == 1 ? 1 : (bodies + width - 1) >> shift;
  }
  [[nodiscard]] INFALL_FUNCTION Real body(int slot) const {
    return min(place + slot * width, Real(bodies - 1));
  }
  [[nodiscard]] INFALL_FUNCTION Flag is_star(int slot) const { return place + slot == 0.0; }
  [[nodiscard]] INFALL_FUNCTION Flag is_planet(int slot) const {
    return exists(slot) && !is_star(slot);
  }
  [[nodiscard]] INFALL_FUNCTION Flag exists(int slot) const {
    return place < bodies - slot * width;
  }
  [[nodiscard]] INFALL_FUNCTION Flag leads() const { return place == 0.0; }

  template <class Visit>
  INFALL_FUNCTION void each(Visit const& visit, int first = 0) const {
    if constexpr (Slots == 1) {
      visit(0);
    } else {
      INFALL_NO_UNROLL
      for (int slot = first; slot < slots_used(); ++slot) visit(slot);
    }
  }
  template <class Visit>
  INFALL_FUNCTION void each_planet(Visit const& visit) const {
    each(visit, width == 1 ? 1 : 0);
  }
  template <class Visit>
  INFALL_FUNCTION void each_number(Visit const& visit) const {
    INFALL_NO_UNROLL
    for (int number = 1; number < bodies; ++number) visit(number);
  }
  template <int First, class Visit>
  INFALL_FUNCTION void each_pair(Visit const& visit) const {
    if constexpr (Slots > 1) {
      if (width == 1) {
        each([&](int k) { each([&](int other) { visit(k, Mate{other, other}); }, k + 1); }, First);
        return;
      }
    }
    each([&](int slot) {
      Real const own = body(slot);
      Flag const takes_part = own >= First;
      Real number = First;
      INFALL_NO_UNROLL
      for (int other = First; other < bodies; ++other, number = number + 1.0) {
        visit(slot, Peer{takes_part && !(own == number), takes_part && own < number,
                         Slots == 1 ? 0 : other >> shift, other, width});
      }
    });
  }

  template <class T>
  INFALL_FUNCTION T of_body(T const* array, int number) const {
    return from_place(array[Slots == 1 ? 0 : number >> shift], number & (width - 1));
  }
  template <class T>
  INFALL_FUNCTION void set_body(T* array, int number, std::type_identity_t<T> const& value) const {
    int const slot = Slots == 1 ? 0 : number >> shift;
    array[slot] = choose(body(slot) == Real(number), value, array[slot]);
  }
  template <class T, class Term, class Put>
  INFALL_FUNCTION T sum_over_planets(Term const& term, Put const& put) const {
    T total{};
    each_planet([&](int slot) {
      // Neighbouring runs of lanes trade their sums, which doubles their length.
      T run = choose(is_planet(slot), term(slot), T{});
      T before = total;
      Real first = place;
      INFALL_NO_UNROLL
      for (int step = 1; step < width; step *= 2) {
        T const other = each_part([&](Real x) { return doubles::across(x, step); }, run);
        Real const other_first = doubles::across(first, step);
        before = choose(other_first < first, before + other, before);
        run = run + other;
        first = min(first, other_first);
      }
      // The slots past the last body repeat it.
      if (width > 1)
        before = choose(exists(slot), before, from_place(before, (bodies - 1) & (width - 1)));
      put(slot, before);
      total = total + run;
    });
    return total;
  }
  template <class T>
  INFALL_FUNCTION T from_place(T const& own, int source) const {
    return each_part([&](Real x) { return doubles::from_place(x, source, width); }, own);
  }
  template <class T>
  INFALL_FUNCTION T sum(T own) const {
    INFALL_NO_UNROLL
    for (int step = 1; step < width; step *= 2) {
      own = each_part([&](Real x) { return x + doubles::across(x, step); }, own);
    }
    return own;
  }
  [[nodiscard]] INFALL_FUNCTION Real most(Real own) const {
    INFALL_NO_UNROLL
    for (int step = 1; step < width; step *= 2) own = max(own, doubles::across(own, step));
    // With a NaN, the lanes might disagree.
    return from_place(own, 0);
  }
};

/// Serves any number of bodies and any width, from arrays in memory.
using AnyCrew = Team<doubles::bodies_per_lane>;

template <class Crew>
inline constexpr bool is_general = std::is_same_v<Crew, AnyCrew>;

template <class Crew>
inline constexpr bool is_solo = std::is_same_v<Crew, Solo<Crew::slots>>;

/// 1 / |d|, or 0 for a pair that does not count.
template <class Other, class N>
INFALL_FUNCTION N inverse_distance(Other const& other, Triple<N> const& d) {
  return choose(other.counts, rsqrt(choose(other.counts, norm2(d), Real(1.0))), N{});
}

/// Whether it holds in any lane of the crew.
template <class Crew>
INFALL_FUNCTION Flag anywhere(Crew const& crew, Flag own) {
  return crew.sum(one_if(own)) > 0.0;
}

}  // namespace infall::ensemble
