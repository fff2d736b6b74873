#pragma once

#include <string_view>

#include "analysis/pictures/canvas.hpp"

namespace infall::analysis {

/// The strokes of a line of text whose digits are `size` high. `anchor` is on its baseline, at the
/// share `align` of its width. Braces raise what they hold to an exponent, * is a times sign and @
/// the Sun's. There are only the characters that the pictures' labels use.
std::vector<Stroke> letter(std::string_view text, Point anchor, double size, double align);

}  // namespace infall::analysis
