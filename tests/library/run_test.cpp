#include <infall/run.hpp>

#include "io/read.hpp"
#include "library/support.hpp"
#include "solver/sets.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

struct Witness : RunObserver {
  void after_step(Simulation const& simulation, bool is_snapshot_time) override {
    steps.push_back(simulation.steps());
    if (is_snapshot_time) due.push_back(simulation.time());
  }
  void after_snapshot(Snapshot const& share, std::filesystem::path const& /*path*/) override {
    written.push_back(share.time);
  }
  void before_checkpoint() override { ++checkpoints; }

  std::vector<std::uint64_t> steps;
  std::vector<double> due;
  std::vector<double> written;
  int checkpoints = 0;
};

}  // namespace

TEST_CASE("A run from memory is observed, keeps its named columns and resumes with the same bits") {
  Ranks const ranks = Ranks::world();
  Communicator const& everyone = ranks;
  ScratchFolder const scratch;
  std::string folder = scratch.path("run");
  everyone.broadcast(folder);
  Particles const all = make_set("plummer", 200);
  Snapshot start{.particles = share_for(ranks, all)};
  std::vector<double> ages(all.size());
  std::iota(ages.begin(), ages.end(), 0.5);
  start.particles.columns["age"] = share_for(ranks, ages);

  Witness witness;
  RunControl const control{.observers = {&witness}};
  RunOptions const options{{"output", folder},
                           {"t-end", "0.5"},
                           {"dt", "0.125"},
                           {"softening", "0.05"},
                           {"snapshot_every", "0.25"}};
  CHECK(run(start, options, control, ranks).is_finished());
  RunResult const resumed =
      run({{"output", folder}, {"resume", "true"}, {"t-end", "0.75"}}, control, ranks);
  CHECK(witness.steps == std::vector<std::uint64_t>{0, 1, 2, 3, 4, 5, 6});
  CHECK(witness.due == std::vector{0.0, 0.25, 0.5, 0.75});
  CHECK(witness.written == witness.due);
  CHECK(witness.checkpoints == 2);

  Simulation unbroken(
      start.particles,
      {.gravity = {.softening = 0.05}, .time_step = 0.125, .stepping = Stepping::acceleration},
      ranks);
  unbroken.advance_to(0.75);
  std::vector<Vector3> const expected = everyone.concatenate(unbroken.particles().positions);
  CHECK(everyone.concatenate(resumed.simulation.particles().positions) == expected);
  Snapshot const last = io::read_snapshot(resumed.folder / "snapshot_0003.hdf5", {}, ranks);
  CHECK(everyone.concatenate(last.particles.positions) == expected);
  REQUIRE(last.fields.size() == 1);
  std::vector<double> found(last.fields[0].rows());
  for (std::size_t row = 0; row < found.size(); ++row) found[row] = last.fields[0].real(row);
  CHECK(last.fields[0].name == "age");
  CHECK(everyone.concatenate(found) == ages);
}

TEST_CASE("A run refuses an unknown option, and a resumed one other gravity") {
  ScratchFolder const scratch;
  Snapshot const start{.particles = make_set("plummer", 20)};
  RunOptions options{
      {"output", scratch.path("run")}, {"t-end", "0.1"}, {"softening", "0.05"}, {"resume", "true"}};
  CHECK(run(start, options).simulation.time() == 0.1);

  auto const [name, text, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"softenning", "0.1", "did you mean softening"},
       {"softening", "0.1", "--softening is 0.1, but was 0.05"},
       {"kernel", "plummer", "--kernel is plummer, but was spline"},
       {"box", "100", "--box is 100, but was not set"}}));
  options.emplace_back(name, text);
  CHECK_THROWS_WITH(run(start, options), ContainsSubstring(cause));
}

}  // namespace infall::test
