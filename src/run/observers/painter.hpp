#pragma once

#include <filesystem>
#include <infall/snapshot.hpp>

#include "analysis/pictures/picture.hpp"
#include "setup/analysis_settings.hpp"

namespace infall::runner {

/// Draws snapshots with one frame and one colour scale, which suit those that it was shown first.
/// A snapshot that those would not show gets its own.
/// Every rank calls every member, with its share of the particles. A snapshot's box is periodic.
class Painter {
 public:
  /// Refuses bad settings.
  Painter(setup::PlotSettings const& settings, Communicator const& ranks);

  /// Widens the frame, unless the settings fix it.
  void include_in_frame(Snapshot const& share);
  /// Once the frame is settled.
  [[nodiscard]] std::vector<double> project(Snapshot const& share) const;
  /// Widens the colour scale, unless the settings fix it.
  void include_in_scale(std::vector<double> const& densities);
  void add_headroom();

  /// Rank 0 writes the file.
  void draw(Snapshot const& share, std::filesystem::path const& path);
  /// Likewise, with the densities that `project` gave, which the frame and the scale include.
  void draw(std::vector<double> const& densities, Snapshot const& share,
            std::filesystem::path const& path);

  [[nodiscard]] analysis::Frame const& frame() const { return frame_; }
  /// That of the last picture, in the colour bar's units.
  [[nodiscard]] analysis::ColourScale const& shown_scale() const { return shown_; }

 private:
  /// With --follow, about the densest part.
  [[nodiscard]] std::optional<analysis::Extent> extent_of(Snapshot const& share) const;
  /// With --follow, moves a frame from about the origin to the densest part.
  [[nodiscard]] analysis::Frame placed(analysis::Frame frame, Snapshot const& share) const;
  [[nodiscard]] analysis::Frame frame_for(analysis::Extent shown, Snapshot const& share) const;
  [[nodiscard]] analysis::Frame frame_showing(Snapshot const& share) const;
  [[nodiscard]] std::vector<double> project(Snapshot const& share,
                                            analysis::Frame const& frame) const;
  void write(std::vector<double> const& densities, analysis::Frame const& frame,
             analysis::ColourScale scale, Snapshot const& share, std::filesystem::path const& path);

  setup::PlotSettings settings_;
  Communicator ranks_;
  analysis::Frame frame_;
  std::optional<analysis::Extent> extent_;
  std::optional<analysis::ColourScale> scale_;  ///< In the particles' units.
  analysis::ColourScale shown_;                 ///< In the colour bar's.
};

}  // namespace infall::runner
