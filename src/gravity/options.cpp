#include "gravity/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <infall/solver.hpp>

namespace infall {
namespace {

constexpr double most_box_aspect = 8;

void check_softening(char const* option, double softening) {
  if (std::isfinite(softening) && softening >= 0) return;
  throw InputError(fmt::format("{} is {}; give a length that is 0 or more", option, softening));
}

void check_accuracy(SolverOptions const& options) {
  bool const is_mixed = options.precision == Precision::mixed;
  double const finest = is_mixed ? 1e-5 : 1e-8;
  if (options.accuracy >= finest && options.accuracy <= 0.1) return;
  bool const needs_double = is_mixed && options.accuracy >= 1e-8 && options.accuracy < finest;
  throw InputError(fmt::format("--accuracy is {}; give one from {} to 0.1{}", options.accuracy,
                               finest, needs_double ? ", or add --precision double" : ""));
}

void check_method(SolverOptions const& options) {
  bool const is_mesh = options.method == Method::mesh;
  if ((is_mesh || options.method == Method::direct) && (options.theta || options.order)) {
    throw InputError(
        fmt::format("--method {} takes neither --theta nor --order; remove one or the other",
                    is_mesh ? "mesh" : "direct"));
  }

  bool const is_tree =
      options.method == Method::tree || (options.method == Method::automatic && options.theta);
  if (options.theta && !(*options.theta > 0 && *options.theta <= 1)) {
    throw InputError(
        fmt::format("--theta is {}; give an angle above 0 and at most 1", *options.theta));
  }
  int const lowest = is_tree ? 0 : 3;
  int const highest = is_tree ? 4 : (options.precision == Precision::mixed ? 6 : 7);
  if (options.order && (*options.order < lowest || *options.order > highest)) {
    throw InputError(fmt::format("--order is {}; the {} method takes {} to {}", *options.order,
                                 is_tree ? "tree" : "fmm", lowest, highest));
  }
}

void check_box(Vector3 const& sides) {
  auto const [shortest, longest] = std::ranges::minmax(sides);
  if (!std::ranges::all_of(sides, [](double side) { return side > 1e-100 && side < 1e100; })) {
    throw InputError(
        fmt::format("--box is {} x {} x {}; give positive lengths", sides[0], sides[1], sides[2]));
  }
  if (longest > most_box_aspect * shortest) {
    throw InputError(fmt::format("--box has one side {:.3g} times another, past the limit of {}",
                                 longest / shortest, most_box_aspect));
  }
}

}  // namespace

double softening_in_force(Particles const& particles, SolverOptions const& options,
                          std::size_t row) {
  auto const of_type = options.type_softening.find(particles.type(row));
  if (of_type != options.type_softening.end()) return of_type->second;
  return options.softening.value_or(particles.softenings.empty() ? 0 : particles.softenings[row]);
}

void validate(SolverOptions const& options) {
  check_accuracy(options);
  check_method(options);
  if (options.box) check_box(*options.box);
  check_softening("--softening", options.softening.value_or(0));
  for (auto const& [type, softening] : options.type_softening) {
    check_softening("--type-softening", softening);
  }
  if (!(std::isfinite(options.gravitational_constant) && options.gravitational_constant > 0)) {
    throw InputError(
        fmt::format("-G is {}; give a positive number", options.gravitational_constant));
  }
}

}  // namespace infall
