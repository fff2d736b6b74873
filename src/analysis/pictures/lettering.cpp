#include "analysis/pictures/lettering.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <sstream>

namespace infall::analysis {
namespace {

/// Digits are 10 high and small letters 7, with y upwards. In a path, "M x y" starts a stroke and
/// "L x y" continues it. "A x y a b from to" continues it along an ellipse with that centre and
/// those half axes, between two angles in degrees, and "N" lifts the pen before one.
struct Glyph {
  double width;
  char const* path;
};

Glyph const& glyph_of(char character) {
  static std::map<char, Glyph> const glyphs{
      {' ', {1.6, ""}},
      {'0', {6, "N A 3 6.2 3 3.8 0 180 A 3 3.8 3 3.8 180 360 L 6 6.2"}},
      {'1', {5, "M .8 8 L 3.6 10 L 3.6 0"}},
      {'2', {6, "N A 3 7.3 2.8 2.7 165 -38 L .1 0 L 6 0"}},
      {'3', {6, "N A 2.9 7.65 2.7 2.35 160 -95 A 2.9 2.65 3.1 2.65 95 -160"}},
      {'4', {6.4, "M 4.9 0 L 4.9 10 L 0 2.7 L 6.5 2.7"}},
      {'5', {6, "M 5.5 10 L 1 10 A 2.8 3.2 3.2 3.2 135 -150"}},
      {'6', {6, "N A 4 4.4 4 5.6 68 180 A 3 3.1 3 3.1 180 540"}},
      {'7', {6, "M 0 10 L 6 10 L 1.9 0"}},
      {'8', {6, "N A 3 7.65 2.6 2.35 0 360 N A 3 2.65 3 2.65 0 360"}},
      {'9', {6, "N A 2 5.6 4 5.6 248 360 A 3 6.9 3 3.1 0 360"}},
      {'.', {.6, "N A .3 .25 .25 .25 0 360"}},
      {'-', {4.5, "M 0 4.4 L 4.5 4.4"}},
      {'+', {6, "M 0 4.4 L 6 4.4 M 3 1.4 L 3 7.4"}},
      {'*', {4, "M 0 2.4 L 4 6.4 M 0 6.4 L 4 2.4"}},
      {'=', {6, "M 0 2.8 L 6 2.8 M 0 6 L 6 6"}},
      {'/', {3.6, "M 0 -1.5 L 3.6 10.3"}},
      {'@', {6, "N A 3 .8 3 3 0 360 N A 3 .8 .2 .2 0 360"}},
      {'G', {8.6, "N A 4.6 5 4.6 5 45 325 L 8.4 4.6 L 5 4.6"}},
      {'M', {8.6, "M 0 0 L 0 10 L 4.3 1.5 L 8.6 10 L 8.6 0"}},
      {'a', {6, "N A 3 3.5 3 3.5 0 360 M 6 7 L 6 0"}},
      {'c', {5.3, "N A 3.1 3.5 3.1 3.5 45 315"}},
      {'d', {6, "N A 3 3.5 3 3.5 0 360 M 6 10.5 L 6 0"}},
      {'e', {6, "M 0 3.6 A 3.05 3.5 3.05 3.5 2 318"}},
      {'f', {3.4, "M 1.3 0 A 3.2 8.5 1.9 2 180 70 M -.3 7 L 3.6 7"}},
      {'g', {6, "N A 3 3.5 3 3.5 0 360 M 6 7 A 3 -.5 3 2.6 0 -145"}},
      {'h', {5.4, "M 0 10.5 L 0 0 N A 2.7 4.3 2.7 2.7 180 0 L 5.4 0"}},
      {'i', {.4, "M .2 0 L .2 7 N A .2 9.9 .2 .2 0 360"}},
      {'k', {4.8, "M 0 10.5 L 0 0 M 4.6 7 L 0 2.8 M 1.5 4.1 L 5 0"}},
      {'m',
       {9.2, "M 0 7 L 0 0 N A 2.3 4.6 2.3 2.4 180 0 L 4.6 0 N A 6.9 4.6 2.3 2.4 180 0 L 9.2 0"}},
      {'n', {5.4, "M 0 7 L 0 0 N A 2.7 4.3 2.7 2.7 180 0 L 5.4 0"}},
      {'p', {6, "N A 3 3.5 3 3.5 0 360 M 0 7 L 0 -3.1"}},
      {'r', {3, "M 0 7 L 0 0 N A 2.9 4 2.9 3 180 80"}},
      {'s', {4.8, "N A 2.4 5.3 2.2 1.7 25 255 A 2.4 1.8 2.4 1.8 75 -160"}},
      {'t', {3.6, "M 1.2 9.2 A 3 1.8 1.8 1.8 180 292 M -.3 7 L 3.6 7"}},
      {'u', {5.4, "M 0 7 A 2.7 2.7 2.7 2.7 180 360 M 5.4 7 L 5.4 0"}},
      {'y', {5.6, "M 0 7 L 2.9 0 M 5.7 7 L 1.7 -3 L .4 -3"}},
      {'z', {5.2, "M .2 7 L 5.2 7 L 0 0 L 5.3 0"}},
  };
  return glyphs.at(character);
}

void trace(Glyph const& glyph, Point const& origin, double scale, std::vector<Stroke>& strokes) {
  auto const add = [&](double x, double y) {
    strokes.back().push_back({origin.x + scale * x, origin.y - scale * y});
  };
  std::istringstream path(glyph.path);
  path.imbue(std::locale::classic());
  for (char command = 0; path >> command;) {
    if (command == 'M' || command == 'N') strokes.emplace_back();
    if (command == 'N') continue;
    double x = 0;
    double y = 0;
    path >> x >> y;
    if (command != 'A') {
      add(x, y);
      continue;
    }
    std::array<double, 4> arc{};
    for (double& number : arc) path >> number;
    auto const [half_width, half_height, from, to] = arc;
    constexpr int steps = 32;
    for (int step = 0; step <= steps; ++step) {
      double const angle = (from + (to - from) * step / steps) * std::numbers::pi / 180;
      add(x + half_width * std::cos(angle), y + half_height * std::sin(angle));
    }
  }
}

}  // namespace

std::vector<Stroke> letter(std::string_view text, Point anchor, double size, double align) {
  constexpr double spacing = 2.3;
  std::vector<Stroke> strokes;
  double width = 0;
  bool is_raised = false;
  for (char const character : text) {
    if (character == '{' || character == '}') {
      is_raised = character == '{';
      continue;
    }
    Glyph const& glyph = glyph_of(character);
    double const scale = size / 10 * (is_raised ? 0.68 : 1);
    if (width > 0) width += spacing * scale;
    trace(glyph, {anchor.x + width, anchor.y - (is_raised ? 0.55 * size : 0)}, scale, strokes);
    width += glyph.width * scale;
  }
  for (Stroke& stroke : strokes) {
    for (Point& point : stroke) point.x -= align * width;
  }
  return strokes;
}

}  // namespace infall::analysis
