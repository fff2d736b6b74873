// What a released program stored must open and resume, and what it printed must keep its keys.

#include <algorithm>
#include <cmath>
#include <infall/snapshot.hpp>
#include <sstream>

#include "cli/cli_support.hpp"

namespace infall::test {
namespace {

std::string released_file(std::string const& name) { return data_file("released/ec8df96/" + name); }

/// A writable copy, though the samples are read-only.
void copy_released(ScratchFolder& folder, std::string const& name) {
  if (!std::filesystem::is_directory(released_file(name))) {
    folder.write(name, contents(released_file(name)));
    return;
  }
  std::filesystem::create_directory(folder.path(name));
  for (auto const& file : std::filesystem::directory_iterator(released_file(name))) {
    copy_released(folder, name + "/" + file.path().filename().string());
  }
}

double largest_difference(std::vector<Vector3> const& a, std::vector<Vector3> const& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis)
      largest = std::max(largest, std::abs(a[row][axis] - b[row][axis]));
  }
  return largest;
}

}  // namespace

TEST_CASE("A released run opens, and resumes to the state that the release reached", "[data]") {
  std::string const name = GENERATE("leapfrog", "hermite");
  ScratchFolder folder;
  copy_released(folder, name);
  copy_released(folder, "start.hdf5");
  CHECK(load(folder.path(name + "/snapshot_0001.hdf5")).time == 0.25);

  Result const resumed(folder, "run start.hdf5 --resume --t-end 0.5 -o " + name);
  CHECK_THAT(resumed.log(), ContainsSubstring("resuming 200 particles at time 0.25"));
  CHECK(resumed.number("steps") == 8);
  std::istringstream table(contents(folder.path(name + "/diagnostics.csv")));
  std::string header;
  std::getline(table, header);
  for (std::string row; std::getline(table, row);) {
    CHECK(std::ranges::count(row, ',') == std::ranges::count(header, ','));
  }
  Particles const found = load(folder.path(name + "/snapshot_0002.hdf5")).particles;
  Particles const expected =
      load(released_file(name + "_at_0.5.npy"), {"x,y,z,vx,vy,vz", 1}).particles;
  // Another processor or back end rounds its floats otherwise.
  CHECK(largest_difference(found.positions, expected.positions) < 1e-6);
  CHECK(largest_difference(found.velocities, expected.velocities) < 1e-5);
}

TEST_CASE("A released ensemble's systems and log open, and its checkpoint resumes", "[data]") {
  ScratchFolder folder;
  for (char const* name : {"planets.hdf5", "planets.events", "planets.hdf5.checkpoint"}) {
    copy_released(folder, name);
  }
  std::string const events = contents(released_file("planets_events.csv"));
  CHECK(run_infall(folder, "query planets.events").out == events);
  CHECK(Result(folder, "ensemble planets.hdf5 --t-end 21").number("systems") == 4);

  Result const resumed(folder,
                       "ensemble --body 'm=1;m=1e-3,a=1;m=1e-3,a=2' --clones 4 --scatter a1=0.01 "
                       "--snapshot-every 5 -o planets.hdf5 --resume --t-end 30");
  CHECK_THAT(resumed.log(), ContainsSubstring("resuming from planets.hdf5.checkpoint"));
  // Four systems at 0, 5, ... 30.
  CHECK(resumed.number("events") == 28);
  CHECK(run_infall(folder, "query planets.events --time 0..20").out == events);
}

TEST_CASE("The counts of interactions keep their released keys") {
  ScratchFolder folder;
  folder.write("line.csv", "m,x,y,z\n1,0,0,0\n1,1,0,0\n1,10,0,0\n");
  Result const direct(folder, "forces line.csv --method direct");
  CHECK(direct.number("interactions/cell_cell") == 0);
  CHECK(direct.number("interactions/cell_particle") == 0);
  CHECK(direct.number("interactions/pair") == 6);
}

}  // namespace infall::test
