#include "grape/boundary.hpp"

#include <cmath>
#include <cstdio>
#include <string_view>

#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"

namespace infall::grape {

void exit_for_exception(char const* function) {
  auto const leave = [&](char const* cause, int status) {
    std::fprintf(stderr, "infall: %s: %s\n", function, cause);
    std::exit(status);
  };
  try {
    throw;
  } catch (InputError const& error) {
    leave(error.what(), 2);
  } catch (std::bad_alloc const&) {
    leave("out of memory", 1);
  } catch (std::exception const& error) {
    leave(error.what(), 1);
  }
  std::abort();
}

int checked(char const* name, int value, int most) {
  if (value >= 0 && value <= most) return value;
  if (most < 0) io::refuse("{} is {}, but there are none to choose from yet", name, value);
  io::refuse("{} is {}; give one from 0 to {}", name, value, most);
}

double checked_softening(char const* name, double value) {
  if (std::isfinite(value) && value >= 0) return value;
  io::refuse("{} is {}; give a softening that is 0 or more", name, value);
}

bool is_switched(char const* variable, char const* usual, char const* other) {
  char const* const text = std::getenv(variable);
  std::string_view const value = text != nullptr ? text : "";
  if (value.empty() || value == usual || value == other) return value == other;
  io::refuse("{} is {} or {}, not {}", variable, usual, other, io::in_quotes(value));
}

}  // namespace infall::grape
