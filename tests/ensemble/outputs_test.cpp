// What an ensemble keeps, and when it counts as failed.

#include "cli/cli_support.hpp"
#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

constexpr char const* one_planet = "ensemble --body 'm=1;m=1e-3,a=1' --snapshot-every 1 ";

TEST_CASE("An ensemble replaces earlier results only when asked") {
  ScratchFolder const folder;
  std::string const command = one_planet;
  Result const first(folder, command + "--t-end 1 -o a.csv --summary s.csv");
  std::string const before = contents(folder.path("a.csv"));
  // The third shares only its log.
  for (std::string const outputs :
       {"-o a.csv", "-o b.csv --summary s.csv", "-o a.txt", "-o a.csv --resume"}) {
    CHECK_THAT(refusal(folder, command + outputs + " --t-end 2"), ContainsSubstring("--overwrite"));
  }
  CHECK(contents(folder.path("a.csv")) == before);
  CHECK(folder.list() == std::vector<std::string>{"a.csv", "a.events", "s.csv"});

  Result const other(folder, command + "--t-end 1 -o b.csv --resume");
  CHECK_THAT(refusal(folder, command + "--t-end 2 -o b.csv --resume --summary s.csv"),
             ContainsSubstring("does not belong"));
  CHECK_THAT(refusal(folder, command + "--t-end 2 -o b.csv --resume --log a.events"),
             ContainsSubstring("does not belong"));

  namespace fs = std::filesystem;
  for (char const* name : {"a.csv", "a.events"})
    fs::permissions(folder.path(name), fs::perms(0600));
  Result const second(folder, command + "--t-end 2 -o a.csv --overwrite");
  CHECK(contents(folder.path("a.csv")) != before);
  for (char const* name : {"a.csv", "a.events"}) {
    CHECK(fs::status(folder.path(name)).permissions() == fs::perms(0600));
  }
}

TEST_CASE("--overwrite leaves others' files that an ensemble's side files are named like") {
  ScratchFolder folder;
  std::string const name = GENERATE("a.events", "a.events.partial", "a.csv.checkpoint");
  folder.write(name, "mine");
  CHECK_THAT(refusal(folder, one_planet + std::string("--t-end 1 -o a.csv --overwrite")),
             ContainsSubstring("not written by Infall"));
  CHECK(contents(folder.path(name)) == "mine");
}

TEST_CASE("Two ensembles cannot share an output, and a killed one frees it") {
  ScratchFolder const folder;
  std::string const command = "ensemble --body 'm=1;m=1e-3,a=1' --snapshot-every 1e5 ";
  run_infall(folder,
             command + "-o a.csv --t-end 1e11 --resume >result 2>log & run=$!; " +
                 "until [ -e a.events.partial ] || ! kill -0 $run; do sleep 0.01; done; " +
                 "for out in a.csv a.txt; do \"$INFALL_PROGRAM\" " + command +
                 "-o $out --t-end 1 --overwrite 2>$out.err; done; kill -9 $run; wait $run",
             ":;");
  CHECK_THAT(contents(folder.path("a.csv.err")), ContainsSubstring("another run is writing a.csv"));
  CHECK_THAT(contents(folder.path("a.txt.err")),
             ContainsSubstring("another run is writing a.events"));
  CHECK(Result(folder, command + "-o a.csv --t-end 1 --resume").number("status/active") == 1);
}

TEST_CASE("An ensemble resumes from no input that differs, however far down") {
  ScratchFolder folder;
  std::string table = "system,m,a\n";
  for (int system = 0; system < 20000; ++system) {
    table += std::to_string(system) + ",1,0\n" + std::to_string(system) + ",0,1\n";
  }
  folder.write("in.csv", table);
  Result const first(folder, "ensemble in.csv -o out.hdf5 --t-end 0.01 --resume");
  table[table.size() - 2] = '2';
  folder.write("other.csv", table);
  CHECK_THAT(refusal(folder, "ensemble other.csv -o out.hdf5 --t-end 0.02 --resume"),
             ContainsSubstring("did not start from"));
  CHECK_THAT(Result(folder, "ensemble in.csv -o out.hdf5 --t-end 0.02 --resume").log(),
             ContainsSubstring("resuming"));
}

TEST_CASE("Systems keep their names through every format, the summary and the log") {
  ScratchFolder folder;
  std::vector<std::string> const cells{"Kepler-11", "0", "007", R"("55 Cnc, ""A""")"};
  std::string table = "system,m,a\n";
  for (std::string const& cell : cells)
    table.append(cell).append(",1,0\n").append(cell).append(",0,1\n");
  folder.write("in.csv", table);
  std::string const ranks = INFALL_HAS_MPI && GENERATE(false, true) ? on_ranks(3) : "";
  Result const to_hdf5(folder, "ensemble in.csv --t-end 1 -o a.hdf5", ranks);
  Result const to_text(folder, "ensemble a.hdf5 --t-end 2 -o b.txt", ranks);
  Result const to_csv(folder, "ensemble b.txt --t-end 3 -o c.csv", ranks);
  std::string const last = "ensemble c.csv -o d.csv --summary s.csv --snapshot-every 1 --resume ";
  Result const begun(folder, last + "--t-end 4", ranks);
  Result const ended(folder, last + "--t-end 5");
  for (std::string const& cell : cells) {
    CHECK_THAT(contents(folder.path("d.csv")), ContainsSubstring('\n' + cell + ",1,5,active,"));
    CHECK_THAT(contents(folder.path("s.csv")), ContainsSubstring('\n' + cell + ",active,5,"));
    CHECK_THAT(run_infall(folder, "query d.events").out,
               ContainsSubstring("snapshot,5," + cell + ",1,"));
  }
  std::string const rows = run_infall(folder, "query d.events -s Kepler-11,007 -t 4 -b 0").out;
  CHECK(std::ranges::count(rows, '\n') == 3);
  CHECK_THAT(rows, ContainsSubstring(",Kepler-11,") && ContainsSubstring(",007,"));
  CHECK_THAT(refusal(folder, "query d.events -s Kepler-12"), ContainsSubstring("Kepler-12"));
}

TEST_CASE("One system's large energy error fails an ensemble, once its results are saved") {
  ScratchFolder const folder;
  std::string const command =
      "ensemble --body 'm=1;m=1e-3,a=1,e=0.3' --grid a1=1:21:3 --integrator hermite --dt 0.3 "
      "--t-end 2000 ";
  Outcome const outcome =
      run_infall(folder, command + "-o a.csv", INFALL_HAS_MPI ? on_ranks(2) : "");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err,
             ContainsSubstring("in 1 of 3 systems") && ContainsSubstring("--max-energy-error"));
  Result const accepted(folder, command + "-o b.csv --max-energy-error 1");
  CHECK(accepted.number("energy_error/max") > 0.01);
  CHECK(contents(folder.path("a.csv")) == contents(folder.path("b.csv")));
}

TEST_CASE("The library throws for a smaller energy error in most systems, and stays usable") {
  Ensemble ensemble(one_system({{1}, {1e-3, {0.7, 0, 0}, {0, 1.36, 0}}}),
                    {.integrator = EnsembleIntegrator::hermite, .time_step = 0.3});
  CHECK_THROWS_WITH(ensemble.advance_to(300), ContainsSubstring("--max-energy-error"));
  CHECK(ensemble.summaries().front().time == 300);
  CHECK(ensemble.summaries().front().energy_error < 0.01);
}

TEST_CASE("An ensemble fails if most of its systems are unresolved, but not for a few") {
  ScratchFolder folder;
  // A planet at rest falls into its star.
  auto const system = [](std::string const& name, std::string const& speed) {
    return name + ",1,0,0,0,0\n" + name + ",0,1,0,0," + speed + "\n";
  };
  std::string const half = "system,m,x,y,vx,vy\n" + system("sound", "1") + system("first", "0");
  folder.write("half.csv", half);
  folder.write("most.csv", half + system("second", "0"));
  CHECK(Result(folder, "ensemble half.csv --t-end 2").number("status/unresolved") == 1);
  Outcome const outcome = run_infall(folder, "ensemble most.csv --t-end 2 --summary s.csv");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("2 of 3 systems stopped as unresolved"));
  CHECK_THAT(contents(folder.path("s.csv")), ContainsSubstring("\nsound,active,2,"));
}

TEST_CASE("A step that would hide transits is refused") {
  ScratchFolder const folder;
  std::string const command =
      "ensemble --body 'm=1;m=1e-6,a=1,i=90' --integrator wh --transits --t-end 63 ";
  CHECK_THAT(refusal(folder, command + "--dt 3"), ContainsSubstring("step over transits"));
  CHECK(Result(folder, command + "--dt 1.5").number("events") == 10);
}

}  // namespace
}  // namespace infall::test
