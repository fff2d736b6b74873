#include "run/observers/painter.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/pictures/projection.hpp"
#include "io/file/output_file.hpp"
#include "io/ranks.hpp"
#include "io/refuse.hpp"

namespace infall::runner {
namespace {

constexpr int least_pixels = 256;
constexpr int most_pixels = 8192;

bool are_whole_numbers(std::vector<double> const& values, double least, double most) {
  return std::ranges::all_of(values, [&](double value) {
    return value >= least && value <= most && std::floor(value) == value;
  });
}

void check_picture_settings(setup::PlotSettings const& settings) {
  setup::checked_neighbours(settings.neighbours);
  if (settings.pixels.size() > 2 ||
      !are_whole_numbers(settings.pixels, least_pixels, most_pixels)) {
    io::refuse("--pixels is one or two whole numbers from {} to {}, as in 1600,900", least_pixels,
               most_pixels);
  }
  if (!settings.view_centre.empty() && settings.view_centre.size() != 3) {
    io::refuse("--centre needs three coordinates, as in 0,0,0");
  }
  if (settings.follows && !settings.view_centre.empty()) {
    io::refuse("--follow and --centre both place the picture; keep one");
  }
  if (double const width = settings.view_width.value_or(1); width < 1e-90 || width > 1e90) {
    io::refuse("--width must be from 1e-90 to 1e90");
  }
  std::vector<double> const& range = settings.colour_range;
  if (!range.empty() && (range.size() != 2 || range[0] <= 0 || range[1] < 1.001 * range[0])) {
    io::refuse("--range is a positive surface density and then a higher one, as in 1e-4,1");
  }
  if (!are_whole_numbers(settings.shown_types, 0, 255)) {
    io::refuse("--types needs whole numbers from 0 to 255, as in 2,3");
  }
}

}  // namespace

Painter::Painter(setup::PlotSettings const& settings, Communicator const& ranks)
    : settings_(settings), ranks_(ranks) {
  check_picture_settings(settings);
  if (settings.view) {
    std::string const axes = io::name_of(*settings.view);
    frame_.axes = {axes[0] - 'x', axes[1] - 'x'};
  }
  if (!settings.pixels.empty()) {
    frame_.pixels = {static_cast<int>(settings.pixels.front()),
                     static_cast<int>(settings.pixels.back())};
  }
}

std::optional<analysis::Extent> Painter::extent_of(Snapshot const& share) const {
  auto extent = analysis::extent_to_show(share.particles, share.box, ranks_);
  if (!extent || !settings_.follows) return extent;
  Vector3 const centre = analysis::densest_place(share.particles, ranks_);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    extent->high[axis] =
        share.box ? (*share.box)[axis] / 2
                  : std::max(centre[axis] - extent->low[axis], extent->high[axis] - centre[axis]);
    extent->low[axis] = -extent->high[axis];
  }
  return extent;
}

analysis::Frame Painter::placed(analysis::Frame frame, Snapshot const& share) const {
  if (!settings_.follows) return frame;
  Vector3 const centre = analysis::densest_place(share.particles, ranks_);
  frame.centre = {centre[frame.axes[0]], centre[frame.axes[1]]};
  return frame;
}

void Painter::include_in_frame(Snapshot const& share) {
  auto const own = extent_of(share);
  if (!extent_) extent_ = own;
  if (own) extent_->include(*own);
  frame_ = frame_for(extent_.value_or(analysis::Extent{}), share);
}

analysis::Frame Painter::frame_for(analysis::Extent shown, Snapshot const& share) const {
  for (std::size_t axis = 0; axis < settings_.view_centre.size(); ++axis) {
    double const centre = settings_.view_centre[axis];
    double const reach = share.box ? (*share.box)[axis] / 2
                                   : std::max(centre - shown.low[axis], shown.high[axis] - centre);
    shown.low[axis] = centre - reach;
    shown.high[axis] = centre + reach;
  }
  analysis::Frame frame = frame_;
  analysis::fit(frame, shown);
  if (!settings_.view_centre.empty()) {
    frame.centre = {settings_.view_centre[frame.axes[0]], settings_.view_centre[frame.axes[1]]};
  }
  frame.width = settings_.view_width.value_or(frame.width);
  return frame;
}

analysis::Frame Painter::frame_showing(Snapshot const& share) const {
  auto const extent = extent_of(share);
  if (!extent) return frame_;
  analysis::Frame own = frame_for(*extent, share);
  if (analysis::shows(frame_, *extent, own)) return frame_;
  // In steps of two, so that a film does not zoom at every picture.
  own.width = frame_.width * std::exp2(std::ceil(std::log2(own.width / frame_.width)));
  return own;
}

std::vector<double> Painter::project(Snapshot const& share) const {
  return project(share, placed(frame_, share));
}

std::vector<double> Painter::project(Snapshot const& share, analysis::Frame const& frame) const {
  return analysis::project(share.particles, share.box, frame,
                           setup::checked_neighbours(settings_.neighbours), ranks_);
}

void Painter::include_in_scale(std::vector<double> const& densities) {
  auto const own = analysis::ColourScale::fitting(densities);
  if (!scale_) scale_ = own;
  if (own) scale_->include(*own);
}

void Painter::add_headroom() {
  if (scale_) scale_ = scale_->with_headroom();
}

void Painter::draw(Snapshot const& share, std::filesystem::path const& path) {
  analysis::Frame const frame = placed(frame_showing(share), share);
  std::vector<double> const densities = project(share, frame);
  std::optional<analysis::ColourScale> scale = analysis::ColourScale::fitting(densities);
  if (!scale || (scale_ && scale_->shows(*scale))) scale = scale_;
  write(densities, frame, scale.value_or(analysis::ColourScale{}), share, path);
}

void Painter::draw(std::vector<double> const& densities, Snapshot const& share,
                   std::filesystem::path const& path) {
  frame_ = placed(frame_, share);
  write(densities, frame_, scale_.value_or(analysis::ColourScale{}), share, path);
}

void Painter::write(std::vector<double> const& densities, analysis::Frame const& frame,
                    analysis::ColourScale scale, Snapshot const& share,
                    std::filesystem::path const& path) {
  bool const over_h = share.cosmological && share.little_h;
  analysis::Legend const legend =
      analysis::legend_for({share.time, share.cosmological, over_h, share.units}, frame);
  double const per_own = legend.density.per_own;
  shown_ = {scale.low * per_own, scale.high * per_own};
  if (!settings_.colour_range.empty()) {
    shown_ = {settings_.colour_range[0], settings_.colour_range[1]};
    scale = {shown_.low / per_own, shown_.high / per_own};
  }
  for (double const value :
       {scale.low, scale.high, shown_.low, shown_.high, frame.width * legend.length.per_own}) {
    if (std::isnormal(value)) continue;
    io::refuse("the picture's scales are beyond the range of doubles; use other units or --range");
  }
  io::on_first_rank(ranks_, [&] {
    io::OutputFile file(path);
    file.write(analysis::compose(densities, frame, scale, legend).png());
    file.commit();
  });
}

}  // namespace infall::runner
