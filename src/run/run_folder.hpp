#pragma once

#include <dirent.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "io/checkpoint/checkpoint.hpp"
#include "run/log.hpp"
#include "setup/settings.hpp"

namespace infall::runner {

/// The files of one run, which no other run may use meanwhile. All but the names are collective.
class RunFolder {
 public:
  /// Refuses a folder that cannot be written, is in use, or has an earlier run that may be neither
  /// resumed nor replaced. Changes nothing.
  RunFolder(setup::RunSettings const& settings, Communicator const& ranks);

  [[nodiscard]] std::filesystem::path snapshot(std::uint64_t number) const;
  [[nodiscard]] std::filesystem::path diagnostics() const;
  [[nodiscard]] std::filesystem::path escapers() const;
  [[nodiscard]] std::filesystem::path checkpoint() const;

  /// With --resume, the newest sound checkpoint, if there is a run to resume. Its record also
  /// counts the snapshots that were finished after it.
  std::optional<io::Checkpoint> find_checkpoint(Log& log);
  /// Creates the folder, and removes an earlier run's files.
  void clear();
  /// Removes what a killed run left half written, and sets a damaged checkpoint aside.
  void tidy() const;
  void write(io::Checkpoint const& state) const;

 private:
  struct CloseFolder {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  void claim();
  void count_later_snapshots(io::RunRecord& record) const;

  Communicator ranks_;
  std::filesystem::path folder_;
  std::filesystem::path input_;
  bool may_overwrite_;
  bool may_resume_;
  bool is_newest_damaged_ = false;
  /// Open on rank 0. Closing it frees the folder, also if the constructor refuses it.
  std::unique_ptr<DIR, CloseFolder> lock_;
};

}  // namespace infall::runner
