#include "cli/cli_support.hpp"

namespace infall::test {
namespace {

constexpr char const* mixed_table =
    "m,x,y,z,vx,vy,vz,id,type\n"
    "1,1,2,3,4,5,6,9007199254740993,0\n"
    "2,-1,0,0.5,0,0,-2,7,1\n"
    "0.25,8,8,8,1,1,1,5,4\n";

/// Converts to CSV, and returns that without its header.
std::string converted(ScratchFolder const& folder, std::string const& arguments) {
  Result const result(folder, "convert " + arguments + " -o out.csv");
  std::string const table = contents(folder.path("out.csv"));
  return table.substr(table.find('\n') + 1);
}

TEST_CASE("convert goes between any two formats, and keeps ids, types and order") {
  ScratchFolder folder;
  folder.write("in", mixed_table);
  std::vector<std::string> const formats{"hdf5", "tipsy", "gadget", "gadget2", "csv", "txt"};
  std::string const first = "a." + GENERATE_COPY(from_range(formats));
  CHECK(Result(folder, "convert in " + first).number("count") == 3);
  for (std::string const& format : formats) {
    CAPTURE(first, format);
    std::string const second = "b." + format;
    CHECK(Result(folder, "convert " + first + (" " + second)).text("format") == format);
    CHECK_THAT(mixed_table,
               EndsWith("type\n" +
                        converted(folder, second + " --output-columns m,x,y,z,vx,vy,vz,id,type")));
  }
}

TEST_CASE("convert says what the target cannot hold") {
  ScratchFolder folder;
  folder.write("in", "m x y z id type eps\n1 0.1 0 0 5 7 0.5\n1 1 0 0 4 0 0.5\n");
  Result const start(folder, "convert in a.hdf5 -G 2 --time 3 --box 10");
  CHECK_THAT(start.log(), !ContainsSubstring("cannot hold"));
  auto const lost = [&](std::string const& output) {
    Result const result(folder, "convert a.hdf5 " + output);
    CHECK_THAT(result.log(), ContainsSubstring("cannot hold"));
    return result.text("not_held");
  };
  CHECK(lost("b.npy") == "the ids, the types, the softenings, the time (3), G (2), the box");
  CHECK(lost("b.csv") == "the time (3), G (2), the box");
  CHECK_THAT(lost("b.tipsy"), StartsWith("G (2), the box; type 7") && ContainsSubstring("order") &&
                                  ContainsSubstring("--double"));
  CHECK_THAT(lost("b.gadget --double"), StartsWith("the softenings, G (2); type 7") &&
                                            ContainsSubstring("internal energy") &&
                                            !ContainsSubstring("rounded"));
  CHECK(converted(folder, "b.gadget") == "1,1,0,0,0,0,0,4,0\n1,0.1,0,0,0,0,0,5,5\n");
}

TEST_CASE("convert stores cosmological velocities as each format does") {
  ScratchFolder folder;
  auto const big = std::endian::big;
  std::string const tipsy =
      packed(big, 0.25, 1, 3, 0, 1, 0, 0) + packed_reals(big, 4, 2, -0.25, 0, 0, 8, 0, 0, 0, 0);
  folder.write("in", tipsy);
  CHECK(converted(folder, "in --cosmological --output-columns vx") == "2\n");
  std::string const name = GENERATE("a.hdf5", "a.gadget");
  Result const there(folder, "convert in " + name + " --cosmological --box 1");
  CHECK(Result(folder, "info " + name).number("kinetic_energy") == 4 * 4);
  Result const back(folder, "convert " + name + " b.tipsy");
  CHECK(contents(folder.path("b.tipsy")) == tipsy);
  CHECK(converted(folder, name + " --wrap --output-columns x,vx") == "0.75,2\n");
}

TEST_CASE("convert selects, recentres, rotates, shifts and boosts, in that order") {
  ScratchFolder folder;
  folder.write("in", "m x y z vx vy vz type\n9 9 9 9 9 9 9 2\n1 5 1 1 1 4 1 1\n3 1 1 1 1 0 1 1\n");
  auto const moved = [&](std::string const& options) {
    return converted(folder, "in --output-columns x,y,z,vx,vy,vz,id " + options);
  };
  CHECK(moved("--types 1 --recentre") == "3,0,0,0,3,0,1\n-1,0,0,0,-1,0,2\n");
  CHECK(moved("--boost 1,1,1 --shift -10,20,30 --rotate 90,0,90 --recentre --types 1") ==
        "-10,23,30,1,1,4,1\n-10,19,30,1,1,0,2\n");
  CHECK_THAT(std::stod(moved("--types 2 --rotate 0,30,0")),
             WithinRel(9 * (0.5 + 0.8660254037844386), 1e-14));
}

TEST_CASE("convert puts a satellite on an orbit about a host") {
  ScratchFolder folder;
  folder.write("host", "m x y z\n100 0 0 0\n");
  folder.write("moon", "m x y z id\n1 0 0 9 50\n");
  folder.write("satellite", "m x y z\n1 1 0 0\n1 -1 0 0\n");
  std::string const expected =
      "1,51,0,0,0,2,0,0\n1,49,0,0,0,2,0,1\n100,0,0,0,0,0,0,2\n1,0,0,9,0,0,0,50\n";
  CHECK(converted(folder, "satellite --shift 50,0,0 --boost 0,2,0 --join host --join moon") ==
        expected);
  folder.write(
      "a.toml",
      "input = 'satellite'\nshift = [50, 0, 0]\nboost = [0, 2, 0]\njoin = ['host', 'moon']\n");
  CHECK(converted(folder, "a.toml") == expected);

  Result const other_units(folder, "convert host host.hdf5 -G 43007.1");
  CHECK_THAT(refusal(folder, "convert satellite b.hdf5 -G 1 --join host.hdf5"),
             ContainsSubstring("cannot join host.hdf5") && ContainsSubstring("same units"));
}

TEST_CASE("A file that states G is not joined to one that does not, unless the user does") {
  ScratchFolder folder;
  // A circular orbit where G is 43007.
  folder.write("pair", "m x y z vx vy vz\n1 -5 0 0 0 -46.4 0\n1 5 0 0 0 46.4 0\n");
  Result const unit(folder, "convert pair unit.hdf5 -G 1");
  Result const galaxy(folder, "convert pair galaxy.hdf5 --units gadget");
  CHECK_THAT(refusal(folder, GENERATE("convert unit.hdf5 b.hdf5 --join pair",
                                      "convert pair b.hdf5 --join unit.hdf5")),
             ContainsSubstring("motions fit --units gadget"));
  CHECK_THAT(refusal(folder, "convert galaxy.hdf5 b.hdf5 --join pair"),
             ContainsSubstring("say so with --units gadget"));
  CHECK(Result(folder, "convert galaxy.hdf5 b.hdf5 --join pair --units gadget").number("count") ==
        4);
  CHECK_THAT(Result(folder, "info b.hdf5").number("G"), WithinRel(43007.1, 1e-6));
}

TEST_CASE("A join keeps a periodic box, and refuses two unlike ones") {
  ScratchFolder folder;
  folder.write("in", "m x y z\n1 1 1 1\n");
  Result const small(folder, "convert in small.hdf5 --box 2");
  Result const joined(folder, "convert in b.hdf5 --join small.hdf5 --shift 0.5,0,0");
  CHECK(Result(folder, "info b.hdf5").text("boundaries") == "periodic");
  CHECK_THAT(refusal(folder, "convert in c.hdf5 --box 3 --join small.hdf5"),
             ContainsSubstring("another periodic box"));
}

TEST_CASE("An earlier file's ids do not outlive it") {
  ScratchFolder folder;
  folder.write("numbered", "m x y z id\n1 0 0 0 77\n");
  folder.write("plain", "m x y z\n1 0 0 0\n1 1 0 0\n");
  Result const first(folder, "convert numbered a.tipsy");
  CHECK(contents(folder.path("a.tipsy.iord")) == "1\n77\n");
  Result const second(folder, "convert plain a.tipsy");
  CHECK(converted(folder, "a.tipsy --output-columns id") == "0\n1\n");
}

TEST_CASE("A conversion that cannot be done is refused with the remedy, and writes nothing") {
  ScratchFolder folder;
  folder.write("in", mixed_table);
  auto const [arguments, remedy] = GENERATE(table<std::string, std::string>({
      {"convert in", "convert IN OUT"},
      {"convert in in --format csv", "would replace the input"},
      {"convert in a.csv --join absent", "absent: cannot open"},
      {"convert in a.csv --shift 1,2", "three numbers"},
      {"convert in a.csv --types 3", "leaves no particle"},
      {"convert in a.csv --types 1.5", "whole numbers"},
      {"convert in a.csv --wrap", "--box"},
      {"convert in a.csv --mass -1", "--mass"},
      {"convert in a.csv --mass 0 --recentre", "no centre"},
      {"convert in a.csv --cosmological", "expansion factor"},
      {"convert in a.csv --output-columns x,w", "'w'"},
      {"convert in a.npy --output-columns id", "9007199254740993"},
      {"convert in a.tipsy --mass 2e40", "single precision"},
      {"convert in a.gadget --shift 1e39,0,0", "single precision"},
      {"forces in -o a.tipsy", "cannot hold forces"},
  }));
  CHECK_THAT(refusal(folder, arguments), ContainsSubstring(remedy));
  CHECK(folder.list() == std::vector<std::string>{"in"});
}

TEST_CASE("A real snapshot with gas comes back from HDF5 with every block", "[data]") {
  ScratchFolder const folder;
  std::string const file = data_file("gadget/test_g2_snap.0");
  Result const direct(folder, "convert " + file + " a.gadget2");
  Result const there(folder, "convert " + file + " b.hdf5");
  Result const back(folder, "convert b.hdf5 b.gadget2");
  std::string const piece = contents(file);
  for (std::string const label : {"U   ", "RHO ", "NHEQ", "SFR "}) {
    std::string const block =
        piece.substr(piece.find(label + packed(std::endian::little, 7984)) + 16, 7976);
    CHECK(contents(folder.path("a.gadget2")).find(block) != std::string::npos);
    CHECK(contents(folder.path("b.gadget2")).find(block) != std::string::npos);
  }
  CHECK_THAT(Result(folder, "info b.gadget2").number("kinetic_energy"),
             WithinRel(455975.0198, 1e-9));
}

TEST_CASE("A real Tipsy file comes back from HDF5 with the same particles", "[data]") {
  ScratchFolder const folder;
  std::string const file = data_file("tipsy/cube300.tbin");
  Result const there(folder, "convert " + file + " a.hdf5 --cosmological");
  Result const back(folder, "convert a.hdf5 b.tipsy");
  std::string expected = contents(file);
  for (std::size_t potential = 64; potential < expected.size(); potential += 36) {
    std::fill_n(&expected[potential], 4, '\0');
  }
  CHECK((contents(folder.path("b.tipsy")) == expected));
}

TEST_CASE("A file without masses names the option that gives them", "[data]") {
  ScratchFolder const folder;
  std::string const file = data_file("hdf5/miluphpc_test.h5");
  CHECK_THAT(refusal(folder, "forces " + file), ContainsSubstring("--mass"));
  Result const result(folder, "convert " + file + " a.npy --mass 1e-5");
  CHECK(result.number("count") == 100000);
  CHECK(result.text("input_format") == "miluphpc");
}

}  // namespace
}  // namespace infall::test
