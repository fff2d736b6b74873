// Each error here is the share of the results that differ from the host's.

#include <algorithm>
#include <infall/primitives.hpp>
#include <numeric>
#include <random>

#include "core/philox.hpp"
#include "selftest/check.hpp"

namespace infall::selftest {
namespace {

using primitives::DeviceArray;

/// Enough for a GPU's scan to go over more than one level of tiles.
constexpr std::size_t primitive_count = 400'003;

/// Whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> numbers_below(std::uint64_t limit) {
  std::mt19937_64 random(limit);
  std::vector<T> numbers(primitive_count);
  for (T& number : numbers) number = static_cast<T>(random() % limit);
  return numbers;
}

template <class T>
double share_wrong(std::vector<T> const& found, std::vector<T> const& exact) {
  if (found.size() != exact.size()) return 1;
  return std::transform_reduce(found.begin(), found.end(), exact.begin(), 0.0, std::plus(),
                               std::not_equal_to()) /
         static_cast<double>(exact.size());
}

template <class T>
double scan_error() {
  std::vector<T> const numbers = numbers_below<T>(16);
  std::vector<std::uint8_t> heads = numbers_below<std::uint8_t>(200);
  for (std::uint8_t& head : heads) head = head == 0 ? 1 : 0;
  std::vector<T> sums = numbers;
  std::vector<T> segment_sums = numbers;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    sums[i] += sums[i - 1];
    if (heads[i] == 0) segment_sums[i] += segment_sums[i - 1];
  }

  primitives::ScanPlan<T> plan(primitive_count);
  DeviceArray const input(numbers);
  DeviceArray const flags(heads);
  DeviceArray<T> output(primitive_count);
  plan.scan(input, output);
  double const whole = share_wrong(output.download(), sums);
  plan.scan_segments(input, output, flags);
  return worse(whole, share_wrong(output.download(), segment_sums));
}

double compaction_error() {
  std::vector<double> const numbers = numbers_below<double>(1000);
  std::vector<std::uint8_t> const keep = numbers_below<std::uint8_t>(2);
  std::vector<double> exact;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (keep[i] != 0) exact.push_back(numbers[i]);
  }
  DeviceArray const input(numbers);
  DeviceArray const flags(keep);
  DeviceArray<double> output(primitive_count);
  std::size_t const kept =
      primitives::CompactPlan<double>(primitive_count).compact(input, output, flags);
  std::vector<double> found = output.download();
  found.resize(std::min(kept, primitive_count));
  return share_wrong(found, exact);
}

template <class Key>
double sort_error(std::uint64_t limit) {
  std::vector<Key> const numbers = numbers_below<Key>(limit);
  std::vector<std::int32_t> order(primitive_count);
  std::iota(order.begin(), order.end(), 0);
  DeviceArray keys(numbers);
  DeviceArray values(order);
  primitives::SortPlan<Key, std::int32_t>(primitive_count).sort(keys, values);
  std::ranges::sort(order, {}, [&](std::int32_t i) { return std::pair(numbers[i], i); });
  return share_wrong(values.download(), order);
}

double random_error() {
  constexpr std::uint32_t seed = 7;
  std::vector<std::uint32_t> exact;
  for (std::uint32_t counter = 0; counter < 1000; ++counter) {
    std::ranges::copy(philox<std::uint32_t>({counter}, {seed}), std::back_inserter(exact));
  }
  DeviceArray<std::uint32_t> found(exact.size());
  fill_random(found, seed);
  return share_wrong(found.download(), exact);
}

double sparse_error() {
  constexpr std::int32_t per_row = 5;
  std::vector<double> const x = numbers_below<double>(100);
  std::vector<double> values = numbers_below<double>(10);
  std::vector<std::int32_t> columns = numbers_below<std::int32_t>(primitive_count);
  std::vector<std::int32_t> starts{0};
  std::vector<double> exact(primitive_count / per_row);
  for (double& sum : exact) {
    for (std::int32_t k = starts.back(); k < starts.back() + per_row; ++k) {
      sum += values[k] * x[columns[k]];
    }
    starts.push_back(starts.back() + per_row);
  }
  values.resize(starts.back());
  columns.resize(starts.back());
  DeviceArray const input(x);
  DeviceArray<double> product(exact.size());
  primitives::SparseMatrix<double>(x.size(), starts, columns, values).multiply(input, product);
  return share_wrong(product.download(), exact);
}

}  // namespace

Checks primitive_checks() {
  return {{"scan", 0, [] { return worse(scan_error<std::uint32_t>(), scan_error<double>()); }},
          {"compaction", 0, compaction_error},
          {"sort", 0,
           [] { return worse(sort_error<std::uint64_t>(UINT64_MAX), sort_error<float>(1000)); }},
          {"random numbers", 0, random_error},
          {"sparse product", 0, sparse_error, without_sparse_products()}};
}

}  // namespace infall::selftest
