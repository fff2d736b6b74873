#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/gravity_report.hpp"
#include "cli/log.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "run/observers/painter.hpp"
#include "setup/analysis/snapshot.hpp"
#include "setup/values/in_force.hpp"

namespace infall::cli {
namespace {

/// A snapshot and where its picture goes.
struct Sitting {
  std::filesystem::path snapshot;
  std::filesystem::path picture;
};

/// So many of a run's snapshots, evenly spread, choose its frame and colour scale.
constexpr std::size_t surveyed_snapshots = 12;

std::vector<Sitting> sittings_of_run(setup::PlotSettings& settings) {
  if (settings.output.empty()) settings.output = settings.input;
  if (settings.output.ends_with(".png")) {
    io::refuse(
        "{} is a run, with a picture for each snapshot; give -o a folder, or name one "
        "snapshot",
        settings.input);
  }
  constexpr std::string_view prefix = "snapshot_";
  std::multimap<std::uint64_t, std::filesystem::path> numbered;
  std::error_code error;
  for (std::filesystem::path const& file :
       std::filesystem::directory_iterator(settings.input, error)) {
    std::string const stem = file.stem().string();
    if (!stem.starts_with(prefix) || file.extension() != ".hdf5") continue;
    if (auto const number = io::parse_integer(stem.substr(prefix.size()))) {
      numbered.emplace(*number, file);
    }
  }
  if (error) io::refuse("cannot read the folder {}: {}", settings.input, error.message());
  if (numbered.empty()) {
    io::refuse("{} holds no snapshot_0000.hdf5 or the like; name a run's folder, or one snapshot",
               settings.input);
  }
  std::filesystem::create_directories(settings.output, error);
  std::vector<Sitting> sittings;
  for (auto const& [number, file] : numbered) {
    sittings.push_back({file, settings.output / file.filename().replace_extension(".png")});
    std::filesystem::path const& picture = sittings.back().picture;
    if (!is_printing_rank() || !exists(picture, error) || analysis::is_own_picture(picture))
      continue;
    io::refuse("{} was not drawn by Infall; move it away, or give -o another folder",
               picture.string());
  }
  return sittings;
}

Sitting sitting_of_file(setup::PlotSettings& settings) {
  if (settings.output.empty()) {
    std::filesystem::path name = std::filesystem::path(settings.input).filename();
    // In ChaNGa's run.000128, the number is what tells snapshots apart.
    bool const is_numbered =
        name.has_extension() && io::parse_integer(name.extension().string().substr(1));
    settings.output = (is_numbered ? name : name.stem()).string() + ".png";
  }
  if (!settings.output.ends_with(".png") && !settings.output.ends_with(".PNG")) {
    io::refuse("pictures are PNG files; end the name {} in .png", settings.output);
  }
  return {settings.input, settings.output};
}

Snapshot read_for_picture(setup::PlotSettings settings, Sitting const& sitting, bool with_note) {
  settings.input = sitting.snapshot.string();
  Snapshot snapshot = read_input(settings);
  setup::Notes notes;
  setup::settle_analysis_box(snapshot, settings, notes);
  if (with_note) program_log().lines(notes);
  if (settings.shown_types.empty()) return snapshot;

  Particles const all = std::exchange(snapshot.particles, {});
  std::array<bool, 256> is_shown{};
  for (double const type : settings.shown_types) is_shown.at(static_cast<int>(type)) = true;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (!is_shown.at(all.type(row))) continue;
    snapshot.particles.positions.push_back(all.positions[row]);
    snapshot.particles.masses.push_back(all.masses[row]);
    snapshot.particles.types.push_back(all.type(row));
  }
  if (with_note && !Communicator::world().any(snapshot.particles.size() > 0)) {
    io::refuse("no particle of {} has one of the --types; `infall info` lists those that it has",
               settings.input);
  }
  return snapshot;
}

void plot_run(setup::PlotSettings const& settings, std::vector<Sitting> const& sittings,
              runner::Painter& painter) {
  std::size_t const count = std::min(sittings.size(), surveyed_snapshots);
  auto const surveyed = [&](std::size_t k) {
    return sittings[k * (sittings.size() - 1) / (count - 1)];
  };
  for (std::size_t k = 0; k < count; ++k) {
    painter.include_in_frame(read_for_picture(settings, surveyed(k), k == count - 1));
  }
  for (std::size_t k = 0; k < count && settings.colour_range.empty(); ++k) {
    painter.include_in_scale(painter.project(read_for_picture(settings, surveyed(k), false)));
  }
  for (Sitting const& sitting : sittings) {
    painter.draw(read_for_picture(settings, sitting, false), sitting.picture);
    log_line("wrote {}", sitting.picture.string());
  }
}

void add_view(Report& report, runner::Painter const& painter) {
  analysis::Frame const& frame = painter.frame();
  Vector3 centre{};
  for (int side = 0; side < 2; ++side) centre[frame.axes[side]] = frame.centre[side];
  report.add("centre", centre);
  report.add("width", frame.width);
  report.add("range.low", painter.shown_scale().low);
  report.add("range.high", painter.shown_scale().high);
}

}  // namespace

Report plot_command(setup::PlotSettings settings) {
  runner::Painter painter(settings, Communicator::world());
  std::vector<Sitting> sittings;
  Communicator::world().together([&] {
    std::error_code absent;
    sittings = std::filesystem::is_directory(settings.input, absent)
                   ? sittings_of_run(settings)
                   : std::vector{sitting_of_file(settings)};
  });
  io::Paths pictures;
  std::vector<std::string> snapshots;
  for (auto const& [snapshot, picture] : sittings) {
    snapshots.push_back(snapshot);
    pictures.push_back(picture);
  }
  plan_outputs(pictures, snapshots);

  if (!settings.file_values.empty() || !settings.view_values.empty()) {
    setup::FileSettings const& files = settings;
    setup::FileSettings first = files;
    first.input = sittings.front().snapshot.string();
    settings = setup::with_numbers(settings, setup::units_in_force({}, {}, read_input(first)));
    painter = runner::Painter(settings, Communicator::world());
  }

  if (sittings.size() > 1) {
    plot_run(settings, sittings, painter);
  } else {
    Snapshot const snapshot = read_for_picture(settings, sittings.front(), true);
    painter.include_in_frame(snapshot);
    std::vector<double> const densities = painter.project(snapshot);
    if (std::ranges::max(densities) == 0) log_line("note: there is no mass in view");
    painter.include_in_scale(densities);
    painter.draw(densities, snapshot, sittings.front().picture);
  }

  Report report;
  report.add("pictures", sittings.size());
  add_view(report, painter);
  report.add("output", settings.output);
  add_hardware(report);
  return report;
}

}  // namespace infall::cli
