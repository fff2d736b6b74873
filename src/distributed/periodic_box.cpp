#include "distributed/periodic_box.hpp"

#include <sstream>

#include "core/parallel.hpp"
#include "gravity/softening.hpp"

namespace infall {
namespace {

/// 1 if a coordinate is in the centred box only, and -1 if it is in the other only.
INFALL_FUNCTION double vote_for_centred(double x, double side) {
  return x < 0 ? 1 : (x >= side / 2 ? -1 : 0);
}

/// `validate` cannot refuse this, since it also sees options that a file's box has yet to join.
std::optional<Box<double>> no_box(SolverOptions const& options) {
  if (options.method != Method::mesh) return {};
  throw InputError("--method mesh is for periodic boxes; give --box, or another method");
}

std::optional<Box<double>> box_by_votes(Communicator const& ranks, SolverOptions const& options,
                                        double own_votes) {
  auto const [x, y, z] = *options.box;
  return box_from(options, Triple<double>{x, y, z} * (ranks.sum(own_votes) > 0 ? -0.5 : 0));
}

double count_votes(Exec const& exec, ArrayParticles const& particles, Vector3 const& box) {
  if (particles.count == 0) return 0;
  Triple<double> const sides{box[0], box[1], box[2]};
  ReducePlan<Sums<1>> plan;
  Sums<1> const votes = plan.reduce(
      "infall::domain::place_box", exec, particles.count, KOKKOS_LAMBDA(int row) {
        Quad<double> const body = particles.position_mass(row);
        return Sums<1>{vote_for_centred(body.x, sides.x) + vote_for_centred(body.y, sides.y) +
                       vote_for_centred(body.z, sides.z)};
      });
  return votes.values[0];
}

}  // namespace

std::optional<Box<double>> box_from(SolverOptions const& options, Triple<double> const& corner) {
  if (!options.box) return {};
  auto const [x, y, z] = *options.box;
  return Box<double>{corner, corner + Triple<double>{x, y, z}};
}

std::optional<Box<double>> place_box(Communicator const& ranks, SolverOptions const& options,
                                     Particles const& particles) {
  if (!options.box) return no_box(options);
  double votes = 0;
  for (Vector3 const& position : particles.positions) {
    for (int axis = 0; axis < 3; ++axis)
      votes += vote_for_centred(position[axis], (*options.box)[axis]);
  }
  return box_by_votes(ranks, options, votes);
}

std::optional<Box<double>> place_box(Exec const& exec, Communicator const& ranks,
                                     SolverOptions const& options,
                                     ArrayParticles const& particles) {
  if (!options.box) return no_box(options);
  return box_by_votes(ranks, options, count_votes(exec, particles, *options.box));
}

void check_softening_fits(SolverOptions const& options, double most_softening) {
  if (!options.box) return;
  double const side = std::ranges::min(*options.box);
  bool const is_spline = options.kernel == Kernel::spline;
  // Plummer's kernel never ends. The walk softens the near images, and Ewald's sum only the
  // nearest.
  double const limit = is_spline || options.method == Method::direct
                           ? 0.5 * side / spline_support
                           : side * std::sqrt(options.accuracy / 200);
  if (most_softening <= limit) return;
  std::ostringstream message;
  message << "a softening of " << most_softening
          << " reaches the periodic images; give one of at most " << limit
          << (is_spline ? "" : ", or --kernel spline");
  throw InputError(message.str());
}

void wrap_into(Exec const& exec, Box<double> const& box, double slack, Quad<double>* position_mass,
               int count) {
  Triple<double> const margin = (box.high - box.low) * slack;
  Box<double> const allowed{box.low - margin, box.high + margin};
  for_each_index(
      "infall::domain::wrap", exec, count, KOKKOS_LAMBDA(int i) {
        Quad<double> const body = position_mass[i];
        bool const is_outside =
            largest(allowed.low - xyz(body)) > 0 || largest(xyz(body) - allowed.high) >= 0;
        if (is_outside) position_mass[i] = join(wrapped(xyz(body), box), body.w);
      });
}

}  // namespace infall
