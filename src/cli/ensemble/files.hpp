#pragma once

#include <list>
#include <string>

#include "io/file/output_lock.hpp"
#include "io/write.hpp"
#include "setup/ensemble/settings.hpp"

namespace infall::cli {

/// The files of an ensemble, which no other may write meanwhile. Every function is collective.
class EnsembleFiles {
 public:
  /// Refuses files that cannot be written, are in use, or would replace an input or each other.
  /// Refuses earlier results that may be neither resumed nor replaced.
  explicit EnsembleFiles(setup::EnsembleRunSettings const& settings);

  /// For an input that turns out to have events of its own, as bodies with radii do.
  void add_default_log(setup::EnsembleRunSettings const& settings);
  /// Refuses to replace a log where the checkpoint had none.
  void check_log_is_new() const;

  /// Whether there is a checkpoint to go on from.
  [[nodiscard]] bool is_resumed() const { return is_resumed_; }

  /// The entries that tell a checkpoint which --summary and --log are its own.
  [[nodiscard]] io::Provenance const& entries() const { return entries_; }
  /// Takes those out of a checkpoint's, and refuses to replace another summary or log.
  void check_entries(io::Provenance& recorded) const;

  // Empty: there is none.
  std::string systems;
  std::string summary;
  std::string log;
  std::string checkpoint;

 private:
  [[nodiscard]] std::string default_log() const;
  void check_earlier_files(setup::EnsembleRunSettings const& settings) const;

  io::Provenance entries_;
  bool is_resumed_ = false;
  std::list<io::OutputLock> locks_;  ///< On rank 0.
};

}  // namespace infall::cli
