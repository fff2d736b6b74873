#pragma once

// A lane group on a GPU: one warp. openmp/lanes.hpp has the same interface over SIMD registers.
//
// A kernel's plain variables are the same in all lanes, and its control flow depends on those
// alone. A `Vec<T>` holds one T for each lane. Lanes part ways only inside `for_each_lane`.

#include <intrinsics.hpp>
#include <register_budgets.hpp>
#include <scalar.hpp>
#include <tuning.hpp>

namespace infall::lanes {

inline constexpr int width = intrinsics::warp_size;
static_assert(width == tuning::gpu.lanes, "Kokkos was built for another GPU than INFALL_GPU_ARCH");

template <class T>
using Vec = T;

/// One bit a lane.
using Ballot = intrinsics::Ballot;

inline constexpr Ballot all = ~Ballot{0} >> (8 * sizeof(Ballot) - width);

INFALL_FUNCTION Vec<int> index() { return intrinsics::lane(); }

/// Which of `Slices` equal runs of lanes each lane is in.
template <int Slices>
INFALL_FUNCTION Vec<int> slice() {
  return static_cast<int>(static_cast<unsigned>(index()) / (width / Slices));
}

/// Each lane's place within its slice.
template <int Slices>
INFALL_FUNCTION Vec<int> place() {
  return static_cast<int>(static_cast<unsigned>(index()) % (width / Slices));
}

INFALL_FUNCTION Ballot ballot(bool vote) { return intrinsics::ballot(vote); }

INFALL_FUNCTION int count(Ballot lanes) { return intrinsics::population(lanes); }

/// Makes what any lane has written visible to all.
INFALL_FUNCTION void sync() { intrinsics::sync_warp(); }

/// Calls `action(lane, rank)` for the chosen lanes, where rank counts the chosen lanes before it.
/// The lanes meet again at its end. That lets nvcc prove that they keep together, and so hold plain
/// variables once for the warp instead of once for each lane.
template <class Action>
INFALL_FUNCTION void for_each_lane(Ballot chosen, Action const& action) {
  Ballot const own = Ballot{1} << index();
  if ((chosen & own) != 0) action(index(), count(chosen & (own - 1)));
  sync();
}

/// A lane's own element, inside `for_each_lane`.
template <class T>
INFALL_FUNCTION T& at(T& vector, int /*lane*/) {
  return vector;
}

/// The value that `action` gives when one lane alone calls it.
template <class Action>
INFALL_FUNCTION int once(Action const& action) {
  return intrinsics::broadcast(index() == 0 ? action() : 0);
}

template <class T>
INFALL_FUNCTION T load(T const* array, Vec<int> position) {
  return array[position];
}

/// `read(position)` in each lane.
template <class Read>
INFALL_FUNCTION auto gather(Vec<int> position, Read const& read) {
  return read(position);
}

/// Writes the first `count` lanes to consecutive places.
template <class T>
INFALL_FUNCTION void store(T* array, T const& values, int count) {
  if (index() < count) array[index()] = values;
  sync();
}

/// Room in scratch for a struct of `Vec`s.
template <class T>
struct Private {
  T of_lane[width];

  INFALL_FUNCTION T& own() { return of_lane[index()]; }
};

/// Brings arrays of up to `Capacity` quads into scratch. Reading them where they are would wait on
/// the L2 cache at every step. A GPU that can copy as it computes keeps one array ahead of the one
/// in use; the others save that room for more warps.
template <class Real, int Capacity>
struct Stage {
  static constexpr bool looks_ahead = tuning::gpu.copies_asynchronously;
  Quad<Real> slots[looks_ahead ? 2 : 1][Capacity];

  /// Announces the array of an even or odd `turn`.
  INFALL_FUNCTION void request(int turn, Quad<Real> const* array, int count) {
    if constexpr (looks_ahead) copy(slots[turn & 1], array, count);
  }

  /// The copy of `array`, which was the last request but one.
  INFALL_FUNCTION Quad<Real> const* receive(int turn, Quad<Real> const* array, int count) {
    if constexpr (looks_ahead) {
      intrinsics::await_earlier_copies();
    } else {
      copy(slots[0], array, count);
    }
    sync();
    return slots[looks_ahead ? turn & 1 : 0];
  }

 private:
  INFALL_FUNCTION static void copy(Quad<Real>* slot, Quad<Real> const* array, int count) {
    sync();
    auto const lane = static_cast<unsigned>(index());
    copy_from<0>(slot + lane, array + lane, count - index());
    if constexpr (looks_ahead) intrinsics::commit_copies();
  }

  /// Every `width`-th quad, from the `First`.
  template <int First>
  INFALL_FUNCTION static void copy_from(Quad<Real>* to, Quad<Real> const* from, int count) {
    if constexpr (looks_ahead) {
      intrinsics::copy_async_if<First>(First < count, to, from);
    } else if (First < count) {
      to[First] = from[First];
    }
    if constexpr (First + width < Capacity) copy_from<First + width>(to, from, count);
  }
};

template <class To, class From>
INFALL_FUNCTION Vec<To> convert(From vector) {
  return static_cast<To>(vector);
}

/// Gives each lane the sum over the lanes that have its place in any slice.
template <int Slices, class T>
INFALL_FUNCTION Vec<T> sum_slices(T vector) {
  for (int step = width / 2; step >= width / Slices; step /= 2) {
    vector += intrinsics::shuffle_xor(vector, step);
  }
  return vector;
}

template <class T>
INFALL_FUNCTION T sum(T vector) {
  return sum_slices<width>(vector);
}

template <int Slices, class T>
INFALL_FUNCTION Vec<T> least_of_slices(T vector) {
  for (int step = width / 2; step >= width / Slices; step /= 2) {
    vector = min(vector, intrinsics::shuffle_xor(vector, step));
  }
  return vector;
}

template <class T>
INFALL_FUNCTION T least(T vector) {
  return least_of_slices<width>(vector);
}

namespace detail {

/// How many teams of a kernel one multiprocessor holds.
template <class Kernel>
constexpr int resident_teams(Architecture const& gpu) {
  constexpr int warps = tuning::warps_per_team;
  constexpr int launcher_bytes = 48;  // Kokkos's own, for a team's reductions.
  return gpu.resident_blocks(warps * width, std::min(int{Kernel::registers}, gpu.registers),
                             warps * sizeof(typename Kernel::Scratch) + launcher_bytes);
}

/// All GPUs of this width are tried, since code for one may be run on a later and smaller one.
template <class Kernel>
constexpr bool fits_every_gpu() {
  for (Architecture const& gpu : architectures) {
    if (gpu.lanes == width && resident_teams<Kernel>(gpu) == 0) return false;
  }
  return true;
}

template <class Kernel>
struct Teams {
  Kernel kernel;
  int groups;

  template <class Member>
  __device__ void operator()(Member const& member) const {
    // Declared here, not taken from the team's scratch space, so that the compiler knows the
    // address space.
    __shared__ typename Kernel::Scratch scratch[tuning::warps_per_team];
    int const warp = intrinsics::broadcast(member.team_rank());
    int const group = member.league_rank() * tuning::warps_per_team + warp;
    if (group < groups) kernel(group, scratch[warp]);
    // Kokkos calls this in a loop over teams, whose state would hold registers all through the
    // kernel. It starts a block for each team, so that loop has one turn.
    if (static_cast<int>(gridDim.x) < member.league_size()) intrinsics::trap();
    intrinsics::end_thread();
  }
};

}  // namespace detail

/// Enqueues `kernel(group, scratch)` for each group, with a `Kernel::Scratch` of its own and a
/// budget of `Kernel::registers` registers a lane.
template <class Kernel>
void for_each_group(char const* label, Exec const& exec, int groups, Kernel const& kernel) {
  constexpr int warps = tuning::warps_per_team;
  static_assert(detail::fits_every_gpu<Kernel>());
  // Where scratch leaves room for fewer warps than the budget does, each gets more registers.
  using Bounds =
      intrinsics::LaunchBounds<warps * width, warps * detail::resident_teams<Kernel>(tuning::gpu)>;
  if (groups == 0) return;
  Kokkos::TeamPolicy<Exec, Bounds> const policy(exec, (groups + warps - 1) / warps, warps, width);
  Kokkos::parallel_for(label,
                       Kokkos::Experimental::require(
                           policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       detail::Teams<Kernel>{kernel, groups});
}

}  // namespace infall::lanes
