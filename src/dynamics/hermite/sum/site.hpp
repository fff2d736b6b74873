#pragma once

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace infall::hermite {

/// Where work is done: on the device, or by the calling thread where a launch would take longer.
struct Site {
  Exec exec;
  bool is_host;

  template <class Body>
  void for_each(char const* label, int count, Body const& body) const {
    if (!is_host) return for_each_index(label, exec, count, body);
    for (int i = 0; i < count; ++i) body(i);
  }

  void wait() const {
    if (!is_host) fence(exec);
  }
};

/// A Buffer that kernels can use. If it is `shared`, the host can too, whenever they are done.
template <class T>
class SiteBuffer {
 public:
  SiteBuffer(char const* label, bool shared)
      : shared_(shared),
        memory_(label, shared ? Allocation::Place::pinned_host : Allocation::Place::device) {}

  /// Loses the contents if it has to grow.
  T* reserve(std::size_t count) {
    return static_cast<T*>(memory_.reserve_with_headroom(count * sizeof(T)));
  }
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.data()); }
  [[nodiscard]] std::size_t capacity() const { return memory_.bytes() / sizeof(T); }

  void upload(Exec const& exec, std::vector<T> const& values) {
    T* const room = reserve(values.size());
    if (!shared_) return copy_to_device(exec, room, values.data(), values.size() * sizeof(T));
    std::copy(values.begin(), values.end(), room);
  }

  void download(Exec const& exec, std::vector<T>& values) const {
    if (!shared_) return copy_to_host(exec, values.data(), data(), values.size() * sizeof(T));
    std::copy_n(data(), values.size(), values.begin());
  }

 private:
  bool shared_;
  Allocation memory_;
};

}  // namespace infall::hermite
