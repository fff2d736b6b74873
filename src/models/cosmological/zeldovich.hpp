#pragma once

#include <array>
#include <cstdint>
#include <infall/cosmology.hpp>
#include <infall/particles.hpp>
#include <string_view>

#include "core/ranks/communicator.hpp"
#include "models/cosmological/power_spectrum.hpp"

// Cosmological starts in the Zel'dovich approximation: a particle from q is at q + D psi(q).
// Each rank gets its `share_of` the lattice's x planes, with the same particles for any number.
namespace infall::models {

inline constexpr std::array<std::string_view, 2> cosmological_names{"zeldovich", "pancake"};

/// Particle (i side + j) side + k comes from (i + 1/2, j + 1/2, k + 1/2) box / side.
struct Lattice {
  std::uint64_t side;
  double box;
  double expansion;
  Cosmology cosmology;
  double gravitational_constant;
};

/// A Gaussian field with this spectrum at a = 1, up to the lattice's Nyquist frequency on each
/// axis. A wave depends on the seed and its wave numbers alone, so a finer lattice only adds
/// detail.
Particles zeldovich(Lattice const& lattice, PowerSpectrum const& spectrum, std::uint64_t seed,
                    Communicator const& ranks);

/// One wave, psi = sin(k q) / k along x with k = 2 pi / box, which collapses at box / 2 at a = 1.
Particles pancake(Lattice const& lattice, Communicator const& ranks);

}  // namespace infall::models
