#pragma once

#include <array>
#include <cstdint>
#include <infall/cosmology.hpp>
#include <infall/particles.hpp>
#include <string_view>

#include "core/ranks/communicator.hpp"
#include "models/cosmological/power_spectrum.hpp"

// Cosmological starts, in which each particle is displaced from its point q of a lattice.
// Each rank gets its `share_of` the lattice's x planes, with the same particles for any number.
namespace infall::models {

inline constexpr std::array<std::string_view, 3> cosmological_names{"box", "zeldovich", "pancake"};

/// For these, and for any cosmological particles that have no softening.
inline constexpr double spacings_per_softening = 40;

/// Particle (i side + j) side + k comes from (i + 1/2, j + 1/2, k + 1/2) box / side.
struct Lattice {
  std::uint64_t side;
  double box;
  double expansion;
  Cosmology cosmology;
  double gravitational_constant;
};

/// Which of the fields with a given spectrum to take. A wave depends on this and its wave numbers
/// alone, so a finer lattice only adds detail.
struct Realisation {
  std::uint64_t seed = 1;
  // After Angulo and Pontzen (2016, MNRAS 462, L1).
  bool has_fixed_amplitudes = false;  ///< Each wave has just the spectrum's power.
  bool has_opposite_phases = false;
};

/// A Gaussian field with this spectrum at a = 1, below the lattice's Nyquist frequency on each
/// axis, in Lagrangian perturbation theory of `order` 1 (Zel'dovich's) or 2. Collective, on the
/// device.
Particles gaussian_start(Lattice const& lattice, PowerSpectrum const& spectrum,
                         Realisation const& realisation, int order, Communicator const& ranks);

/// One wave, psi = sin(k q) / k along x with k = 2 pi / box, which collapses at box / 2 at a = 1.
Particles pancake(Lattice const& lattice, Communicator const& ranks);

}  // namespace infall::models
