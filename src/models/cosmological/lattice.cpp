#include "models/cosmological/lattice.hpp"

#include <cmath>
#include <future>
#include <numbers>
#include <numeric>

#include "core/wrap.hpp"
#include "dynamics/background.hpp"
#include "models/cosmological/perturbations.hpp"

namespace infall::models {
namespace {

using std::numbers::pi;

Particles unperturbed(Lattice const& lattice, Communicator const& ranks) {
  std::uint64_t const side = lattice.side;
  Share const planes = share_of(side, ranks.rank(), ranks.size());
  std::size_t const count = planes.count * side * side;
  double const spacing = lattice.box / static_cast<double>(side);
  double const density = lattice.cosmology.omega_matter * 3 *
                         std::pow(lattice.cosmology.hubble_constant, 2) /
                         (8 * pi * lattice.gravitational_constant);
  Particles particles{.positions = std::vector<Vector3>(count),
                      .masses = std::vector(count, density * std::pow(spacing, 3)),
                      .velocities = std::vector<Vector3>(count),
                      .softenings = std::vector(count, spacing / spacings_per_softening),
                      .ids = std::vector<std::uint64_t>(count)};
  std::iota(particles.ids.begin(), particles.ids.end(), planes.first * side * side);
  auto const place = [&](std::uint64_t index) {
    return (static_cast<double>(index % side) + 0.5) * spacing;
  };
  for (std::size_t row = 0; row < count; ++row) {
    std::uint64_t const id = particles.ids[row];
    particles.positions[row] = {place(id / side / side), place(id / side), place(id)};
  }
  return particles;
}

std::vector<Growing> growing_orders(Lattice const& lattice, int order) {
  double const a = lattice.expansion;
  Growth const growth = linear_growth(lattice.cosmology, a);
  double const recession = a * hubble_rate(lattice.cosmology, a);
  std::vector<Growing> orders{
      {growth.factor, recession * growth.rate * growth.factor},
      {-growth.second_factor, -recession * growth.second_rate * growth.second_factor}};
  orders.resize(order);
  return orders;
}

std::vector<double> rms_amplitudes(Lattice const& lattice, PowerSpectrum const& spectrum) {
  double const fundamental = 2 * pi / lattice.box;
  std::uint64_t const highest = (lattice.side - 1) / 2;
  spectrum.check_covers(fundamental, std::sqrt(3.0) * static_cast<double>(highest) * fundamental);
  std::vector<double> amplitudes(3 * highest * highest + 1);
  for (std::size_t square = 1; square < amplitudes.size(); ++square) {
    double const k = fundamental * std::sqrt(static_cast<double>(square));
    amplitudes[square] = std::sqrt(spectrum.at(k) / std::pow(lattice.box, 3));
  }
  return amplitudes;
}

}  // namespace

Particles gaussian_start(Lattice const& lattice, PowerSpectrum const& spectrum,
                         Realisation const& realisation, int order, Communicator const& ranks) {
  Perturbations const perturbations{rms_amplitudes(lattice, spectrum), realisation,
                                    growing_orders(lattice, order)};
  if (lattice.side < 3) return unperturbed(lattice, ranks);
  // The host's memory takes as long to fill as the device does to start.
  std::future<Particles> room = std::async(std::launch::async | std::launch::deferred,
                                           [&] { return unperturbed(lattice, ranks); });
  return perturb(lattice, perturbations, [&] { return room.get(); }, ranks);
}

Particles pancake(Lattice const& lattice, Communicator const& ranks) {
  double const k = 2 * pi / lattice.box;
  Growing const mode = growing_orders(lattice, 1).front();
  Particles particles = unperturbed(lattice, ranks);
  for (std::size_t row = 0; row < particles.size(); ++row) {
    double& x = particles.positions[row][0];
    double const psi = std::sin(k * x) / k;
    x = wrapped(x + mode.displacement * psi, 0, lattice.box);
    particles.velocities[row][0] = mode.velocity * psi;
  }
  return particles;
}

}  // namespace infall::models
