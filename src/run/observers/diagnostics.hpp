#pragma once

#include <infall/run.hpp>
#include <optional>

#include "run/observers/step_table.hpp"
#include "run/run_folder.hpp"

namespace infall::runner {

/// Writes a run's tables: diagnostics.csv, and escapers.csv if particles can escape.
class DiagnosticTables : public RunObserver {
 public:
  /// Collective. `steps` is about how many the whole run has. Keeps the rows up to `last_step`.
  DiagnosticTables(setup::RunSettings const& settings, RunFolder const& folder, double steps,
                   std::optional<std::uint64_t> last_step, Communicator const& ranks);

  void after_step(Simulation const& simulation, bool is_snapshot_time) override;
  void before_checkpoint() override;

 private:
  setup::RunSettings const* settings_;
  Communicator ranks_;
  std::uint64_t row_stride_;
  // On rank 0.
  std::optional<StepTable> diagnostics_;
  std::optional<StepTable> escapers_;
};

}  // namespace infall::runner
