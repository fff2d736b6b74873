#include "analysis/pictures/colour_scale.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace infall::analysis {
namespace {

constexpr double least_contrast = 3;
constexpr double most_contrast = 1e6;
constexpr double contrast_of_a_run = 1e3;
/// The share of a map's mass, in its faintest pixels, that has no say in the scale.
constexpr double unseen_mass = 0.005;
/// The scale starts up to this far below the rest, since its first colours are too dark to tell
/// apart.
constexpr double dark_margin = 2.5;
// How far a shared scale may be from a map's own.
constexpr double most_darkening = 5;
constexpr double most_saturation = 30;
constexpr double least_peak_level = 0.3;

}  // namespace

Colour colour_at(double level) {
  static constexpr std::array<Colour, 9> stops{{{3, 4, 12},
                                                {11, 16, 46},
                                                {27, 35, 98},
                                                {72, 52, 142},
                                                {142, 66, 150},
                                                {213, 92, 116},
                                                {248, 146, 84},
                                                {254, 208, 124},
                                                {255, 253, 238}}};
  constexpr int last = stops.size() - 1;
  int const stop = std::min(static_cast<int>(level * last), last - 1);
  double const t = level * last - stop;
  Colour colour;
  // A Catmull-Rom spline: the eye sees the corners of straight pieces as contours.
  for (int channel = 0; channel < 3; ++channel) {
    double const from = stops[stop][channel];
    double const to = stops[stop + 1][channel];
    double const rise = to - from;
    double const first_slope = stop > 0 ? (to - stops[stop - 1][channel]) / 2 : rise;
    double const last_slope = stop + 1 < last ? (stops[stop + 2][channel] - from) / 2 : rise;
    colour[channel] =
        from + t * rise + t * (1 - t) * ((1 - t) * (first_slope - rise) - t * (last_slope - rise));
  }
  return colour;
}

std::optional<ColourScale> ColourScale::fitting(std::vector<double> values) {
  std::erase(values, 0.0);
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  long double unseen = unseen_mass * std::accumulate(values.begin(), values.end(), 0.0L);
  auto faintest = values.begin();
  for (; *faintest < unseen; ++faintest) unseen -= *faintest;
  double const peak = values.back();
  double const margin = std::min(dark_margin, std::pow(peak / *faintest, 0.25));
  double const low = std::max(*faintest / margin, peak / most_contrast);
  // A nearly even map lies in the middle of the scale.
  double const stretch = std::sqrt(std::max(least_contrast * (low / peak), 1.0));
  return ColourScale{low / stretch, peak * stretch};
}

void ColourScale::include(ColourScale const& other) {
  high = std::max(high, other.high);
  low = std::max(std::min(low, other.low), high / most_contrast);
}

ColourScale ColourScale::with_headroom() const {
  // Peaks grow faster than voids deepen.
  double const step = std::cbrt(std::max(contrast_of_a_run * (low / high), 1.0));
  return {low / step, high * step * step};
}

bool ColourScale::shows(ColourScale const& fitted) const {
  return low <= most_darkening * fitted.low && fitted.high <= most_saturation * high &&
         level(fitted.high) >= least_peak_level;
}

double ColourScale::level(double value) const {
  if (value <= low) return 0;
  if (value >= high) return 1;
  return (std::log(value) - std::log(low)) / (std::log(high) - std::log(low));
}

}  // namespace infall::analysis
