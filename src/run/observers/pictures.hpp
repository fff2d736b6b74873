#pragma once

#include <infall/run.hpp>

#include "run/observers/painter.hpp"

namespace infall::runner {

/// Draws each snapshot as a PNG file of the same stem, framed and scaled by the run's first for as
/// long as that shows the system.
class Pictures : public RunObserver {
 public:
  Pictures(std::filesystem::path first_snapshot, setup::ViewSettings const& view,
           Communicator const& ranks);

  void after_snapshot(Snapshot const& share, std::filesystem::path const& path) override;

 private:
  void settle_view(Snapshot const& share, std::filesystem::path const& path);

  std::filesystem::path first_snapshot_;
  Communicator ranks_;
  Painter painter_;
  bool is_settled_ = false;
};

}  // namespace infall::runner
