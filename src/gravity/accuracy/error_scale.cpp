#include "gravity/accuracy/error_scale.hpp"

#include "gravity/accuracy/audit.hpp"
#include "gravity/accuracy/percentiles.hpp"
#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

// In units of the total mass and the cube root of the volume. The images' fields cancel to the
// one that is left, from about 3 and 20 in those units, so floats could not go far below these.
constexpr double acceleration_floor = 1e-3;
constexpr double potential_floor = 2e-2;
constexpr int median_samples = 4096;

/// Of the squared potential and of the potential.
Sums<2> sum_potentials(Exec const& exec, ReducePlan<Sums<2>>& plan, int count, Field const& field,
                       double per_potential) {
  if (count == 0) return {};
  return plan.reduce(
      "infall::gravity::sum_potentials", exec, count, KOKKOS_LAMBDA(int row) {
        double const potential = field[row].w * per_potential;
        return Sums<2>{potential * potential, potential};
      });
}

void sample_strengths(Exec const& exec, int count, Field const& field, double per_acceleration,
                      int samples, double* strengths) {
  for_each_index(
      "infall::gravity::sample_strengths", exec, samples, KOKKOS_LAMBDA(int k) {
        strengths[k] = length(xyz(field[sample_index(k, samples, count, 0)]) * per_acceleration);
      });
}

}  // namespace

double ErrorScaleMaker::vanishing_acceleration(Scene const& scene) {
  if (!scene.box) return 0;
  double const side = mean_side(*scene.box);
  return acceleration_floor * scene.bodies.total_mass / side / side;
}

bool ErrorScaleMaker::floats_resolve_energy(Scene const& scene, double energy, double accuracy) {
  // The rounding of the masses shifts all potentials alike, and the audit's with them.
  constexpr double rounding = 0.9e-6;
  double const mass = scene.bodies.total_mass;
  double const unit = mass / mean_side(*scene.box) * mass;
  return rounding * unit <=
         0.1 * accuracy * std::max(std::abs(energy), 0.5 * potential_floor * unit);
}

ErrorScale ErrorScaleMaker::make(Exec const& exec, Scene const& scene, int count,
                                 Field const& field) {
  double const mass = scene.bodies.total_mass;
  if (!scene.box || mass == 0) return {mass};
  double const acceleration = vanishing_acceleration(scene);
  double const potential = potential_floor * mass / mean_side(*scene.box);
  Sums<2> const own = sum_potentials(exec, potentials_, count, field, 1 / potential);
  Sums<3> all{own.values[0], own.values[1], static_cast<double>(count)};
  all = scene.ranks.combine(all);
  auto const mean = [&](int k) { return std::abs(all.values[k]) / std::max(all.values[2], 1.0); };

  int const samples = share_of_sample(scene.ranks, median_samples, count);
  sample_strengths(exec, count, field, 1 / acceleration, samples,
                   strengths_.reserve(median_samples + 1));
  std::vector<double> strengths = scene.ranks.concatenate(strengths_.download(exec, samples));
  // Three standard deviations below a sample's median is safely under that of all.
  double const margin = all.values[2] > median_samples ? 1.5 / std::sqrt(median_samples) : 0;
  return {mass, acceleration * std::max(quantile(strengths, 0.5 - margin), 1.0),
          potential * std::max(std::sqrt(mean(0)), 1.0), potential * std::max(mean(1), 1.0),
          potential};
}

}  // namespace infall
