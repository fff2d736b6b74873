#pragma once

#include <infall/run.hpp>
#include <optional>

#include "run/observers/step_table.hpp"
#include "run/run_folder.hpp"

namespace infall::runner {

/// Writes mergers.csv, from the first merger on.
class MergerTable : public RunObserver {
 public:
  /// Collective. Keeps the rows up to `last_step`.
  MergerTable(RunFolder const& folder, std::optional<std::uint64_t> last_step,
              Communicator const& ranks);

  void after_step(Simulation const& simulation, bool is_snapshot_time) override;
  void before_checkpoint() override;

 private:
  std::filesystem::path path_;
  Communicator ranks_;
  std::optional<StepTable> table_;  ///< On rank 0.
};

}  // namespace infall::runner
