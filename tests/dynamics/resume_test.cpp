#include <nlohmann/json.hpp>

#include "dynamics/support.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

void make_cluster(ScratchFolder const& folder, int count = 128) {
  Result const made(folder, "ic plummer -o in.hdf5 -n " + std::to_string(count));
}

/// Starts a run in the background, and gives `action` its process as $run once it is under way.
Outcome meanwhile(ScratchFolder const& folder, std::string const& arguments,
                  std::string const& action) {
  return run_infall(
      folder,
      arguments +
          " >result 2>log & run=$!; "
          "until [ -e out/snapshot_0002.hdf5 ] || ! kill -0 $run; do sleep 0.01; done; " +
          action + "; wait $run",
      ":;");
}

TEST_CASE("The fields of gas go through a run, its escapes and its restart") {
  ScratchFolder const folder;
  make_cluster(folder);
  Snapshot start = io::read_snapshot(folder.path("in.hdf5"));
  start.particles.types.assign(start.particles.size(), 0);
  ExtraField& energy = start.fields.emplace_back(ExtraField{"InternalEnergy"});
  for (std::size_t row = 0; row < start.particles.size(); ++row)
    energy.append(static_cast<float>(start.particles.id(row)));
  io::write_snapshot({folder.path("gas.hdf5")}, start);

  Result const first(folder, "run gas.hdf5 -o out --t-end 0.5 --softening 0.1 --escape-radius 2");
  Result const second(folder, "run -o out --resume --t-end 1");
  Snapshot const end = io::read_snapshot(last_snapshot(folder, "out"));
  CHECK(end.time == 1);
  CHECK(end.particles.size() < start.particles.size());
  ExtraField const* const carried = io::find_scalar_field(end.fields, 0, "InternalEnergy");
  REQUIRE(carried != nullptr);
  for (std::size_t row = 0; row < end.particles.size(); ++row)
    CHECK(carried->real(row) == static_cast<double>(end.particles.id(row)));
}

TEST_CASE("A run that is extended has the bits of an unbroken one") {
  ScratchFolder const folder;
  make_cluster(folder, 400);
  std::string const options =
      GENERATE("--dt 0.1 --method fmm --structure-every 0",
               "--softening 0.05 --method fmm --snapshot-every 0.7",
               "--softening 0.1 --step-criterion dynamical --eta 0.1 --method tree --dt 0.25",
               "--softening 0.05 --dt 0.1 --escape-radius 3 --external "
               "plummer,mass=0.1,scale=1,centre=1:0:0",
               "--softening 0.1 --comoving --t-start 0.5 --box 0 --omega-matter 0.3 --hubble 1 "
               "--physical-softening 0.5 --dt 0.1");
  std::string const pause = GENERATE("1", "1.3");
  CAPTURE(options, pause);
  Result const whole(folder, "run in.hdf5 -o whole --t-end 2 " + options);
  Result const first(folder, "run in.hdf5 -o parts --resume --t-end " + pause + " " + options);
  std::string const paused_path = last_snapshot(folder, "parts");
  std::string const paused = contents(paused_path);
  Result const second(folder, "run -o parts --resume --t-end 2");
  check_same_run(folder, "whole", "parts");
  CHECK(second.number("particle_steps") == whole.number("particle_steps"));
  CHECK((contents(paused_path) == paused));
  if (std::filesystem::exists(folder.path("whole/escapers.csv"))) {
    CHECK(whole.number("count") < 400);
    CHECK(contents(folder.path("whole/escapers.csv")) ==
          contents(folder.path("parts/escapers.csv")));
  }

  std::vector<std::string> const files = folder.list("parts");
  Result const again(folder, "run in.hdf5 -o parts --resume --t-end 2 " + options);
  CHECK(again.number("total_energy") == whole.number("total_energy"));
  CHECK(folder.list("parts") == files);
  check_same_run(folder, "whole", "parts");
}

TEST_CASE("NBabel's cluster resumes to the same bits", "[data]") {
  ScratchFolder const folder;
  std::string const run = "run " + data_file("text/nbabel_input128");
  Result const whole(folder, run + " -o whole --t-end 2");
  Result const first(folder, run + " -o parts --t-end 1");
  Result const second(folder, run + " -o parts --t-end 2 --resume");
  check_same_run(folder, "whole", "parts");
}

TEST_CASE("Jobs that run out of wall time exit with 75 until the run is done, backwards too") {
  ScratchFolder const folder;
  make_cluster(folder);
  std::string const run = "run in.hdf5 --softening 0.05 --dt 0.25 --snapshot-every 0.4 --t-end -1";
  Result const whole(folder, run + " -o whole");
  // Each job takes one step, however short its time.
  for (int job = 1; job <= 6; ++job) {
    Outcome const outcome =
        run_infall(folder, run + " -o jobs --resume --wall-time 0:00.001 --json");
    CHECK(outcome.status == (job < 6 ? 75 : 0));
    CHECK(nlohmann::json::parse(outcome.out).at("finished") == (job == 6));
  }
  check_same_run(folder, "whole", "jobs");
  CHECK(folder.list("jobs") == folder.list("whole"));

  std::string const limited = run + " -o whole --overwrite --wall-time ";
  for (std::string const time :
       {"90", "90:00", "1:30:00", "1-0", "0-1:30", "0-1:30:00", "0", "UNLIMITED"}) {
    CHECK(run_infall(folder, limited + time).status == 0);
  }
  CHECK_THAT(refusal(folder, run + " --wall-time 2h"), ContainsSubstring("H:M:S"));
}

TEST_CASE("A run goes on to the same bits after any signal") {
  ScratchFolder const folder;
  make_cluster(folder);
  auto const [signal, status, more] =
      GENERATE(table<std::string, int, std::string>({{"TERM", 75, ""},
                                                     {"INT", 75, ""},
                                                     {"USR1", 75, ""},
                                                     {"KILL", 137, ""},
                                                     {"KILL", 137, " --checkpoint-interval 0"}}));
  CAPTURE(signal, more);
  std::string const run = "run in.hdf5 --softening 0.05 --dt 0.25 --snapshot-every 1";
  CHECK(
      meanwhile(folder, run + " -o out --t-end 20000" + more, "kill -" + signal + " $run").status ==
      status);

  std::string const end =
      " --t-end " + std::to_string(io::read_snapshot(last_snapshot(folder, "out")).time + 3);
  Result const resumed(folder, run + " -o out --resume" + end);
  Result const whole(folder, run + " -o whole" + end);
  check_same_run(folder, "whole", "out");
  CHECK(folder.list("out") == folder.list("whole"));
}

TEST_CASE("Two runs cannot share a folder") {
  ScratchFolder const folder;
  make_cluster(folder);
  std::string const run = "run in.hdf5 -o out --dt 0.01 --snapshot-every 1 --t-end 20000";
  meanwhile(folder, run,
            "\"$INFALL_PROGRAM\" " + run + " --resume --wall-time 0:01 2>second; kill $run");
  CHECK_THAT(contents(folder.path("second")), ContainsSubstring("another run is writing"));
}

TEST_CASE("A damaged checkpoint gives way to the one before, and two are refused") {
  ScratchFolder folder;
  make_cluster(folder);
  std::string const run = "run in.hdf5 --softening 0.05 --dt 0.25 --checkpoint-interval 0";
  Result const whole(folder, run + " -o whole --t-end 2");
  Result const first(folder, run + " -o out --t-end 1");
  std::string bytes = contents(folder.path("out/checkpoint"));
  int const place = GENERATE(0, 8, 23, 40, 9000, -9000, -1);
  CAPTURE(place);
  if (place >= 0) {
    bytes.at(place) ^= 4;
  } else {
    bytes.resize(bytes.size() + place);
  }
  folder.write("out/checkpoint", bytes);
  CHECK_THAT(Result(folder, run + " -o out --t-end 2 --resume").log(),
             ContainsSubstring("is damaged"));
  check_same_run(folder, "whole", "out");

  folder.write("out/checkpoint", bytes);
  folder.write("out/checkpoint.previous", "");
  CHECK_THAT(refusal(folder, run + " -o out --t-end 3 --resume"),
             ContainsSubstring("last snapshot"));
}

TEST_CASE("A full disk loses nothing that was finished") {
  ScratchFolder const folder;
  make_cluster(folder, 2000);
  std::string const run = "run in.hdf5 --softening 0.1 --dt 0.05 --snapshot-every 0.1";
  Result const whole(folder, run + " -o whole --t-end 0.4");
  Result const first(folder, run + " -o out --t-end 0.1");
  // In blocks of 512 bytes: room for no snapshot, or for those but no checkpoint.
  std::string const limit = GENERATE("ulimit -f 100;", "ulimit -f 440;");
  Outcome const full = run_infall(folder, run + " -o out --t-end 0.3 --resume", limit);
  CHECK(full.status == 1);
  CHECK_THAT(full.err, ContainsSubstring("cannot write out/"));
  Result const second(folder, run + " -o out --t-end 0.4 --resume");
  check_same_run(folder, "whole", "out");
  CHECK(folder.list("out") == folder.list("whole"));
}

TEST_CASE("Resuming refuses what would make it another run, and changes nothing") {
  ScratchFolder folder;
  make_cluster(folder);
  folder.write("other", "m x y z\n1 0 0 0\n");
  Result const first(folder, "run in.hdf5 -o out --t-end 1 --dt 0.25 --softening 0.05");
  std::string const rows = contents(folder.path("out/diagnostics.csv"));
  auto const refused = [&](std::string const& options) {
    return refusal(folder, "run -o out " + options);
  };
  CHECK_THAT(refused("in.hdf5 --t-end 2"), ContainsSubstring("--resume"));
  CHECK_THAT(refused("other --resume"), ContainsSubstring("did not start from"));
  CHECK_THAT(refused("--resume --dt 0.5"), ContainsSubstring("--dt is 0.5, but was 0.25"));
  CHECK_THAT(refused("--resume --fixed-step"), ContainsSubstring("--fixed-step"));
  CHECK_THAT(refused("--resume --t-end 0.5"), ContainsSubstring("already reached t = 1"));
  std::filesystem::remove(folder.path("out/checkpoint"));
  std::filesystem::remove(folder.path("out/checkpoint.previous"));
  CHECK_THAT(refused("in.hdf5 --t-end 2 --resume"), ContainsSubstring("no checkpoint"));
  CHECK(contents(folder.path("out/diagnostics.csv")) == rows);
}

}  // namespace
}  // namespace infall::test
