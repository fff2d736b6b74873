// No command destroys what it reads or what another program wrote, or drops values in silence.

#include <infall/run.hpp>

#include "cli/cli_support.hpp"
#include "io/hdf5/object.hpp"
#include "io/read.hpp"
#include "io/write.hpp"

namespace infall::test {
namespace {

namespace fs = std::filesystem;

constexpr char const* short_run = " --softening 0.1 --fixed-step --dt 0.25 --accuracy 0.1 ";

/// On a line, 1 apart, from x = `first`.
Snapshot row_of_particles(int count, double first = 0) {
  Snapshot snapshot{.gravitational_constant = 1};
  for (int k = 0; k < count; ++k) {
    snapshot.particles.positions.push_back({first + k, 0, 0});
    snapshot.particles.velocities.push_back({0, 0.01 * (k % 2), 0});
    snapshot.particles.masses.push_back(1e-4);
    snapshot.particles.ids.push_back(static_cast<std::uint64_t>(first) + k);
  }
  return snapshot;
}

/// Writes one of two pieces in GADGET's binary format.
void write_piece(ScratchFolder& folder, std::string const& name, double first) {
  io::write_snapshot({folder.path(name), io::OutputFormat::gadget}, row_of_particles(4, first));
  constexpr std::size_t number_of_files_at = 4 + 124;
  folder.write(
      name,
      contents(folder.path(name)).replace(number_of_files_at, 4, packed(std::endian::native, 2)));
}

/// An HDF5 file with a header as SWIFT's and GADGET's have.
void write_foreign_snapshot(std::string const& path) {
  io::h5::Handle const file = io::h5::create_file(path);
  io::h5::write_number(io::h5::create_group(file, "Header"), "Time", 7.0);
}

/// The contents of every file in a folder, by name.
std::map<std::string, std::string> all_contents(ScratchFolder const& folder) {
  std::map<std::string, std::string> files;
  for (fs::path const& path : fs::recursive_directory_iterator(folder.path())) {
    if (is_regular_file(path)) files[path] = contents(path);
  }
  return files;
}

TEST_CASE("No output replaces a file that is read, by any name") {
  ScratchFolder folder;
  write_piece(folder, "snap.0", 0);
  write_piece(folder, "snap.1", 10);
  io::write_snapshot({folder.path("a.tipsy"), io::OutputFormat::tipsy}, row_of_particles(4, 20));
  folder.write("points.xdmf", "1 2 3\n");
  folder.write("pk.xdmf", "1e-3 1\n1e3 1\n");
  folder.write("in.toml", "input = 'snap.0'\n");
  folder.write("systems.toml", "body = 'm=1;m=1e-3,a=1'\nt-end = 1\n");
  folder.write("times.partial", "0.5\n");
  for (char const* link : {"link.csv", "link.png"}) fs::create_symlink("snap.1", folder.path(link));
  fs::create_hard_link(folder.path("snap.1"), folder.path("hard.npy"));
  fs::create_symlink("in.toml", folder.path("settings.csv"));
  fs::create_symlink("points.xdmf", folder.path("points.csv"));
  auto const before = all_contents(folder);

  for (std::string const command :
       {"convert snap.0 snap.1 --format gadget", "convert snap snap.0 --format gadget",
        "convert snap.0 hard.npy", "convert a.tipsy snap.1 --format gadget --join snap.0",
        "convert a.tipsy a.tipsy.iord --format txt", "convert in.toml settings.csv",
        "forces snap.0 --softening 0.1 -o link.csv",
        "forces snap.0 --softening 0.1 --at points.xdmf -o points.csv",
        "density snap.0 -o link.csv", "groups snap.0 --linking-length 1 --membership link.csv",
        "plot snap.0 -o link.png",
        "ic zeldovich -n 8 --box 10 --omega-matter 0.3 --spectrum pk.xdmf -o pk.hdf5",
        "ensemble systems.toml --summary systems.toml --overwrite",
        "ensemble systems.toml --rv-file times.partial --log times --overwrite"}) {
    CHECK_THAT(refusal(folder, command), ContainsSubstring("would replace the input"));
    REQUIRE((all_contents(folder) == before));
  }
  if (!INFALL_HAS_MPI) return;
  // Rank 0 reads none of the second piece.
  CHECK(run_infall(folder, "convert snap.0 link.csv", on_ranks(2)).status == 2);
  CHECK((all_contents(folder) == before));
}

TEST_CASE("No output replaces a file that an HDF5 input links to") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 8 -o in.hdf5");
  Result const run(folder, "run in.hdf5 -o out --t-end 0" + std::string(short_run));
  {
    io::h5::Handle const file = io::h5::create_file(folder.path("links.hdf5"));
    for (char const* group : {"Header", "PartType1"}) {
      io::h5::check_status(H5Lcreate_external("out/snapshot_0000.hdf5", group, file.id(), group,
                                              H5P_DEFAULT, H5P_DEFAULT));
    }
  }
  CHECK_THAT(refusal(folder, "convert links.hdf5 out/snapshot_0000.hdf5"),
             ContainsSubstring("would replace the input"));
  CHECK_THAT(
      refusal(folder, "run links.hdf5 -G 1 -o out --overwrite --t-end 0" + std::string(short_run)),
      ContainsSubstring("holds the input"));
}

TEST_CASE("--resume refuses an input that differs anywhere, or is not there") {
  ScratchFolder const folder;
  Snapshot start = row_of_particles(20000);
  io::write_snapshot({folder.path("in.hdf5")}, start);
  start.particles.velocities.back()[2] = 1;
  io::write_snapshot({folder.path("other.hdf5")}, start);
  Result const first(folder, "run in.hdf5 -o out --t-end 0" + std::string(short_run));
  for (std::string const name : {"other.hdf5", "im.hdf5"}) {
    CHECK_THAT(refusal(folder, "run -o out --resume --t-end 0.25 " + name),
               ContainsSubstring("did not start from this " + name));
  }
  fs::rename(folder.path("in.hdf5"), folder.path("moved.hdf5"));
  Result const resumed(folder, "run moved.hdf5 -o out --resume --t-end 0.25",
                       INFALL_HAS_MPI ? on_ranks(2) : "");
  CHECK_THAT(resumed.log(), ContainsSubstring("resuming"));
}

TEST_CASE("--resume knows its pieces by any of their names, and refuses another set") {
  ScratchFolder folder;
  for (char const* name : {"snap.0", "other.0"}) write_piece(folder, name, 0);
  write_piece(folder, "snap.1", 10);
  write_piece(folder, "other.1", 11);
  Result const first(folder, "run snap -G 1 -o out --t-end 0.25" + std::string(short_run));
  for (std::string const name : {"other", "other.0", "snip"}) {
    CHECK_THAT(refusal(folder, "run -o out --resume --t-end 1 " + name),
               ContainsSubstring("did not start from"));
  }
  for (std::string const name : {"snap", "snap.1"}) {
    CHECK(Result(folder, "run -o out --resume --t-end 1 " + name).number("time") == 1);
  }
}

TEST_CASE("A run that has no particles saved yet refuses an input that has changed") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 8 -o in.hdf5");
  Result const first(folder, "run in.hdf5 -o out --t-end 0.25" + std::string(short_run));
  fs::rename(folder.path("out/checkpoint.previous"), folder.path("out/checkpoint"));
  Result const changed(folder, "ic plummer -n 8 -o in.hdf5 --seed 2");
  CHECK_THAT(refusal(folder, "run -o out --resume"), ContainsSubstring("did not start from"));
}

TEST_CASE("A run from memory resumes from the same snapshot alone") {
  ScratchFolder const folder;
  RunOptions const options{{"output", folder.path("out")},
                           {"t-end", "0.25"},
                           {"dt", "0.25"},
                           {"softening", "0.1"},
                           {"resume", "true"}};
  Snapshot start = row_of_particles(4);
  run(start, options);
  CHECK(run(start, options).is_finished());
  int const change = GENERATE(0, 1, 2);
  if (change == 0) start.particles.ids.back() = 99;
  if (change == 1) start.particles.softenings.assign(4, 0.5);
  if (change == 2) start.time = -1;
  CHECK_THROWS_WITH(run(start, options), ContainsSubstring("did not start from this snapshot"));
}

TEST_CASE("A run never replaces another program's files, or takes them for its own") {
  ScratchFolder folder;
  Result const made(folder, "ic plummer -n 8 -o in.hdf5");
  std::string const run = "run in.hdf5 -o out --t-end 1 --pictures" + std::string(short_run);
  std::string const name = GENERATE("snapshot_0000.hdf5", "snapshot_0009.hdf5", "snapshot_0001.png",
                                    "snapshot_0000.xdmf", "diagnostics.csv", "checkpoint");
  fs::create_directory(folder.path("out"));
  if (name.ends_with(".hdf5")) {
    write_foreign_snapshot(folder.path("out/" + name));
  } else {
    folder.write("out/" + name, "mine");
  }
  auto const before = all_contents(folder);
  for (std::string const option : {"", "--overwrite", "--resume --overwrite"}) {
    CHECK_THAT(refusal(folder, run + option), ContainsSubstring(name));
    CHECK((all_contents(folder) == before));
  }
}

TEST_CASE("--overwrite removes all of an earlier run and nothing else, and keeps the modes") {
  ScratchFolder folder;
  Result const made(folder, "ic plummer -n 8 -o in.hdf5");
  std::string const run = "run in.hdf5 -o out" + std::string(short_run);
  Result const first(folder, run + "--t-end 1 --snapshot-every 0.5 --escape-radius 1e3");
  Result const drawn(folder, "plot out --pixels 256");
  folder.write("out/film.mp4", "mine");
  folder.write("out/snapshot_0001.png", "mine");
  CHECK_THAT(refusal(folder, "plot out"), ContainsSubstring("not drawn by Infall"));
  std::array const kept{"out/snapshot_0001.hdf5", "out/diagnostics.csv", "out/checkpoint"};
  for (char const* name : kept) fs::permissions(folder.path(name), fs::perms(0600));

  Result const second(folder, run + "--t-end 0.5 --overwrite");
  CHECK(folder.list("out") ==
        std::vector<std::string>{"checkpoint", "checkpoint.previous", "diagnostics.csv", "film.mp4",
                                 "snapshot_0000.hdf5", "snapshot_0000.xdmf", "snapshot_0001.hdf5",
                                 "snapshot_0001.png", "snapshot_0001.xdmf"});
  for (char const* name : kept)
    CHECK(fs::status(folder.path(name)).permissions() == fs::perms(0600));

  write_foreign_snapshot(folder.path("out/snapshot_0002.hdf5"));
  CHECK_THAT(refusal(folder, run + "--t-end 9 --resume"),
             ContainsSubstring("not written by Infall"));
}

TEST_CASE("A replaced file keeps its mode") {
  ScratchFolder folder;
  std::string const name = GENERATE("a.hdf5", "a.csv", "a.tipsy");
  auto const mode = fs::perms(GENERATE(0600, 0666));
  fs::permissions(folder.write(name, "old"), mode);
  Result const made(folder, "ic plummer -n 8 -o " + name);
  CHECK(load(folder.path(name)).particles.size() == 8);
  CHECK(fs::status(folder.path(name)).permissions() == mode);
}

TEST_CASE("A first signal is acknowledged before its step ends, and only once") {
  ScratchFolder const folder;
  Result const made(folder, "ic plummer -n 2000 -o in.hdf5");
  // The one big step would take days, so only a handler can print the line.
  run_infall(folder,
             "run in.hdf5 -o out --softening 0.01 --dt 1e5 --t-end 1e6 >result 2>log & run=$!; "
             "until [ -e out/diagnostics.csv ] || ! kill -0 $run; do sleep 0.01; done; "
             "kill $run; tries=0; "
             "until grep -q received log || [ $((tries += 1)) = 3000 ]; do sleep 0.01; done; "
             "kill $run; kill -0 $run && echo running >state; kill -9 $run; wait $run",
             ":;");
  std::string const log = contents(folder.path("log"));
  CHECK_THAT(log, ContainsSubstring("received SIGTERM: stopping"));
  CHECK(log.find("received") == log.rfind("received"));
  CHECK(contents(folder.path("state")) == "running\n");
}

TEST_CASE("Points that floats would merge or flatten are written in double or not at all") {
  ScratchFolder folder;
  std::string const name = GENERATE("a.tipsy", "a.gadget", "a.gadget2");
  std::string const second_y = GENERATE("0", "0.25");
  folder.write("in",
               "m x y z\n1 100000000 0 0\n1 5 5 5\n1 7 7 7\n1 100000001 " + second_y + " 0\n");
  CHECK_THAT(refusal(folder, "convert in " + name), ContainsSubstring("--double"));
  CHECK_THROWS_WITH(save(folder.path(name), load(folder.path("in"))),
                    ContainsSubstring("--double"));
  CHECK(folder.list() == std::vector<std::string>{"in"});
  Result const kept(folder, "convert in --double " + name);
  CHECK(load(folder.path(name)).particles.positions.back()[0] == 100000001);
}

TEST_CASE("Merging is found across ranks, and points that floats keep apart are written") {
  ScratchFolder folder;
  folder.write("apart", "m x y z\n1 1e8 0.1 0\n1 1e8 0.2 0\n1 0.1 0 0\n1 0.1 0 0\n1 1e-30 0 0\n");
  CHECK(Result(folder, "convert apart a.tipsy").number("count") == 5);
  if (!INFALL_HAS_MPI) return;
  folder.write("in", "m x y z\n1 100000000 0 0\n1 5 5 5\n1 7 7 7\n1 100000001 0 0\n");
  Outcome const outcome = run_infall(folder, "convert in b.tipsy", on_ranks(3));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("--double"));
}

TEST_CASE("The fields of gas outlive the snapshots that a resumed run would take them from") {
  ScratchFolder const folder;
  Snapshot start = row_of_particles(6);
  start.particles.types.assign(6, 0);
  ExtraField& energy = start.fields.emplace_back(ExtraField{"InternalEnergy"});
  for (float const value : {3, 1, 4, 1, 5, 9}) energy.append(value);
  io::write_snapshot({folder.path("gas.hdf5")}, start);
  Result const first(folder, "run gas.hdf5 -o out --t-end 0.25" + std::string(short_run));

  auto const remove = [&](std::initializer_list<char const*> names) {
    for (char const* name : names) REQUIRE(fs::remove(folder.path(name)));
  };
  auto const check_resumed = [&](std::string const& end, std::string const& snapshot) {
    Result const resumed(folder, "run -o out --resume --t-end " + end);
    Snapshot const last = io::read_snapshot(folder.path(snapshot));
    REQUIRE(last.fields.size() == 1);
    CHECK(last.fields.front().bytes == energy.bytes);
  };
  fs::rename(folder.path("gas.hdf5"), folder.path("away.hdf5"));
  remove({"out/snapshot_0001.hdf5"});
  check_resumed("0.5", "out/snapshot_0002.hdf5");

  remove({"out/snapshot_0000.hdf5", "out/snapshot_0002.hdf5"});
  CHECK_THAT(refusal(folder, "run -o out --resume --t-end 1"), ContainsSubstring("name the input"));
  fs::rename(folder.path("away.hdf5"), folder.path("gas.hdf5"));
  check_resumed("1", "out/snapshot_0003.hdf5");
}

TEST_CASE("XDMF is well-formed UTF-8 whatever the snapshot's name") {
  ScratchFolder const folder;
  auto const [name, written] = GENERATE(table<std::string, std::string>(
      {{"caf\xe9", "caf&#233;"},
       {"caf\xc3\xa9", "caf\xc3\xa9"},
       {"a<&\x01", "a&#60;&#38;&#65533;"},
       {"\xc0\xaf\xed\xa0\x80\xe2\x82", "&#192;&#175;&#237;&#160;&#128;&#226;&#130;"}}));
  save(folder.path(name + ".hdf5"), row_of_particles(1));
  CHECK_THAT(contents(folder.path(name + ".xdmf")),
             ContainsSubstring('>' + written + ".hdf5:/PartType1/Coordinates<"));
}

}  // namespace
}  // namespace infall::test
