#include "tree/ordering.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <infall/error.hpp>
#include <limits>

#include "tree/hilbert.hpp"

namespace infall {
namespace {

// A crowd is a run of particles with equal keys that is longer than a bucket. Each round after the
// first lists the members of all crowds, and sorts them by the crowd's number and then by a new
// key.

constexpr int first_levels = 16;
constexpr int first_bits = 3 * first_levels;
constexpr int softening_bits = 3;
constexpr int crowd_levels = 12;
constexpr int crowd_bits = 3 * crowd_levels;
constexpr int depths_per_round = 65;
constexpr Depth unresolved = std::numeric_limits<Depth>::max() - 1;

using OrderedBox = Ordering::OrderedBox;

struct Crowds {
  int count;
  int const* slots;    ///< Where each starts in the whole ordering.
  int const* offsets;  ///< Where each starts in the list of members, and then the list's length.

  [[nodiscard]] INFALL_FUNCTION int holding(int member) const {
    return partition_point(0, count, [&](int crowd) { return offsets[crowd] <= member; }) - 1;
  }
  [[nodiscard]] INFALL_FUNCTION int slot(int crowd, int member) const {
    return slots[crowd] + (member - offsets[crowd]);
  }
};

/// Its own inverse, on the bits of a double.
INFALL_FUNCTION long long flip_negative(long long bits) {
  return bits < 0 ? bits ^ 0x7fffffffffffffffLL : bits;
}

INFALL_FUNCTION long long to_ordered(double value) {
  long long bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return flip_negative(bits);
}

INFALL_FUNCTION Triple<double> from_ordered(long long const (&ordered)[3]) {
  long long const bits[3] = {flip_negative(ordered[0]), flip_negative(ordered[1]),
                             flip_negative(ordered[2])};
  Triple<double> point{};
  memcpy(&point, bits, sizeof point);
  return point;
}

INFALL_FUNCTION OrderedBox to_ordered(Box<double> const& box) {
  return {{to_ordered(box.low.x), to_ordered(box.low.y), to_ordered(box.low.z)},
          {to_ordered(box.high.x), to_ordered(box.high.y), to_ordered(box.high.z)}};
}

/// Of key i from the one before it.
INFALL_FUNCTION Depth parting_depth(std::uint64_t const* keys, int i, int count, int round,
                                    int bucket_size) {
  std::uint64_t const key = keys[i];
  if (keys[i - 1] == key) return unresolved;
  int const shared_bits = intrinsics::leading_zeros(keys[i - 1] ^ key);
  // The binary node that splits here holds the keys that share those bits.
  std::uint64_t const lower_bits = ~std::uint64_t{0} >> shared_bits;
  auto const is_outside = [&](int other) { return (keys[other] ^ key) > lower_bits; };
  int const first = partition_point(max(i - bucket_size, 0), i - 1, is_outside);
  bool const is_too_large = first + bucket_size < count && !is_outside(first + bucket_size);
  return static_cast<Depth>(2 * (round * depths_per_round + shared_bits + 1) +
                            (is_too_large ? 1 : 0));
}

INFALL_FUNCTION bool starts_crowd(std::uint64_t const* keys, int i, int count, int bucket_size) {
  return i + bucket_size < count && keys[i + bucket_size] == keys[i] &&
         (i == 0 || keys[i - 1] != keys[i]);
}

Box<double> bound(Exec const& exec, ReducePlan<Box<double>>& plan, Bodies const& bodies) {
  return plan.reduce(
      "infall::tree::bound", exec, bodies.count,
      KOKKOS_LAMBDA(int i) { return Box<double>::around(bodies.position(i)); });
}

/// A cube round `bounds` whose cells, from the third level down, are cells of `frame` too.
Box<double> aligned_cube(Box<double> const& bounds, Box<double> const& frame) {
  double const ratio = bounds.longest_side() / frame.longest_side();
  if (!(ratio > 1e-9 && ratio < 1e9)) return bounds;
  for (double side = std::ldexp(frame.longest_side(), std::ilogb(ratio));; side *= 2) {
    double const cell = side / 8;
    Triple<double> const place = (bounds.low - frame.low) * (1 / cell);
    Triple<double> const low = lower(
        bounds.low,
        frame.low +
            Triple<double>{std::floor(place.x), std::floor(place.y), std::floor(place.z)} * cell);
    if (largest(bounds.high - low) <= side) return {low, low + Triple<double>{side, side, side}};
  }
}

void make_first_keys(Exec const& exec, Bodies const& bodies, Box<double> const& bounds,
                     bool by_softening, std::uint64_t* keys, int* rows) {
  KeyGrid<first_levels> const grid(bounds);
  // Kinds are equal steps in the logarithm, over at most a factor of 256 below the largest.
  constexpr int last_kind = (1 << softening_bits) - 1;
  double const least = std::max(bodies.least_softening, bodies.most_softening / 256);
  double const kinds_per_log =
      by_softening ? last_kind / std::log(bodies.most_softening / least) : 0;
  for_each_key(
      "infall::tree::keys", exec, grid, Curve::hilbert, bodies.count,
      KOKKOS_LAMBDA(int i) { return bodies.position(i); },
      KOKKOS_LAMBDA(int i, std::uint64_t key) {
        if (by_softening) {
          double const kind = std::log(max(bodies.softening(i), least) / least) * kinds_per_log;
          key |= static_cast<std::uint64_t>(std::rint(kind)) << first_bits;
        }
        keys[i] = key;
        rows[i] = i;
      });
}

void compare_first_keys(Exec const& exec, std::uint64_t const* keys, int count, int bucket_size,
                        Depth* depths, std::uint8_t* bucket_flags, int* has_crowds) {
  for_each_index(
      "infall::tree::depths", exec, count, KOKKOS_LAMBDA(int i) {
        Depth const depth = i == 0 ? Depth{1} : parting_depth(keys, i, count, 0, bucket_size);
        depths[i] = depth;
        bucket_flags[i] = starts_bucket(depth) ? 1 : 0;
        if (starts_crowd(keys, i, count, bucket_size)) *has_crowds = 1;
      });
}

void flag_first_crowds(Exec const& exec, std::uint64_t const* keys, int count, int bucket_size,
                       std::uint8_t* flags) {
  for_each_index(
      "infall::tree::flag_crowds", exec, count,
      KOKKOS_LAMBDA(int i) { flags[i] = starts_crowd(keys, i, count, bucket_size) ? 1 : 0; });
}

void flag_buckets(Exec const& exec, Depth const* depths, int count, std::uint8_t* flags) {
  for_each_index(
      "infall::tree::flag_buckets", exec, count,
      KOKKOS_LAMBDA(int i) { flags[i] = starts_bucket(depths[i]) ? 1 : 0; });
}

/// `starts` index the last round's sorted keys, whose crowds' slots were their offsets plus
/// `shifts` (null for the first round).
void measure_crowds(Exec const& exec, std::uint64_t const* keys, int sorted, int const* starts,
                    int crowds, int const* shifts, int* slots, int* sizes, OrderedBox* boxes) {
  for_each_index(
      "infall::tree::measure_crowds", exec, crowds + 1, KOKKOS_LAMBDA(int crowd) {
        sizes[crowd] = 0;
        if (crowd == crowds) return;
        int const start = starts[crowd];
        std::uint64_t const key = keys[start];
        sizes[crowd] =
            partition_point(start, sorted, [&](int i) { return keys[i] == key; }) - start;
        slots[crowd] = start + (shifts != nullptr ? shifts[key >> crowd_bits] : 0);
        boxes[crowd] =
            to_ordered({{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}});
      });
}

void bound_crowds(Exec const& exec, Bodies const& bodies, int const* rows, Crowds const& crowds,
                  int members, OrderedBox* boxes) {
  // A thread bounds several members before it touches their crowd's box.
  constexpr int share = 8;
  for_each_index(
      "infall::tree::bound_crowds", exec, (members - 1) / share + 1, KOKKOS_LAMBDA(int thread) {
        int member = thread * share;
        int const end = min(member + share, members);
        for (int crowd = crowds.holding(member); member < end; ++crowd) {
          auto box = Box<double>::around(bodies.position(rows[crowds.slot(crowd, member)]));
          for (++member; member < min(end, crowds.offsets[crowd + 1]); ++member) {
            box.include(Box<double>::around(bodies.position(rows[crowds.slot(crowd, member)])));
          }
          OrderedBox const own = to_ordered(box);
          OrderedBox& shared = boxes[crowd];
          for (int axis = 0; axis < 3; ++axis) {
            // A stale read can only cause a needless update.
            if (own.low[axis] < shared.low[axis]) {
              Kokkos::atomic_fetch_min(&shared.low[axis], own.low[axis]);
            }
            if (own.high[axis] > shared.high[axis]) {
              Kokkos::atomic_fetch_max(&shared.high[axis], own.high[axis]);
            }
          }
        }
      });
}

void make_crowd_keys(Exec const& exec, Bodies const& bodies, int const* rows, Crowds const& crowds,
                     int members, OrderedBox const* boxes, std::uint64_t* keys, int* member_rows) {
  for_each_index(
      "infall::tree::crowd_keys", exec, members, KOKKOS_LAMBDA(int member) {
        int const crowd = crowds.holding(member);
        int const row = rows[crowds.slot(crowd, member)];
        Box<double> const box{from_ordered(boxes[crowd].low), from_ordered(boxes[crowd].high)};
        std::uint64_t const key = box.longest_side() > 1e-290
                                      ? KeyGrid<crowd_levels>(box).key(bodies.position(row))
                                      : static_cast<std::uint64_t>(member - crowds.offsets[crowd]);
        keys[member] = static_cast<std::uint64_t>(crowd) << crowd_bits | key;
        member_rows[member] = row;
      });
}

void merge_crowds(Exec const& exec, SortedKeys const& sorted, Crowds const& crowds, int members,
                  int round, int bucket_size, int* rows, Depth* depths, int* shifts,
                  std::uint8_t* crowd_flags) {
  std::uint64_t const* const keys = sorted.keys();
  int const* const member_rows = sorted.values();
  for_each_index(
      "infall::tree::merge_crowds", exec, members, KOKKOS_LAMBDA(int member) {
        int const crowd = static_cast<int>(keys[member] >> crowd_bits);
        int const slot = crowds.slot(crowd, member);
        rows[slot] = member_rows[member];
        if (member == crowds.offsets[crowd]) {
          shifts[crowd] = slot - member;
        } else {
          depths[slot] = parting_depth(keys, member, members, round, bucket_size);
        }
        crowd_flags[member] = starts_crowd(keys, member, members, bucket_size) ? 1 : 0;
      });
}

}  // namespace

void Ordering::sort(Exec const& exec, Bodies const& bodies, int bucket_size, bool by_softening,
                    IndexList& list, std::optional<Box<double>> const& frame) {
  count_ = bodies.count;
  bounds_ = bound(exec, bounder_, bodies);
  if (!std::isfinite(bounds_.longest_side())) {
    throw Error("the particles span more than a double can hold");
  }
  by_softening = by_softening && bodies.softenings_differ();

  whole_.reserve(count_);
  make_first_keys(exec, bodies, frame ? aligned_cube(bounds_, *frame) : bounds_, by_softening,
                  whole_.keys(), whole_.values());
  whole_.sort(exec, count_, first_bits + (by_softening ? softening_bits : 0));
  int* const has_crowds = mailbox<int>();
  *has_crowds = 0;
  compare_first_keys(exec, whole_.keys(), count_, bucket_size, depths_.reserve(count_),
                     list.flags(count_), has_crowds);
  buckets_ = list.compact(exec, count_);

  if (*has_crowds != 0) {
    flag_first_crowds(exec, whole_.keys(), count_, bucket_size, list.flags(count_));
    // Each round shrinks every crowd's box 4096 times, so doubles run out before Depth does.
    int sorted = count_;
    for (int round = 1; int const crowds = list.compact(exec, sorted); ++round) {
      sorted = refine(exec, bodies, round, sorted, crowds, bucket_size, list);
    }
    flag_buckets(exec, depths(), count_, list.flags(count_));
    buckets_ = list.compact(exec, count_);
  }
  bucket_starts_ = list.indices();
}

/// Sorts the crowds that the last round found among its `sorted` keys; returns their members'
/// number.
int Ordering::refine(Exec const& exec, Bodies const& bodies, int round, int sorted, int crowds,
                     int bucket_size, IndexList& crowd_starts) {
  int* const slots = crowd_slots_.reserve_with_headroom(crowds);
  int* const offsets = crowd_offsets_.reserve_with_headroom(crowds + 1);
  OrderedBox* const boxes = crowd_boxes_.reserve_with_headroom(crowds);
  measure_crowds(exec, round == 1 ? whole_.keys() : crowded_.keys(), sorted, crowd_starts.indices(),
                 crowds, round == 1 ? nullptr : crowd_shifts_.data(), slots, offsets, boxes);
  scan_.exclusive_sum(exec, offsets, offsets, crowds + 1);
  int const members = fetch(exec, offsets + crowds);
  Crowds const table{crowds, slots, offsets};

  // A power of two, so that a drifting number of members seldom allocates.
  crowded_.reserve(static_cast<int>(std::min<unsigned>(std::bit_ceil<unsigned>(members), count_)));
  bound_crowds(exec, bodies, rows(), table, members, boxes);
  make_crowd_keys(exec, bodies, rows(), table, members, boxes, crowded_.keys(), crowded_.values());
  crowded_.sort(exec, members, crowd_bits + static_cast<int>(std::bit_width<unsigned>(crowds - 1)));
  merge_crowds(exec, crowded_, table, members, round, bucket_size, whole_.values(), depths_.data(),
               crowd_shifts_.reserve_with_headroom(crowds), crowd_starts.flags(members));
  return members;
}

}  // namespace infall
