#pragma once

// A lane group on a CPU: one thread and its SIMD registers. warp_lanes.hpp describes the interface.

#include <bit>
#include <pack.hpp>
#include <register_budgets.hpp>
#include <scalar.hpp>
#include <tuning.hpp>

#if HWY_ARCH_X86
#include <xmmintrin.h>
#endif

namespace infall::lanes {

inline constexpr int width = simd::width;

template <class T>
using Vec = simd::Pack<T>;

using Ballot = intrinsics::Ballot;

inline constexpr Ballot all = ~Ballot{0} >> (8 * sizeof(Ballot) - width);

namespace detail {

template <class T, class Element>
Vec<T> generate(Element const& element) {
  Vec<T> vector;
  for (int lane = 0; lane < width; ++lane) vector.data()[lane] = element(lane);
  return vector;
}

}  // namespace detail

inline Vec<int> index() {
  using Tag = Vec<int>::Tag;
  Vec<int> vector;
  for (int k = 0; k < Vec<int>::parts; ++k) {
    vector.part[k] = simd::hn::Iota(Tag(), k * Vec<int>::lanes);
  }
  return vector;
}

/// A plain zero for one slice, which turns the loads that it indexes into broadcasts.
template <int Slices>
auto slice() {
  if constexpr (Slices == 1) {
    return 0;
  } else {
    return detail::generate<int>([](int lane) { return lane / (width / Slices); });
  }
}

template <int Slices>
Vec<int> place() {
  if constexpr (Slices == 1) return index();
  return detail::generate<int>([](int lane) { return lane % (width / Slices); });
}

template <class T>
Ballot ballot(simd::Mask<T> const& votes) {
  return votes.bits();
}

inline int count(Ballot lanes) { return std::popcount(lanes); }

inline void sync() {}

template <class Action>
void for_each_lane(Ballot chosen, Action const& action) {
  for (int rank = 0; chosen != 0; chosen &= chosen - 1) action(std::countr_zero(chosen), rank++);
}

template <class T>
typename Vec<T>::Element& at(Vec<T>& vector, int lane) {
  return vector.data()[lane];
}

template <class T>
T at(Vec<T> const& vector, int lane) {
  return vector.data()[lane];
}

inline int at(int same_in_all_lanes, int /*lane*/) { return same_in_all_lanes; }

template <class T>
Quad<T> at(Quad<Vec<T>> const& quad, int lane) {
  return {at(quad.x, lane), at(quad.y, lane), at(quad.z, lane), at(quad.w, lane)};
}

template <class Action>
int once(Action const& action) {
  return action();
}

template <Number T>
Vec<T> load(T const* array, Vec<int> const& position) {
  return detail::generate<T>([&](int lane) { return array[at(position, lane)]; });
}

template <class T>
Quad<Vec<T>> load(Quad<T> const* array, Vec<int> const& position) {
  return simd::gather(array, position);
}

template <Number T>
T load(T const* array, int position) {
  return array[position];
}

template <class T>
Quad<Vec<T>> load(Quad<T> const* array, int position) {
  Quad<T> const& quad = array[position];
  return {quad.x, quad.y, quad.z, quad.w};
}

template <class Read>
auto gather(int position, Read const& read) {
  return read(position);
}

template <class Read>
auto gather(Vec<int> const& position, Read const& read) {
  return detail::generate<decltype(read(0))>([&](int lane) { return read(at(position, lane)); });
}

template <class T, class Vector>
void store(T* array, Vector const& values, int count) {
  for (int lane = 0; lane < min(count, width); ++lane) array[lane] = at(values, lane);
}

template <class T>
struct Private {
  T of_all_lanes;

  T& own() { return of_all_lanes; }
};

/// A CPU's caches look far enough ahead by themselves. Emulated warps copy as real ones do: those
/// of 32 lanes one array ahead, and those of 64 on receipt.
template <class Real, int Capacity>
struct Stage {
  Quad<Real> slots[2][width > 16 ? Capacity : 1];

  void request(int turn, Quad<Real> const* array, int count) {
    if (width == 32) std::copy_n(array, count, slots[turn & 1]);
  }
  Quad<Real> const* receive(int turn, Quad<Real> const* array, int count) {
    if (width <= 16) return array;
    if (width == 32) return slots[turn & 1];
    std::copy_n(array, count, slots[0]);
    return slots[0];
  }
};

template <class To, class From>
Vec<To> convert(Vec<From> const& vector) {
  return detail::generate<To>([&](int lane) { return static_cast<To>(at(vector, lane)); });
}

template <class T>
T sum(Vec<T> const& vector) {
  auto total = vector.part[0];
  for (int k = 1; k < Vec<T>::parts; ++k) total = simd::hn::Add(total, vector.part[k]);
  return simd::hn::GetLane(simd::hn::SumOfLanes(typename Vec<T>::Tag(), total));
}

template <int Slices, class T>
Vec<T> sum_slices(Vec<T> const& vector) {
  if constexpr (Slices == 1) return vector;
  if constexpr (Slices == width) return sum(vector);
  constexpr int places = width / Slices;
  T totals[places] = {};
  for (int lane = 0; lane < width; ++lane) totals[lane % places] += at(vector, lane);
  return detail::generate<T>([&](int lane) { return totals[lane % places]; });
}

template <int Slices, class T>
Vec<T> least_of_slices(Vec<T> const& vector) {
  if constexpr (Slices == 1) return vector;
  constexpr int places = width / Slices;
  Vec<T> lowest = vector;
  for (int lane = places; lane < width; ++lane) {
    at(lowest, lane % places) = infall::min(at(lowest, lane % places), at(vector, lane));
  }
  return detail::generate<T>([&](int lane) { return at(lowest, lane % places); });
}

template <class T>
T least(Vec<T> const& vector) {
  auto lowest = vector.part[0];
  for (int k = 1; k < Vec<T>::parts; ++k) lowest = simd::hn::Min(lowest, vector.part[k]);
  return simd::hn::GetLane(simd::hn::MinOfLanes(typename Vec<T>::Tag(), lowest));
}

namespace detail {

/// Flushes subnormal numbers to zero while it lives, as the GPU builds do. The high terms of an
/// expansion underflow harmlessly, but x86 takes a hundred cycles over each.
class FlushSubnormals {
#if HWY_ARCH_X86
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  FlushSubnormals(FlushSubnormals const&) = delete;
  FlushSubnormals& operator=(FlushSubnormals const&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

template <class Kernel>
struct Teams {
  Kernel kernel;

  template <class Member>
  __attribute__((noinline, flatten)) void operator()(Member const& member) const {
    [[maybe_unused]] FlushSubnormals const flush;
    typename Kernel::Scratch scratch;
    kernel(member.league_rank(), scratch);
  }
};

}  // namespace detail

template <class Kernel>
void for_each_group(char const* label, Exec const& exec, int groups, Kernel const& kernel) {
  // Groups differ widely in cost, so threads steal them, a few at a time.
  Kokkos::TeamPolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>> policy(exec, groups, 1);
  policy.set_chunk_size(std::clamp(groups / 1024, 1, 16));
  if (groups > 0) Kokkos::parallel_for(label, policy, detail::Teams<Kernel>{kernel});
}

}  // namespace infall::lanes
