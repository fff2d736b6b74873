// The masses are spread over two meshes that are half a cell apart along each axis. In the mean of
// their transforms, the strongest aliases cancel (Sefusatti et al. 2016, MNRAS 460, 3624). Shorter
// waves come from folding the box into itself (Jenkins et al. 1998, ApJ 499, 20).

#include "analysis/spectrum.hpp"

#include <atomic_sum.hpp>
#include <bit>
#include <numbers>

#include "analysis/mass_quanta.hpp"
#include "analysis/matter_view.hpp"
#include "analysis/ranks/route.hpp"
#include "core/region.hpp"
#include "core/runtime.hpp"
#include "primitives/fourier/mesh_fft.hpp"

namespace infall::analysis {
namespace {

/// Of the B-spline. With 4, a lattice's aliases would be 3% of the power at the Nyquist frequency.
constexpr int window_order = 6;

/// One particle's window along an axis.
struct AxisWindow {
  int first;  ///< Its lowest point, which may lie outside the mesh.
  double weights[window_order];

  /// By de Boor's recurrence, for a particle so many spacings from point 0.
  INFALL_FUNCTION explicit AxisWindow(double place) : first(static_cast<int>(place)), weights{1} {
    double const t = place - first;
    first -= window_order / 2 - 1;
    for (int degree = 1; degree < window_order; ++degree) {
      double const scale = 1.0 / degree;
      for (int j = degree; j > 0; --j) {
        weights[j] = ((t + (degree - j)) * weights[j - 1] + (j + 1 - t) * weights[j]) * scale;
      }
      weights[0] *= (1 - t) * scale;
    }
  }

  [[nodiscard]] INFALL_FUNCTION int point(int j, int side) const {
    int const index = first + j;
    return index < 0 ? index + side : (index < side ? index : index - side);
  }
};

/// From positions to places on a mesh over the folded box.
struct Folding {
  double periods_per_length;
  int side;

  INFALL_FUNCTION double operator()(double x) const {
    double const periods = x * periods_per_length;
    return (periods - std::floor(periods)) * side;
  }
};

/// The ranks whose planes a particle's windows may reach.
struct RanksOfWindow {
  Bodies bodies;
  Folding folding;
  int ranks;

  INFALL_FUNCTION Span operator()(int i) const {
    auto const plane = static_cast<int>(folding(bodies.position(i).z));
    int const first = owner(plane - window_order / 2);
    return {first, owner(plane + window_order / 2 + 2) - first + 1};
  }
  [[nodiscard]] INFALL_FUNCTION int owner(int plane) const {
    int const side = folding.side;
    return static_cast<int>((std::int64_t{plane + side + 1} * ranks - 1) / side) - ranks;
  }
};

/// In whole quanta, so that the order of the terms does not matter.
void spread_quanta(Exec const& exec, Bodies const& bodies, Span particles, Folding const& folding,
                   double shift, int exponent, MeshPart const& part, unsigned long long* mesh) {
  // A GPU adds to neighbouring points at once if neighbouring threads do.
  constexpr int lanes = device_is_host ? 1 : window_order;
  for_each_index(
      "infall::analysis::spread", exec, particles.count * lanes, KOKKOS_LAMBDA(int task) {
        Quad<double> const body = bodies.position_mass[particles.first + task / lanes];
        AxisWindow const x(folding(body.x) + shift);
        AxisWindow const y(folding(body.y) + shift);
        AxisWindow const z(folding(body.z) + shift);
        double const quanta = std::ldexp(body.w, exponent);
        for (int i = task % lanes; i < window_order; i += lanes) {
          double const in_column = quanta * x.weights[i];
          for (int k = 0; k < window_order; ++k) {
            int const plane = z.point(k, folding.side) - part.planes.first;
            if (plane < 0 || plane >= part.planes.count) continue;
            for (int j = 0; j < window_order; ++j) {
              auto const term =
                  static_cast<long long>(std::rint(in_column * z.weights[k] * y.weights[j]));
              add_atomically(
                  mesh + part.index(x.point(i, folding.side), y.point(j, folding.side), plane),
                  term);
            }
          }
        }
      });
}

/// Turns quanta into each point's share of the mass, less the mean share.
void to_contrast(Exec const& exec, MeshPart const& part, double total_quanta, double* mesh) {
  double const mean = std::pow(part.points.x, -3);
  for_each_index(
      "infall::analysis::contrast", exec, part.size(), KOKKOS_LAMBDA(int point) {
        mesh[point] =
            static_cast<double>(std::bit_cast<long long>(mesh[point])) / total_quanta - mean;
      });
}

struct ShellSums {
  double wave_number;
  double power;
  std::uint64_t modes;
};

/// The waves of the two meshes.
struct InterlacedWaves {
  MeshPart part;
  double const* plain;
  double const* shifted;
  double const* window_powers;  ///< Along an axis, by the size of the wave number.

  [[nodiscard]] INFALL_FUNCTION double power(int x, int row, int y, int z) const {
    int const side = part.points.x;
    int const wave = part.index(2 * x, row, z < 0 ? z + side : z);
    double const phase = std::numbers::pi * (x + y + z) / side;
    double const cosine = std::cos(phase);
    double const sine = std::sin(phase);
    double const real = plain[wave] + shifted[wave] * cosine - shifted[wave + 1] * sine;
    double const imaginary = plain[wave + 1] + shifted[wave] * sine + shifted[wave + 1] * cosine;
    return (real * real + imaginary * imaginary) /
           (4 * window_powers[x] * window_powers[max(y, -y)] * window_powers[max(z, -z)]);
  }

  /// Over one row's waves whose number rounds to `shell`, below the Nyquist frequency.
  [[nodiscard]] INFALL_FUNCTION ShellSums sum(int row, int shell) const {
    int const nyquist = part.points.x / 2;
    int const y = MeshPart::wave_number(part.rows.first + row, part.points.y);
    int const least = shell * shell - shell + 1;
    int const most = min(shell * shell + shell, nyquist * nyquist - 1);
    ShellSums sums{0, 0, 0};
    for (int z = -shell; z <= shell; ++z) {
      int const across = y * y + z * z;
      for (auto x = static_cast<int>(std::ceil(sqrt(1.0 * max(least - across, 0))));
           x * x + across <= most; ++x) {
        int const modes = x == 0 ? 1 : 2;
        sums.wave_number += modes * sqrt(1.0 * (x * x + across));
        sums.power += modes * power(x, row, y, z);
        sums.modes += modes;
      }
    }
    return sums;
  }
};

void sum_shells(Exec const& exec, InterlacedWaves const& waves, Span shells, ShellSums* by_row) {
  for_each_index(
      "infall::analysis::shells", exec, waves.part.rows.count * shells.count,
      KOKKOS_LAMBDA(int task) {
        by_row[task] = waves.sum(task / shells.count, shells.first + task % shells.count);
      });
}

std::vector<double> window_powers_of(int side) {
  std::vector<double> powers{1};
  for (int number = 1; number <= side / 2; ++number) {
    double const half_phase = std::numbers::pi * number / side;
    powers.push_back(std::pow(std::sin(half_phase) / half_phase, 2 * window_order));
  }
  return powers;
}

class SpectrumMeter {
 public:
  SpectrumMeter(Matter const& matter, SpectrumOptions const& options)
      : exec_(start_runtime(matter.ranks())),
        matter_(&matter),
        options_(options),
        fft_(exec_, matter.ranks(), {options.mesh, options.mesh, options.mesh}) {
    window_powers_.upload(exec_, window_powers_of(options.mesh));
  }

  /// Adds the bins that the earlier folds did not reach.
  void measure(int fold, std::vector<SpectrumBin>& bins) {
    int const side = options_.mesh;
    Folding const folding{std::pow(fold_factor, fold) / options_.box, side};
    Bodies const bodies = bodies_on_planes(folding);
    std::size_t const size = fft_.waves().size();
    copy_on_device(exec_, plain_.reserve(size), transform(bodies, folding, 0),
                   size * sizeof(double));
    InterlacedWaves const waves{fft_.waves(), plain_.data(), transform(bodies, folding, 0.5),
                                window_powers_.data()};

    int const first = fold == 0 ? 1 : static_cast<int>(std::ceil(0.5 * side / fold_factor + 0.5));
    Span const shells{first, side / 2 - first + 1};
    std::size_t const count = std::size_t{1} * fft_.waves().rows.count * shells.count;
    sum_shells(exec_, waves, shells, sums_.reserve(count));
    // Row by row, whichever rank has it.
    std::vector<ShellSums> const parts = matter_->ranks().concatenate(sums_.download(exec_, count));
    for (int shell = 0; shell < shells.count; ++shell) {
      SpectrumBin bin{0, 0, 0};
      for (std::size_t k = shell; k < parts.size(); k += shells.count) {
        bin = {bin.k + parts[k].wave_number, bin.power + parts[k].power,
               bin.modes + parts[k].modes};
      }
      bin.k *= 2 * std::numbers::pi * folding.periods_per_length / static_cast<double>(bin.modes);
      bin.power *= std::pow(options_.box, 3) / static_cast<double>(bin.modes);
      bins.push_back(bin);
    }
  }

 private:
  /// At least those whose windows reach this rank's planes.
  Bodies bodies_on_planes(Folding const& folding) {
    Communicator const& ranks = matter_->ranks();
    Bodies const& home = matter_->view().bodies;
    if (ranks.size() == 1) return home;
    Buffer<Span> runs("infall::analysis::destinations");
    pack_items(exec_, nullptr, home.count, RanksOfWindow{home, folding, ranks.size()},
               runs.reserve(home.count));
    Route route(exec_, ranks);
    route.address(runs.data(), home.count, true);
    route.send(ElementOf<QuadArray>{home.position_mass}, arrived_.reserve(route.arrivals()));
    return {route.arrivals(), QuadArray(arrived_.data())};
  }

  /// With the particles moved by `shift` spacings.
  double const* transform(Bodies const& bodies, Folding const& folding, double shift) {
    MeshPart const& part = fft_.space();
    MassQuanta const unit(matter_->census().mass);
    double* const mesh = mesh_.reserve(part.size());
    clear(exec_, mesh, part.size());
    constexpr int most_at_once = 1 << 27;
    for (int first = 0; first < bodies.count; first += most_at_once) {
      spread_quanta(exec_, bodies, {first, std::min(most_at_once, bodies.count - first)}, folding,
                    shift, unit.exponent(), part, reinterpret_cast<unsigned long long*>(mesh));
    }
    to_contrast(exec_, part, unit.quanta(matter_->census().mass), mesh);
    return fft_.forward(mesh, scratch_);
  }

  Exec exec_;
  Matter const* matter_;
  SpectrumOptions options_;
  MeshFft<double> fft_;
  Buffer<double> window_powers_{"infall::analysis::window_powers"};
  Buffer<Quad<double>> arrived_{"infall::analysis::on_planes"};
  Buffer<double> mesh_{"infall::analysis::mesh"};
  Buffer<double> plain_{"infall::analysis::waves"};
  Buffer<ShellSums> sums_{"infall::analysis::shells"};
  Allocation scratch_{"infall::analysis::fft_scratch"};
};

}  // namespace

std::vector<SpectrumBin> measure_spectrum(Matter const& matter, SpectrumOptions const& options) {
  SpectrumMeter meter(matter, options);
  Region const region("infall::analysis::spectrum");
  std::vector<SpectrumBin> bins;
  for (int fold = 0; fold <= options.folds; ++fold) meter.measure(fold, bins);
  return bins;
}

}  // namespace infall::analysis
