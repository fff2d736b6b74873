#include "run/snapshot_writer.hpp"

namespace infall::runner {

void SnapshotWriter::start(io::Destination const& destination, Snapshot snapshot) {
  path_ = destination.path;
  snapshot_ = std::move(snapshot);
  file_.emplace(destination, snapshot_, ranks_);
  handed_over_ = {};
  handing_over_ = handed_over_.get_future();
  auto const write = [this] {
    file_->write();
    handed_over_.set_value();
    file_->sync();
  };
  writing_ = std::async(std::launch::async | std::launch::deferred, write);
  // A system with no thread to spare leaves it to this one.
  if (writing_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) writing_.wait();
}

void SnapshotWriter::wait_for_room() const {
  if (is_pending()) handing_over_.wait();
}

bool SnapshotWriter::is_written() const {
  if (!is_pending()) return false;
  bool const is_busy = writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  return !ranks_.any(is_busy);
}

std::pair<std::filesystem::path, Snapshot> SnapshotWriter::finish() {
  writing_.get();
  try {
    file_->commit();
  } catch (...) {
    file_.reset();
    throw;
  }
  file_.reset();
  return {path_, std::exchange(snapshot_, {})};
}

}  // namespace infall::runner
