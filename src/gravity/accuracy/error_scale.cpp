#include "gravity/accuracy/error_scale.hpp"

#include "gravity/periodic/images.hpp"

namespace infall {
namespace {

// In units of the total mass and the cube root of the volume. The images' fields cancel to the
// one that is left, from about 3 and 20 in those units, so floats could not go far below these.
constexpr double acceleration_floor = 1e-3;
constexpr double potential_floor = 2e-2;

/// Of the squared acceleration, the squared potential, and the potential.
Sums<3> sum_squares(Exec const& exec, ReducePlan<Sums<3>>& plan, int count, Field const& field,
                    double per_acceleration, double per_potential) {
  if (count == 0) return {};
  return plan.reduce(
      "infall::gravity::sum_squares", exec, count, KOKKOS_LAMBDA(int row) {
        Quad<double> const own = field[row];
        double const potential = own.w * per_potential;
        return Sums<3>{norm2(xyz(own) * per_acceleration), potential * potential, potential};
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
  Sums<3> const own = sum_squares(exec, squares_, count, field, 1 / acceleration, 1 / potential);
  Sums<4> all{own.values[0], own.values[1], own.values[2], static_cast<double>(count)};
  all = scene.ranks.combine(all);
  auto const mean = [&](int k) { return std::abs(all.values[k]) / std::max(all.values[3], 1.0); };
  return {mass, acceleration * std::max(std::sqrt(mean(0)), 1.0),
          potential * std::max(std::sqrt(mean(1)), 1.0), potential * std::max(mean(2), 1.0),
          potential};
}

}  // namespace infall
