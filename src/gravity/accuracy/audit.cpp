#include "gravity/accuracy/audit.hpp"

#include <algorithm>
#include <cmath>

#include "core/ranks/place.hpp"
#include "gravity/accuracy/percentiles.hpp"

namespace infall {
namespace {

constexpr int most_heavy = HeavyCounts::most;

/// The k-th is a quarter of the last, and no more than `most_heavy` can lie above the first.
INFALL_FUNCTION double mass_limit(double total_mass, int k) {
  return total_mass / most_heavy / (1 << 2 * k);
}

template <class Real>
struct CountHeavy {
  Quad<Real> const* particles;
  double total_mass;

  INFALL_FUNCTION HeavyCounts operator()(int i) const {
    HeavyCounts is_above{};
    for (int k = 0; k < HeavyCounts::limits; ++k) {
      is_above.values[k] = particles[i].w > mass_limit(total_mass, k) ? 1 : 0;
    }
    return is_above;
  }
};

template <class Real>
struct FlagHeavy {
  Quad<Real> const* particles;
  double limit;
  std::uint8_t* flags;

  INFALL_FUNCTION void operator()(int i) const { flags[i] = particles[i].w > limit ? 1 : 0; }
};

template <class Real>
struct Draw {
  int const* rows;
  int targets;
  int drawn;
  int const* heavy;
  int samples;
  std::uint64_t seed;
  int* places;
  Quad<Real>* references;

  INFALL_FUNCTION void operator()(int k) const {
    places[k] = k < drawn ? sample_index(k, drawn, targets, seed) : heavy[k - drawn];
    places[samples + k] = rows[places[k]];
    references[k] = {};
  }
};

template <class Real>
struct Compare {
  Cells<Real> targets;
  ErrorScale error_scale;
  typename Auditor<Real>::Sample sample;
  Quad<Real> const* fields;
  typename Auditor<Real>::Errors* errors;

  INFALL_FUNCTION void operator()(int k) const {
    Quad<double> const got = as<double>(fields[sample.rows[k]]);
    Quad<double> const exact = as<double>(sample.references[k]);
    double const potential = max(abs(exact.w), error_scale.least_potential);
    bool const is_drawn = k < sample.drawn;
    double mass = targets.particles[sample.particles[k]].w;
    if (is_drawn) mass *= mass > sample.heavy_mass ? 0 : sample.weight;
    // Below the first floor, forces have cancelled to rounding.
    errors[k] = {relative_error(got, exact, error_scale.floor(exact.w, 1e-6)),
                 relative_error(got, exact, error_scale.floor(exact.w, 1e-2)),
                 potential > 0 ? abs(got.w - exact.w) / potential : 0,
                 mass,
                 mass * exact.w,
                 mass * (got.w - exact.w),
                 is_drawn ? 1.0 : 0.0};
  }
};

}  // namespace

int share_of_sample(Communicator const& ranks, std::uint64_t samples, int count) {
  Place const place = place_of(count, ranks);
  if (samples >= place.total) return count;
  auto const edge = [&](std::uint64_t rows) {
    return std::llround(static_cast<double>(samples) * static_cast<double>(rows) /
                        static_cast<double>(place.total));
  };
  return static_cast<int>(
      std::min<long long>(edge(place.first + count) - edge(place.first), count));
}

template <class Real>
auto Auditor<Real>::draw(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets,
                         std::uint64_t seed) -> Sample {
  int const count = targets.bodies.count;
  auto const total = ranks.sum<std::uint64_t>(count);
  std::uint64_t const wanted = std::min(total, std::clamp<std::uint64_t>(total / 128, 2048, 16384));
  int const drawn = share_of_sample(ranks, wanted, count);
  double const heavy_mass = wanted < total ? choose_heavy_mass(exec, ranks, targets) : HUGE_VAL;
  int samples = drawn;
  if (heavy_mass < HUGE_VAL && count > 0) {
    for_each_index("infall::audit::flag_heavy", exec, count,
                   FlagHeavy<Real>{targets.particles, heavy_mass, heavy_.flags(count)});
    samples += heavy_.compact(exec, count);
  }
  int* const places = places_.reserve(std::size_t{2} * (drawn + most_heavy));
  for_each_index("infall::audit::draw", exec, samples,
                 Draw<Real>{targets.rows, count, drawn, heavy_.indices(), samples, seed, places,
                            references_.reserve(drawn + most_heavy)});
  double const weight =
      static_cast<double>(total) / static_cast<double>(std::max<std::uint64_t>(wanted, 1));
  return {samples, drawn, heavy_mass, weight, places, places + samples, references_.data()};
}

/// In the solver's units. Infinite if no few particles are heavier than the rest.
template <class Real>
double Auditor<Real>::choose_heavy_mass(Exec const& exec, Communicator const& ranks,
                                        Cells<Real> const& targets) {
  // Rounding to floats must not lift more than `most_heavy` above the first limit.
  double const total_mass = 1.001 * targets.bodies.total_mass * targets.units.mass;
  HeavyCounts own{};
  if (targets.bodies.count > 0) {
    own = counting_.reduce("infall::audit::count_heavy", exec, targets.bodies.count,
                           CountHeavy<Real>{targets.particles, total_mass});
  }
  HeavyCounts const above = ranks.combine(own);
  double limit = HUGE_VAL;
  for (int k = 0; k < HeavyCounts::limits && above.values[k] <= most_heavy; ++k) {
    if (above.values[k] > 0) limit = mass_limit(total_mass, k);
  }
  return limit;
}

template <class Real>
Audit Auditor<Real>::judge(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets,
                           Sample const& sample, Quad<Real> const* fields,
                           ErrorScale const& error_scale, double accuracy) {
  for_each_index("infall::audit::compare", exec, sample.count,
                 Compare<Real>{targets, error_scale, sample, fields,
                               errors_.reserve(sample.drawn + most_heavy)});

  std::vector<double> forces;
  std::vector<double> potentials;
  double largest = 0;
  double mass = 0;
  double energy = 0;
  double energy_error = 0;
  for (Errors const& errors : ranks.concatenate(errors_.download(exec, sample.count))) {
    if (errors.is_drawn != 0) {
      forces.push_back(errors.force);
      potentials.push_back(errors.potential);
    }
    largest = std::max(largest, errors.force_unless_vanishing);
    mass += errors.mass;
    energy += errors.energy;
    energy_error += errors.energy_error;
  }
  energy = std::max(std::abs(energy), mass * error_scale.least_mean_potential);

  // The share of a sample above the true 99th percentile varies. Allow 2.5 standard deviations, of
  // this sample and of the 4096 that a user would check with.
  auto const samples = static_cast<double>(forces.size());
  double const tail = std::max(0.0, 0.01 - 2.5 * std::sqrt(0.01 / samples + 0.01 / 4096));
  // The promise allows the largest of all errors 20 times, and the energy a tenth.
  double const worst =
      std::max({quantile(forces, 1 - tail), quantile(potentials, 1 - tail), largest / 12,
                energy > 0 ? 15 * std::abs(energy_error / energy) : 0});
  return {percentiles(std::move(forces)), worst / accuracy};
}

template class Auditor<float>;
template class Auditor<double>;

}  // namespace infall
