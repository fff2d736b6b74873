#include "dynamics/support.hpp"
#include "fields/succeed.hpp"
#include "models/model.hpp"

namespace infall::test {
namespace {

constexpr std::array all_integrators{Integrator::leapfrog, Integrator::hermite4,
                                     Integrator::hermite6, Integrator::hybrid};

/// A cluster at the origin orbits the first, while the others turn, grow and pass.
std::vector<ExternalField> busy_fields() {
  return {{.profile = Profile::hernquist, .centre = {-12, 0, 0}, .mass = 60, .scale = 4},
          {.profile = Profile::long_murali,
           .centre = {-12, 0, 0},
           .mass = 20,
           .scale = 1,
           .height = 1,
           .half_length = 6,
           .pattern_speed = 0.5,
           .growth_times = {{0.25, 1.5}}},
          {.profile = Profile::plummer,
           .centre = {6, -3, 2},
           .mass = 5,
           .scale = 2,
           .velocity = Vector3{0, 2, 0},
           .friction = true},
          {.profile = Profile::friction, .mass = 1, .scale = 1}};
}

TEST_CASE("The work of moving fields is in every integrator's energy balance") {
  Integrator const integrator = GENERATE(from_range(all_integrators));
  CAPTURE(integrator);
  bool const is_leapfrog = integrator == Integrator::leapfrog;
  Simulation simulation(models::generate({"plummer", 200}),
                        {.gravity = {.accuracy = 1e-5, .softening = is_leapfrog ? 0.1 : 0},
                         .external_fields = busy_fields(),
                         .integrator = integrator});
  double const first = simulation.diagnostics().total_energy();
  simulation.advance_to(2);
  Diagnostics const last = simulation.diagnostics();
  CHECK(std::abs(last.field_work) > 1);
  CHECK_THAT(last.total_energy() - first, WithinRel(last.field_work, is_leapfrog ? 1e-3 : 2e-5));
  CHECK(last.energy_error < (is_leapfrog ? 1e-3 : 5e-5));
}

TEST_CASE("A field in uniform motion acts as one at rest does in its own frame") {
  Integrator const integrator = GENERATE(from_range(all_integrators));
  CAPTURE(integrator);
  auto const ends = [&](double speed) {
    Particles stars = models::generate({"plummer", 64});
    for (Vector3& v : stars.velocities) v[1] += speed;
    ExternalField field{.profile = Profile::plummer, .centre = {3, 0, 0}, .mass = 5, .scale = 1};
    if (speed != 0) field.path = {{0, {}}, {1, {0, speed, 0}}};
    Simulation simulation(stars, {.gravity = {.accuracy = 1e-5},
                                  .time_step = 0.0625,
                                  .external_fields = {field},
                                  .integrator = integrator});
    simulation.advance_to(0.25);
    std::vector<Vector3> places = simulation.particles().positions;
    for (Vector3& x : places) x[1] -= 0.25 * speed;
    return places;
  };
  CHECK(largest_distance(ends(0), ends(2)) < (integrator == Integrator::leapfrog ? 1e-4 : 1e-5));
}

TEST_CASE("A regularised pair counts the work of a changing tide") {
  Particles const pair{{{-0.5, 0, 0}, {0.5, 0, 0}}, {0.5, 0.5}, {{0, -0.5, 0}, {0, 0.5, 0}}};
  ExternalField const grows{.profile = Profile::logarithmic,
                            .scale = 10,
                            .speed = 0.5,
                            .y_ratio = 0.7,
                            .growth_times = {{0, 9}}};
  Simulation simulation(pair, {.external_fields = {grows}});
  simulation.advance_to(12);
  CHECK(simulation.diagnostics().energy_error < 1e-6);
}

TEST_CASE("Two centres orbit each other, and a spline follows a table") {
  std::vector<Waypoint> circle;
  for (int k = 0; k <= 200; ++k) {
    double const time = 7 * std::pow(k / 200.0, 1.2);
    circle.push_back({time, {std::cos(time), std::sin(time), 1e6}});
  }
  Simulation simulation(
      {{{0, 0, 1e3}}, {0}},
      {.time_step = 1,
       .external_fields = {
           {.centre = {0.5, 0, 0}, .mass = 0.5, .epoch = 1, .velocity = Vector3{0, 0.5, 0}},
           {.centre = {-0.5, 0, 0}, .mass = 0.5, .epoch = 1, .velocity = Vector3{0, -0.5, 0}},
           {.mass = 1e-9, .path = circle}}});
  for (double const time : {0.0, 0.01, 6.99, 3.0}) {
    simulation.advance_to(time);
    std::vector<Vector3> const centres = simulation.field_centres();
    REQUIRE(centres.size() == 3);
    CHECK(distance(centres[0], {0.5 * std::cos(time - 1), 0.5 * std::sin(time - 1), 0}) < 1e-10);
    CHECK(distance(centres[2], {std::cos(time), std::sin(time), 1e6}) < 2e-7);
  }
  CHECK_THROWS_WITH(simulation.advance_to(8), ContainsSubstring("is needed at 8"));
  CHECK_NOTHROW(simulation.advance_to(5));
}

TEST_CASE("A body sinks through an isothermal sphere as Binney and Tremaine have it") {
  Integrator const integrator = GENERATE(Integrator::leapfrog, Integrator::hermite6);
  Simulation simulation(
      {{{1, 0, 0}}, {1e-3}, {{0, 1, 0}}},
      {.external_fields = {{.profile = Profile::logarithmic, .speed = 1},
                           {.profile = Profile::friction, .coulomb_logarithm = 3}},
       .integrator = integrator});
  simulation.advance_to(200);
  // Their equation 8.11: r dr/dt = -0.428 ln(Lambda) G M / v.
  double const radius = std::sqrt(1 - 2 * 0.4276 * 3e-3 * 200);
  CHECK_THAT(simulation.diagnostics().angular_momentum[2], WithinRel(1e-3 * radius, 1e-3));
}

TEST_CASE("The caller's field gets velocities, with every integrator") {
  auto const [integrator, tolerance] =
      GENERATE(table<Integrator, double>({{Integrator::leapfrog, 1e-3},
                                          {Integrator::hybrid, 1e-3},
                                          {Integrator::hermite4, 1e-6},
                                          {Integrator::hermite6, 1e-8}}));
  CAPTURE(integrator);
  SimulationOptions options{.time_step = 0.0625, .integrator = integrator};
  // A damped spring that is driven so as to stay on the unit circle.
  options.field_function = [](double time, auto x, auto v, std::span<Force> forces) {
    Vector3 const drive{-std::sin(time), std::cos(time), 0};
    for (std::size_t k = 0; k < forces.size(); ++k) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        forces[k].acceleration[axis] = -x[k][axis] + 0.3 * (drive[axis] - v[k][axis]);
      }
    }
  };
  Simulation simulation({{{1, 0, 0}}, {1}, {{0, 1, 0}}}, options);
  simulation.advance_to(6);
  CHECK(distance(simulation.particles().positions[0], {std::cos(6), std::sin(6), 0}) < tolerance);
}

TEST_CASE("A cluster with binaries feels the caller's field as it feels the same external one") {
  ScratchFolder folder;
  succeed(folder, "ic plummer -n 40 --binaries 0.5 --binary-axes 0.003,0.03 -o in.hdf5");
  Particles const stars = io::read_snapshot(folder.path("in.hdf5")).particles;
  SimulationOptions built_in{.time_step = 0.125, .integrator = Integrator::hermite4};
  SimulationOptions given = built_in;
  built_in.external_fields = {{.centre = {4, 0, 0}, .mass = 0.9}};
  given.field_function = [](double, std::span<Vector3 const> places, std::span<Force> forces) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      auto const [x, y, z] = places[k];
      double const r = std::hypot(4 - x, y, z);
      double const pull = 0.9 / (r * r * r);
      forces[k] = {{(4 - x) * pull, -y * pull, -z * pull}, -0.9 / r};
    }
  };
  Simulation first(stars, built_in);
  Simulation second(stars, given);
  first.advance_to(0.5);
  second.advance_to(0.5);
  CHECK(largest_distance(first.particles().positions, second.particles().positions) < 1e-3);
  CHECK(std::abs(second.diagnostics().field_work) < 1e-6);
  CHECK(second.diagnostics().energy_error < 1e-5);
}

std::string const moving_flags =
    " --external hernquist,mass=60,scale=4,centre=-12:0:0"
    " --external bar,amplitude=0.2,scale=12,centre=-12:0:0,pattern-speed=0.5,growth-times=0:1"
    " --external plummer,mass=5,scale=2,centre=6:-3:2,velocity=0:2:0,friction=true"
    " --external plummer,mass=1,scale=1,path=way.csv";
std::string const way = "t,x,y,z\n0,0,5,0\n0.4,1,5,0\n0.9,2,4,0\n1.5,3,2,0\n";

TEST_CASE("A run in moving fields resumes with the same bits, without its table") {
  std::string const method = GENERATE("--softening 0.05", "--integrator hermite4",
                                      "--integrator hermite6", "--integrator hybrid");
  std::string const drag = GENERATE("", " --external friction,mass=1,scale=1");
  CAPTURE(method, drag);
  ScratchFolder folder;
  folder.write("way.csv", way);
  std::string const run =
      "run --ic plummer -n 150 --dt 0.125 --snapshot-every 0.25 --analyse bound " + method +
      moving_flags + drag;
  Result const whole(folder, run + " -o a --t-end 0.75");
  succeed(folder, run + " -o b --t-end 0.25");
  succeed(folder, run + " -o b --t-end 0.5 --resume");
  std::filesystem::remove(folder.path("way.csv"));
  succeed(folder, "run -o b --resume --t-end 0.75");
  check_same_run(folder, "a", "b");
  CHECK(contents(folder.path("a/bound_mass.csv")) == contents(folder.path("b/bound_mass.csv")));
  CHECK(whole.number("field_work") != 0);

  // A snapshot has all that a new run needs.
  succeed(folder, "run a/snapshot_0002.hdf5 -o c --t-end 0.75 --dt 0.125 " + method);
  CHECK(largest_distance(last_particles(folder, "a").positions,
                         last_particles(folder, "c").positions) < 1e-3);
  CHECK_THAT(refusal(folder, "run -o b --resume --t-end 2"), ContainsSubstring("is needed at 2"));
}

#if INFALL_HAS_MPI
TEST_CASE("Ranks have the same moving fields") {
  std::string const method = GENERATE("--softening 0.05", "--integrator hermite4");
  ScratchFolder folder;
  folder.write("way.csv", way);
  std::string const run =
      "run --ic plummer -n 300 --dt 0.125 --t-end 0.25 --analyse bound " + method + moving_flags;
  CHECK_THAT(Result(folder, run + " -o a", on_ranks(2)).number("field_work"),
             WithinRel(Result(folder, run + " -o b").number("field_work"), 1e-4));
}
#endif

TEST_CASE("Mistakes in moving fields are named") {
  ScratchFolder folder;
  folder.write("in", "1 8 0 0 0 220 0\n");
  folder.write("gyr.csv", "t,x,y,z,vx,vy,vz\n0,0,0,0,100,0,0\n1,102.27,0,0,100,0,0\n");
  folder.write("twice.csv", "t,x,y,z\n0,0,0,0\n0,1,0,0\n1,1,0,0\n");
  folder.write("mass.csv", "t,x,y,z,m\n0,0,0,0,1\n1,1,0,0,2\n");
  folder.write("flat.csv", "t,x,y,w\n0,0,0,0\n1,1,0,0\n");
  auto const [field, message] = GENERATE(table<std::string, std::string>(
      {{"milkyway", "milky-way"},
       {"nfw,m200=1e12", "m200 and concentration"},
       {"nfw,m200=1e12,concentration=10,mass=3", "either mass and scale"},
       {"friction", "needs another --external"},
       {"plummer,mass=1,scale=1,friction=true", "give its velocity"},
       {"nfw,mass=1,scale=1,velocity=0:0:0,friction=true", "give friction-mass"},
       {"plummer,mass=1,scale=1,growth-times=2:1", "a later one"},
       {"plummer,mass=1,scale=1,pattern-speed=3kpc", "an angular speed"},
       {"plummer,mass=1,scale=1,path=absent.csv", "absent.csv"},
       {"plummer,mass=1,scale=1,path=gyr.csv", "1.023 times as far"},
       {"plummer,mass=1,scale=1,path=twice.csv", "two rows that differ"},
       {"plummer,mass=1,scale=1,path=mass.csv", "the mass changes"},
       {"plummer,mass=1,scale=1,path=flat.csv", "no column for z"}}));
  CHECK_THAT(
      refusal(
          folder,
          "run in --columns m,x,y,z,vx,vy,vz --units kpc-msun-kms --t-end 1 --external " + field),
      ContainsSubstring(message));
}

}  // namespace
}  // namespace infall::test
