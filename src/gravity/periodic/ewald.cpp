#include "gravity/periodic/ewald.hpp"

#include <numbers>
#include <tuning.hpp>

namespace infall {
namespace {

using Complex = EwaldSum::Complex;
using Lattice = EwaldSum::Lattice;
using WaveRun = EwaldSum::WaveRun;

constexpr double pi = std::numbers::pi;
constexpr double two_over_root_pi = 2 * std::numbers::inv_sqrtpi;
/// Both series are cut where their terms have fallen by exp(-cut^2).
constexpr double cut = 5.3;

INFALL_FUNCTION Triple<double> wave_vector(Lattice const& lattice, WaveRun run, int step) {
  return {2 * pi * run.x / lattice.sides.x, 2 * pi * run.y / lattice.sides.y,
          2 * pi * (run.first_z + step) / lattice.sides.z};
}

/// Doubled, since each wave stands for its opposite too.
INFALL_FUNCTION double green(Lattice const& lattice, WaveRun run, int step) {
  double const k2 = norm2(wave_vector(lattice, run, step));
  double const volume = lattice.sides.x * lattice.sides.y * lattice.sides.z;
  return 8 * pi / (volume * k2) * std::exp(-k2 / (4 * lattice.alpha * lattice.alpha));
}

/// Calls `action(step, exp(i k . point))` for each wave of a run.
template <class Action>
INFALL_FUNCTION void for_each_wave(Lattice const& lattice, WaveRun run, Triple<double> const& point,
                                   Action const& action) {
  auto const turn = [](double angle) { return Complex{std::cos(angle), std::sin(angle)}; };
  Complex wave = turn(dot(wave_vector(lattice, run, 0), point));
  Complex const next = turn(2 * pi * point.z / lattice.sides.z);
  for (int step = 0; step < WaveRun::length; ++step) {
    action(step, wave);
    wave = {wave.re * next.re - wave.im * next.im, wave.re * next.im + wave.im * next.re};
  }
}

/// A thread for each run of waves and each part of the sources.
struct StructureFactors {
  Lattice lattice;
  Bodies sources;
  int parts;
  Complex* factors;

  INFALL_FUNCTION void operator()(int task) const {
    Span const share = part_of(sources.count, task / lattice.run_count, parts);
    Complex sums[WaveRun::length] = {};
    for (int j = share.first; j < share.first + share.count; ++j) {
      Quad<double> const body = sources.position_mass[j];
      for_each_wave(
          lattice, lattice.runs[task % lattice.run_count], xyz(body), [&](int step, Complex wave) {
            sums[step] = {sums[step].re + body.w * wave.re, sums[step].im + body.w * wave.im};
          });
    }
    for (int step = 0; step < WaveRun::length; ++step) {
      factors[std::ptrdiff_t{task} * WaveRun::length + step] = sums[step];
    }
  }
};

/// A thread for each wave: adds the parts, and applies the Green's function.
struct WeighFactors {
  Lattice lattice;
  int parts;
  Complex const* partial;
  Complex* factors;

  INFALL_FUNCTION void operator()(int wave) const {
    Complex sum{};
    for (std::ptrdiff_t part = 0; part < parts; ++part) {
      Complex const more = partial[part * lattice.run_count * WaveRun::length + wave];
      sum = {sum.re + more.re, sum.im + more.im};
    }
    double const weight =
        green(lattice, lattice.runs[wave / WaveRun::length], wave % WaveRun::length);
    factors[wave] = {weight * sum.re, weight * sum.im};
  }
};

/// A thread for each target and each part of the sources and of the waves.
struct EwaldField {
  Lattice lattice;
  DoublePairs pairs;
  PartialSums out;
  Complex const* factors;
  double own_images;

  INFALL_FUNCTION void operator()(int task) const {
    int const target = task % out.targets;
    int const part = task / out.targets;
    int const row = out.row(target);
    out.at(part, target) = real_space(row, out.sources_of(part, pairs.sources.count)) +
                           waves(row, part_of(lattice.run_count, part, out.parts));
  }

  [[nodiscard]] INFALL_FUNCTION Quad<double> real_space(int row, Span share) const {
    double const alpha = lattice.alpha;
    Triple<double> const sides = lattice.sides;
    Triple<double> const position = pairs.targets.position(row);
    auto const nearest = [](double offset, double side) {
      return offset - side * std::rint(offset / side);
    };
    Quad<double> field{};
    double background = 0;
    for (int j = share.first; j < share.first + share.count; ++j) {
      Quad<double> const body = pairs.sources.position_mass[j];
      if (body.w == 0) continue;
      background += body.w;
      if (pairs.targets_are_sources && j == row) {
        field.w -= body.w * (two_over_root_pi * alpha + own_images);
        continue;
      }
      Triple<double> const raw = xyz(body) - position;
      Triple<double> const offset{nearest(raw.x, sides.x), nearest(raw.y, sides.y),
                                  nearest(raw.z, sides.z)};
      double const r2 = norm2(offset);
      // Beyond the cut, only Plummer's softening leaves something of the pair.
      if (alpha * alpha * r2 > cut * cut && pairs.law.is_spline()) continue;
      pairs.add(field, row, j, body.w, offset);
      add_pull(field, screening(-body.w, r2), offset);
    }
    field.w -= background * pi / (alpha * alpha * sides.x * sides.y * sides.z);
    return field;
  }

  /// The kernel erf(alpha r) / r, which the waves supply.
  [[nodiscard]] INFALL_FUNCTION Pull<double> screening(double mass, double r2) const {
    double const alpha = lattice.alpha;
    double const u2 = alpha * alpha * r2;
    double const peak = mass * two_over_root_pi * alpha;
    if (u2 < 1e-4) {
      return {peak * (1 - u2 / 3 + u2 * u2 / 10),
              peak * alpha * alpha * (2.0 / 3 - 0.4 * u2 + u2 * u2 / 7)};
    }
    double const r = sqrt(r2);
    double const potential = mass * std::erf(alpha * r) / r;
    return {potential, (potential - peak * std::exp(-u2)) / r2};
  }

  [[nodiscard]] INFALL_FUNCTION Quad<double> waves(int row, Span runs) const {
    Triple<double> const position = pairs.targets.position(row);
    Quad<double> field{};
    for (int k = runs.first; k < runs.first + runs.count; ++k) {
      WaveRun const run = lattice.runs[k];
      double sines = 0;
      double stepped_sines = 0;
      for_each_wave(lattice, run, position, [&](int step, Complex wave) {
        Complex const factor = factors[k * WaveRun::length + step];
        double const sine = wave.re * factor.im - wave.im * factor.re;
        field.w += wave.re * factor.re + wave.im * factor.im;
        sines += sine;
        stepped_sines += step * sine;
      });
      field = field + join(wave_vector(lattice, run, 0) * sines, 0);
      field.z += 2 * pi / lattice.sides.z * stepped_sines;
    }
    return field;
  }
};

}  // namespace

EwaldSum::EwaldSum(Exec const& exec, Box<double> const& box) {
  Triple<double> const sides = box.high - box.low;
  double const alpha = 2 * cut / std::min({sides.x, sides.y, sides.z});
  lattice_ = {sides, alpha, nullptr, 0};
  double const most_k = 2 * alpha * cut;
  auto const reach = [](double k, double side) { return static_cast<int>(k * side / (2 * pi)); };

  // One of each pair of opposite waves.
  std::vector<WaveRun> runs;
  for (int x = 0; x <= reach(most_k, sides.x); ++x) {
    for (int y = x == 0 ? 0 : -reach(most_k, sides.y); y <= reach(most_k, sides.y); ++y) {
      double const left2 = most_k * most_k - norm2(wave_vector(lattice_, {x, y, 0}, 0));
      if (left2 < 0) continue;
      int const last = reach(std::sqrt(left2), sides.z);
      for (int z = x == 0 && y == 0 ? 1 : -last; z <= last; z += WaveRun::length)
        runs.push_back({x, y, z});
    }
  }
  lattice_.runs = runs_.upload(exec, runs);
  lattice_.run_count = static_cast<int>(runs.size());

  // The waves of a unit mass at its own place, less their share of its own 1 / r.
  double const volume = sides.x * sides.y * sides.z;
  own_images_ = -pi / (alpha * alpha * volume) - two_over_root_pi * alpha;
  for (WaveRun const run : runs) {
    for (int step = 0; step < WaveRun::length; ++step) own_images_ += green(lattice_, run, step);
  }
}

void EwaldSum::set_sources(Exec const& exec, Bodies const& sources) {
  int const waves = lattice_.run_count * WaveRun::length;
  int const parts = std::max(
      std::min(32 * tuning::groups_to_fill_device / lattice_.run_count, sources.count / 256), 1);
  Complex* const partial = partial_factors_.reserve(std::size_t{1} * parts * waves);
  for_each_index("infall::ewald::structure_factors", exec, parts * lattice_.run_count,
                 StructureFactors{lattice_, sources, parts, partial});
  for_each_index("infall::ewald::weigh_factors", exec, waves,
                 WeighFactors{lattice_, parts, partial, factors_.reserve(waves)});
}

void EwaldSum::sum(Exec const& exec, DoublePairs const& pairs, PartialSums const& out) const {
  for_each_index("infall::ewald::field", exec, out.targets * out.parts,
                 EwaldField{lattice_, pairs, out, factors_.data(), own_images_});
}

}  // namespace infall
