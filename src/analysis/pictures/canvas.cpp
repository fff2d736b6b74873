#include "analysis/pictures/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>
#include <map>
#include <string>

namespace infall::analysis {
namespace {

double distance_to_segment(Point const& point, Point const& from, Point const& to) {
  Point const along{to.x - from.x, to.y - from.y};
  Point const offset{point.x - from.x, point.y - from.y};
  double const square = along.x * along.x + along.y * along.y;
  double const share =
      square > 0 ? std::clamp((offset.x * along.x + offset.y * along.y) / square, 0.0, 1.0) : 0;
  return std::hypot(offset.x - share * along.x, offset.y - share * along.y);
}

}  // namespace

Canvas::Canvas(int width, int height, Colour const& background)
    : width_(width), height_(height), bytes_(std::size_t{3} * width * height) {
  for (std::size_t k = 0; k < bytes_.size(); ++k) {
    bytes_[k] = static_cast<std::uint8_t>(background[k % 3]);
  }
}

void Canvas::paint(int x, int y, Colour const& colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  for (int channel = 0; channel < 3; ++channel) {
    std::uint8_t& byte = bytes_[3 * (static_cast<std::size_t>(y) * width_ + x) + channel];
    double const mixed = byte + opacity * (colour[channel] - byte);
    byte = static_cast<std::uint8_t>(std::lrint(std::clamp(mixed, 0.0, 255.0)));
  }
}

void Canvas::draw(std::vector<Stroke> const& strokes, double thickness, Colour const& colour) {
  // Gathered first, so that a pixel where segments meet is not painted twice.
  std::map<std::pair<int, int>, double> coverage;
  double const reach = thickness / 2 + 0.5;
  auto const span = [&](double a, double b) {
    return std::pair<int, int>(std::floor(std::min(a, b) - reach), std::max(a, b) + reach);
  };
  for (Stroke const& stroke : strokes) {
    for (std::size_t k = 1; k < stroke.size(); ++k) {
      auto const [left, right] = span(stroke[k - 1].x, stroke[k].x);
      auto const [top, bottom] = span(stroke[k - 1].y, stroke[k].y);
      for (int y = top; y <= bottom; ++y) {
        for (int x = left; x <= right; ++x) {
          double const depth =
              reach - distance_to_segment({x + 0.5, y + 0.5}, stroke[k - 1], stroke[k]);
          if (depth > 0) coverage[{x, y}] = std::max(coverage[{x, y}], std::min(depth, 1.0));
        }
      }
    }
  }
  for (auto const& [pixel, opacity] : coverage) paint(pixel.first, pixel.second, colour, opacity);
}

std::vector<std::byte> Canvas::png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> file(size);
  if (png_image_write_to_memory(&image, file.data(), &size, 0, bytes_.data(), 0, nullptr) == 0) {
    throw Error(std::string("cannot encode the picture: ") + image.message);
  }
  file.resize(size);
  return file;
}

}  // namespace infall::analysis
