// With no options but the end time, a run is right or is refused.

#include <fmt/format.h>

#include "dynamics/support.hpp"

namespace infall::test {
namespace {

/// A massless comet at the apocentre of an orbit with a = 1 about a unit mass.
Particles sun_and_comet(double eccentricity) {
  double const far = 1 + eccentricity;
  return {.positions = {{0, 0, 0}, {far, 0, 0}},
          .masses = {1, 0},
          .velocities = {{0, 0, 0}, {0, std::sqrt((1 - eccentricity) / far), 0}}};
}

TEST_CASE("Every model, in every format, runs soundly or is refused") {
  std::string const model = GENERATE("plummer", "hernquist", "king", "uniform", "merger");
  ScratchFolder folder;
  Result const made(folder, "ic " + model + " -n 150 --seed 7 -o start.hdf5");
  for (std::string const format : {"hdf5", "npy", "csv", "txt", "tipsy", "gadget", "gadget2"}) {
    CAPTURE(model, format);
    Result const converted(folder, "convert start.hdf5 copy --format " + format);
    std::string const command = "run copy -o " + format + " --t-end 0.5";
    if (format.starts_with("gadget")) {
      CHECK_THAT(refusal(folder, command), ContainsSubstring("--softening 0"));
    } else {
      Result const result(folder, command);
      bool const is_softened = model == "merger" && format != "npy";
      CHECK(result.text("integrator") == (is_softened ? "leapfrog" : "hermite4"));
      CHECK(result.number("energy_error") < (is_softened ? 1e-3 : 1e-5));
      CHECK_THAT(result.log(),
                 ContainsSubstring("integrator = " + result.text("integrator") + ", chosen"));
    }
  }
}

TEST_CASE("The cosmological models run soundly with only an end time") {
  ScratchFolder folder;
  folder.write("power.txt", "0.01 100\n100 0.01\n");
  std::string const model = GENERATE("pancake", "zeldovich --spectrum power.txt --seed 7");
  Result const made(folder, "ic " + model + " -n 216 --box 30 --omega-matter 0.3 -o start.hdf5");
  Result const result(folder, "run start.hdf5 --t-end 0.025");
  CHECK(result.number("redshift") == 39);
  CHECK(result.number("energy_error") < 1e-3);
}

TEST_CASE("Every small sample runs soundly with only an end time, or is refused", "[data]") {
  int sound = 0;
  for (char const* const kind : {"cases", "gadget", "hdf5", "text", "tipsy"}) {
    for (auto const& entry : std::filesystem::directory_iterator(data_file(kind))) {
      if (entry.file_size() > 400'000) continue;
      std::string const file = entry.path();
      CAPTURE(file);
      ScratchFolder folder;
      double start = 0;
      try {
        start = io::read_snapshot(file).time;
      } catch (InputError const&) {
        refusal(folder, "run " + file + " --t-end 1");
        continue;
      }
      Outcome const outcome =
          run_infall(folder, fmt::format("run {} -o run --t-end {}", file, start + 1.0 / 1024));
      if (outcome.status == 2) continue;
      REQUIRE(outcome.status == 0);
      CHECK(Result(folder, "run -o run --resume").number("energy_error") < 1e-3);
      ++sound;
    }
  }
  CHECK(sound >= 12);
}

TEST_CASE("A collisionless file needs a softening through every conversion") {
  ScratchFolder folder;
  Result const made(folder, "ic plummer -n 50 -o start.gadget");
  Result const copied(folder, "convert start.gadget copy.hdf5");
  CHECK_THAT(refusal(folder, "run copy.hdf5 --t-end 0"), ContainsSubstring("--softening 0"));
  CHECK(Result(folder, "run copy.hdf5 --t-end 0 --softening 0").text("integrator") == "hermite4");
  Result const stated(folder, "convert start.gadget points.hdf5 --softening 0");
  CHECK(Result(folder, "run points.hdf5 --t-end 0").text("integrator") == "hermite4");
}

TEST_CASE("The method suits the particles and the other options") {
  Particles const pair = sun_and_comet(0.1);
  auto const chosen = [&](SimulationOptions const& options) {
    SimulationOptions const in_force = Simulation(pair, options).options();
    return std::pair(in_force.integrator, in_force.stepping);
  };
  CHECK(chosen({}).first == Integrator::hermite6);
  CHECK(chosen({.gravity = {.softening = 0.01}}) ==
        std::pair(Integrator::leapfrog, Stepping::acceleration));
  CHECK(chosen({.gravity = {.box = Vector3{9, 9, 9}}}) ==
        std::pair(Integrator::leapfrog, Stepping::dynamical));
  CHECK(chosen({.stepping = Stepping::fixed}) == std::pair(Integrator::leapfrog, Stepping::fixed));

  Simulation simulation(pair);
  simulation.add({.positions = {{5, 0, 0}}, .masses = {1}, .softenings = {0.1}});
  CHECK(simulation.options().integrator == Integrator::leapfrog);
}

TEST_CASE("A massless comet keeps its orbit and its phase") {
  Particles const start = sun_and_comet(0.967);
  Simulation simulation(start);
  simulation.advance_to(20 * pi);
  Particles const end = simulation.particles();
  CHECK(largest_distance(end.positions, start.positions) < 1e-6);
  CHECK(largest_distance(end.velocities, start.velocities) < 1e-6);
}

TEST_CASE("Massless bodies may share a place, and come before those with mass") {
  Particles start;
  for (int k = 0; k < 200; ++k) {
    start.positions.push_back({1, 0, 0});
    start.velocities.push_back({0, std::cos(k), std::sin(k)});
    start.masses.push_back(0);
  }
  start.positions.push_back({});
  start.velocities.push_back({});
  start.masses.push_back(1);
  Simulation simulation(start,
                        {.integrator = GENERATE(Integrator::hermite4, Integrator::hermite6)});
  simulation.advance_to(pi / 2);
  CHECK(largest_distance(simulation.particles().positions, start.velocities) < 1e-6);
}

TEST_CASE("A moon keeps its orbit where the sun pulls far harder than its planet") {
  // The sun's pull is 100 times the planet's, and its tide 1e-3 of it.
  constexpr double mass = 1e-12;
  constexpr double radius = 1e-5;
  double const speed = std::sqrt(mass / radius);
  Particles const start{.positions = {{0, 0, 0}, {1, 0, 0}, {1 + radius, 0, 0}},
                        .masses = {1, mass, 0},
                        .velocities = {{0, 0, 0}, {0, 1, 0}, {0, 1 + speed, 0}}};
  Simulation simulation(start);
  Simulation fine(start, {.eta = 0.005});
  simulation.advance_to(4);
  fine.advance_to(4);
  CHECK(largest_distance(simulation.particles().positions, fine.particles().positions) <
        1e-4 * radius);
}

TEST_CASE("A light pair of point masses among softened particles takes the steps that it needs") {
  constexpr double mass = 1e-9;
  constexpr double apart = 1e-4;
  double const speed = 0.5 * std::sqrt(2 * mass / apart);
  Particles const start{.positions = {{0, 0, 0}, {10, 0, 0}, {10 + apart, 0, 0}},
                        .masses = {1, mass, mass},
                        .velocities = {{0, 0, 0}, {0, 0.3, speed}, {0, 0.3, -speed}},
                        .softenings = {0.5, 0, 0}};
  Simulation simulation(start);
  simulation.advance_to(1);
  std::vector<Vector3> const end = simulation.particles().positions;
  CHECK_THAT(distance(end[1], end[2]), WithinRel(apart, 1e-2));
}

TEST_CASE("Steps follow the caller's field as they follow the same external one") {
  Particles const star{.positions = {{10, 0, 0}}, .masses = {1e-9}, .velocities = {{0, 0.2, 0.05}}};
  SimulationOptions built_in{.time_step = 16};
  built_in.external_fields = {{.profile = Profile::logarithmic, .speed = 1}};
  SimulationOptions given{.time_step = 16};
  given.field_function = [](double, std::span<Vector3 const> places, std::span<Force> forces) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      auto const [x, y, z] = places[k];
      double const r2 = x * x + y * y + z * z;
      forces[k] = {{-x / r2, -y / r2, -z / r2}, 0.5 * std::log(r2)};
    }
  };
  auto const end_of = [&](SimulationOptions const& options) {
    Simulation simulation(star, options);
    simulation.advance_to(128);
    return simulation.particles().positions[0];
  };
  CHECK(distance(end_of(given), end_of(built_in)) < 0.05);
  built_in.integrator = Integrator::leapfrog;
  CHECK(distance(end_of(given), end_of(built_in)) < 1e-3);
}

TEST_CASE("A G that nobody stated is refused where it is plainly wrong") {
  ScratchFolder folder;
  auto const planets = [&](double g) {
    folder.write("planets.txt", fmt::format("m x y z vx vy vz\n1 0 0 0 0 0 0\n0 1 0 0 0 {} 0\n"
                                            "0 -4 0 0 0 {} 0\n",
                                            std::sqrt(g), -std::sqrt(g / 4)));
    return std::string("run planets.txt --t-end 0.1 --overwrite");
  };
  CHECK_THAT(refusal(folder, planets(39.48)), ContainsSubstring("au-yr-msun"));
  CHECK_THAT(refusal(folder, planets(6.674e-11)), ContainsSubstring("--units si"));
  CHECK_THAT(refusal(folder, planets(2.959e-4)), ContainsSubstring("--units or -G"));
  CHECK(Result(folder, planets(39.48) + " -G 1").number("time") == 0.1);
  CHECK(Result(folder, planets(1)).number("time") == 0.1);
}

TEST_CASE("Published systems of point masses run well by default", "[data]") {
  ScratchFolder folder;
  CHECK(Result(folder, "run " + data_file("text/nbabel_input128") + " -o stars --t-end 10")
            .number("energy_error") < 1e-5);

  std::string const planets =
      "run " + data_file("cases/outer_planets.txt") + " -G 2.95912208286 --t-end 3652.5 -o ";
  Result const usual(folder, planets + "usual");
  Result const fine(folder, planets + "fine --integrator hermite4 --eta 1e-6");
  CHECK(largest_distance(last_particles(folder, "usual").positions,
                         last_particles(folder, "fine").positions) < 1e-5);

  Result const month(
      folder, "run " + data_file("cases/satellite.csv") + " --units si --t-end 2592000 -o month");
  std::vector<Vector3> const end = last_particles(folder, "month").positions;
  CHECK_THAT(distance(end[1], end[3]), WithinRel(4.2e7, 1e-3));
}

TEST_CASE("A GADGET file is refused until its units and softening are given", "[data]") {
  ScratchFolder folder;
  std::string const command = "run " + data_file("gadget/galaxy_littleendian.dat") + " --t-end 1";
  CHECK_THAT(refusal(folder, command), ContainsSubstring("--units gadget"));
  CHECK_THAT(refusal(folder, command + " --units gadget"),
             ContainsSubstring("such as --softening 0.66") && ContainsSubstring("--softening 0 "));
  CHECK_THAT(refusal(folder, command + " --units gadget --type-softening 1=1"),
             ContainsSubstring("type 2"));
}

}  // namespace
}  // namespace infall::test
