#pragma once

#include <future>
#include <optional>

#include "io/write.hpp"

namespace infall::runner {

/// Writes one snapshot at a time on another thread. All members but `is_pending` and
/// `wait_for_room` are collective.
class SnapshotWriter {
 public:
  explicit SnapshotWriter(Communicator const& ranks) : ranks_(ranks) {}

  /// None may be pending.
  void start(io::Destination const& destination, Snapshot snapshot);

  [[nodiscard]] bool is_pending() const { return file_.has_value(); }
  /// Whether one is pending, and `finish` would not have to wait for it.
  [[nodiscard]] bool is_written() const;
  /// Waits until this rank's part of any pending one has its room on the disk, so that a checkpoint
  /// cannot take that.
  void wait_for_room() const;
  /// Waits for the pending one, gives it its name, and returns that with its contents.
  std::pair<std::filesystem::path, Snapshot> finish();

 private:
  Communicator ranks_;
  std::filesystem::path path_;
  Snapshot snapshot_;
  std::optional<io::PendingSnapshot> file_;
  std::promise<void> handed_over_;
  std::future<void> handing_over_;
  std::future<void> writing_;  ///< Last, so that it is waited for before the others go.
};

}  // namespace infall::runner
