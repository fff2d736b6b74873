#pragma once

// Where exceptions become statuses, and C's pointers become references.

#include <infall/infall.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "gravity/accuracy/inaccurate.hpp"
#include "io/refuse.hpp"

namespace infall::c {

/// Notes the message of the exception that is being handled.
infall_status status_of_exception() noexcept;

template <class Work>
infall_status guarded(Work const& work) noexcept {
  try {
    work();
    return INFALL_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T& required(T* pointer, char const* name) {
  if (pointer == nullptr) io::refuse("the argument '{}' is null", name);
  return *pointer;
}

/// Empty if `values` is null.
template <class Row>
std::vector<Row> column_from(void const* values, std::size_t count) {
  if (values == nullptr || count == 0) return {};
  std::vector<Row> column(count);
  std::memcpy(column.data(), values, count * sizeof(Row));
  return column;
}

/// Sets `*handle` to what `make` returns, or to null if that throws.
template <class Handle, class Make>
infall_status create(Handle** handle, char const* name, Make const& make) noexcept {
  return guarded([&] {
    required(handle, name) = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

/// Throws InputError unless the caller's arrays have as many rows as there are particles.
inline void check_count(std::size_t count, std::size_t particles) {
  if (count != particles)
    io::refuse("the arrays have {} rows, but there are {} particles", count, particles);
}

}  // namespace infall::c
