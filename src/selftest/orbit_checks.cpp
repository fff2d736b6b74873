// Each error here is the largest distance from a reference orbit, in a system of size 1.

#include <algorithm>
#include <infall/ensemble.hpp>
#include <infall/simulation.hpp>
#include <memory>

#include "models/model.hpp"
#include "selftest/check.hpp"
#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

/// A cluster with more stars than a GPU leaves to the host, and where they should end up.
struct ClusterOrbits {
  static constexpr double duration = 0.25;
  SolverOptions gravity{.accuracy = 1e-5, .kernel = Kernel::plummer, .softening = 0.1};
  Particles start = models::generate({.model = "plummer", .count = 300});
  std::vector<Vector3> end = reference_orbits(start, gravity, duration, 64);

  [[nodiscard]] double error(SimulationOptions options, Method method, Precision precision) const {
    options.gravity = gravity;
    options.gravity.method = method;
    options.gravity.precision = precision;
    // A uniform field moves all the stars alike.
    constexpr double pull = 0.5;
    options.external_fields = {{.profile = Profile::uniform, .acceleration = {0, 0, pull}}};
    Simulation simulation(start, options);
    simulation.advance_to(duration);
    std::vector<Vector3> found = simulation.particles().positions;
    for (Vector3& position : found) position[2] -= pull * duration * duration / 2;
    return largest_distance(found, end);
  }
};

/// Point masses, of which two are a close binary that the others perturb.
double hybrid_error() {
  constexpr double duration = 0.03;
  constexpr double axis = 0.004;
  Particles stars = models::generate({.model = "plummer", .count = 128});
  stars.positions[1] = stars.positions[0];
  stars.positions[1][0] += axis;
  stars.velocities[1] = stars.velocities[0];
  stars.velocities[1][1] += std::sqrt((stars.masses[0] + stars.masses[1]) / axis);
  stars.positions[2] = stars.positions[3] = stars.positions[0];
  stars.positions[2][2] += 8 * axis;
  stars.positions[3][2] -= 12 * axis;
  Simulation simulation(stars, {.integrator = Integrator::hybrid});
  simulation.advance_to(duration);
  return largest_distance(simulation.particles().positions,
                          reference_orbits(stars, {}, duration, 300));
}

/// A star with planets on inclined, slightly eccentric orbits.
Particles planetary_system(int bodies, double phase) {
  Particles system{{{0, 0, 0}}, {1}, {{0, 0, 0}}};
  for (int planet = 1; planet < bodies; ++planet) {
    double const radius = std::pow(1.5, planet - 1);
    double const speed = 1.02 / std::sqrt(radius);
    double const angle = phase + 2.4 * planet;
    system.masses.push_back(1e-3);
    system.positions.push_back({radius * std::cos(angle), radius * std::sin(angle), 0});
    system.velocities.push_back({-speed * std::sin(angle), speed * std::cos(angle), 0.01 * planet});
  }
  return system;
}

/// Each number of bodies and each mapping may take another kernel.
double ensemble_error(EnsembleIntegrator integrator) {
  constexpr double duration = 1;
  double error = 0;
  for (int const bodies : {3, 4, 5, 9}) {
    Systems systems{.bodies = bodies};
    std::vector<Vector3> exact;
    // More than a warp's worth, and not a whole number of them.
    for (int k = 0; k < 70; ++k) {
      Particles const system = planetary_system(bodies, k % 3);
      std::ranges::copy(system.masses, std::back_inserter(systems.masses));
      std::ranges::copy(system.positions, std::back_inserter(systems.positions));
      std::ranges::copy(system.velocities, std::back_inserter(systems.velocities));
      std::vector<Vector3> const end =
          k < 3 ? reference_orbits(system, {}, duration, 1000)
                : std::vector(exact.end() - 3L * bodies, exact.end() - 2L * bodies);
      std::ranges::copy(end, std::back_inserter(exact));
    }
    for (EnsembleMapping const mapping : {EnsembleMapping::lane, EnsembleMapping::team}) {
      Ensemble ensemble(systems, {.integrator = integrator, .time_step = 0.01, .mapping = mapping});
      ensemble.advance_to(duration);
      error = worse(error, largest_distance(ensemble.systems().positions, exact));
    }
  }
  return error;
}

}  // namespace

Checks orbit_checks() {
  auto const cluster = std::make_shared<ClusterOrbits const>();
  auto const run = [&](std::string name, double bound, SimulationOptions const& options,
                       Method method, Precision precision = Precision::mixed) {
    return Check{std::move(name), bound,
                 [=] { return cluster->error(options, method, precision); }};
  };
  auto const ensemble = [](std::string const& name, double bound, EnsembleIntegrator integrator) {
    return Check{"ensemble, " + name, bound, [=] { return ensemble_error(integrator); }};
  };
  SimulationOptions const hermite4{.time_step = 0.125, .integrator = Integrator::hermite4};
  SimulationOptions const hermite6{.time_step = 0.125, .integrator = Integrator::hermite6};
  return {run("leapfrog", 5e-5, {.time_step = 1.0 / 128}, Method::direct),
          run("leapfrog, block steps", 1e-4,
              {.time_step = 0.125, .stepping = Stepping::acceleration, .eta = 0.02}, Method::fmm),
          run("leapfrog, dynamical steps", 3e-5,
              {.time_step = 0.125, .stepping = Stepping::dynamical, .eta = 0.005}, Method::fmm),
          run("hermite4", 5e-7, hermite4, Method::automatic),
          run("hermite4, double", 5e-7, hermite4, Method::automatic, Precision::double_),
          run("hermite6", 1e-9, hermite6, Method::automatic),
          Check{"hybrid", 1e-4, hybrid_error},
          ensemble("hermite", 1e-10, EnsembleIntegrator::hermite),
          ensemble("hermite-adaptive", 1e-11, EnsembleIntegrator::hermite_adaptive),
          ensemble("rkck", 1e-11, EnsembleIntegrator::rkck),
          ensemble("wh", 1e-7, EnsembleIntegrator::wh),
          ensemble("verlet", 5e-5, EnsembleIntegrator::verlet),
          ensemble("midpoint", 1e-5, EnsembleIntegrator::midpoint),
          ensemble("gauss", 1e-11, EnsembleIntegrator::gauss),
          ensemble("regularised", 1e-11, EnsembleIntegrator::regularised)};
}

}  // namespace infall::selftest
