#include "analysis/resolution.hpp"

#include <algorithm>
#include <cmath>

namespace infall::analysis {
namespace {

/// The masses of a zoom's levels differ by a factor of 2 at the least, and within one by little.
constexpr double gap_between_kinds = 1.5;

/// GADGET's gas and stars, and SWIFT's neutrinos, are not.
bool is_dark_matter(int type) { return type != 0 && type != 4 && type != 6; }

double top_of_lightest_kind(std::vector<double> masses) {
  std::ranges::sort(masses);
  std::size_t const least_count = std::max<std::size_t>(masses.size() / 100, 16);
  std::size_t first = 0;
  for (std::size_t end = 1; end <= masses.size(); ++end) {
    if (end < masses.size() && masses[end] <= gap_between_kinds * masses[end - 1]) continue;
    if (end - first >= least_count) return masses[end - 1];
    first = end;
  }
  return HUGE_VAL;
}

}  // namespace

double resolved_particle_mass(Particles const& particles) {
  std::vector<double> dark;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    double const mass = particles.masses[row];
    if (mass > 0 && is_dark_matter(particles.type(row))) dark.push_back(mass);
  }
  double const heaviest = top_of_lightest_kind(std::move(dark));
  double sum = 0;
  std::size_t count = 0;
  for (double const mass : particles.masses) {
    if (mass == 0 || mass > heaviest) continue;
    sum += mass;
    ++count;
  }
  return count > 0 ? sum / static_cast<double>(count) : 0;
}

}  // namespace infall::analysis
