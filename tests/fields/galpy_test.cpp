#include <sstream>

#include "dynamics/support.hpp"
#include "setup/units.hpp"
#include "setup/values/external_text.hpp"

namespace infall::test {
namespace {

struct GalpyCase {
  std::string name;
  std::string fields;
  std::vector<Vector3> ends;
  Vector3 satellite;
};

std::vector<GalpyCase> galpy_cases() {
  return {
#include "fields/galpy_orbits.inc"
  };
}

TEST_CASE("Orbits over 1 Gyr agree with galpy's") {
  GalpyCase const known = GENERATE(from_range(galpy_cases()));
  using enum Integrator;
  auto const [integrator, eta, tolerance] =
      GENERATE(table<Integrator, std::optional<double>, double>(
          {{automatic, {}, 1e-6}, {hermite4, 1e-5, 1e-6}, {leapfrog, 0.006, 1e-3}}));
  CAPTURE(known.name, integrator);
  setup::NamedUnits const named = setup::units_called("kpc-msun-kms");
  setup::UnitsInForce const units{named.in_cgs, named.gravitational_constant};
  SimulationOptions options{.gravity = {.gravitational_constant = named.gravitational_constant},
                            .eta = eta,
                            .integrator = integrator};
  std::istringstream texts(known.fields);
  for (std::string text; std::getline(texts, text, ';');) {
    std::ranges::copy(setup::parse_external(text, units, ""),
                      std::back_inserter(options.external_fields));
  }
  Simulation simulation({{{8, 0, 0.02}, {3, 1, 0.5}, {12, -5, 15}},
                         {0, 0, 0},
                         {{-11, 232, 7}, {60, 110, 40}, {60, 80, -90}}},
                        options);
  simulation.advance_to(setup::number_of("1Gyr", io::powers::time, units, ""));
  for (std::size_t star = 0; star < 3; ++star) {
    CAPTURE(star);
    Vector3 const& end = known.ends[star];
    CHECK(distance(simulation.particles().positions[star], end) < tolerance * distance(end, {}));
  }
  for (Vector3 const& centre : simulation.field_centres()) {
    CHECK(distance(centre, known.satellite) < 1e-7 * distance(known.satellite, {}));
  }
}

}  // namespace
}  // namespace infall::test
