#pragma once

#include <filesystem>
#include <infall/unit_system.hpp>
#include <string>

#include "analysis/pictures/colour_scale.hpp"
#include "analysis/pictures/frame.hpp"

namespace infall::analysis {

/// A unit that a picture's labels use.
struct ShownUnit {
  std::string name{};  ///< Empty for the particles' own unit.
  double per_own = 1;  ///< How many of it make one of the particles' own.
};

struct Legend {
  std::string time;
  ShownUnit length{};
  ShownUnit density{};
};

/// What a snapshot says about its time and units.
struct Epoch {
  double time = 0;
  bool cosmological = false;
  bool over_h = false;  ///< Whether lengths and masses are over h.
  std::optional<UnitSystem> units{};
};

/// In the units that astronomers would use at the frame's scale, if the particles' own are known.
Legend legend_for(Epoch const& epoch, Frame const& frame);

/// A map of surface density, as `project` gives it, above a strip with the time, a scale bar and a
/// colour bar.
Canvas compose(std::vector<double> const& densities, Frame const& frame, ColourScale const& scale,
               Legend const& legend);

/// Whether a file is a PNG that ends in that strip.
bool is_own_picture(std::filesystem::path const& path);

}  // namespace infall::analysis
