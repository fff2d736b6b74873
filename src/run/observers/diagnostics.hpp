#pragma once

#include <infall/run.hpp>
#include <optional>

#include "run/observers/step_table.hpp"
#include "run/observers/structure_columns.hpp"
#include "run/run_folder.hpp"

namespace infall::runner {

/// Writes a run's tables: diagnostics.csv, and escapers.csv if particles can escape.
class DiagnosticTables : public RunObserver {
 public:
  /// Collective. `start_time` is that of the whole run. Keeps the rows up to `last_step`.
  DiagnosticTables(setup::RunSettings const& settings, RunFolder const& folder,
                   Simulation const& simulation, double start_time,
                   std::optional<std::uint64_t> last_step, Communicator const& ranks);

  void after_step(Simulation const& simulation, bool is_snapshot_time) override;
  void before_checkpoint() override;

 private:
  setup::RunSettings const* settings_;
  Communicator ranks_;
  std::uint64_t row_stride_ = 1;
  std::optional<StructureColumns> structure_;
  // On rank 0.
  std::optional<StepTable> diagnostics_;
  std::optional<StepTable> escapers_;
};

}  // namespace infall::runner
