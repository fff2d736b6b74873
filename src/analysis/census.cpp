#include "analysis/census.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace infall::analysis {
namespace {

/// The masses of a zoom's levels differ by a factor of 2 at the least, and within one by little.
constexpr double gap_between_kinds = 1.5;

/// GADGET's gas and stars, and SWIFT's neutrinos, are not.
bool is_dark_matter(int type) { return type != 0 && type != 4 && type != 6; }

/// Masses that lie too close for a gap between them.
struct MassBin {
  double least = HUGE_VAL;
  double most = 0;
  std::uint64_t count = 0;

  void include(MassBin const& other) {
    *this = {std::min(least, other.least), std::max(most, other.most), count + other.count};
  }
};

/// Four to an octave.
using MassBins = std::map<int, MassBin>;

void add_to_bins(MassBins& bins, MassBin const& masses) {
  int octave = 0;
  double const fraction = std::frexp(masses.least, &octave);
  bins[4 * octave + static_cast<int>(8 * fraction)].include(masses);
}

double top_of_lightest_kind(MassBins const& own, Communicator const& ranks) {
  std::vector<MassBin> listed;
  for (auto const& entry : own) listed.push_back(entry.second);
  MassBins bins;
  MassBin all;
  for (MassBin const& bin : ranks.concatenate(listed)) {
    add_to_bins(bins, bin);
    all.include(bin);
  }
  std::uint64_t const least_count = std::max<std::uint64_t>(all.count / 100, 16);
  MassBin kind;
  for (auto const& [number, bin] : bins) {
    if (bin.least > gap_between_kinds * kind.most) {
      if (kind.count >= least_count) break;
      kind = {};
    }
    kind.include(bin);
  }
  return kind.count >= least_count ? kind.most : HUGE_VAL;
}

/// A sum of terms below 2 in fixed point, so that their order does not matter.
class FixedSum {
 public:
  void add(double term) { sum_ += static_cast<__uint128_t>(term * unit); }
  [[nodiscard]] double over(Communicator const& ranks) const {
    return static_cast<double>(ranks.sum(sum_)) / unit;
  }

 private:
  static constexpr double unit = 0x1p84;
  __uint128_t sum_ = 0;
};

}  // namespace

Census take_census(std::span<double const> masses, std::span<std::uint8_t const> types,
                   double heaviest, Communicator const& ranks) {
  int const exponent = std::ilogb(heaviest);
  MassBins dark;
  FixedSum total;
  FixedSum squares;
  for (std::size_t row = 0; row < masses.size(); ++row) {
    double const mass = masses[row];
    if (mass > 0 && is_dark_matter(types[row])) add_to_bins(dark, {mass, mass, 1});
    double const scaled = std::ldexp(mass, -exponent);
    total.add(scaled);
    squares.add(scaled * scaled);
  }

  double const limit = std::min(top_of_lightest_kind(dark, ranks), heaviest);
  int const light_exponent = std::ilogb(limit);
  FixedSum light;
  std::uint64_t light_count = 0;
  for (double const mass : masses) {
    if (mass == 0 || mass > limit) continue;
    light.add(std::ldexp(mass, -light_exponent));
    ++light_count;
  }
  double const sum = total.over(ranks);
  return {
      ranks.sum<std::uint64_t>(masses.size()), std::ldexp(sum, exponent),
      sum * sum / squares.over(ranks),
      std::ldexp(light.over(ranks), light_exponent) / static_cast<double>(ranks.sum(light_count))};
}

}  // namespace infall::analysis
