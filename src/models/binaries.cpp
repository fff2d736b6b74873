#include "models/binaries.hpp"

#include <infall/error.hpp>

#include "ensemble/algebra.hpp"
#include "ensemble/elements.hpp"
#include "models/random_stream.hpp"

namespace infall::models {

PrimordialBinaries::PrimordialBinaries(double share, std::uint64_t count, double least_axis,
                                       double greatest_axis)
    : least_axis_(least_axis), greatest_axis_(greatest_axis) {
  if (!(share >= 0 && share <= 1)) {
    throw InputError("--binaries is the share of the stars that are in binaries; give 0 to 1");
  }
  // Positions of order 1 hold a smaller orbit to fewer than three digits.
  if (!(1e-13 <= least_axis && least_axis <= greatest_axis)) {
    throw InputError("give --binary-axes that do not fall, from 1e-13 up");
  }
  auto const nearest = std::llround(share * static_cast<double>(count) / 2);
  count_ = std::min(static_cast<std::uint64_t>(nearest), count / 2);
}

void PrimordialBinaries::pair_up(Particles& stars, std::uint64_t seed) const {
  using namespace ensemble;  // NOLINT(google-build-using-namespace): for its vector operators.
  constexpr double greatest_eccentricity = 0.99;
  for (std::size_t row = 0; row + 1 < stars.size() && stars.id(row) < 2 * count_; row += 2) {
    RandomStream random(seed, stars.id(row), RandomStream::Use::orbit);
    Elements const orbit{
        .axis = least_axis_ * std::pow(greatest_axis_ / least_axis_, random.uniform()),
        .eccentricity = greatest_eccentricity * std::sqrt(random.uniform()),
        .inclination = std::acos(2 * random.uniform() - 1) * 180 / std::numbers::pi,
        .node = 360 * random.uniform(),
        .pericentre = 360 * random.uniform(),
        .mean_anomaly = 360 * random.uniform()};
    double const mass = stars.masses[row] + stars.masses[row + 1];
    BodyState const relative = state_from(orbit, mass);
    auto const split = [&](std::vector<Vector3>& column, Vector3 const& apart) {
      column[row] = column[row] - stars.masses[row + 1] / mass * apart;
      column[row + 1] = column[row] + apart;
    };
    split(stars.positions, relative.position);
    split(stars.velocities, relative.velocity);
  }
}

}  // namespace infall::models
