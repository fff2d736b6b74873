#pragma once

#include <cstddef>

namespace infall {

/// Host memory that kernels can write, which saves a copy of a small result. Each thread has its
/// own, so a result must be read, after a fence, before anything else asks for it.
void* mailbox_bytes(std::size_t bytes);

template <class T>
T* mailbox(std::size_t count = 1) {
  return static_cast<T*>(mailbox_bytes(count * sizeof(T)));
}

}  // namespace infall
