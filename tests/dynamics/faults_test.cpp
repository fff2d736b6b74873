// What a cluster does to a run. resume_test.cpp has signals, full disks and damaged checkpoints.

#include <unistd.h>

#include <random>

#include "dynamics/support.hpp"

namespace infall::test {
namespace {

/// Kills every rank of a run, `delay` seconds after it has written `checkpoints` of them. Returns
/// whether that cut it short.
bool is_killed(ScratchFolder const& folder, std::string const& run, int ranks, int checkpoints,
               double delay) {
  // The launcher dies too, as in a cancelled job; Open MPI's can hang if it loses a starting rank.
  // What it leaves behind goes with the folder.
  std::string const launcher = ranks > 1 ? "TMPDIR=$PWD OMPI_MCA_btl_vader_backing_directory=$PWD "
                                           "OMPI_MCA_btl_sm_backing_directory=$PWD " +
                                               on_ranks(ranks)
                                         : "";
  std::string const processes = ranks > 1 ? "$PPID $$" : "$$";
  std::string const await_moment =
      "until [ $(wc -l <ranks) = " + std::to_string(ranks) +
      " ] && [ $(grep -c 'wrote out/checkpoint' log) -ge " + std::to_string(checkpoints) +
      " ] || ! kill -0 $run; do sleep 0.002; done; sleep " + std::to_string(delay);
  // A rank that is killed in the middle of a write holds the folder's lock until that ends.
  std::string const await_end =
      "wait $run; status=$?; [ ! -d out ] || flock out true; exit $status";
  int const status = run_infall(folder,
                                run + " >result 2>log & run=$!; " + await_moment +
                                    "; kill -9 $(cat ranks); " + await_end,
                                ": >log; : >ranks; " + launcher + " sh -c 'echo " + processes +
                                    R"( >>ranks; exec "$@"' sh)")
                         .status;
  CAPTURE(contents(folder.path("log")));
  REQUIRE(contents(folder.path("log")).find("infall: ") == std::string::npos);
  return status != 0;
}

TEST_CASE("A run that is killed at 50 random moments ends on the unbroken run's bits") {
  int const ranks = INFALL_HAS_MPI ? GENERATE(1, 3) : 1;
  CAPTURE(ranks);
  std::string const launcher = ranks > 1 ? on_ranks(ranks) : "";
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -o in.hdf5 -n 300");
  std::string const run =
      "run in.hdf5 --method fmm --softening 0.1 --dt 0.125 --t-end 12 --snapshot-every 0.25 "
      "--escape-radius 6 --checkpoint-interval 0 --resume -o ";
  Result const whole(folder, run + "whole", launcher);

  std::mt19937 random(ranks);
  std::uniform_real_distribution<double> delay(0, 0.03);
  for (int kills = 0; kills < 50;) {
    std::filesystem::remove_all(folder.path("out"));
    // One kill in five falls in the start-up.
    while (kills < 50 &&
           is_killed(folder, run + "out", ranks, kills % 5 == 0 ? 0 : 1, delay(random))) {
      ++kills;
    }
    Result const resumed(folder, run + "out", launcher);
    REQUIRE(folder.list("out") == folder.list("whole"));
    for (std::string const& name : folder.list("whole")) {
      if (name.starts_with("checkpoint")) continue;
      CAPTURE(kills, name);
      CHECK((contents(folder.path("out/" + name)) == contents(folder.path("whole/" + name))));
    }
  }
}

TEST_CASE("A read-only folder is refused, and its run goes on once it can be written") {
  namespace fs = std::filesystem;
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -o in.hdf5 -n 128");
  std::string const run = "run in.hdf5 --softening 0.1 --dt 0.25 --snapshot-every 0.5 --resume";
  Result const whole(folder, run + " -o whole --t-end 1");
  Result const first(folder, run + " -o out --t-end 0.5");

  fs::permissions(folder.path("out"), fs::perms::owner_read | fs::perms::owner_exec);
  std::string const as_user =
      geteuid() == 0 ? "setpriv --bounding-set -dac_override --inh-caps -dac_override" : "";
  for (std::string const& command : {run + " -o out --t-end 1", run + " -o out/inner --t-end 1",
                                     std::string("forces in.hdf5 -o out/forces.npy")}) {
    Outcome const outcome = run_infall(folder, command, as_user);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, ContainsSubstring("cannot write") && ContainsSubstring("out"));
  }
  fs::permissions(folder.path("out"), fs::perms::owner_all);
  Result const second(folder, run + " -o out --t-end 1");
  check_same_run(folder, "whole", "out");
}

// AddressSanitizer cannot start under a limit on memory, and holds back what is freed.
#ifndef INFALL_SANITIZE

TEST_CASE("Too little memory is named as the cause, and loses nothing") {
  ScratchFolder const folder;
  Result const made(folder, "ic uniform -o in.npy -n 300000");
  std::string const run =
      "run in.npy --accuracy 0.1 --fixed-step --dt 1e-3 --snapshot-every 1e-3 --resume";
  Result const whole(folder, run + " -o whole --t-end 2e-3", "OMP_NUM_THREADS=2");
  // A GPU's driver needs a vast address space, so only a CPU's memory can be limited in this way.
  if (whole.text("backend") != "openmp") return;
  Result const first(folder, run + " -o out --t-end 1e-3");

  std::string causes;
  for (int megabytes = 100;; megabytes += 4) {
    Outcome const outcome =
        run_infall(folder, run + " -o out --t-end 2e-3", with_memory(megabytes));
    if (outcome.status == 0) break;
    CAPTURE(megabytes, outcome.err);
    REQUIRE(outcome.status == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("memory"));
    causes += outcome.err;
  }
  CHECK_THAT(causes, ContainsSubstring("out of device memory: at least"));
  check_same_run(folder, "whole", "out");
}

TEST_CASE("Ten thousand steps, with their snapshots and checkpoints, need no more memory") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -o in.hdf5 -n 100");
  std::string const method = GENERATE("--method fmm --eta 1", "--integrator hermite4");
  std::string const note_memory_at =
      "note() { until [ -e out/snapshot_$1.hdf5 ] || ! kill -0 $run; do sleep 0.01; done; "
      "awk '/^RssAnon/ { print $2 }' /proc/$run/status >$1; };";
  Outcome const outcome = run_infall(
      folder,
      "run in.hdf5 -o out --softening 0.1 --dt 0.015625 --t-end 10000 --snapshot-every 1 "
      "--checkpoint-interval 0:00.1 " +
          method + " >result 2>log & run=$!; note 0020; note 0180; kill $run; wait $run",
      note_memory_at);
  REQUIRE(outcome.status == 75);
  // In kilobytes, 10,240 steps apart. The least leak, 32 bytes a step, would be 320.
  CHECK(std::stoi(contents(folder.path("0180"))) - std::stoi(contents(folder.path("0020"))) < 300);
}

#endif

}  // namespace
}  // namespace infall::test
