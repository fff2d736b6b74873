#pragma once

#include <dirent.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "io/checkpoint/checkpoint.hpp"
#include "io/file/files_read.hpp"
#include "run/log.hpp"
#include "run/run_files.hpp"
#include "setup/settings.hpp"

namespace infall::runner {

/// The files of one run, which no other run may use meanwhile. All but the names are collective.
class RunFolder {
 public:
  /// Refuses a folder that cannot be written, is in use, or has an earlier run that may be neither
  /// resumed nor replaced, or another program's file under a name that the run needs. Changes
  /// nothing. The settings must outlive it.
  RunFolder(setup::RunSettings const& settings, Communicator const& ranks);

  [[nodiscard]] std::filesystem::path snapshot(std::uint64_t number) const;
  [[nodiscard]] std::filesystem::path spectrum(std::uint64_t number) const;
  [[nodiscard]] std::filesystem::path catalogue(std::uint64_t number) const;
  [[nodiscard]] std::filesystem::path diagnostics() const;
  [[nodiscard]] std::filesystem::path escapers() const;
  [[nodiscard]] std::filesystem::path mergers() const;
  [[nodiscard]] std::filesystem::path bound_mass() const;
  [[nodiscard]] std::filesystem::path checkpoint() const;

  /// With --resume, the newest sound checkpoint, if there is a run to resume. Its record also
  /// counts the snapshots that were finished after it.
  std::optional<io::Checkpoint> find_checkpoint(Log& log);
  /// Refuses another program's file under a name that the resumed run has yet to write.
  void check_room_to_go_on(io::RunRecord const& record) const;
  /// Creates the folder, and removes an earlier run's files, unless one of them is an input.
  void clear(io::Paths const& inputs);
  /// Removes what a killed run left half written, and sets a damaged checkpoint aside.
  void tidy() const;
  void write(io::Checkpoint const& state, std::function<void()> const& before_naming = {}) const;

 private:
  struct CloseFolder {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  void lock();
  [[nodiscard]] bool writes(RunFile::Kind kind) const;
  [[noreturn]] static void refuse_foreign(RunFile const& file);
  /// The files that a new run removes. Refuses if it may not start here.
  std::vector<RunFile> earlier_run(io::Paths const& inputs) const;
  void count_later_snapshots(io::RunRecord& record) const;

  setup::RunSettings const* settings_;
  Communicator ranks_;
  std::filesystem::path folder_;
  bool may_resume_;
  bool is_newest_damaged_ = false;
  /// Open on rank 0. Closing it frees the folder, also if the constructor refuses it.
  std::unique_ptr<DIR, CloseFolder> lock_;
};

}  // namespace infall::runner
