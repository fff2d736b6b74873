#pragma once

#include <fmt/format.h>

#include <infall/error.hpp>
#include <utility>

namespace infall::io {

/// Rejects bad input. The message gives the cause and, where there is one, the remedy.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace infall::io
