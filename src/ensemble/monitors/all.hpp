#pragma once

// A monitor is a struct in a file of its own, listed below. It has:
//   kind, status  what it logs, and what it stops a system with
//   asked         its response and its limit, from the options
//   watch         calls report(where, body, other, distance^2, speed^2) for a condition that became
//                 true in a step. It keeps no state: the step's start says what held before.

#include <algorithm>

#include "ensemble/monitors/collision.hpp"
#include "ensemble/monitors/crossing.hpp"
#include "ensemble/monitors/ejection.hpp"
#include "ensemble/monitors/encounter.hpp"

namespace infall::ensemble {

template <class... Monitor>
struct MonitorList {
  Watch watches[sizeof...(Monitor)];

  template <class Unwanted>
  void ignore() {
    Watch* watch = watches;
    ((watch->response = std::is_same_v<Monitor, Unwanted> ? Response::ignore : watch->response,
      ++watch),
     ...);
  }
  [[nodiscard]] bool is_any_in_use() const {
    return std::any_of(std::begin(watches), std::end(watches),
                       [](Watch const& watch) { return watch.response != Response::ignore; });
  }

  static MonitorList asked(EnsembleOptions const& options) {
    return {{Monitor::asked(options)...}};
  }

  /// Calls `visit(monitor, watch)` for those that are in use.
  template <class Visit>
  INFALL_FUNCTION void each(Visit const& visit) const {
    Watch const* watch = watches;
    ((watch->response != Response::ignore ? visit(Monitor{}, *watch) : void(), ++watch), ...);
  }
};

/// Of two that stop a system in one step, the later gives the status.
using Monitors = MonitorList<Crossing, Ejection, Encounter, Collision>;

}  // namespace infall::ensemble
