#pragma once

// Parallel primitives on the device that Infall was built for.
//
// A plan allocates when it is made, and never again. Use it from one thread at a time. Calls are
// enqueued in order on the plan's `Execution`; those that return a value wait for it.
// Sizes that do not fit, and outputs that overlap inputs, throw InputError.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <infall/error.hpp>
#include <infall/execution.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace infall::primitives {

template <class T>
concept Number = std::same_as<T, std::int32_t> || std::same_as<T, std::uint32_t> ||
                 std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t> ||
                 std::same_as<T, float> || std::same_as<T, double>;

/// Device memory that someone else owns, such as `{view.data(), view.size()}`. Unlike std::span, it
/// is never made from a host container by accident.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Mutable>
    requires std::same_as<Mutable const, T>
  DeviceSpan(DeviceSpan<Mutable> other) : data_(other.data()), size_(other.size()) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A flag is set unless it is 0.
using Flags = DeviceSpan<std::uint8_t const>;

/// Owns device memory, for programs that have no other way to get it. T is a Number or uint8_t.
template <class T>
class DeviceArray {
  static_assert(Number<T> || std::same_as<T, std::uint8_t>);

 public:
  /// Not initialised.
  explicit DeviceArray(std::size_t size);
  explicit DeviceArray(std::span<T const> host);
  DeviceArray(DeviceArray&&) noexcept;
  DeviceArray& operator=(DeviceArray&&) noexcept;
  ~DeviceArray();

  /// These copy to or from the start of the array, and wait.
  void upload(std::span<T const> host);
  void download(std::span<T> host) const;
  [[nodiscard]] std::vector<T> download() const;

  [[nodiscard]] T* data() const;
  [[nodiscard]] std::size_t size() const;
  operator DeviceSpan<T>() { return {data(), size()}; }
  operator DeviceSpan<T const>() const { return {data(), size()}; }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class T>
DeviceArray(std::vector<T> const&) -> DeviceArray<T>;

/// Waits for all that has been enqueued on the default `Execution`.
void wait();

/// Integers wrap around. A NaN spreads, in `min` and `max` too.
enum class Operator { sum, product, min, max };

struct ScanOptions {
  Operator op = Operator::sum;
  /// Leaves each element out of its own result, so that the first is the operator's identity.
  bool exclusive = false;
  bool backward = false;
};

/// `count` rows of `length` elements, which start `pitch` elements apart.
struct Rows {
  std::size_t count = 1;
  std::size_t length = 0;
  std::size_t pitch = length;
};

/// Scans arrays of up to `capacity` elements. The output has the input's size, and may be the
/// input.
template <Number T>
class ScanPlan {
 public:
  explicit ScanPlan(std::size_t capacity, ScanOptions const& options = {},
                    Execution const& execution = {});
  ScanPlan(ScanPlan&&) noexcept;
  ScanPlan& operator=(ScanPlan&&) noexcept;
  ~ScanPlan();

  void scan(DeviceSpan<T const> input, DeviceSpan<T> output);
  /// Scans each row by itself, and leaves the gaps between rows alone.
  void scan_rows(DeviceSpan<T const> input, DeviceSpan<T> output, Rows const& rows);
  /// Scans each segment by itself. A flag marks a segment's lowest index, in either direction.
  void scan_segments(DeviceSpan<T const> input, DeviceSpan<T> output, Flags heads);
  /// Combines all elements. Of none, that is the operator's identity.
  [[nodiscard]] T reduce(DeviceSpan<T const> input);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Selects by up to `capacity` flags. The output needs room for all, and keeps the input's order.
/// Both members return how many flags are set.
template <Number T>
class CompactPlan {
 public:
  explicit CompactPlan(std::size_t capacity, Execution const& execution = {});
  CompactPlan(CompactPlan&&) noexcept;
  CompactPlan& operator=(CompactPlan&&) noexcept;
  ~CompactPlan();

  std::size_t compact(DeviceSpan<T const> input, DeviceSpan<T> output, Flags keep);
  /// Writes the positions of the flags that are set.
  std::size_t positions(DeviceSpan<std::int32_t> output, Flags keep);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class Order { ascending, descending };

/// Two arrays of one size. A sort leaves its result in either, and makes that one `current`.
template <class T>
struct DoubleBuffer {
  T* current;
  T* spare;
};

namespace detail {

/// Whose arrays a sort goes through.
enum class Spares { own, callers };

/// A SortPlan, less the type of its values.
template <Number Key>
class Sorter {
 public:
  Sorter(std::size_t capacity, Order order, std::size_t value_bytes, Execution const& execution,
         Spares spares = Spares::own);
  Sorter(Sorter&&) noexcept;
  Sorter& operator=(Sorter&&) noexcept;
  ~Sorter();

  void sort(DeviceSpan<Key> keys, void* values, std::size_t value_count);
  void sort(DoubleBuffer<Key>& keys, DoubleBuffer<std::int32_t>& values, std::size_t count,
            int bits);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// A stable radix sort, in place, of up to `capacity` keys, with values unless Value is void.
/// -0 equals 0. A NaN lies beyond the infinity of its sign.
template <Number Key, class Value = void>
class SortPlan {
  static_assert(Number<Value>);

 public:
  explicit SortPlan(std::size_t capacity, Order order = Order::ascending,
                    Execution const& execution = {})
      : sorter_(capacity, order, sizeof(Value), execution) {}

  /// A plan for the second `sort` alone, which then holds no arrays of its own.
  static SortPlan for_double_buffers(std::size_t capacity, Execution const& execution = {}) {
    return SortPlan(
        {capacity, Order::ascending, sizeof(Value), execution, detail::Spares::callers});
  }

  void sort(DeviceSpan<Key> keys, DeviceSpan<Value> values) {
    sorter_.sort(keys, values.data(), values.size());
  }
  /// Sorts upwards by the lowest `bits` bits, and saves the copy that may end a sort in place.
  void sort(DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values, std::size_t count, int bits)
    requires(std::unsigned_integral<Key> && std::same_as<Value, std::int32_t>)
  {
    sorter_.sort(keys, values, count, bits);
  }

 private:
  explicit SortPlan(detail::Sorter<Key>&& sorter) : sorter_(std::move(sorter)) {}

  detail::Sorter<Key> sorter_;
};

template <Number Key>
class SortPlan<Key, void> {
 public:
  explicit SortPlan(std::size_t capacity, Order order = Order::ascending,
                    Execution const& execution = {})
      : sorter_(capacity, order, 0, execution) {}

  void sort(DeviceSpan<Key> keys) { sorter_.sort(keys, nullptr, keys.size()); }

 private:
  detail::Sorter<Key> sorter_;
};

/// A matrix of float or double on the device, in compressed rows.
template <class T>
class SparseMatrix {
  static_assert(std::same_as<T, float> || std::same_as<T, double>);

 public:
  /// Checks and copies arrays of the host. Row r has the entries from `row_starts[r]` up to
  /// `row_starts[r + 1]`, in any order.
  SparseMatrix(std::size_t column_count, std::span<std::int32_t const> row_starts,
               std::span<std::int32_t const> columns, std::span<T const> values);
  SparseMatrix(SparseMatrix&&) noexcept;
  SparseMatrix& operator=(SparseMatrix&&) noexcept;
  ~SparseMatrix();

  /// y = alpha A x + beta y. If beta is 0, y need not be initialised.
  void multiply(DeviceSpan<T const> x, DeviceSpan<T> y, T alpha = 1, T beta = 0) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Fills `output` with the numbers `first`, `first + 1`, ... of the seed's sequence, which is the
/// same on every back end: all values of an integer, or uniform strictly between 0 and 1.
void fill_random(DeviceSpan<std::uint32_t> output, std::uint64_t seed, std::uint64_t first = 0);
void fill_random(DeviceSpan<std::uint64_t> output, std::uint64_t seed, std::uint64_t first = 0);
void fill_random(DeviceSpan<float> output, std::uint64_t seed, std::uint64_t first = 0);
void fill_random(DeviceSpan<double> output, std::uint64_t seed, std::uint64_t first = 0);

}  // namespace infall::primitives
