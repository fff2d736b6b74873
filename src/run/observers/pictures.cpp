#include "run/observers/pictures.hpp"

#include "io/read.hpp"

namespace infall::runner {
namespace {

setup::PlotSettings picture_settings(setup::ViewSettings const& view) {
  setup::PlotSettings settings;
  static_cast<setup::ViewSettings&>(settings) = view;
  return settings;
}

}  // namespace

Pictures::Pictures(std::filesystem::path first_snapshot, setup::ViewSettings const& view,
                   Communicator const& ranks)
    : first_snapshot_(std::move(first_snapshot)),
      ranks_(ranks),
      painter_(picture_settings(view), ranks) {}

void Pictures::after_snapshot(Snapshot const& share, std::filesystem::path const& path) {
  if (!is_settled_) settle_view(share, path);
  painter_.draw(share, std::filesystem::path(path).replace_extension(".png"));
}

void Pictures::settle_view(Snapshot const& share, std::filesystem::path const& path) {
  // A resumed run goes on with the view that it had.
  std::optional<Snapshot> earlier;
  if (path != first_snapshot_ && !ranks_.any(!std::filesystem::exists(first_snapshot_))) {
    earlier = io::read_snapshot(first_snapshot_, {}, ranks_, {.with_fields = false});
    earlier->box = share.box;
  }
  Snapshot const& first = earlier ? *earlier : share;
  painter_.include_in_frame(first);
  painter_.include_in_scale(painter_.project(first));
  painter_.add_headroom();
  is_settled_ = true;
}

}  // namespace infall::runner
