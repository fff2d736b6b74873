#include "cli/cli_support.hpp"
#include "ensemble/systems.hpp"

namespace infall::test {
namespace {

Systems swarm_systems(std::string const& path) {
  std::istringstream text(contents(path));
  auto const next = [&] {
    std::string word;
    text >> word;
    return std::strtod(word.c_str(), nullptr);
  };
  next();
  REQUIRE(next() == 2);
  Systems systems{.bodies = static_cast<int>(next())};
  int const count = static_cast<int>(next());
  REQUIRE((next() == 1 && next() == 1));
  for (int row = 0; row < count; ++row) {
    systems.ids.push_back(static_cast<std::uint64_t>(next()));
    systems.times.push_back(next());
    systems.statuses.push_back(next() < 0 ? SystemStatus::disabled : SystemStatus::active);
    next();
    for (int body = 0; body < systems.bodies; ++body) {
      systems.masses.push_back(next());
      systems.positions.push_back({next(), next(), next()});
      systems.velocities.push_back({next(), next(), next()});
      systems.radii.push_back(next());
    }
  }
  return systems;
}

/// A column of a CSV text, by its name.
std::vector<std::string> csv_column(std::string const& csv, std::string const& name) {
  std::istringstream lines(csv);
  std::vector<std::string> column;
  std::optional<std::size_t> place;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream row(line + ',');
    std::vector<std::string> cells;
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    if (place) column.push_back(cells.at(*place));
    if (!place) place = std::ranges::find(cells, name) - cells.begin();
  }
  return column;
}

std::vector<double> csv_numbers(std::string const& csv, std::string const& name) {
  std::vector<std::string> const cells = csv_column(csv, name);
  std::vector<double> numbers(cells.size());
  std::ranges::transform(cells, numbers.begin(),
                         [](std::string const& cell) { return std::stod(cell); });
  return numbers;
}

std::string queried(ScratchFolder const& folder, std::string const& arguments) {
  Outcome const outcome = run_infall(folder, "query " + arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

constexpr char const* clones =
    "ensemble --body 'm=1;m=1e-3,a=1,e=0.1,i=80;m=1e-3,a=1.5' --clones 23 --scatter "
    "a2=1.2:2,peri1=30 "
    "--integrator wh --dt 0.2 --hill-radii 2 --transits --snapshot-every 10 --megno ";

TEST_CASE("Swarm-NG's references are met", "[data]") {
  ScratchFolder const folder;
  for (std::string const bodies : {"3", "6", "13"}) {
    std::string const command = "ensemble " + data_file("swarm/test." + bodies + ".in.txt") +
                                " -o end.txt --overwrite --t-end 1 --dt 0.005 --integrator ";
    for (std::string const method : {"hermite", "hermite-adaptive", "rkck", "wh", "verlet",
                                     "midpoint", "gauss", "regularised"}) {
      CAPTURE(bodies, method);
      Result const result(folder, command + method);
      Systems const end = swarm_systems(folder.path("end.txt"));
      Systems const expected = swarm_systems(data_file("swarm/test." + bodies + ".out.txt"));
      CHECK(difference(end, expected) < 1e-8);
      CHECK(
          (end.times == expected.times && end.ids == expected.ids && end.radii == expected.radii));
    }
  }

  std::string const input = data_file("swarm/hyperbolic.3.in.txt");
  Systems const expected = swarm_systems(data_file("swarm/hyperbolic.3.ejection.out.txt"));
  Result const result(
      folder,
      "ensemble " + input + " -o end.txt --overwrite --t-end 100 --dt 0.01 --escape-radius 20");
  CHECK(result.number("status/ejected") == 128);
  Systems end = swarm_systems(folder.path("end.txt"));
  CHECK(end.statuses == expected.statuses);
  // Each system goes from there to its own time in the reference.
  for (std::size_t row = 0; row < end.size(); ++row) {
    CHECK_THAT(end.times[row], WithinAbs(expected.times[row], 0.05));
    end.times[row] -= expected.times[row];
  }
  end.statuses.clear();
  CHECK(difference(advanced(end, {}, 0), expected) < 1e-8);
}

TEST_CASE("The DETEST C5 problem ends at its published state", "[data]") {
  ScratchFolder const folder;
  auto const heliocentric = [&](std::string const& file, std::string const& options) {
    Result const result(folder, "ensemble " + data_file(file) +
                                    " -o end.txt --overwrite -G 2.95912208286 " + options);
    Systems end = swarm_systems(folder.path("end.txt"));
    for (int i = 3 * end.bodies - 1; i >= 0; --i) {
      end.positions[i / 3][i % 3] -= end.positions[0][i % 3];
      end.velocities[i / 3][i % 3] -= end.velocities[0][i % 3];
    }
    return end;
  };
  Systems const expected = heliocentric("planets/detest_c5.t20.txt", "--t-end 0");
  for (std::string const method :
       {"hermite-adaptive", "hermite --dt 0.01", "rkck", "gauss", "wh --dt 0.001"}) {
    CAPTURE(method);
    CHECK(difference(heliocentric("planets/detest_c5.t0.txt", "--t-end 20 --integrator " + method),
                     expected) < 1e-9);
  }
}

TEST_CASE("Each output format is read back to the bit") {
  ScratchFolder const folder;
  Result const first(folder, clones + std::string("--t-end 30 --radii 0.1,0.01 -o first.txt"));
  CHECK(first.number("status/encounter") > 0);
  Systems const expected = swarm_systems(folder.path("first.txt"));
  Result const to_csv(folder, "ensemble first.txt --t-end 30 -o second.csv");
  Result const to_hdf5(folder, "ensemble second.csv --t-end 30 -o third.hdf5");
  Result const to_text(folder, "ensemble third.hdf5 --t-end 30 -o last.txt");
  Systems const last = swarm_systems(folder.path("last.txt"));
  CHECK(difference(last, expected) == 0);
  CHECK((last.times == expected.times && last.statuses == expected.statuses &&
         last.masses == expected.masses && last.radii == expected.radii));
}

TEST_CASE("Elements go in from a table as users save it, and come out of a query") {
  ScratchFolder folder;
  folder.write("plain.csv",
               "system,m,a,e,i,node,peri,mean_anomaly\n"
               "7,1,,,,,,\n7,0.001,1,0.2,30,40,50,60\n7,0.002,-3,1.5,120,200,300,-25\n");
  folder.write("saved.csv",
               "\xef\xbb\xbfMy planets\r\n\r\nSystem;Mass [Msun];A (au);ECC;Inc;Omega;omega;M\r\n"
               "7;1;0;0;0;0;0;0\r\n;;;;;;;\r\n7;0,001;1;0,2;30;40;50;60\r\n\"7\";2E-03;-3;1,5;120;"
               "200;300;-25\r\n");
  for (std::string const frame : {"astrocentric", "jacobi"}) {
    std::string const options = " --overwrite --t-end 1 --snapshot-every 0.5 --frame " + frame;
    Result const plain(folder, "ensemble plain.csv -o a.txt" + options);
    Result const saved(folder, "ensemble saved.csv -o b.txt" + options);
    CHECK(contents(folder.path("a.txt")) == contents(folder.path("b.txt")));
    std::string const rows = queried(folder, "a.events -k -t 0 -s 7 -b 1.. --frame " + frame);
    using Column = std::pair<char const*, std::vector<double>>;
    for (auto const& [name, values] :
         {Column{"a", {1, -3}}, Column{"e", {0.2, 1.5}}, Column{"i", {30, 120}},
          Column{"node", {40, 200}}, Column{"peri", {50, 300}},
          Column{"mean_anomaly", {60, -25}}}) {
      CHECK_THAT(csv_numbers(rows, name), Catch::Matchers::Approx(values).epsilon(1e-11));
    }
  }
  CHECK(csv_numbers(queried(folder, "a.events -t 0.2.. -b 0 --frame astrocentric"), "x") ==
        std::vector{0.0, 0.0});
  CHECK(csv_column(queried(folder, "a.events -s 0..6,8"), "x").empty());
  CHECK(csv_column(queried(folder, "a.events -e transit,ejection"), "x").empty());
}

TEST_CASE("A settings file makes a grid of scattered clones") {
  ScratchFolder folder;
  folder.write("grid.toml",
               "t-end = 1e-9\nclones = 200\nsummary = 'all.csv'\nsnapshot-every = 1\n"
               "[grid]\na1 = [1, 2, 3]\n[scatter]\nm1 = 1e-5\ne1 = [0.1, 0.3]\n"
               "[[body]]\nm = 1\n[[body]]\nm = 1e-3\na = 5\n");
  CHECK(Result(folder, "ensemble grid.toml").number("systems") == 600);
  std::string const summary = contents(folder.path("all.csv"));
  std::vector<double> const axes = csv_numbers(summary, "a1");
  for (double const axis : {1.0, 1.5, 2.0}) CHECK(std::ranges::count(axes, axis) == 200);
  double variance = 0;
  for (double const mass : csv_numbers(summary, "m1")) variance += std::pow(mass - 1e-3, 2) / 600;
  CHECK_THAT(std::sqrt(variance), WithinRel(1e-5, 0.1));
  std::vector<double> const eccentricities = csv_numbers(summary, "e1");
  CHECK_THAT(std::ranges::min(eccentricities), WithinAbs(0.101, 0.001));
  CHECK_THAT(std::ranges::max(eccentricities), WithinAbs(0.299, 0.001));
  std::string const rows = queried(folder, "all.events -k -b 1");
  CHECK_THAT(csv_numbers(rows, "a"), Catch::Matchers::Approx(axes));
  CHECK_THAT(csv_numbers(rows, "e"), Catch::Matchers::Approx(eccentricities));
}

TEST_CASE("A resumed ensemble has the bits of an unbroken one, on any number of ranks") {
  ScratchFolder folder;
  std::string const command = clones;
  auto const ranks = [](int count) { return INFALL_HAS_MPI ? on_ranks(count) : ""; };
  Result const whole(folder, command + "--t-end 60 -o whole.txt --summary whole.csv");
  Result const first(folder, command + "--t-end 20.1 -o parts.txt --resume", ranks(2));
  Result const rest(folder, command + "--t-end 60 -o parts.txt --summary parts.csv --resume",
                    ranks(3));
  CHECK(contents(folder.path("parts.txt")) == contents(folder.path("whole.txt")));
  CHECK(contents(folder.path("parts.csv")) == contents(folder.path("whole.csv")));
  CHECK(queried(folder, "parts.events") == queried(folder, "whole.events"));
  CHECK(rest.number("events") == whole.number("events"));

  CHECK_THAT(refusal(folder, command + "--t-end 70 -o parts.txt"), ContainsSubstring("--resume"));
  CHECK_THAT(refusal(folder, command + "--t-end 70 -o parts.txt --resume --dt 0.1"),
             ContainsSubstring("dt is not as it was"));
  std::string damaged = contents(folder.path("parts.txt.checkpoint"));
  damaged[damaged.size() - 100] ^= 1;
  folder.write("parts.txt.checkpoint", damaged);
  CHECK_THAT(refusal(folder, command + "--t-end 70 -o parts.txt --resume"),
             ContainsSubstring("checksum"));
}

TEST_CASE("An ensemble that runs out of time leaves a checkpoint, and no output") {
  ScratchFolder const folder;
  std::string const command =
      "ensemble --body 'm=1;m=1e-3,a=1;m=1e-3,a=3' --integrator wh --t-end 2e5 --snapshot-every "
      "1e4 ";
  CHECK(run_infall(folder, command + "-o cut.hdf5 --wall-time 0:0.001").status == 75);
  CHECK(folder.list() == std::vector<std::string>{"cut.events.partial", "cut.hdf5.checkpoint"});
  Result const rest(folder, command + "-o cut.hdf5 --resume");
  Result const whole(folder, command + "-o whole.hdf5");
  CHECK(contents(folder.path("cut.hdf5")) == contents(folder.path("whole.hdf5")));
  CHECK(contents(folder.path("cut.events")) == contents(folder.path("whole.events")));
}

TEST_CASE("Bad files of systems are refused with their cause") {
  ScratchFolder folder;
  auto const refused = [&](std::string const& text) {
    folder.write("in.txt", text);
    return refusal(folder, "ensemble in.txt --t-end 1 -o out.txt");
  };
  CHECK_THAT(refused("SwarmDataFile 2\n3 2147483648 1 1\n0 0 0 0\n1 0 0"),
             ContainsSubstring("cut short"));
  CHECK_THAT(refused("SwarmDataFile 2\n65 1 1 1\n"), ContainsSubstring("2 to 64"));
  CHECK_THAT(refused("1 0 0 0 0 0 0\n"), ContainsSubstring("names the columns"));
  CHECK_THAT(refused("m,a,e\n1,0,0\n0,1,\n"), ContainsSubstring("line 3: e should be a number"));
  CHECK_THAT(refused("m,a,e\n1,0,0\n0,1,1.2\n"), ContainsSubstring("line 3: a = 1 and e = 1.2"));
  CHECK_THAT(refused("m,a\n0.001,1\n0.001,2\n"), ContainsSubstring("first row is its star"));
  CHECK_THAT(refused("system,m,a\n1,1,0\n1,0,1\n2,1,0\n2,0,1\n2,0,2\n"),
             ContainsSubstring("has 3 bodies"));
  CHECK_THAT(refusal(folder, "ensemble in.txt --t-end 1 -o in.txt"),
             ContainsSubstring("would replace"));
  CHECK_THAT(refusal(folder, "query in.txt"), ContainsSubstring("not an event log"));
  CHECK(folder.list() == std::vector<std::string>{"in.txt"});
}

}  // namespace
}  // namespace infall::test
