#include "models/model.hpp"

#include <algorithm>
#include <cmath>
#include <infall/error.hpp>
#include <numbers>
#include <string>
#include <vector>

#include "models/component.hpp"
#include "models/king.hpp"
#include "models/merger.hpp"
#include "models/sphere.hpp"

namespace infall::models {
namespace {

/// The rest would be a few particles at any distance.
constexpr double kept_mass_share = 0.999;

/// A sphere of unit mass in its own potential.
Component isolated_sphere(RadialFunction const& shape, std::uint64_t count) {
  MassProfile const profile(shape, 1 / kept_mass_share);
  IsotropicSphere const sphere(
      profile, [&](double radius) { return profile.depth(radius); }, kept_mass_share);
  return {count, 1, [sphere](RandomStream& random) { return sphere.sample(random); }};
}

/// In Henon's units, which make the total energy -1/4.
double plummer_shape(double radius) {
  constexpr double scale = 3 * std::numbers::pi / 16;
  return std::pow(radius * radius + scale * scale, -2.5);
}

double hernquist_shape(double radius) { return 1 / (radius * std::pow(1 + radius, 3)); }

Component king_sphere(double w0, std::uint64_t count) {
  return {count, 1,
          [sphere = KingSphere(w0)](RandomStream& random) { return sphere.sample(random); }};
}

PhaseSpacePoint sample_cold_ball(RandomStream& random) {
  return {random.isotropic(std::cbrt(random.uniform())), {}};
}

MassProfile nfw_profile(Recipe const& recipe) {
  return Spheroid{Spheroid::Kind::nfw, 1, 1, recipe.concentration}.profile();
}

Component nfw_sphere(Recipe const& recipe) {
  MassProfile const profile = nfw_profile(recipe);
  MassProfile const pulling = softened(profile, recipe.softening);
  IsotropicSphere const sphere(profile, [&](double radius) { return pulling.depth(radius); }, 1);
  return {recipe.count, profile.mass(),
          [sphere](RandomStream& random) { return sphere.sample(random); }, 1, recipe.softening};
}

std::vector<Component> components_of(Recipe const& recipe) {
  if (recipe.model == "plummer") return {isolated_sphere(plummer_shape, recipe.count)};
  if (recipe.model == "hernquist") return {isolated_sphere(hernquist_shape, recipe.count)};
  if (recipe.model == "king") return {king_sphere(recipe.w0, recipe.count)};
  if (recipe.model == "uniform") return {{recipe.count, 1, sample_cold_ball}};
  if (recipe.model == "nfw") return {nfw_sphere(recipe)};
  if (recipe.model == "galaxy") return galaxy_components(recipe.galaxy, recipe.count);
  if (recipe.model == "merger") {
    return merger_components(recipe.galaxy, recipe.encounter, recipe.count);
  }
  throw InputError("there is no model called " + std::string(recipe.model));
}

}  // namespace

ModelSize size_of(Recipe const& recipe) {
  if (recipe.model == "king") return {1, KingSphere(recipe.w0).half_mass_radius()};
  if (recipe.model == "uniform") return {1, std::cbrt(0.5)};
  if (recipe.model == "nfw") {
    MassProfile const profile = nfw_profile(recipe);
    return {profile.mass(), profile.radius_holding(0.5)};
  }
  if (recipe.model == "galaxy" || recipe.model == "merger") {
    double const galaxies = recipe.model == "merger" ? 1 + recipe.encounter.mass_ratio : 1;
    return {galaxies * recipe.galaxy.mass(), recipe.galaxy.half_mass_radius()};
  }
  MassProfile const profile(recipe.model == "plummer" ? plummer_shape : hernquist_shape, 1);
  return {1, profile.radius_holding(kept_mass_share / 2)};
}

Particles generate(Recipe const& recipe, std::uint64_t first, std::uint64_t last) {
  if (first > last || last > recipe.count) throw InputError("the range is not within the model");
  std::vector<Component> const components = components_of(recipe);
  bool const is_softened = components.front().softening > 0;
  std::size_t const rows = last - first;
  Particles particles{.positions = std::vector<Vector3>(rows),
                      .masses = std::vector<double>(rows),
                      .velocities = std::vector<Vector3>(rows),
                      .softenings = std::vector<double>(is_softened ? rows : 0),
                      .ids = std::vector<std::uint64_t>(rows),
                      .types = std::vector<std::uint8_t>(rows)};

  std::uint64_t start = 0;
  for (Component const& component : components) {
    std::uint64_t const from = std::max(start, first);
    std::uint64_t const to = std::min(start + component.count, last);
#pragma omp parallel for schedule(static)
    for (std::uint64_t index = from; index < to; ++index) {
      RandomStream random(recipe.seed, index);
      PhaseSpacePoint const phase = component.sample(random);
      std::size_t const row = index - first;
      particles.positions[row] = phase.position;
      particles.velocities[row] = phase.velocity;
      particles.masses[row] = component.mass / static_cast<double>(component.count);
      particles.ids[row] = index;
      particles.types[row] = component.type;
      if (is_softened) particles.softenings[row] = component.softening;
    }
    start += component.count;
  }
  return particles;
}

}  // namespace infall::models
