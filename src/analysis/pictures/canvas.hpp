#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace infall::analysis {

/// Red, green and blue in sRGB, from 0 to 255.
using Colour = std::array<double, 3>;

/// In pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

/// A line through points in turn.
using Stroke = std::vector<Point>;

class Canvas {
 public:
  Canvas(int width, int height, Colour const& background);

  /// Does nothing outside the canvas.
  void paint(int x, int y, Colour const& colour, double opacity = 1);
  /// With a round pen and smooth edges.
  void draw(std::vector<Stroke> const& strokes, double thickness, Colour const& colour);
  [[nodiscard]] std::vector<std::byte> png() const;

 private:
  int width_;
  int height_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace infall::analysis
