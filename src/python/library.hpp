#pragma once

// How Python's threads enter the library, and how they own its objects.

#include <nanobind/nanobind.h>

#include <functional>
#include <infall/ranks.hpp>
#include <memory>
#include <optional>
#include <type_traits>

namespace infall::python {

namespace nb = nanobind;

/// Runs `work` without the GIL, once no other thread is in the library.
void enter_library(std::function<void()> const& work);
/// Waits for other threads to leave the library, and keeps them out while Kokkos stops.
void close_library();

/// As `enter_library`, and returns what `work` does.
template <class Work>
auto in_library(Work const& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    enter_library(work);
  } else {
    std::optional<decltype(work())> result;
    enter_library([&] { result.emplace(work()); });
    return *std::move(result);
  }
}

/// An object of the library's, which is made and destroyed inside it.
template <class T>
class Owned {
 public:
  template <class Make>
  explicit Owned(std::in_place_t /*tag*/, Make const& make) {
    enter_library(
        [&] { value_.reset(new T(make())); });  // NOLINT(modernize-make-unique): T may not move.
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  struct Deleter {
    void operator()(T* value) const {
      try {
        enter_library([value] { delete value; });
      } catch (std::exception const&) {
        return;  // After a fork, or once Kokkos has stopped, it can only be abandoned.
      }
    }
  };
  std::unique_ptr<T, Deleter> value_;
};

template <class Make>
auto make_owned(Make const& make) {
  return Owned<decltype(make())>(std::in_place, make);
}

using OwnedRanks = Owned<Ranks>;

// Each adds its part of the module.
void bind_arrays(nb::module_& core);
void bind_snapshots(nb::module_& core);
void bind_solver(nb::module_& core);
void bind_simulation(nb::module_& core);
void bind_run(nb::module_& core);
void bind_analysis(nb::module_& core);
void bind_cluster(nb::module_& core);
void bind_ensemble(nb::module_& core);

}  // namespace infall::python
