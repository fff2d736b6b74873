#include "dynamics/leapfrog/split_plan.hpp"

#include <cmath>

namespace infall {
namespace {

// Rough costs for each particle of a system, in units of one particle's force.
constexpr double refit_cost = 0.08;
constexpr double images_cost = 0.15;
constexpr double mesh_cost = 0.7;
constexpr double parting_cost = 0.02;
/// Near images take about this many times an open sub-step's launches.
constexpr double periodic_latencies = 2.5;
/// Ghosts must not reach further than this share of the box.
constexpr double longest_reach = 0.25;

struct Choice {
  int cap;
  double cost;
};

}  // namespace

int cheapest_cap(RungCounts const& counts, SplitCosts const& costs) {
  int deepest = deepest_rung;
  while (deepest > 0 && counts.from[deepest] == 0) --deepest;

  // For the system of the particles beyond each rung, from the deepest up, and last for the whole.
  // The forces that block steps need anyway are left out of the cost.
  std::array<Choice, deepest_rung + 1> beyond{};
  Choice best{deepest_rung, 0};
  for (int outer = deepest - 1; outer >= -1; --outer) {
    bool const is_whole = outer < 0;
    bool const has_images = is_whole && costs.is_periodic;
    bool const is_on_mesh = is_whole && costs.is_on_mesh;
    double const count = is_whole ? counts.from[0] : counts.from[outer + 1] + counts.heavy;
    double const substep =
        costs.latency * (has_images ? periodic_latencies : 1) +
        count * (is_on_mesh ? mesh_cost : refit_cost + (has_images ? images_cost : 0));
    double forces = 0;
    best.cost = HUGE_VAL;
    for (int cap = std::max(outer + 1, 0); cap <= deepest; ++cap) {
      if (is_whole && cap > 0) {
        // The mesh's cost includes the active ones'. On a tree, the ranks wait for the busiest.
        forces += std::ldexp((is_on_mesh ? 0 : counts.at_busiest[cap]) - counts.from[cap], cap - 1);
      }
      double cost = forces + std::ldexp(substep, cap);
      if (cap < deepest) {
        double const reach = std::ldexp(costs.reach, -cap);
        if (reach > longest_reach || (is_whole && cap < costs.least_cap)) continue;
        // The fast ones' forces on each other are found again at both ends of each slow step.
        double const fast = (counts.from[cap + 1] + counts.heavy) * std::pow(1 + reach, 3);
        cost +=
            std::ldexp(2 * (fast + costs.latency) + parting_cost * count, cap) + beyond[cap].cost;
      }
      if (cost < best.cost) best = {cap < deepest ? cap : deepest_rung, cost};
    }
    if (!is_whole) beyond[outer] = best;
  }
  return best.cap;
}

}  // namespace infall
