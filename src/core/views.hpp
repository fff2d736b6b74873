#pragma once

// What one layer hands another. A debug build checks the sizes; kernels take the plain pointers.

#include <cstdint>
#include <kokkos_compat.hpp>

namespace infall {

/// Device memory that someone else owns.
template <class T>
using DeviceView = Kokkos::View<T*, Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// One for each of a rank's particles. Where a function allows it, an unset view flags them all.
using ParticleFlags = DeviceView<std::uint8_t const>;

/// Unlike its size, this tells the same on a rank without particles.
template <class T>
bool is_set(DeviceView<T> const& view) {
  return view.data() != nullptr;
}

}  // namespace infall
