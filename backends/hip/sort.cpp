#include <gpu_runtime.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <vendor_sort.hpp>

namespace infall::vendor {
namespace {

template <class Key>
void radix_sort(Exec const& exec, Scratch& scratch, DoubleBuffer<void>& keys,
                DoubleBuffer<int>* values, int count, int bits) {
  rocprim::double_buffer<Key> roc_keys(static_cast<Key*>(keys.current),
                                       static_cast<Key*>(keys.spare));
  if (values == nullptr) {
    check(rocprim::radix_sort_keys(scratch.data, scratch.bytes, roc_keys, count, 0, bits,
                                   exec.hip_stream()));
  } else {
    rocprim::double_buffer<int> roc_values(values->current, values->spare);
    check(rocprim::radix_sort_pairs(scratch.data, scratch.bytes, roc_keys, roc_values, count, 0,
                                    bits, exec.hip_stream()));
    *values = {roc_values.current(), roc_values.alternate()};
  }
  keys = {roc_keys.current(), roc_keys.alternate()};
}

}  // namespace

// rocPRIM 5.2 puts -0 before 0, and each further type takes long to compile.
bool can_sort(NumberType key) { return key.kind == NumberType::Kind::unsigned_integer; }

void sort(Exec const& exec, Scratch& scratch, NumberType key, DoubleBuffer<void>& keys,
          DoubleBuffer<int>* values, int count, int bits) {
  with_bits(key.bytes, [&](auto zero) {
    radix_sort<decltype(zero)>(exec, scratch, keys, values, count, bits);
  });
}

}  // namespace infall::vendor
