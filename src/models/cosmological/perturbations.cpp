// Lagrangian perturbation theory (Scoccimarro 1998, MNRAS 299, 1097, appendix D):
//
//   x = q - D grad phi1 + E grad phi2,   laplacian phi1 = delta,
//   laplacian phi2 = sum over i < j of (phi1,ii phi1,jj - phi1,ij^2).
//
// The mesh's points are the lattice's. Its x runs fastest, and so is the particles' z.

#include "models/cosmological/perturbations.hpp"

#include <Kokkos_Complex.hpp>
#include <numbers>

#include "core/region.hpp"
#include "core/runtime.hpp"
#include "models/random_stream.hpp"
#include "primitives/fourier/mesh_fft.hpp"

namespace infall::models {
namespace {

using Complex = Kokkos::complex<double>;

constexpr double pi = std::numbers::pi;

/// Along one of the particles' axes.
INFALL_FUNCTION int along(Triple<int> const& on_mesh, int axis) {
  return axis == 0 ? on_mesh.z : (axis == 1 ? on_mesh.y : on_mesh.x);
}

/// Of mean square 1, and the conjugate of that of the opposite wave.
INFALL_FUNCTION Complex white_noise(Realisation const& realisation, Triple<int> const& wave,
                                    double added_phase) {
  constexpr int bits = 21;
  int const leading = wave.z != 0 ? wave.z : (wave.y != 0 ? wave.y : wave.x);
  int const sign = leading < 0 ? -1 : 1;
  std::uint64_t index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    index = (index << bits) + (sign * along(wave, axis) + (1 << (bits - 1)));
  }
  RandomStream random(realisation.seed, index);
  double const rayleigh = sqrt(-std::log(random.uniform()));
  double const size = (realisation.has_fixed_amplitudes ? 1 : rayleigh) *
                      (realisation.has_opposite_phases ? -1 : 1);
  double const phase = sign * random.angle() + added_phase;
  return {size * std::cos(phase), size * std::sin(phase)};
}

void draw_contrast(Exec const& exec, MeshPart const& part, Realisation const& realisation,
                   double const* rms_amplitudes, Complex* contrast) {
  for_each_index(
      "infall::models::draw_contrast", exec, part.size() / 2, KOKKOS_LAMBDA(int wave) {
        Triple<int> const n = part.wave_numbers(wave);
        int const side = part.points.x;
        double const to_cell_centres = pi * (n.x + n.y + n.z) / side;
        contrast[wave] = 2 * largest(n) < side ? white_noise(realisation, n, to_cell_centres) *
                                                     rms_amplitudes[norm2(n)]
                                               : Complex(0, 0);
      });
}

/// -grad phi = i k source / k^2 along an axis, where laplacian phi is the source. At the Nyquist
/// frequency, a wave has no slope on the mesh's points.
void take_pull(Exec const& exec, MeshPart const& part, Complex const* source, int axis,
               double per_fundamental, Complex* pull) {
  for_each_index(
      "infall::models::pull", exec, part.size() / 2, KOKKOS_LAMBDA(int wave) {
        Triple<int> const n = part.wave_numbers(wave);
        int const number = along(n, axis);
        bool const is_flat = number == 0 || 2 * number == part.points.x;
        pull[wave] = source[wave] * Complex(0, is_flat ? 0 : per_fundamental * number / norm2(n));
      });
}

/// phi,ij = k_i k_j source / k^2.
void take_shear(Exec const& exec, MeshPart const& part, Complex const* source, int i, int j,
                Complex* shear) {
  for_each_index(
      "infall::models::shear", exec, part.size() / 2, KOKKOS_LAMBDA(int wave) {
        Triple<int> const n = part.wave_numbers(wave);
        shear[wave] = source[wave] * (1.0 * along(n, i) * along(n, j) / max(norm2(n), 1));
      });
}

/// Adds one component's terms to the source of the second order. `trace` sums the diagonal so far.
void add_shear(Exec const& exec, int count, double const* shear, bool is_diagonal, double* trace,
               double* source) {
  for_each_index(
      "infall::models::second_source", exec, count, KOKKOS_LAMBDA(int point) {
        source[point] += shear[point] * (is_diagonal ? trace[point] : -shear[point]);
        if (is_diagonal) trace[point] += shear[point];
      });
}

/// Three numbers for each of the rank's particles.
struct Motion {
  double* positions;
  double* velocities;
};

/// The first order starts from the lattice, and the last ends in the box.
void add_order(Exec const& exec, MeshPart const& part, double const* psi, int axis,
               Growing const& growing, bool is_first, bool is_last, double box,
               Motion const& motion) {
  int const side = part.points.x;
  for_each_index(
      "infall::models::displace", exec, side * side * part.planes.count, KOKKOS_LAMBDA(int row) {
        Triple<int> const point{row % side, row / side % side,
                                part.planes.first + row / side / side};
        double const value = psi[part.index(point.x, point.y, point.z - part.planes.first)];
        std::size_t const slot = std::size_t{3} * row + axis;
        double const before =
            is_first ? (along(point, axis) + 0.5) * (box / side) : motion.positions[slot];
        double const after = before + growing.displacement * value;
        motion.positions[slot] = is_last ? wrapped(after, 0, box) : after;
        motion.velocities[slot] =
            (is_first ? 0 : motion.velocities[slot]) + growing.velocity * value;
      });
}

/// The mesh on which fields are made from their waves, one at a time.
struct FieldMaker {
  Exec exec;
  MeshFft<double> fft;
  Buffer<double> field{"infall::models::field"};
  Allocation scratch{"infall::models::fft_scratch"};

  Complex* waves() {
    return reinterpret_cast<Complex*>(fft.waves_of(field.reserve(fft.space().size())));
  }
  double const* sum_waves() {
    fft.inverse(field.data(), scratch);
    return field.data();
  }

  /// Replaces the waves of the contrast by those of the second order's source, times side^3.
  void go_to_second_order(Complex* contrast) {
    int const count = fft.space().size();
    Buffer<double> trace("infall::models::trace");
    Buffer<double> source("infall::models::second_source");
    clear(exec, trace.reserve(count), count);
    clear(exec, source.reserve(count), count);
    for (int i = 0; i < 3; ++i) {
      for (int j = i; j < 3; ++j) {
        take_shear(exec, fft.waves(), contrast, i, j, waves());
        add_shear(exec, count, sum_waves(), i == j, trace.data(), source.data());
      }
    }
    copy_on_device(exec, contrast, fft.forward(source.data(), scratch),
                   fft.waves().size() * sizeof(double));
    fence(exec);
  }
};

}  // namespace

Particles perturb(Lattice const& lattice, Perturbations const& perturbations,
                  std::function<Particles()> const& make_room, Communicator const& ranks) {
  Exec const exec = start_runtime(ranks);
  Region const region("infall::models::perturb");
  auto const side = static_cast<int>(lattice.side);
  FieldMaker maker{exec, {exec, ranks, {side, side, side}}};
  MeshPart const& space = maker.fft.space();
  std::size_t const numbers = std::size_t{3} * side * side * space.planes.count;

  Buffer<double> amplitudes("infall::models::amplitudes");
  Buffer<Complex> source("infall::models::source");
  Buffer<double> positions("infall::models::positions");
  Buffer<double> velocities("infall::models::velocities");
  Motion const motion{positions.reserve(numbers), velocities.reserve(numbers)};
  draw_contrast(exec, maker.fft.waves(), perturbations.realisation,
                amplitudes.upload(exec, perturbations.rms_amplitudes),
                source.reserve(maker.fft.waves().size() / 2));

  double per_fundamental = lattice.box / (2 * pi);
  for (std::size_t order = 1; order <= perturbations.orders.size(); ++order) {
    if (order == 2) {
      maker.go_to_second_order(source.data());
      per_fundamental /= std::pow(side, 3);
    }
    for (int axis = 0; axis < 3; ++axis) {
      take_pull(exec, maker.fft.waves(), source.data(), axis, per_fundamental, maker.waves());
      add_order(exec, space, maker.sum_waves(), axis, perturbations.orders[order - 1], order == 1,
                order == perturbations.orders.size(), lattice.box, motion);
    }
  }

  Particles particles = make_room();
  copy_to_host(exec, particles.positions.data(), motion.positions, numbers * sizeof(double));
  copy_to_host(exec, particles.velocities.data(), motion.velocities, numbers * sizeof(double));
  return particles;
}

}  // namespace infall::models
