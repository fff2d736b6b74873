#include "run/observers/progress.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/units.hpp"
#include "run/schedule.hpp"
#include "run/start_log.hpp"
#include "setup/gravity.hpp"
#include "setup/units.hpp"

namespace infall::runner {
namespace {

constexpr std::chrono::milliseconds bar_interval{100};
constexpr std::chrono::minutes longest_silence{5};
constexpr std::size_t bar_width = 20;

std::string duration_text(double seconds) {
  long long const whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// In Mpc/h, if the run will slow down as haloes form. They cost more only through their shorter
/// steps.
std::optional<double> spacing_of(setup::RunSettings const& settings, std::uint64_t count) {
  constexpr double usual_spacing = 0.4;
  if (!settings.is_comoving() || settings.fixed_step) return {};
  std::optional<Vector3> const box = setup::box_of(settings.box);
  std::optional<UnitSystem> const units =
      settings.units.empty() ? std::nullopt : setup::units_called(settings.units).in_cgs;
  if (!box || !units) return usual_spacing;
  auto const [x, y, z] = *box;
  return std::cbrt(x * y * z / static_cast<double>(count)) * units->length_in_cm /
         (1000 * io::kiloparsec);
}

}  // namespace

Progress::Progress(setup::RunSettings const& settings, Simulation const& start, Log& log)
    : settings_(&settings),
      first_time_(start.time()),
      time_left_(step_coordinate(first_time_, settings), step_coordinate(*settings.t_end, settings),
                 spacing_of(settings, start.diagnostics().count)),
      log_(&log),
      terminal_(log.is_terminal()) {}

void Progress::after_step(Simulation const& simulation, bool /*is_snapshot_time*/) {
  log_events(simulation);
  if (simulation.time() != first_time_) show_fraction_done(simulation);
}

void Progress::after_snapshot(Snapshot const& share, std::filesystem::path const& path) {
  log_->line("wrote {} at t = {}", path.string(), share.time);
}

void Progress::log_events(Simulation const& simulation) {
  Evaluation const& evaluation = simulation.last_evaluation();
  if (evaluation.audit) {
    log_->line("audit at t = {:.6g}: {}", simulation.time(), describe(*evaluation.audit));
  }
  if (int const halvings = simulation.eta_halvings();
      halvings != std::exchange(eta_halvings_, halvings)) {
    log_->line("from t = {:.6g}, eta is {} times the default, {}", simulation.time(),
               std::ldexp(1, -halvings),
               halvings < 0 ? "since the energy is well kept" : "to keep the energy");
  }
  if (Particles const& gone = simulation.escapers(); gone.size() > 0) {
    log_->line("id {}{} escaped at t = {}", gone.ids.front(),
               gone.size() > 1 ? fmt::format(" and {} more", gone.size() - 1) : "",
               simulation.time());
  }
}

void Progress::show_fraction_done(Simulation const& simulation) {
  double const from = step_coordinate(first_time_, *settings_);
  double const way = step_coordinate(*settings_->t_end, *settings_) - from;
  double const place = step_coordinate(simulation.time(), *settings_);
  double const done = std::clamp((place - from) / way, 0.0, 1.0);
  int const tenths = static_cast<int>(10 * done);
  auto const now = Clock::now();
  time_left_.note(place, std::chrono::duration<double>(now - started_).count());
  bool const due = terminal_ ? !log_->has_status() || now - last_shown_ >= bar_interval
                             : tenths > tenths_logged_ || now - last_shown_ >= longest_silence;
  if (!due) return;
  last_shown_ = now;
  tenths_logged_ = tenths;

  std::string const status =
      fmt::format("{:3}%  {} left  t = {:.6g}  step {}  dE/E {:.1e}", static_cast<int>(100 * done),
                  duration_text(time_left_.seconds()), simulation.time(), simulation.steps(),
                  simulation.diagnostics().energy_error);
  if (!terminal_) return log_->line("{}", status);
  std::string const filled(static_cast<std::size_t>(done * bar_width), '#');
  log_->show_status(fmt::format("[{:.<{}}] {}", filled, bar_width, status));
}

}  // namespace infall::runner
