#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "setup/notes.hpp"

namespace infall::runner {

/// Lines on standard error, from rank 0 only. A log that cannot be written does not stop the work.
class Log {
 public:
  Log(Communicator const& ranks, bool is_shown) : is_shown_(is_shown && ranks.rank() == 0) {}
  Log(Log const&) = delete;
  Log& operator=(Log const&) = delete;
  ~Log() { erase_status(); }

  template <class... Args>
  void line(fmt::format_string<Args...> message, Args&&... args) {
    write(fmt::format(message, std::forward<Args>(args)...));
  }
  void lines(setup::Notes const& notes);
  /// Likewise, less those that it has had before.
  void new_lines(setup::Notes const& notes);

  [[nodiscard]] bool is_terminal() const;
  /// For a terminal: a line that the next one replaces.
  void show_status(std::string const& text);
  [[nodiscard]] bool has_status() const { return has_status_; }

  /// The notes and warnings among the lines so far, whether or not they were shown.
  [[nodiscard]] std::vector<std::string> const& notes() const { return notes_; }

 private:
  void write(std::string const& text);
  void erase_status();

  bool is_shown_;
  bool has_status_ = false;
  std::vector<std::string> notes_;
};

}  // namespace infall::runner
