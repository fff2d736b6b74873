#include <cstdint>

#include "io/refusal.hpp"
#include "io/write.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;
using Vectors = std::vector<Vector3>;

Snapshot read_text(std::string const& text, std::string const& columns = "") {
  ScratchFolder folder;
  return io::read_snapshot(folder.write("table", text), columns);
}

std::string text_refusal(std::string const& text, std::string const& columns = "") {
  ScratchFolder folder;
  return refusal(folder.write("table", text), columns);
}

TEST_CASE("A table reads the same however it was saved") {
  std::string const text = GENERATE(
      "1.5 -2 0.25 1000\n2 3 4 -0.5\n", "-2 0.25 1000 1.5\n3 4 -0.5 2",
      "\xef\xbb\xbf"
      "1.5,-2,0.25,1000\r\n2,3,4,-0.5\r\n\x1a",
      "1.5\t-2\t0.25\t1000\r2\t3\t4\t-0.5\r", "\t1.5\t\t-2 \t0.25\t1000\n\t2\t\t3\t4\t\t-0.5\n",
      "1,5;-2;0,25;1000\n2;3;4;-0,5\n", "1,5 -2 0,25 1000\n2 3 4 -0,5\n",
      "\"1.5\",\"-2\",\"0.25\",\"1000\"\n\"2\", \"3\", \"4\", \"-0.5\"\n",
      "  0.15D+01 -2.0d0 .25 0.1+004\n +2. 3E0 4 -5.0D-01\n",
      "My cluster, run 7\n\n,,,,\nZ,Y,X,Mass,\n1000,0.25,-2,1.5,\n,,,,\n-0.5,4,3,2,\n\n",
      "# A comment\n# columns: z [pc] y [pc] x [pc] m [Msun]\n1000 0.25 -2 1.5 # a\n% b\n-0.5 4 3 "
      "2",
      "# z, y, x, m\n1000 0.25 -2 1.5\n-0.5 4 3 2\n",
      "# The x and y of two bodies\n1.5 -2 0.25 1000\n2 3 4 -0.5\n",
      ",name,Mass (kg),pos_x,pos_y,pos_z\n0,\"A, \"\"b\"\"\",1.5,-2,0.25,1000\n1,#2,2,3,4,-0.5\n",
      "m,x,y,z,note\nkg,m,m,m,\n1.5,-2,0.25,1000,\n2,3,4,-0.5,#N/A\n",
      "name\tm\tx\ty\tz\nHD 1 2\t1.5\t-2\t0.25\t1000\n\t2\t3\t4\t-0.5\n",
      "sep=;\nm;x;y;z\n1.5;-2;0.25;1000\n2;3;4;-0.5\n", "2\n1.5 -2 0.25 1000\n2 3 4 -0.5\n");
  CAPTURE(text);
  Particles const particles = read_text(text).particles;
  CHECK(particles.masses == Reals{1.5, 2});
  CHECK(particles.positions == Vectors{{-2, 0.25, 1000}, {3, 4, -0.5}});
}

TEST_CASE("The one known layout that fits is taken and reported") {
  auto const [text, columns] = GENERATE(table<std::string, std::string>({
      {"2 1 0 0 0 0 -3\n", "m,x,y,z,vx,vy,vz"},
      {"2 1 0 0 0 0 0\n", "m,x,y,z,vx,vy,vz"},
      {"-1 0 0 0 0 3 2\n", "x,y,z,vx,vy,vz,m"},
      {"1 2 1 0 0 0 0 0.5\n", "id,m,x,y,z,vx,vy,vz"},
      {"-1 2 1 0 0 0 0 0\n", "id,m,x,y,z,vx,vy,vz"},
      {"2 -1 0 0 0 0 0 1.0e+00\n", "m,x,y,z,vx,vy,vz,id"},
  }));
  auto const snapshot = read_text(text);
  CHECK(snapshot.columns == columns);
  CHECK(snapshot.particles.masses == Reals{2});
  CHECK_THAT(snapshot.notes.at(0), EndsWith(columns));
}

TEST_CASE("The layout may be settled by the last of many rows") {
  std::string text;
  for (int row = 0; row < 100000; ++row) text += "1 2 3 4.0000000\r\n";
  CHECK_THAT(text_refusal(text), ContainsSubstring("ambiguous"));
  auto const snapshot = read_text(text + "-1 2 3 4\n");
  CHECK(snapshot.particles.masses == Reals(100001, 4));
  CHECK_THAT(text_refusal(text + "-1 2 3 oops\n"), ContainsSubstring("row 100001,"));
}

TEST_CASE("Columns may be named, skipped or planar, and ids stay exact") {
  Particles const named =
      read_text("a,b,c,d,e,f,g\n9007199254740993,junk,1,2,3,4,0.5\n", "id,_,x,y,z,m,eps").particles;
  CHECK(named.ids == std::vector<std::uint64_t>{9007199254740993});
  CHECK(named.positions == Vectors{{1, 2, 3}});
  CHECK(named.masses == Reals{4});
  CHECK(named.softenings == Reals{0.5});

  Particles const planar = read_text("# mass,x,y,vx,vy\n1,2,3,4,5\n").particles;
  CHECK(planar.positions == Vectors{{2, 3, 0}});
  CHECK(planar.velocities == Vectors{{4, 5, 0}});

  CHECK(read_text("m,x,y,z\n").particles.size() == 0);
  CHECK(read_text("0\n2\n1.25\n1 0 0 0\n1 1 0 0\n").time == 1.25);
}

TEST_CASE("A table that could be misread is refused with the cause") {
  auto const [text, cause] = GENERATE(table<std::string, std::string>({
      {"1 2 3 4\n5 6 7 8\n", "--columns m,x,y,z or --columns x,y,z,m"},
      {"1 2 3 4 5\n", "no known layout has 5 columns"},
      {"1 0 0 -1\n-1 0 0 0\n", "negative mass in row 2"},
      {"m x y z\n1 0 0 0\n-1 0 0 0\n", "row 2 (line 3): m is -1"},
      {"m x y z eps\n1 0 0 0 -2\n", "row 1 (line 2): eps is -2"},
      {"1 0 0 0\n1 0 nan 0\n", "row 2: y is nan"},
      {"1 0 0 0\n1 1e999 0 0\n", "row 2: x is inf"},
      {"1 0 0 0\n1 0 0\n", "row 2 has 3 columns"},
      {"m,x,y,z,q\n1,0,0,0,5\n1,0,0,5\n", "row 2 (line 3) has 4 columns"},
      {"1,0,0,0\n1,,0,0\n", "row 2, column 2: the value is missing"},
      {"m\tx\ty\tz\n\t1\t2\t3\n", "column 1: the value is missing"},
      {"1,0,0,0\n#DIV/0!,1,0,0\n", "'#DIV/0!' is not a number"},
      {"1 ***** ***** 0\n1 0 0 -1\n", "line 1 is neither a title nor a full row"},
      {"3\n1 0 0 0\n1 1 0 0\n", "cut short"},
      {"a,e,i,mass\n1,0.1,-3,4\n", "no column for x, y, z"},
      {"m,x,y,height\n1,2,3,4\n", "no column for z"},
      {"m,x,y,z,vx,vy\n1,2,3,4,5,6\n", "no column for vz"},
      {"m,x,x,z\n1,2,3,4\n", "columns 2 and 3 are both x"},
      {"# x y z m\n1 2 3 4 5 6 -7\n", "the header has 4 names"},
      {"0,1,2,3\n1,0,0,-1\n", "column numbers"},
      {"1,500\t0\t0\t-1\n", "decimals or thousands"},
      {"1,5;0;0;-1\n1.500;0;0;1\n", "one decimal mark"},
      {"id m x y z\n1.5 1 0 0 0\n", "not a whole number"},
      {"Dear reader\n", "no row of three or more numbers"},
      {"", "empty"},
      {"\xff\xfem", "UTF-16"},
      {"\x1f\x8b", "compressed"},
      {std::string(70000, '1'), "past the limit"},
  }));
  CAPTURE(text.substr(0, 80));
  CHECK_THAT(text_refusal(text), ContainsSubstring(cause) && ContainsSubstring("table: "));
}

TEST_CASE("A column of types is used if it can be, and --mass stands in for one of masses") {
  CHECK(read_text("m x y z Type\n1 0 0 0 4\n1 1 0 0 0\n").particles.types ==
        std::vector<std::uint8_t>{4, 0});
  auto const worded = read_text("m,x,y,z,type\n1,0,0,0,4\n1,1,0,0,star\n");
  CHECK(worded.particles.types.empty());
  CHECK(worded.columns == "m,x,y,z,_");
  CHECK_THAT(text_refusal("1 0 0 0 256\n", "m,x,y,z,type"), ContainsSubstring("0 to 255"));

  ScratchFolder folder;
  std::string const path =
      folder.write("a", GENERATE("1 2 3\n", "1 2 3 4 5 6\n", "z y x\n3 2 1\n"));
  CHECK_THAT(refusal(path), ContainsSubstring("--mass"));
  Particles const particles = io::read_snapshot(path, "", {}, {.mass = 0.5}).particles;
  CHECK(particles.positions == Vectors{{1, 2, 3}});
  CHECK(particles.masses == Reals{0.5});
}

TEST_CASE("A wrong --columns is refused") {
  CHECK_THAT(text_refusal("1 2 3 4\n", "m,x,y"), ContainsSubstring("names 3 columns"));
  CHECK_THAT(text_refusal("1 2 3 4\n", "m,x,y,w"), ContainsSubstring("'w'"));
  CHECK_THAT(text_refusal("1 2 3 4\n", "_,x,y,z"), ContainsSubstring("must also name m"));
}

TEST_CASE("Points are three columns, or those that a header names") {
  ScratchFolder folder;
  CHECK(io::read_points(folder.write("a", "1 2 3\n")) == Vectors{{1, 2, 3}});
  CHECK(io::read_points(folder.write("a", "z,m,y,x\n3,9,2,1\n")) == Vectors{{1, 2, 3}});
  CHECK_THROWS_WITH(io::read_points(folder.write("a", "1 2 3 4\n")), ContainsSubstring("x y z"));
  CHECK_THROWS_WITH(io::read_points(folder.write("a", "1 2 nan\n")), ContainsSubstring("row 1"));
}

TEST_CASE("Written tables give back every bit") {
  ScratchFolder const folder;
  std::string const path = folder.path(GENERATE("a.csv", "a.TXT", "a.npy"));
  Particles const particles{.positions = {{0.1, 1.0 / 3, -5e-324}, {-1e300, 2, 3}},
                            .masses = {2.0 / 3, 0},
                            .velocities = {{4, 5, -6}, {7, 8, 9}}};
  io::write_snapshot({path, io::format_of(path)}, {particles});
  Particles const read = io::read_snapshot(path).particles;
  CHECK(read.positions == particles.positions);
  CHECK(read.velocities == particles.velocities);
  CHECK(read.masses == particles.masses);
}

}  // namespace
}  // namespace infall::test
