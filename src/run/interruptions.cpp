#include "run/interruptions.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <tuple>

#include "core/ranks/communicator.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::runner {
namespace {

constexpr double default_checkpoint_interval = 30 * 60;
constexpr double guessed_disk_bytes_per_second = 2e8;

std::atomic<int> caught_signal{0};
static_assert(std::atomic<int>::is_always_lock_free);

/// So that many ranks give one line.
std::atomic<bool> acknowledges_signals{true};

/// A step may take minutes, and a user who sees nothing happen reaches for kill -9.
void acknowledge(int number) {
  std::string_view line = "\nreceived SIGTERM: stopping at the end of this step\n";
  if (number == SIGUSR1) line = "\nreceived SIGUSR1: stopping at the end of this step\n";
  if (number == SIGINT) {
    line = "\nreceived SIGINT: stopping at the end of this step; another ends it now, unsaved\n";
  }
  int const earlier_error = errno;
  // A terminal's present line holds the progress bar.
  if (isatty(STDERR_FILENO) == 0) line.remove_prefix(1);
  // The signal may also have ended the program that reads the log, as Ctrl-C ends tee.
  std::signal(SIGPIPE, SIG_IGN);
  std::ignore = write(STDERR_FILENO, line.data(), line.size());
  errno = earlier_error;
}

void note_signal(int number) {
  if (caught_signal.exchange(number) == 0 && acknowledges_signals) acknowledge(number);
}

/// Takes Slurm's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
double seconds_of(std::string_view text, std::string_view option) {
  if (text == "UNLIMITED" || text == "unlimited" || text == "INFINITE" || text == "infinite") {
    return HUGE_VAL;
  }
  auto const number = [](std::string_view part) {
    bool const is_plain = part.find_first_not_of("0123456789.") == std::string_view::npos;
    return is_plain ? io::parse_number(part).value_or(NAN) : NAN;
  };
  std::size_t const dash = text.find('-');
  bool const has_days = dash != std::string_view::npos;
  std::vector<std::string_view> parts;
  io::split_fields(text.substr(dash + 1), ':', parts);
  double seconds = has_days ? 86400 * number(text.substr(0, dash)) : 0;
  double unit = has_days || parts.size() == 3 ? 3600 : 60;
  for (std::string_view const part : parts) {
    seconds += unit * number(part);
    unit /= 60;
  }
  if (parts.empty() || parts.size() > 3 || std::isnan(seconds)) {
    io::refuse("{} needs minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, as in 1:30:00, not {}", option,
               io::in_quotes(text));
  }
  return seconds;
}

}  // namespace

StopSignals::StopSignals() {
  sigaction(SIGPIPE, nullptr, &earlier_on_broken_pipe_);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    struct sigaction action{};
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (numbers[k] == SIGINT ? SA_RESETHAND : 0));
    sigaction(numbers[k], &action, &earlier_[k]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t k = 0; k < numbers.size(); ++k) sigaction(numbers[k], &earlier_[k], nullptr);
  if (caught_signal.exchange(0) != 0) sigaction(SIGPIPE, &earlier_on_broken_pipe_, nullptr);
}

Interruptions::Interruptions(setup::JobSettings const& settings, Communicator const& ranks)
    : ranks_(ranks),
      limit_(settings.wall_time.empty() ? 0 : seconds_of(settings.wall_time, "--wall-time")),
      interval_(settings.checkpoint_interval.empty()
                    ? default_checkpoint_interval
                    : seconds_of(settings.checkpoint_interval, "--checkpoint-interval")) {
  if (limit_ == 0) limit_ = HUGE_VAL;
  acknowledges_signals = ranks.rank() == 0;
}

double Interruptions::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - made_).count();
}

void Interruptions::start(std::uint64_t checkpoint_bytes) {
  last_step_ = last_checkpoint_ = elapsed();
  checkpoint_seconds_ = static_cast<double>(checkpoint_bytes) / guessed_disk_bytes_per_second;
}

void Interruptions::checkpoint_written(double seconds) {
  last_step_ = last_checkpoint_ = elapsed();
  checkpoint_seconds_ = seconds;
}

Interruptions::Advice Interruptions::after_step() {
  double const now = elapsed();
  step_seconds_ = std::max(0.99 * step_seconds_, now - last_step_);
  last_step_ = now;
  // The next step, with its snapshot, may be slower, and the job began before this program did.
  double const reserve = 2 * (step_seconds_ + checkpoint_seconds_) + std::min(0.02 * limit_, 60.0);

  struct Concern {
    int signal;
    bool is_late;
    bool is_due;

    void include(Concern const& other) {
      signal = std::max(signal, other.signal);
      is_late = is_late || other.is_late;
      is_due = is_due || other.is_due;
    }
  };
  Concern const all = ranks_.combine(
      Concern{caught_signal, now + reserve >= limit_, now - last_checkpoint_ >= interval_});
  if (all.signal == SIGUSR1) return {true, "SIGUSR1"};
  if (all.signal != 0) return {true, all.signal == SIGINT ? "SIGINT" : "SIGTERM"};
  if (all.is_late) return {true, "--wall-time"};
  return {all.is_due, ""};
}

}  // namespace infall::runner
