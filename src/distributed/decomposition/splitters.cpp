#include "distributed/decomposition/splitters.hpp"

#include <algorithm>

namespace infall {

std::vector<std::uint64_t> choose_splitters(Communicator const& ranks,
                                            std::vector<WeightedKey> own) {
  std::ranges::sort(own, {}, &WeightedKey::key);
  std::vector<std::uint64_t> running{0};
  for (WeightedKey const entry : own) running.push_back(running.back() + entry.weight);
  auto const weight_below = [&](std::uint64_t key) {
    return running[std::ranges::lower_bound(own, key, {}, &WeightedKey::key) - own.begin()];
  };
  std::uint64_t const total = ranks.sum(running.back());

  constexpr int digit_bits = 4;
  constexpr std::uint64_t digits = 1 << digit_bits;
  std::vector<std::uint64_t> splitters(ranks.size() - 1);
  std::vector<std::uint64_t> histogram(splitters.size() * digits);
  for (int shift = 64 - digit_bits; shift >= 0; shift -= digit_bits) {
    for (std::size_t bin = 0; bin < histogram.size(); ++bin) {
      histogram[bin] = weight_below(splitters[bin / digits] | bin % digits << shift);
    }
    ranks.sum_each(histogram);
    for (std::size_t k = 0; k < splitters.size(); ++k) {
      std::uint64_t const goal = share_of(total, static_cast<int>(k) + 1, ranks.size()).first;
      std::uint64_t digit = 0;
      while (digit + 1 < digits && histogram[k * digits + digit + 1] <= goal) ++digit;
      splitters[k] |= digit << shift;
    }
  }
  return splitters;
}

}  // namespace infall
