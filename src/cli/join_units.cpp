#include "cli/join_units.hpp"

#include <cmath>

#include "io/refuse.hpp"
#include "setup/start/virial_check.hpp"
#include "setup/units.hpp"

namespace infall::cli {
namespace {

/// The name of the units whose G is within a factor `tolerance` of `g`, or nothing.
std::string_view units_near(double g, double tolerance) {
  for (setup::NamedUnits const& units : setup::all_named_units()) {
    double const ratio = units.gravitational_constant / g;
    if (ratio < tolerance && ratio > 1 / tolerance) return units.name;
  }
  return "";
}

}  // namespace

void check_both_state_units(Snapshot const& input, Snapshot const& other,
                            Communicator const& ranks) {
  bool const input_states = input.gravitational_constant.has_value();
  if (input_states == other.gravitational_constant.has_value()) return;
  double const stated = (input_states ? input : other).gravitational_constant.value_or(1);
  Snapshot const& silent = input_states ? other : input;
  std::string const start =
      fmt::format("{} has G = {:.7g}, but {} states no units", input_states ? "the input" : "it",
                  stated, input_states ? "this file" : "the input");
  double const needed = setup::virial_constant(silent.particles, ranks);
  constexpr double virial_tolerance = 3;
  bool const agrees = std::abs(std::log(needed / stated)) < std::log(virial_tolerance);
  std::string_view const fitting = units_near(needed, virial_tolerance);
  if (!agrees && !fitting.empty() && !silent.cosmological) {
    io::refuse(
        "{}, and its motions fit --units {}; bring both into the same units first, or give -G {} "
        "if they are",
        start, fitting, stated);
  }
  std::string_view const same = units_near(stated, 1.001);
  io::refuse("{}; if both are in the same units, say so with {}-G {}", start,
             same.empty() ? "" : fmt::format("--units {} or ", same), stated);
}

}  // namespace infall::cli
