#include "analysis/pictures/picture.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "analysis/pictures/lettering.hpp"

namespace infall::analysis {
namespace {

constexpr Colour strip_colour{10, 11, 20};
constexpr Colour bright_ink{232, 234, 242};
constexpr Colour dim_ink{160, 166, 188};

/// The strip under the map. Its layout is in hundredths of the picture's width.
class Strip {
 public:
  static int height(int width) { return 2 * static_cast<int>(std::lround(0.04 * width)); }

  Strip(Canvas& canvas, Frame const& frame)
      : canvas_(&canvas), top_(frame.pixels[1]), unit_(frame.pixels[0] / 100.0) {}

  void add_time(std::string const& label) const { write(label, 3, 5, 2, 0, bright_ink); }

  void add_scale_bar(double width, ShownUnit const& unit) const {
    double const longest = 0.22 * width * unit.per_own;
    double const decade = std::pow(10, std::floor(std::log10(longest)));
    double const length = decade * (longest >= 5 * decade ? 5 : longest >= 2 * decade ? 2 : 1);
    double const half = 50 * length / (width * unit.per_own);
    constexpr double middle = 43;
    canvas_->draw({{crisp(middle - half, 4.2), crisp(middle - half, 4.9), crisp(middle + half, 4.9),
                    crisp(middle + half, 4.2)}},
                  0.16 * unit_, bright_ink);
    write(number(length) + (unit.name.empty() ? "" : " " + unit.name), middle, 3.7, 1.35, 0.5,
          bright_ink);
  }

  void add_colour_bar(ColourScale const& scale, ShownUnit const& unit) const {
    constexpr double left = 61;
    constexpr double length = 35;
    Point const from = crisp(left, 3.1);
    Point const to = crisp(left + length, 4.3);
    for (int x = from.x; x < to.x; ++x) {
      for (int y = from.y; y < to.y; ++y) {
        canvas_->paint(x, y, colour_at((x + 0.5 - from.x) / (to.x - from.x)));
      }
    }
    canvas_->draw({{from, {to.x, from.y}, to, {from.x, to.y}, from}}, 0.04 * unit_, dim_ink);
    write("surface density" + (unit.name.empty() ? "" : "   " + unit.name), left, 2.3, 1.15, 0,
          dim_ink);

    ColourScale const shown{scale.low * unit.per_own, scale.high * unit.per_own};
    for (auto const& [value, label] : ticks(shown)) {
      double const x = left + length * shown.level(value);
      canvas_->draw({{crisp(x, 4.3), crisp(x, 4.8)}}, 0.1 * unit_, dim_ink);
      write(label, x, 6.7, 1.15, 0.5, bright_ink);
    }
  }

 private:
  static std::string number(double value) {
    if (value > 0.0009 && value < 9999) return fmt::format("{:.4g}", value);
    std::string const text = fmt::format("{:.2e}", value);
    std::size_t const mark = text.find('e');
    double const mantissa = std::stod(text.substr(0, mark));
    int const exponent = std::stoi(text.substr(mark + 1));
    return fmt::format("{}10{{{}}}", mantissa == 1 ? "" : fmt::format("{:g}*", mantissa), exponent);
  }

  /// Powers of ten, with steps between them on a short scale; failing those, its ends.
  static std::vector<std::pair<double, std::string>> ticks(ColourScale const& scale) {
    double const decades = std::log10(scale.high) - std::log10(scale.low);
    int const stride = static_cast<int>(decades / 7) + 1;
    std::vector<std::pair<double, std::string>> found;
    for (int power = std::floor(std::log10(scale.low)); power <= std::log10(scale.high); ++power) {
      for (int const digit : {1, 2, 3, 5, 7}) {
        if (decades > 1 && (digit == 3 || digit == 7)) continue;
        double const value = digit * std::pow(10.0, power);
        if (value < scale.low || value > scale.high) continue;
        if (decades < 2) {
          found.emplace_back(value, number(value));
        } else if (digit == 1 && power % stride == 0) {
          found.emplace_back(value, fmt::format("10{{{}}}", power));
        }
      }
    }
    if (found.size() > 1) return found;
    return {{scale.low, number(scale.low)}, {scale.high, number(scale.high)}};
  }

  /// The centre of a pixel, so that thin lines are sharp.
  [[nodiscard]] Point crisp(double x, double y) const {
    return {std::floor(x * unit_) + 0.5, top_ + std::floor(y * unit_) + 0.5};
  }

  void write(std::string const& text, double x, double y, double size, double align,
             Colour const& ink) const {
    canvas_->draw(letter(text, crisp(x, y), size * unit_, align), 0.105 * size * unit_, ink);
  }

  Canvas* canvas_;
  int top_;
  double unit_;
};

}  // namespace

Canvas compose(std::vector<double> const& densities, Frame const& frame, ColourScale const& scale,
               Legend const& legend) {
  auto const [columns, rows] = frame.pixels;
  Canvas canvas(columns, rows + Strip::height(columns), strip_colour);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      double const density = densities[static_cast<std::size_t>(row) * columns + column];
      canvas.paint(column, rows - 1 - row, colour_at(scale.level(density)));
    }
  }
  Strip const strip(canvas, frame);
  strip.add_time(legend.time);
  strip.add_scale_bar(frame.width, legend.length);
  strip.add_colour_bar(scale, legend.density);
  return canvas;
}

bool is_own_picture(std::filesystem::path const& path) {
  constexpr png_uint_32 longest_side = 10000;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) return false;
  if (image.format != PNG_FORMAT_RGB || std::max(image.width, image.height) > longest_side) {
    png_image_free(&image);
    return false;
  }
  std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0) return false;
  return std::all_of(pixels.end() - image.width, pixels.end(),
                     [](auto const& pixel) { return std::ranges::equal(pixel, strip_colour); });
}

}  // namespace infall::analysis
