#pragma once

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/vector.hpp"

namespace infall::analysis {

/// A batch's haloes, as runs of its members. Each is cut into chunks, so that a large one has many
/// threads. No halo is empty.
struct Segments {
  static constexpr int chunk_size = 128;

  int haloes;
  int members;
  int chunks;
  int const* starts;        ///< Each halo's first member, and then the number of members.
  int const* chunk_starts;  ///< Likewise its first chunk.

  [[nodiscard]] INFALL_FUNCTION int size(int halo) const { return starts[halo + 1] - starts[halo]; }
  /// The halo in whose run an index lies.
  [[nodiscard]] INFALL_FUNCTION int find(int const* firsts, int index) const {
    return partition_point(0, haloes, [&](int halo) { return firsts[halo] <= index; }) - 1;
  }
};

/// Enqueues `finish(halo, total)`, where the total combines `element(halo, member)` over the halo's
/// members by `Value::include`, in an order that only their number decides. If there are flags, it
/// does so for the flagged haloes alone.
template <class Value, class Element, class Finish>
void reduce_each_halo(char const* label, Exec const& exec, Segments const& segments,
                      std::uint8_t const* is_wanted, Allocation& scratch, Element const& element,
                      Finish const& finish) {
  auto* const parts = static_cast<Value*>(scratch.reserve(segments.chunks * sizeof(Value)));
  for_each_index(
      label, exec, segments.chunks, KOKKOS_LAMBDA(int chunk) {
        int const halo = segments.find(segments.chunk_starts, chunk);
        if (is_wanted != nullptr && is_wanted[halo] == 0) return;
        int const first =
            segments.starts[halo] + (chunk - segments.chunk_starts[halo]) * Segments::chunk_size;
        int const end = min(first + Segments::chunk_size, segments.starts[halo + 1]);
        Value part = element(halo, first);
        for (int i = first + 1; i < end; ++i) part.include(element(halo, i));
        parts[chunk] = part;
      });
  for_each_index(
      label, exec, segments.haloes, KOKKOS_LAMBDA(int halo) {
        if (is_wanted != nullptr && is_wanted[halo] == 0) return;
        int const first = segments.chunk_starts[halo];
        Value total = parts[first];
        for (int chunk = first + 1; chunk < segments.chunk_starts[halo + 1]; ++chunk)
          total.include(parts[chunk]);
        finish(halo, total);
      });
}

/// The first of the members with the highest value.
struct Highest {
  double value;
  int member;

  INFALL_FUNCTION void include(Highest const& other) {
    if (other.value > value) *this = other;
  }
};

/// For a weighted mean.
struct WeightedSum {
  double weight;
  Triple<double> sum;

  INFALL_FUNCTION static WeightedSum of(double weight, Triple<double> const& value) {
    return {weight, value * weight};
  }
  INFALL_FUNCTION void include(WeightedSum const& other) {
    weight += other.weight;
    sum = sum + other.sum;
  }
  /// 0 if there is no weight.
  [[nodiscard]] INFALL_FUNCTION Triple<double> mean() const {
    return weight > 0 ? Triple<double>{sum.x / weight, sum.y / weight, sum.z / weight} : sum;
  }
};

/// Two reductions in one.
template <class First, class Second>
struct Both {
  First first;
  Second second;

  INFALL_FUNCTION void include(Both const& other) {
    first.include(other.first);
    second.include(other.second);
  }
};

}  // namespace infall::analysis
