// The back ends sort upwards, with values of 4 bytes or none, since each further kind is slow to
// compile. To sort downwards, this mirrors the keys before and after. For other keys and values, it
// finds the permutation from unsigned images of the keys, and applies it.

#include <vendor_sort.hpp>

#include "core/device_choice.hpp"
#include "core/parallel.hpp"
#include "core/runtime.hpp"
#include "primitives/arguments.hpp"
#include "primitives/fixed_scratch.hpp"

namespace infall::primitives::detail {

/// Reverses the order of the keys: negates floats, and complements integers.
template <class Bits>
void mirror(Exec const& exec, Bits* keys, vendor::NumberType::Kind kind, int count) {
  Bits const flip = kind == vendor::NumberType::Kind::floating ? ~(~Bits{0} >> 1) : ~Bits{0};
  for_each_index("infall::sort::mirror", exec, count, KOKKOS_LAMBDA(int i) { keys[i] ^= flip; });
}

template <class Bits>
void write_images(Exec const& exec, Bits const* keys, vendor::NumberType::Kind kind, Order order,
                  Bits* images, int* indices, int count) {
  Bits const flip = order == Order::descending ? ~Bits{0} : 0;
  for_each_index(
      "infall::sort::images", exec, count, KOKKOS_LAMBDA(int i) {
        images[i] = vendor::ordered_bits(keys[i], kind) ^ flip;
        indices[i] = i;
      });
}

template <class Bits>
void permute(Exec const& exec, Bits* array, int const* indices, Bits* room, int count) {
  for_each_index(
      "infall::sort::permute", exec, count, KOKKOS_LAMBDA(int i) { room[i] = array[indices[i]]; });
  copy_on_device(exec, array, room, count * sizeof(Bits));
}

template <Number Key>
struct Sorter<Key>::State {
  using Bits = vendor::BitsOf<Key>;
  static constexpr vendor::NumberType key_type = vendor::number_type<Key>;
  static constexpr int key_bits = 8 * sizeof(Key);

  int capacity;
  Order order;
  int value_bytes;
  Exec exec;
  Spares spares;
  bool is_direct = value_bytes <= 4 && vendor::can_sort(key_type);
  /// Keeps the second of two arrays aligned.
  std::size_t stride = (static_cast<std::size_t>(capacity) + 63) / 64 * 64;
  Buffer<Bits> key_room{"infall::sort::keys"};
  Buffer<int> value_room{"infall::sort::values"};
  FixedScratch scratch{"infall::sort::scratch"};

  void allocate() {
    bool const has_values = !is_direct || value_bytes > 0;
    std::size_t const room = is_direct ? stride : 2 * stride;
    key_room.reserve(spares == Spares::own ? room : 1);
    if (has_values) value_room.reserve(spares == Spares::own ? room : 1);
    scratch.fit(capacity, [&](vendor::Scratch& query, int count) {
      // rocPRIM tells by these that it need not find room for the arrays itself.
      vendor::DoubleBuffer<void> keys{key_room.data(), key_room.data()};
      vendor::DoubleBuffer<int> values{value_room.data(), value_room.data()};
      vendor::sort(exec, query, is_direct ? key_type : vendor::number_type<Bits>, keys,
                   has_values ? &values : nullptr, count, key_bits);
    });
  }

  void sort_directly(void* keys, int* values, int count) const {
    if (order == Order::descending) mirror(exec, static_cast<Bits*>(keys), key_type.kind, count);
    vendor::DoubleBuffer<void> sorted{keys, key_room.data()};
    vendor::DoubleBuffer<int> carried{values, value_room.data()};
    vendor::Scratch room = scratch.get();
    vendor::sort(exec, room, key_type, sorted, value_bytes > 0 ? &carried : nullptr, count,
                 key_bits);
    if (sorted.current != keys) copy_on_device(exec, keys, sorted.current, count * sizeof(Key));
    if (carried.current != values) {
      copy_on_device(exec, values, carried.current, count * sizeof(int));
    }
    if (order == Order::descending) mirror(exec, static_cast<Bits*>(keys), key_type.kind, count);
  }

  void sort_by_permutation(void* keys, void* values, int count) const {
    vendor::DoubleBuffer<void> images{key_room.data(), key_room.data() + stride};
    vendor::DoubleBuffer<int> indices{value_room.data(), value_room.data() + stride};
    write_images(exec, static_cast<Bits const*>(keys), key_type.kind, order, key_room.data(),
                 indices.current, count);
    vendor::Scratch room = scratch.get();
    vendor::sort(exec, room, vendor::number_type<Bits>, images, &indices, count, key_bits);

    // The two arrays of images are done with, and together have room for 8 bytes an element.
    void* const spare = key_room.data();
    permute(exec, static_cast<Bits*>(keys), indices.current, key_room.data(), count);
    if (value_bytes == 0) return;
    vendor::with_bits(value_bytes, [&](auto zero) {
      using Value = decltype(zero);
      permute(exec, static_cast<Value*>(values), indices.current, static_cast<Value*>(spare),
              count);
    });
  }
};

template <Number Key>
Sorter<Key>::Sorter(std::size_t capacity, Order order, std::size_t value_bytes,
                    Execution const& execution, Spares spares)
    : state_(new State{checked_size("the capacity", capacity), order, static_cast<int>(value_bytes),
                       start_runtime(execution), spares}) {
  state_->allocate();
}

template <Number Key>
Sorter<Key>::Sorter(Sorter&&) noexcept = default;
template <Number Key>
Sorter<Key>& Sorter<Key>::operator=(Sorter&&) noexcept = default;
template <Number Key>
Sorter<Key>::~Sorter() {
  abandon_if_runtime_stopped(state_);
}

template <Number Key>
void Sorter<Key>::sort(DeviceSpan<Key> keys, void* values, std::size_t value_count) {
  if (state_->spares != Spares::own) {
    throw InputError("this plan is for double buffers, and has no room to sort in place");
  }
  int const count = within_capacity(keys.size(), state_->capacity);
  require_size("the array of values", value_count, keys.size());
  require_apart("the keys and the values", keys,
                DeviceSpan<char>(static_cast<char*>(values), value_count * state_->value_bytes));
  if (count == 0) return;
  enter_runtime();
  if (state_->is_direct) {
    state_->sort_directly(keys.data(), static_cast<int*>(values), count);
  } else {
    state_->sort_by_permutation(keys.data(), values, count);
  }
}

template <Number Key>
void Sorter<Key>::sort(DoubleBuffer<Key>& keys, DoubleBuffer<std::int32_t>& values,
                       std::size_t count, int bits) {
  int const size = within_capacity(count, state_->capacity);
  if (bits < 1 || bits > State::key_bits || state_->order != Order::ascending) {
    throw InputError("double buffers are sorted upwards, by 1 to " +
                     std::to_string(State::key_bits) + " bits");
  }
  if (size == 0) return;
  enter_runtime();
  DoubleBuffer<void> sorted{keys.current, keys.spare};
  vendor::Scratch room = state_->scratch.get();
  vendor::sort(state_->exec, room, State::key_type, sorted, &values, size, bits);
  if (sorted.current != keys.current) std::swap(keys.current, keys.spare);
}

template class Sorter<std::int32_t>;
template class Sorter<std::uint32_t>;
template class Sorter<std::int64_t>;
template class Sorter<std::uint64_t>;
template class Sorter<float>;
template class Sorter<double>;

}  // namespace infall::primitives::detail
