#include <sstream>

#include "dynamics/stars.hpp"
#include "io/particles/extra_field.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

TEST_CASE("Stars that fall together merge when they touch, and the merger is logged") {
  ScratchFolder folder;
  folder.write("in.txt",
               "id m x y z vx vy vz radius\n7 0.25 0 0 0 0 1 0 0.3\n9 0.75 2 0 0 0 1 0 0.2\n");
  Result const run(folder, "run in.txt -o out --t-end 5");
  CHECK(run.number("count") == 1);
  CHECK(run.number("energy_error") < 1e-12);
  Snapshot const end = io::read_snapshot(last_snapshot(folder, "out"));
  CHECK(end.particles.ids == std::vector<std::uint64_t>{9});
  CHECK(end.particles.masses[0] == 1);
  CHECK(distance(end.particles.positions[0], {1.5, 5, 0}) < 1e-12);
  CHECK_THAT(io::find_scalar_field(end.fields, 1, "Radius")->real(0),
             WithinRel(std::cbrt(0.035), 1e-12));

  std::istringstream log(contents(folder.path("out/mergers.csv")));
  std::string header;
  double time = 0;
  std::string rest;
  log >> header >> time >> rest;
  CHECK(header == "time,step,id,lost_id,lost_m,m,x,y,z,vx,vy,vz,energy");
  // A radial orbit with a = 1, from its apocentre to where 1 - cos E = 0.5.
  CHECK_THAT(time, WithinAbs(2 * pi / 3 + std::sin(pi / 3), 1e-4));
  CHECK_THAT(rest, ContainsSubstring(",9,7,0.25,1,"));
}

TEST_CASE("Fast, light bodies merge if and only if their paths touch") {
  double const miss = GENERATE(0.0, 0.99e-3, 1.01e-3);
  Particles start;
  append(start, 1e-12, {-10, 0, 0}, {1, 0, 0});
  append(start, GENERATE(1e-12, 0.0), {10, miss, 0}, {-1, 0, 0});
  for (int k = 1; k <= 8; ++k) append(start, 1e-12, {-10, 0.1 * k, 0}, {0, 0, 0.01 * k});
  start.columns[radius_column].assign(start.size(), 5e-4);
  Simulation system(start, {.time_step = 32});
  system.advance_to(32);
  REQUIRE(system.mergers().size() == (miss < 1e-3 ? 1 : 0));
  if (miss > 1e-3) return;
  CHECK_THAT(system.mergers()[0].time, WithinAbs(10 - 0.5 * std::sqrt(1e-6 - miss * miss), 1e-5));
}

TEST_CASE("A cluster of giants keeps its mass, momentum and accounts as they merge") {
  Particles start = cluster_with_binaries(200);
  start.columns[radius_column].assign(start.size(), GENERATE(1e-4, 1e-2));
  Simulation cluster(start);
  Diagnostics const first = cluster.diagnostics();
  std::size_t mergers = 0;
  double taken = 0;
  while (cluster.time() < 1) {
    cluster.step_towards(1);
    mergers += cluster.mergers().size();
    for (Merger const& merger : cluster.mergers()) taken += merger.energy;
  }
  Particles const end = cluster.particles();
  CHECK(mergers > 5);
  CHECK(end.size() == start.size() - mergers);
  CHECK_THAT(cluster.diagnostics().mass, WithinRel(first.mass, 1e-14));
  CHECK(distance(cluster.diagnostics().momentum, first.momentum) < 1e-6);
  CHECK_THAT(energy_of(end) + taken, WithinAbs(energy_of(start), 1e-5));
  CHECK(cluster.diagnostics().energy_error < 1e-5);
  std::vector<double> const& radii = end.columns.at(radius_column);
  double least_gap = HUGE_VAL;
  for (std::size_t i = 0; i < end.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      least_gap =
          std::min(least_gap, distance(end.positions[i], end.positions[j]) - radii[i] - radii[j]);
    }
  }
  CHECK(least_gap > 0);
}

TEST_CASE("A run with mergers resumes with the same bits, and the same log") {
  ScratchFolder const folder;
  Snapshot start{.particles = models::generate({"plummer", 200})};
  start.particles.columns[radius_column].assign(200, 0.015);
  save(folder.path("in.hdf5"), start);
  std::string const run = "run in.hdf5 --dt 0.125 --snapshot-every 0.5";
  Result const whole(folder, run + " -o whole --t-end 1");
  Result const first(folder, run + " -o parts --t-end 0.5");
  Result const second(folder, "run -o parts --resume --t-end 1");
  CHECK(whole.number("count") < first.number("count"));
  CHECK(first.number("count") < 200);
  check_same_run(folder, "whole", "parts");
  CHECK(contents(folder.path("whole/mergers.csv")) == contents(folder.path("parts/mergers.csv")));
}

TEST_CASE("Radii that cannot be the stars' own are refused") {
  Particles stars = models::generate({"plummer", 50});
  stars.columns[radius_column].assign(50, 1);
  CHECK_THROWS_WITH(Simulation(stars), ContainsSubstring("stars overlap"));
  stars.columns[radius_column].assign(50, -1);
  CHECK_THROWS_WITH(Simulation(stars), ContainsSubstring("radius of the particle with id 0"));
}

}  // namespace
}  // namespace infall::test
