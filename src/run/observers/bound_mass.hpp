#pragma once

#include <infall/run.hpp>
#include <optional>

#include "run/observers/step_table.hpp"
#include "run/run_loop.hpp"

namespace infall::runner {

/// Writes bound_mass.csv, with a row for the system's bound part at each snapshot time.
class BoundMassTable : public RunObserver {
 public:
  /// Collective. Keeps the rows up to `last_step`.
  BoundMassTable(RunContext const& context, std::optional<std::uint64_t> last_step);

  void after_step(Simulation const& simulation, bool is_snapshot_time) override;
  void before_checkpoint() override;

 private:
  RunContext context_;
  std::optional<StepTable> table_;  ///< On rank 0.
};

}  // namespace infall::runner
