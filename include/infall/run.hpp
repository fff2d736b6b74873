#pragma once

#include <cstdint>
#include <filesystem>
#include <infall/ranks.hpp>
#include <infall/simulation.hpp>
#include <infall/snapshot.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace infall {

/// The options of `infall run`, each by its name and with the text that would follow its flag, as
/// in
/// {{"input", "galaxy.hdf5"}, {"t-end", "10"}, {"resume", "true"}}.
using RunOptions = std::vector<std::pair<std::string, std::string>>;

/// Is shown a run as it goes, on every rank, and so may call collective members. What it throws
/// ends the run, and must be thrown on all ranks or none.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// After each big step, and at the start unless the run goes on from a checkpoint.
  virtual void after_step(Simulation const& /*simulation*/, bool /*is_snapshot_time*/) {}
  /// At each snapshot time that no earlier job has dealt with, whether or not snapshots are
  /// written. `number` is that in the snapshot's name.
  virtual void at_output(Simulation const& /*simulation*/, std::uint64_t /*number*/) {}
  /// Once a snapshot is whole on the disk, by when the simulation may be some steps further.
  virtual void after_snapshot(Snapshot const& /*share*/, std::filesystem::path const& /*path*/) {}
  /// The time to put output on the disk, since a resumed run does not repeat the steps so far.
  virtual void before_checkpoint() {}
};

/// How a run behaves towards the program that calls it. None of this changes a result.
struct RunControl {
  /// Whether rank 0 writes the settings, the notes and the progress to standard error.
  bool shows_progress = false;
  /// Whether SIGTERM, SIGINT and SIGUSR1 checkpoint and stop the run. The program's own handlers
  /// are put back when it returns.
  bool stops_on_signals = false;
  /// Borrowed for the call.
  std::vector<RunObserver*> observers{};
};

/// What one job of a run took. The phases are times by the clock that add up to `seconds`, so work
/// in the background counts only for as long as the run had to wait for it.
struct RunCost {
  double seconds = 0;
  double device_start = 0;
  double reading = 0;  ///< The input or the checkpoint.
  double setup = 0;    ///< Checks, the copy to the device, and the first forces.
  double steps = 0;    ///< With their diagnostics.
  double snapshots = 0;
  double checkpoints = 0;
  double analysis = 0;    ///< What "analyse" asks for, with its writing.
  PhaseSeconds solver{};  ///< Parts of `steps`.

  std::uint64_t peak_device_bytes = 0;  ///< On the rank that needed most.
  double peak_bytes_per_particle = 0;   ///< Of all ranks together.
};

struct RunResult {
  Simulation simulation;  ///< As the run left it.
  std::filesystem::path folder;
  /// "--wall-time", "SIGTERM", "SIGINT" or "SIGUSR1". Empty if the run reached its end.
  std::string stop_cause{};
  std::optional<ErrorPercentiles> check{};  ///< With the option "check", if it did.
  std::vector<std::string> notes{};         ///< What was assumed, and any warnings.
  RunCost cost{};                           ///< The times are this rank's, and leave out `check`.

  /// If not, the same call with "resume" goes on.
  [[nodiscard]] bool is_finished() const { return stop_cause.empty(); }
};

/// Evolves a system as `infall run` does, writing snapshots, diagnostics and checkpoints into a
/// folder. Every rank calls it.
RunResult run(RunOptions const& options, RunControl const& control = {},
              Communicator const& ranks = Ranks());
/// Likewise from particles in memory, in place of "input". Each rank gives its own.
RunResult run(Snapshot start, RunOptions const& options, RunControl const& control = {},
              Communicator const& ranks = Ranks());

}  // namespace infall
