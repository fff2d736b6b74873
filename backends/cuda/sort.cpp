#include <cub/device/device_radix_sort.cuh>
#include <gpu_runtime.hpp>
#include <vendor_sort.hpp>

namespace infall::vendor {
namespace {

template <class Key>
void radix_sort(Exec const& exec, Scratch& scratch, DoubleBuffer<void>& keys,
                DoubleBuffer<int>* values, int count, int bits) {
  cub::DoubleBuffer<Key> cub_keys(static_cast<Key*>(keys.current), static_cast<Key*>(keys.spare));
  if (values == nullptr) {
    check(cub::DeviceRadixSort::SortKeys(scratch.data, scratch.bytes, cub_keys, count, 0, bits,
                                         exec.cuda_stream()));
  } else {
    cub::DoubleBuffer<int> cub_values(values->current, values->spare);
    check(cub::DeviceRadixSort::SortPairs(scratch.data, scratch.bytes, cub_keys, cub_values, count,
                                          0, bits, exec.cuda_stream()));
    *values = {cub_values.Current(), cub_values.Alternate()};
  }
  keys = {cub_keys.Current(), cub_keys.Alternate()};
}

}  // namespace

bool can_sort(NumberType /*key*/) { return true; }

void sort(Exec const& exec, Scratch& scratch, NumberType key, DoubleBuffer<void>& keys,
          DoubleBuffer<int>* values, int count, int bits) {
  with_number(key, [&](auto zero) {
    radix_sort<decltype(zero)>(exec, scratch, keys, values, count, bits);
  });
}

}  // namespace infall::vendor
