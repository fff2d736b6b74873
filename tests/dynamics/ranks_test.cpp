#include "dynamics/stars.hpp"
#include "io/write.hpp"
#include "models/model.hpp"

namespace infall::test {
namespace {

/// Two galaxies, with three types, three softenings, and ids that a double cannot hold.
Particles write_galaxies(ScratchFolder const& folder) {
  Particles particles = models::generate({"merger", 1200});
  for (std::size_t row = 0; row < particles.size(); ++row) {
    particles.ids[row] = (std::uint64_t{1} << 60) + row * 7 % particles.size();
    particles.softenings[row] = 0.1 * particles.types[row];
  }
  io::write_snapshot({folder.path("in.hdf5")}, {.particles = particles});
  return particles;
}

TEST_CASE("A run on several ranks gives what one rank does, row for row") {
  ScratchFolder const folder;
  Particles const start = write_galaxies(folder);
  std::string const run =
      "run in.hdf5 --t-end 1 --dt 0.5 --method fmm --accuracy 1e-4 --escape-radius 27 "
      "--external plummer,mass=1,scale=5 --snapshot-forces --check";
  int const ranks = GENERATE(2, 3, 7);
  Result const alone(folder, run + " -o one");
  Result const shared(folder, run + " -o many", on_ranks(ranks));
  CHECK(shared.number("ranks") == ranks);
  CHECK(shared.number("check/p99") <= 1e-4);
  CHECK_THAT(shared.number("total_energy"), WithinRel(alone.number("total_energy"), 1e-4));

  Particles const expected = last_particles(folder, "one");
  Particles const found = last_particles(folder, "many");
  CHECK(found.size() < start.size());
  CHECK(found.ids == expected.ids);
  CHECK(found.types == expected.types);
  CHECK(found.softenings == expected.softenings);
  CHECK(largest_distance(found.positions, expected.positions) < 2e-3);
}

TEST_CASE("Ranks resume to the same bits, and another number of them goes on as well") {
  ScratchFolder const folder;
  write_galaxies(folder);
  std::string const run = "run in.hdf5 --dt 0.25 --method fmm --accuracy 1e-4";
  Result const whole(folder, run + " -o whole --t-end 1", on_ranks(3));
  Result const first(folder, run + " -o parts --t-end 0.3", on_ranks(3));
  std::filesystem::copy(folder.path("parts"), folder.path("moved"));
  CHECK(run_infall(folder, run + " -o parts --t-end 1 --resume --wall-time 0:00.001", on_ranks(3))
            .status == 75);
  Result const second(folder, run + " -o parts --t-end 1 --resume", on_ranks(3));
  check_same_run(folder, "whole", "parts");

  Result const fewer(folder, "run -o moved --t-end 0.5 --resume");
  Result const more(folder, "run -o moved --t-end 1 --resume", on_ranks(2));
  CHECK(last_particles(folder, "moved").ids == last_particles(folder, "whole").ids);
  CHECK(largest_distance(last_particles(folder, "moved").positions,
                         last_particles(folder, "whole").positions) < 2e-3);
}

TEST_CASE("Ranks share a Hermite run, and resume it") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -o in.hdf5 -n 300");
  std::string const run = "run in.hdf5 --integrator hermite6 --dt 0.0625 --escape-radius 4";
  Result const alone(folder, run + " -o one --t-end 0.125");
  Result const whole(folder, run + " -o whole --t-end 0.125", on_ranks(2));
  Result const first(folder, run + " -o parts --t-end 0.0625", on_ranks(2));
  std::filesystem::copy(folder.path("parts"), folder.path("moved"));
  Result const second(folder, run + " -o parts --t-end 0.125 --resume", on_ranks(2));
  Result const moved(folder, run + " -o moved --t-end 0.125 --resume", on_ranks(7));
  Particles const expected = last_particles(folder, "one");
  CHECK(last_particles(folder, "parts").positions == last_particles(folder, "whole").positions);
  for (char const* name : {"whole", "moved"}) {
    CHECK(last_particles(folder, name).ids == expected.ids);
    CHECK(largest_distance(last_particles(folder, name).positions, expected.positions) < 1e-9);
  }
}

TEST_CASE("Ranks agree on groups and mergers, and resume them") {
  ScratchFolder const folder;
  Snapshot start{.particles = cluster_with_binaries(300)};
  start.particles.columns[radius_column].assign(300, 2e-6);
  save(folder.path("in.hdf5"), start);
  std::string const run = "run in.hdf5 -G 1 --dt 0.0625 --precision double --integrator " +
                          std::string(GENERATE("auto", "hybrid"));
  Result const alone(folder, run + " -o one --t-end 0.125");
  Result const whole(folder, run + " -o whole --t-end 0.125", on_ranks(3));
  Result const first(folder, run + " -o parts --t-end 0.0625", on_ranks(3));
  Result const second(folder, run + " -o parts --t-end 0.125 --resume", on_ranks(3));
  Particles const found = last_particles(folder, "whole");
  CHECK(found.size() < 300);
  CHECK(found.positions == last_particles(folder, "parts").positions);
  CHECK(found.ids == last_particles(folder, "one").ids);
  CHECK(largest_distance(found.positions, last_particles(folder, "one").positions) < 1e-6);
}

TEST_CASE("More ranks than particles take block steps and resume") {
  ScratchFolder folder;
  folder.write("in",
               "m x y z vx vy vz\n0.5 0.5 0 0 0 0.5 0\n0.5 -0.5 0 0 0 -0.5 0\n0 0 0 30 0 0 0\n");
  Result const first(folder, "run in -o out --t-end 1 --softening 0.01", on_ranks(7));
  Result const second(folder, "run in -o out --t-end 2 --resume", on_ranks(4));
  CHECK(distance(last_particles(folder, "out").positions.at(0),
                 {0.5 * std::cos(2), 0.5 * std::sin(2), 0}) < 1e-3);
}

TEST_CASE("A run that breaks down says so once, and keeps its snapshots") {
  ScratchFolder folder;
  folder.write("in", "m x y z\n0.5 0.5 0 0\n0.5 -0.5 0 0\n");
  Outcome const outcome =
      run_infall(folder, "run in -o out --t-end 4 --dt 4 --integrator leapfrog", on_ranks(2));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("needs a step under"));
  CHECK(outcome.err.find("needs a step under") == outcome.err.rfind("needs a step under"));
  CHECK(last_particles(folder, "out").size() == 2);
}

TEST_CASE("A Zel'dovich start is the same on any number of ranks") {
  ScratchFolder folder;
  folder.write("pk.txt", "0.001 5000\n100 0.05\n");
  std::string const make = "ic zeldovich -n 216 --box 50 --omega-matter 0.3 --spectrum pk.txt -o ";
  Result const alone(folder, make + "one.hdf5");
  Result const shared(folder, make + "many.hdf5", on_ranks(GENERATE(4, 7)));
  CHECK((contents(folder.path("one.hdf5")) == contents(folder.path("many.hdf5"))));
}

}  // namespace
}  // namespace infall::test
