#pragma once

#include <infall/simulation.hpp>
#include <string>

#include "core/ranks/communicator.hpp"

namespace infall::runner {

/// The columns of diagnostics.csv with a cluster's radii and binaries, each after a comma. They
/// cost as much as many steps, so only some rows have them.
class StructureColumns {
 public:
  StructureColumns(double interval, double start_time, double time);

  /// Whether the step that has ended at `time` reached a further whole number of intervals from the
  /// start. It must see every step.
  bool falls_due(double time);

  static std::string header();
  /// Collective. Only rank 0 gets the values.
  static std::string measured(Simulation const& simulation, Communicator const& ranks);
  static std::string blank();

 private:
  double interval_;
  double start_time_;
  double intervals_ = 0;
};

}  // namespace infall::runner
