#include "gravity/audit.hpp"

#include <algorithm>
#include <cmath>

#include "gravity/percentiles.hpp"
#include "gravity/record.hpp"

namespace infall {
namespace {

void choose_sample(Exec const& exec, int samples, int count, std::uint64_t seed, int* particles) {
  for_each_index(
      "infall::audit::sample", exec, samples,
      KOKKOS_LAMBDA(int k) { particles[k] = sample_index(k, samples, count, seed); });
}

template <class Real>
struct Compare {
  Cells<Real> targets;
  double source_mass;
  int const* particles;
  Quad<Real> const* references;
  Quad<Real> const* fields;
  typename Auditor<Real>::Errors* errors;

  INFALL_FUNCTION void operator()(int k) const {
    Quad<double> const got = as<double>(fields[targets.rows[particles[k]]]);
    Quad<double> const exact = as<double>(references[k]);
    double const natural = natural_acceleration(exact.w, source_mass);
    // Below the first floor, forces have cancelled to rounding.
    errors[k] = {relative_error(got, exact, 1e-6 * natural),
                 relative_error(got, exact, 1e-2 * natural), exact.w > 0 ? got.w / exact.w - 1 : 0,
                 targets.particles[particles[k]].w * exact.w};
  }
};

}  // namespace

template <class Real>
Audit Auditor<Real>::audit(Exec const& exec, Walk<Real> const& strict, ExpansionKind kind,
                           Quad<Real> const* fields, double accuracy) {
  int const count = strict.targets.bodies.count;
  int const samples = std::min(count, std::clamp(count / 128, 2048, 16384));
  int* const particles = particles_.reserve(samples);
  choose_sample(exec, samples, count, ++audits_, particles);

  Walk<Real> walk = strict;
  walk.tally = tally_.reset(exec);
  auto* const sample = kind.softened ? sample_field<Real, true> : sample_field<Real, false>;
  sample(exec, walk, multipole::degree_for(kind.order), particles, samples,
         references_.reserve(samples));
  double const source_mass = walk.sources.bodies.total_mass * walk.sources.units.mass;
  for_each_index("infall::audit::compare", exec, samples,
                 Compare<Real>{walk.targets, source_mass, particles, references_.data(), fields,
                               errors_.reserve(samples)});

  std::vector<double> forces;
  std::vector<double> potentials;
  double largest = 0;
  double energy = 0;
  double energy_error = 0;
  for (Errors const& errors : errors_.download(exec, samples)) {
    forces.push_back(errors.force);
    potentials.push_back(std::abs(errors.potential));
    largest = std::max(largest, errors.force_unless_vanishing);
    energy += errors.energy;
    energy_error += errors.energy * errors.potential;
  }

  // The share of a sample above the true 99th percentile varies. Allow 2.5 standard deviations, of
  // this sample and of the 4096 that a user would check with.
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
