#pragma once

#include <future>
#include <memory>
#include <utility>

#include "core/ranks/communicator.hpp"

namespace infall::runner {

/// Starts collective work that needs no device. A rank that is alone does it on another thread.
/// Several do it at once, and throw its errors here, since only one thread may communicate.
template <class Work>
auto in_background(Communicator const& ranks, Work work) {
  if (ranks.size() == 1) {
    // A system with no thread to spare leaves it to `get`. The failed try must not use it up.
    auto const task = [kept = std::make_shared<Work>(std::move(work))] { return (*kept)(); };
    return std::async(std::launch::async | std::launch::deferred, task);
  }
  std::promise<decltype(work())> done;
  done.set_value(work());
  return done.get_future();
}

}  // namespace infall::runner
