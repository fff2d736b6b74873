#include "run/log.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace infall::runner {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Replaces the terminal's present line.
void overwrite_line(std::string const& text) {
  static_cast<void>(std::fputs(("\r" + text + "\x1b[K").c_str(), stderr));
}

}  // namespace

void Log::lines(setup::Notes const& notes) {
  for (std::string const& note : notes.lines) write(note);
}

void Log::new_lines(setup::Notes const& notes) {
  for (std::string const& note : notes.lines) {
    if (std::ranges::count(notes_, note) == 0) write(note);
  }
}

bool Log::is_terminal() const { return is_shown_ && isatty(STDERR_FILENO) != 0; }

void Log::show_status(std::string const& text) {
  overwrite_line(text.substr(0, terminal_width() - 1));
  has_status_ = true;
}

void Log::write(std::string const& text) {
  if (text.starts_with("note: ") || text.starts_with("warning: ")) notes_.push_back(text);
  erase_status();
  if (is_shown_) static_cast<void>(std::fputs((text + '\n').c_str(), stderr));
}

void Log::erase_status() {
  if (has_status_) overwrite_line("");
  has_status_ = false;
}

}  // namespace infall::runner
