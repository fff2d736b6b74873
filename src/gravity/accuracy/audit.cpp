#include "gravity/accuracy/audit.hpp"

#include <algorithm>
#include <cmath>

#include "core/place.hpp"
#include "gravity/accuracy/percentiles.hpp"

namespace infall {
namespace {

template <class Real>
struct Draw {
  int const* rows;
  int targets;
  int samples;
  std::uint64_t seed;
  int* places;
  Quad<Real>* references;

  INFALL_FUNCTION void operator()(int k) const {
    places[k] = sample_index(k, samples, targets, seed);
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
    double const mass = targets.particles[sample.particles[k]].w;
    // Below the first floor, forces have cancelled to rounding.
    errors[k] = {relative_error(got, exact, error_scale.floor(exact.w, 1e-6)),
                 relative_error(got, exact, error_scale.floor(exact.w, 1e-2)),
                 potential > 0 ? abs(got.w - exact.w) / potential : 0,
                 mass,
                 mass * exact.w,
                 mass * (got.w - exact.w)};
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
  int const samples =
      share_of_sample(ranks, std::clamp<std::uint64_t>(total / 128, 2048, 16384), count);
  int* const places = places_.reserve(std::size_t{2} * samples);
  for_each_index(
      "infall::audit::draw", exec, samples,
      Draw<Real>{targets.rows, count, samples, seed, places, references_.reserve(samples)});
  return {samples, places, places + samples, references_.data()};
}

template <class Real>
Audit Auditor<Real>::judge(Exec const& exec, Communicator const& ranks, Cells<Real> const& targets,
                           Sample const& sample, Quad<Real> const* fields,
                           ErrorScale const& error_scale, double accuracy) {
  for_each_index(
      "infall::audit::compare", exec, sample.count,
      Compare<Real>{targets, error_scale, sample, fields, errors_.reserve(sample.count)});

  std::vector<double> forces;
  std::vector<double> potentials;
  double largest = 0;
  double mass = 0;
  double energy = 0;
  double energy_error = 0;
  for (Errors const& errors : ranks.concatenate(errors_.download(exec, sample.count))) {
    forces.push_back(errors.force);
    potentials.push_back(errors.potential);
    largest = std::max(largest, errors.force_unless_vanishing);
    mass += errors.mass;
    energy += errors.energy;
    energy_error += errors.energy_error;
  }
  energy = std::max(std::abs(energy), mass * error_scale.least_potential);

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
