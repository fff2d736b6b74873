#include "core/buffer.hpp"

#include <sys/mman.h>

#include <atomic>
#include <infall/error.hpp>
#include <memory>
#include <string>
#include <utility>

#include "core/mailbox.hpp"
#include "core/peak_memory.hpp"

namespace infall {
namespace {

using Memory = Exec::memory_space;

template <class T, class Space>
using Bytes = Kokkos::View<T*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

std::atomic<std::size_t> held{0};
std::atomic<std::size_t> peak{0};

template <class To, class From>
void copy(Exec const& exec, void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(exec, Bytes<char, To>(static_cast<char*>(to), bytes),
                    Bytes<char const, From>(static_cast<char const*>(from), bytes));
}

/// Sorts and gathers on a CPU otherwise wait on the page tables. A refusal costs only that time.
void ask_for_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) == nullptr) return;
  madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace

std::size_t device_bytes_held() { return held; }

std::size_t device_bytes_peak() { return peak.exchange(held); }

Allocation::~Allocation() { release(); }

void Allocation::release() {
  if (data_ == nullptr) return;
  if (place_ == Place::device) held -= bytes_;
  // If the host has finalised Kokkos, the memory is left for the end of the process.
  if (Kokkos::is_initialized()) {
    if (place_ == Place::device) {
      Kokkos::kokkos_free<Memory>(data_);
    } else {
      Kokkos::kokkos_free<PinnedSpace>(data_);
    }
  }
  data_ = nullptr;
  bytes_ = 0;
}

void* Allocation::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return data_;
  // A size that has crept up will do so again, as a rank's number of particles does.
  if (bytes - bytes_ < bytes_ / 16) bytes += bytes / 16;
  release();
  try {
    data_ = place_ == Place::device ? Kokkos::kokkos_malloc<Memory>(label_, bytes)
                                    : Kokkos::kokkos_malloc<PinnedSpace>(label_, bytes);
  } catch (std::exception const&) {
    throw Error("out of device memory: at least " + std::to_string(held + bytes) +
                " bytes are needed, of which " + std::to_string(bytes) + " for " + label_ +
                " could not be had; use fewer particles or a device with more memory");
  }
  if (device_is_host) ask_for_huge_pages(data_, bytes);
  bytes_ = bytes;
  if (place_ == Place::device) peak = std::max<std::size_t>(peak, held += bytes);
  return data_;
}

void Allocation::grow(Exec const& exec, std::size_t bytes, std::size_t kept) {
  Allocation larger(label_);
  copy_on_device(exec, larger.reserve(bytes), data_, kept);
  fence(exec);
  swap(larger);
}

void Allocation::swap(Allocation& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
}

void* mailbox_bytes(std::size_t bytes) {
  thread_local Allocation memory("infall::mailbox", Allocation::Place::pinned_host);
  // Enough for all that a step asks, since pinning is slow.
  return memory.reserve(std::max<std::size_t>(bytes, 1 << 17));
}

void copy_to_device(Exec const& exec, void* device, void const* host, std::size_t bytes) {
  copy<Memory, Kokkos::HostSpace>(exec, device, host, bytes);
  if (bytes > 0) fence(exec);
}

void copy_to_host(Exec const& exec, void* host, void const* device, std::size_t bytes) {
  copy<Kokkos::HostSpace, Memory>(exec, host, device, bytes);
  if (bytes > 0) fence(exec);
}

void copy_on_device(Exec const& exec, void* to, void const* from, std::size_t bytes) {
  copy<Memory, Memory>(exec, to, from, bytes);
}

void clear_bytes(Exec const& exec, void* device, std::size_t bytes) {
  using Word = std::uint32_t;
  if (bytes == 0) return;
  Kokkos::deep_copy(exec, Bytes<Word, Memory>(static_cast<Word*>(device), bytes / sizeof(Word)),
                    Word{0});
}

}  // namespace infall
