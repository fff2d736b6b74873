#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <sstream>

#include "analysis/cluster/structure.hpp"
#include "cli/cli_support.hpp"
#include "models/binaries.hpp"
#include "models/kroupa.hpp"
#include "models/model.hpp"

namespace infall::test {
namespace {

using CsvColumns = std::map<std::string, std::vector<std::string>>;

CsvColumns columns_in(std::string const& path) {
  std::istringstream lines(contents(path));
  std::vector<std::string> names;
  CsvColumns columns;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream row(line);
    std::vector<std::string> cells;
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    if (names.empty()) {
      names = cells;
      continue;
    }
    REQUIRE(cells.size() == names.size());
    for (std::size_t k = 0; k < cells.size(); ++k) columns[names[k]].push_back(cells[k]);
  }
  return columns;
}

double separation_of(Vector3 const& a, Vector3 const& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

TEST_CASE("The centre and the radii are those of a search over all pairs and a sort") {
  Particles stars = models::generate({"plummer", 700});
  models::KroupaMasses(0.1, 5).assign(stars, 1, stars.size());
  for (Vector3& position : stars.positions) position[0] += 1000;
  auto const by_distance = [&](Vector3 const& point) {
    std::vector<std::pair<double, double>> shells;
    shells.reserve(stars.size());
    for (std::size_t row = 0; row < stars.size(); ++row) {
      shells.emplace_back(separation_of(stars.positions[row], point), stars.masses[row]);
    }
    std::ranges::sort(shells);
    return shells;
  };
  std::vector<double> densities;
  for (Vector3 const& position : stars.positions) {
    auto const shells = by_distance(position);
    double mass = 0;
    for (int k = 1; k <= 5; ++k) mass += shells[k].second;
    densities.push_back(mass / (4 * std::numbers::pi / 3 * std::pow(shells[6].first, 3)));
  }
  double const sum = std::reduce(densities.begin(), densities.end());
  Vector3 centre{};
  for (std::size_t row = 0; row < stars.size(); ++row) {
    for (int k = 0; k < 3; ++k) centre[k] += densities[row] / sum * stars.positions[row][k];
  }
  double squares = 0;
  double spread = 0;
  for (std::size_t row = 0; row < stars.size(); ++row) {
    squares += std::pow(densities[row], 2);
    spread += std::pow(densities[row] * separation_of(stars.positions[row], centre), 2);
  }

  analysis::Structure const found = analysis::measure_structure(stars, 1);
  CHECK(separation_of(found.centre, centre) < 1e-10);
  CHECK_THAT(found.core_radius, WithinRel(std::sqrt(spread / squares), 1e-9));
  CHECK_THAT(found.core_density, WithinRel(squares / sum, 1e-9));
  auto const shells = by_distance(centre);
  for (std::size_t k = 0; k < found.lagrangian_radii.size(); ++k) {
    auto shell = shells.begin();
    for (double mass = shell->second; mass < 0.01 * analysis::lagrangian_percents[k];) {
      mass += (++shell)->second;
    }
    CHECK_THAT(found.lagrangian_radii[k], WithinRel(shell->first, 1e-8));
  }
}

TEST_CASE("The binaries of a model are found, and few others") {
  constexpr std::uint64_t count = 8000;
  Particles stars = models::generate({"plummer", count});
  models::PrimordialBinaries const made(0.25, count, 1e-7, 1e-4);
  made.pair_up(stars, 1);
  analysis::Structure const found = analysis::measure_structure(stars, 1);
  CHECK(found.hard_binaries() == made.count());
  CHECK(found.binaries.size() < made.count() + 10);
  for (std::uint64_t k = 0; k < made.count(); k += 100) {
    CHECK(found.binaries[k].ids == std::array{2 * k, 2 * k + 1});
  }
  // In Henon's units, kT is a sixth of the mean mass of the bodies that move as one.
  analysis::Binary const& first = found.binaries.front();
  CHECK_THAT(first.binding_energy / first.hardness,
             WithinRel(1.0 / 6 / static_cast<double>(count - made.count()), 0.04));
  // Plummer's profile, cut at 99.9% of the mass.
  CHECK_THAT(found.lagrangian_radii[4], WithinRel(0.7686, 0.03));

  stars.softenings.assign(count, 2e-4);
  CHECK(analysis::measure_structure(stars, 1).hard_binaries() == 0);
}

TEST_CASE("The smallest systems have what can be measured") {
  CHECK(std::isnan(analysis::measure_structure({}, 1).lagrangian_radii[0]));
  analysis::Structure const lone = analysis::measure_structure({{{1, 2, 3}}, {1}}, 1);
  CHECK(lone.centre == Vector3{1, 2, 3});
  CHECK(std::isnan(lone.core_radius));
  CHECK(lone.binaries.empty());
  Particles const heap{std::vector<Vector3>(20), std::vector<double>(20, 1)};
  CHECK(analysis::measure_structure(heap, 1).binaries.empty());
}

TEST_CASE("The table of binaries has their elements and exact ids") {
  ScratchFolder folder;
  // At pericentre, with G (m1 + m2) = 16, a = 2 and e = 0.5, in the x-z plane. The next pair is
  // unbound, and the last would reach past the star beside it.
  double const speed = std::sqrt(24.0);
  folder.write("stars.csv", "id,m,x,y,z,vx,vy,vz\n9007199254740993,1,1,0,0,0,0," +
                                std::to_string(speed) +
                                "\n9007199254740995,3,0,0,0,0,0,0\n"
                                "3,1,100,0,0,0,0,0\n4,1,101,0,0,0,4.1,0\n"
                                "5,1,200,0,0,0,0,0\n6,1,201,0,0,0,3.9,0\n7,1,205,0,0,0,0,0\n");
  Result const result(folder, "binaries stars.csv -G 4");
  CHECK(result.number("binaries") == 1);
  CsvColumns table = columns_in(folder.path("stars_binaries.csv"));
  CHECK(table["id1"] == std::vector<std::string>{"9007199254740995"});
  CHECK(table["id2"] == std::vector<std::string>{"9007199254740993"});
  for (auto const& [name, value] : std::map<std::string, double>{{"m1", 3},
                                                                 {"a", 2},
                                                                 {"e", 0.5},
                                                                 {"i", 90},
                                                                 {"x", 0.25},
                                                                 {"vz", speed / 4},
                                                                 {"binding_energy", 3},
                                                                 {"period", 4.442883}}) {
    CAPTURE(name);
    CHECK_THAT(std::stod(table[name].at(0)), WithinRel(value, 1e-5));
  }
  std::filesystem::create_directory(folder.path("empty"));
  CHECK_THAT(refusal(folder, "binaries empty"), ContainsSubstring("holds no snapshot"));
}

TEST_CASE("A cluster's diagnostics have its radii once a dynamical time, also after a resume") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 128 --binaries 0.05 --binary-axes 2e-3,3e-3 -o in.hdf5");
  std::string const run = "run in.hdf5 --dt 0.25 ";
  Result const whole(folder, run + "-o whole --t-end 1.5");
  CsvColumns table = columns_in(folder.path("whole/diagnostics.csv"));
  std::vector<std::string> times;
  for (std::size_t row = 0; row < table["time"].size(); ++row) {
    if (table["core_radius"].at(row) != "nan") times.push_back(table["time"][row]);
  }
  CHECK(times == std::vector<std::string>{"0", "1", "1.5"});
  CHECK(table["hard_binaries"].front() == "3");

  Result const listed(folder, "binaries whole");
  CHECK(listed.number("snapshots") == 2);
  CHECK(listed.number("core_radius") == std::stod(table["core_radius"].back()));
  CHECK(listed.number("lagrangian_radius/50") == std::stod(table["lagrangian_radius_50"].back()));
  CHECK(std::ssize(columns_in(folder.path("whole/binaries.csv"))["a"]) ==
        std::stoi(table["binaries"].front()) + std::stoi(table["binaries"].back()));

  Result const first(folder, run + "-o parts --t-end 0.8");
  Result const rest(folder, run + "-o parts --t-end 1.5 --resume");
  CHECK(contents(folder.path("parts/diagnostics.csv")) ==
        contents(folder.path("whole/diagnostics.csv")));

  Result const shared(folder, run + "-o ranks --t-end 0.25", INFALL_HAS_MPI ? on_ranks(3) : "");
  CsvColumns on_three = columns_in(folder.path("ranks/diagnostics.csv"));
  for (char const* name : {"centre_x", "core_radius", "lagrangian_radius_90", "binaries"}) {
    CHECK(on_three[name].at(0) == table[name][0]);
  }
}

TEST_CASE("A softened run has radii only on request, and a periodic one never") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 128 -o in.hdf5");
  auto const has_radii = [&](std::string const& options) {
    Result const run(folder, "run in.hdf5 --overwrite --t-end 0.01 " + options);
    return columns_in(folder.path("in_run/diagnostics.csv")).contains("core_radius");
  };
  CHECK(!has_radii("--softening 0.05"));
  CHECK(has_radii("--softening 0.05 --structure-every 1"));
  CHECK(!has_radii("--structure-every 0"));
  CHECK_THAT(
      refusal(folder, "run in.hdf5 -o box --t-end 1 --softening 1 --box 99 --structure-every 1"),
      ContainsSubstring("for an isolated system"));
}

}  // namespace
}  // namespace infall::test
