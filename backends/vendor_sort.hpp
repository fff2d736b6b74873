#pragma once

// Sorting and selecting elements of any type. Each back end's sort.cpp and select.cpp supply these,
// under the rules of vendor.hpp.

#include <cstdint>
#include <infall/primitives.hpp>
#include <number_type.hpp>
#include <vendor.hpp>

namespace infall::vendor {

using primitives::DoubleBuffer;

/// Whether `sort` takes such keys. It always takes unsigned ones.
bool can_sort(NumberType key);

/// Stable, in the order of the lowest `bits` bits of `ordered_bits`. `values` may be null.
void sort(Exec const& exec, Scratch& scratch, NumberType key, DoubleBuffer<void>& keys,
          DoubleBuffer<int>* values, int count, int bits);

/// Writes the positions of the flags that are set, ascending, and their number.
void flagged_indices(Exec const& exec, Scratch& scratch, std::uint8_t const* flags, int* indices,
                     int* selected, int count);

/// Copies the elements, of 4 or 8 `bytes`, whose flags are set, and writes their number.
void flagged_values(Exec const& exec, Scratch& scratch, std::uint8_t const* flags, int bytes,
                    void const* input, void* output, int* selected, int count);

}  // namespace infall::vendor
