#include "analysis/shape.hpp"

#include <bit>

#include "analysis/mass_quanta.hpp"

namespace infall::analysis {
namespace {

// Distances order as their bits do, so a radius is found a digit at a time, with no sort and with
// nothing but histograms passing between ranks.
constexpr int leading_bits = 16;
constexpr int digit_bits = 8;

struct Shell {
  std::uint64_t key;  ///< The bits of its radius.
  std::uint64_t quanta;
};

/// All ranks' mass for each value of the `bits` of the key that are `shift` from its end.
std::vector<std::uint64_t> masses_by_digit(std::vector<Shell> const& shells, int shift, int bits,
                                           Communicator const& ranks) {
  std::vector<std::uint64_t> masses(std::size_t{1} << bits);
  for (Shell const& shell : shells)
    masses[(shell.key >> shift) & (masses.size() - 1)] += shell.quanta;
  ranks.sum_each(masses);
  return masses;
}

/// The digit within which the mass reaches `wanted`, which loses the mass before that.
std::uint64_t digit_holding(std::vector<std::uint64_t> const& masses, std::uint64_t& wanted) {
  std::uint64_t digit = 0;
  for (; masses[digit] < wanted; ++digit) wanted -= masses[digit];
  return digit;
}

}  // namespace

std::vector<double> radii_holding(std::span<int const> percents, Particles const& share,
                                  Vector3 const& centre, Communicator const& ranks) {
  MassQuanta const unit(share, ranks);
  std::vector<Shell> all(share.size());
  for (std::size_t row = 0; row < share.size(); ++row) {
    auto const [x, y, z] = share.positions[row];
    double const radius = std::hypot(x - centre[0], y - centre[1], z - centre[2]);
    all[row] = {std::bit_cast<std::uint64_t>(radius),
                static_cast<std::uint64_t>(unit.quanta(share.masses[row]))};
  }
  auto const coarse = masses_by_digit(all, 64 - leading_bits, leading_bits, ranks);
  std::uint64_t const total = std::reduce(coarse.begin(), coarse.end());

  std::vector<double> radii;
  for (int const percent : percents) {
    std::uint64_t wanted = total / 100 * percent + (total % 100 * percent + 99) / 100;
    std::uint64_t key = digit_holding(coarse, wanted);
    std::vector<Shell> left;
    for (Shell const& shell : all) {
      if (shell.key >> (64 - leading_bits) == key) left.push_back(shell);
    }
    for (int shift = 64 - leading_bits - digit_bits; shift >= 0; shift -= digit_bits) {
      key = key << digit_bits |
            digit_holding(masses_by_digit(left, shift, digit_bits, ranks), wanted);
      std::erase_if(left, [&](Shell const& shell) { return shell.key >> shift != key; });
    }
    radii.push_back(std::bit_cast<double>(key));
  }
  return radii;
}

std::optional<Shape> measure_shape(Particles const& share, Communicator const& ranks) {
  // The wider type keeps the rounding of a long sum below the digits shown.
  long double mass = 0;
  std::array<long double, 3> moment{};
  std::array<long double, 3> momentum{};
  for (std::size_t row = 0; row < share.size(); ++row) {
    long double const own = share.masses[row];
    mass += own;
    for (int axis = 0; axis < 3; ++axis) {
      moment[axis] += own * share.positions[row][axis];
      if (!share.velocities.empty()) momentum[axis] += own * share.velocities[row][axis];
    }
  }
  mass = ranks.sum(mass);
  if (mass == 0) return std::nullopt;
  Shape shape;
  for (int axis = 0; axis < 3; ++axis) {
    shape.centre_of_mass[axis] = static_cast<double>(ranks.sum(moment[axis]) / mass);
    shape.velocity[axis] = static_cast<double>(ranks.sum(momentum[axis]) / mass);
  }
  shape.half_mass_radius = radii_holding(std::array{50}, share, shape.centre_of_mass, ranks)[0];
  return shape;
}

}  // namespace infall::analysis
