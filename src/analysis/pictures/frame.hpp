#pragma once

#include <array>
#include <infall/particles.hpp>
#include <optional>

#include "core/ranks/communicator.hpp"

namespace infall::analysis {

/// The part of space that a picture shows. It is seen along the third axis, to any depth.
struct Frame {
  std::array<int, 2> axes{0, 1};  ///< Those that point right and up.
  std::array<int, 2> pixels{1024, 1024};
  std::array<double, 2> centre{};
  double width = 1;

  [[nodiscard]] double pixel_size() const { return width / pixels[0]; }
};

/// A range along each axis.
struct Extent {
  Vector3 low{};
  Vector3 high{};

  void include(Extent const& other);
};

/// What is worth showing of all ranks' particles: a periodic box, or else all but the outliers.
/// Unset if there are no particles.
std::optional<Extent> extent_to_show(Particles const& share, std::optional<Vector3> const& box,
                                     Communicator const& ranks);

/// Where all ranks' particles crowd most, by shrinking spheres (Power et al. 2003, MNRAS 338, 14).
Vector3 densest_place(Particles const& share, Communicator const& ranks);

/// Sets the frame's centre and width so that it just holds the extent.
void fit(Frame& frame, Extent const& extent);

/// Whether a frame shows the part of the extent that is in `fitted`, and not as a mere speck.
bool shows(Frame const& frame, Extent const& extent, Frame const& fitted);

}  // namespace infall::analysis
