#include "selftest/selftest.hpp"

#include <algorithm>
#include <chrono>

#include "primitives/sparse/product.hpp"
#include "selftest/check.hpp"
#include "selftest/reference.hpp"

namespace infall::selftest {
namespace {

/// A collective check that throws must end the program, since other ranks may be waiting in it.
Verdict judge(Check const& check, Communicator const& ranks, bool is_collective) {
  Verdict verdict{
      .name = check.name, .error{}, .bound = check.bound, .remark = check.skipped_because};
  if (!verdict.remark.empty()) return verdict;

  auto const start = std::chrono::steady_clock::now();
  double own = HUGE_VAL;
  try {
    own = worse(check.error(), 0);
  } catch (std::exception const& failure) {
    if (is_collective) throw;
    verdict.remark = failure.what();
  }
  std::vector<double> const errors = ranks.gather(own);
  auto const worst = std::ranges::max_element(errors);
  verdict.error = *worst;
  verdict.rank = static_cast<int>(worst - errors.begin());
  ranks.broadcast(verdict.remark, verdict.rank);
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

}  // namespace

void run(Communicator const& ranks, std::function<void(Verdict const&)> const& report) {
  for (auto* const family :
       {primitive_checks, gravity_checks, derivative_checks, orbit_checks, analysis_checks}) {
    for (Check const& check : family()) report(judge(check, ranks, false));
  }
  for (Check const& check : rank_checks(ranks)) report(judge(check, ranks, true));
}

double distance(Vector3 const& a, Vector3 const& b) {
  return norm({a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

double force_error(std::span<Force const> found, std::span<Force const> exact) {
  if (found.size() != exact.size()) return HUGE_VAL;
  double acceleration_error2 = 0;
  double acceleration2 = 0;
  double potential_error2 = 0;
  double potential2 = 0;
  for (std::size_t k = 0; k < exact.size(); ++k) {
    acceleration_error2 += std::pow(distance(found[k].acceleration, exact[k].acceleration), 2);
    acceleration2 += std::pow(norm(exact[k].acceleration), 2);
    potential_error2 += std::pow(found[k].potential - exact[k].potential, 2);
    potential2 += std::pow(exact[k].potential, 2);
  }
  return std::sqrt(worse(acceleration_error2 / acceleration2, potential_error2 / potential2));
}

double sampled_force_error(std::span<Force const> forces, Particles const& all,
                           SolverOptions const& options, std::size_t first, std::size_t samples) {
  std::vector<Force> found(samples);
  std::vector<Force> exact(samples);
  for (std::size_t k = 0; k < samples; ++k) {
    std::size_t const row = first + k * forces.size() / samples;
    found[k] = forces[row - first];
    exact[k] =
        reference_force(all, options, all.positions[row], softening_of(all, options, row), row);
  }
  return force_error(found, exact);
}

double largest_distance(std::span<Vector3 const> found, std::span<Vector3 const> exact) {
  if (found.size() != exact.size()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t k = 0; k < exact.size(); ++k) {
    largest = worse(largest, distance(found[k], exact[k]));
  }
  return largest;
}

std::string without_sparse_products() {
  return has_sparse_products() ? "" : "built without Kokkos Kernels";
}

}  // namespace infall::selftest
