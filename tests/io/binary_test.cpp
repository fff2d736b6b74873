#include <cstdint>
#include <limits>

#include "io/refusal.hpp"
#include "io/write.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Ids = std::vector<std::uint64_t>;
using Types = std::vector<std::uint8_t>;
using Reals = std::vector<double>;
using Vectors = std::vector<Vector3>;
constexpr auto little = std::endian::little;
constexpr auto big = std::endian::big;

/// One gas, one dark and one star particle.
std::string tipsy(std::endian order, int position_width, int velocity_width, bool padded) {
  auto const start = [&](float mass) {
    return packed(order, mass) + packed_reals(order, position_width, mass, 0.5, -2) +
           packed_reals(order, velocity_width, 4, -mass, 6);
  };
  return packed(order, 2.5, 3, 3, 1, 1, 1) + (padded ? packed(order, 0) : "") + start(1) +
         packed_reals(order, 4, 9, 9, 7, 9, -9) + start(2) + packed_reals(order, 4, 14, -9) +
         start(3) + packed_reals(order, 4, 9, 9, 28, -9);
}

TEST_CASE("Tipsy is read in each byte order, precision and padding") {
  ScratchFolder folder;
  auto const order = GENERATE(values({little, big}));
  auto const widths = GENERATE(std::pair(4, 4), std::pair(8, 4), std::pair(8, 8));
  bool const padded = GENERATE(true, false);
  auto const snapshot =
      io::read_snapshot(folder.write("a", tipsy(order, widths.first, widths.second, padded)));
  CHECK(snapshot.format == "tipsy");
  CHECK(snapshot.time == 2.5);
  CHECK(snapshot.pair_softening == PairSoftening::mean);
  CHECK(snapshot.particles.masses == Reals{1, 2, 3});
  CHECK(snapshot.particles.positions == Vectors{{1, 0.5, -2}, {2, 0.5, -2}, {3, 0.5, -2}});
  CHECK(snapshot.particles.velocities == Vectors{{4, -1, 6}, {4, -2, 6}, {4, -3, 6}});
  CHECK_THAT(snapshot.particles.softenings, Catch::Matchers::Approx(Reals{5, 10, 20}));
  CHECK(snapshot.particles.types == Types{0, 1, 4});
  CHECK(snapshot.particles.ids.empty());
}

TEST_CASE("Bonsai's ids are told from softenings and potentials") {
  ScratchFolder folder;
  auto const read = [&](int version, std::string const& first_end, std::string const& second_end) {
    std::string const start = packed_reals(little, 4, 1, 2, 3, 4, 5, 6, 7);
    return io::read_snapshot(folder.write("a", packed(little, 0.0, 2, 3, 0, 2, 0, version) + start +
                                                   first_end + start + second_end))
        .particles;
  };
  std::uint64_t const id = 3'000'000'000'000'000'001;
  Particles const modern = read(2, packed(little, id), packed(little, id + 1));
  CHECK(modern.ids == Ids{id, id + 1});
  CHECK(modern.softenings.empty());
  CHECK(read(77, packed(little, 1.F, 200000000), packed(little, 1.F, 5)).ids == Ids{200000000, 5});
  CHECK(read(0, packed(little, 1.F, -0.5F), packed(little, 1.F, 0.25F)).ids.empty());
  CHECK(read(0, packed(little, 1.F, 0.F), packed(little, 1.F, 0.F)).ids.empty());
}

TEST_CASE("Tipsy's ids come from an .iord beside it, as text or binary") {
  ScratchFolder folder;
  std::string const path = folder.write("a", tipsy(big, 4, 4, true));
  folder.write("a.iord",
               GENERATE(std::string("3\n9\n8\n7"), std::string("3 1 1\r\n 9\r\n 8\r\n 7\r\n"),
                        packed(big, 3, 9, 8, 7), packed(little, 3, 9L, 8L, 7L)));
  CHECK(io::read_snapshot(path).particles.ids == Ids{9, 8, 7});
  for (std::string const& faulty : {std::string("3\n9\n8\n"), std::string("2\n9\n8\n"),
                                    std::string("3\n9\n8\n0.5\n"), packed(big, 3, 9, 8)}) {
    folder.write("a.iord", faulty);
    CHECK_THAT(refusal(path), ContainsSubstring("a.iord") && ContainsSubstring("remove it"));
  }
}

TEST_CASE("A Tipsy file that is said to be cosmological gives peculiar velocities") {
  ScratchFolder folder;
  Snapshot snapshot = io::read_snapshot(folder.write("a", tipsy(big, 4, 4, true)));
  io::set_cosmological(snapshot, true);
  CHECK(snapshot.particles.velocities.front() == Vector3{10, -2.5, 15});
  io::set_cosmological(snapshot, false);
  CHECK(snapshot.particles.velocities.front() == Vector3{4, -1, 6});
  snapshot.time = 0;
  CHECK_THROWS_AS(io::set_cosmological(snapshot, true), InputError);
}

TEST_CASE("Tipsy is written as it was read") {
  ScratchFolder folder;
  int const width = GENERATE(4, 8);
  std::string expected = tipsy(big, width, width, true);
  io::write_snapshot(
      {.path = folder.path("b"), .format = io::OutputFormat::tipsy, .double_precision = width == 8},
      io::read_snapshot(folder.write("a", expected)));
  // But for the potentials.
  for (std::size_t at = 0; (at = expected.find(packed(big, -9.F))) != std::string::npos;) {
    expected.replace(at, 4, 4, '\0');
  }
  CHECK(contents(folder.path("b")) == expected);
  CHECK(folder.list() == std::vector<std::string>{"a", "b"});
}

TEST_CASE("A bad value in a binary file is named by its row") {
  ScratchFolder folder;
  auto const file = [&](float mass, float x, float eps) {
    return folder.write("a", packed(big, 0.0, 2, 3, 0, 2, 0, 0) +
                                 packed_reals(big, 4, 1, 0, 0, 0, 0, 0, 0, 1, 0) +
                                 packed_reals(big, 4, mass, x, 0, 0, 0, 0, 0, eps, 0));
  };
  CHECK_THAT(refusal(file(-1, 1, 1)), ContainsSubstring("row 2") && ContainsSubstring("mass"));
  CHECK_THAT(refusal(file(1, 1, -1)), ContainsSubstring("row 2") && ContainsSubstring("softening"));
  CHECK_THAT(refusal(file(1, std::numeric_limits<float>::infinity(), 1)),
             ContainsSubstring("row 2") && ContainsSubstring("position"));
}

/// One particle of type 1, with its mass in the table, and two of type 4, with their own.
struct GadgetFile {
  std::endian order = little;
  bool labelled = false;
  int width = 4;
  int files = 1;
  std::uint32_t halo_count = 1;
  std::uint32_t halo_total = 1;
  std::uint32_t first_id = 7;
  double time = 0.25;

  [[nodiscard]] std::string block(std::string const& label, std::string const& data) const {
    auto const size = static_cast<std::uint32_t>(data.size());
    return (labelled ? packed(order, 8) + label + packed(order, size + 8, 8) : "") +
           packed(order, size) + data + packed(order, size);
  }

  [[nodiscard]] std::string bytes() const {
    std::string header = packed(order, 0, halo_count, 0, 0, 2, 0, 0.0, 0.125, 0.0, 0.0, 0.0, 0.0) +
                         packed(order, time, 0.0, 0, 0, 0, halo_total, 0, 0, 2 * files, 0) +
                         packed(order, 0, files, 50.0);
    header.resize(256);
    std::uint64_t const wide = first_id;
    return block("HEAD", header) +
           block("POS ", packed_reals(order, width, 1, 2, 3, 4, 5, 6, 7, 8, 9)) +
           block("VEL ", packed_reals(order, width, -1, 0, 0, 0, -2, 0, 0, 0, -3)) +
           block("ID  ", width == 4 ? packed(order, first_id, first_id + 1, first_id + 2)
                                    : packed(order, wide, wide + 1, wide + 2)) +
           (labelled ? block("XYZ ", "junk") : "") +
           block("MASS", packed_reals(order, width, 2, 3));
  }
};

TEST_CASE("GADGET is read in each format, byte order and precision") {
  ScratchFolder folder;
  auto const order = GENERATE(values({little, big}));
  bool const labelled = GENERATE(false, true);
  int const width = GENERATE(4, 8);
  auto const snapshot =
      io::read_snapshot(folder.write("a", GadgetFile{order, labelled, width}.bytes()));
  CHECK(snapshot.format == "gadget");
  CHECK(snapshot.time == 0.25);
  CHECK(snapshot.box == Vector3{50, 50, 50});
  CHECK(snapshot.notes.empty());
  CHECK(snapshot.particles.masses == Reals{0.125, 2, 3});
  CHECK(snapshot.particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  CHECK(snapshot.particles.velocities == Vectors{{-1, 0, 0}, {0, -2, 0}, {0, 0, -3}});
  CHECK(snapshot.particles.ids == Ids{7, 8, 9});
  CHECK(snapshot.particles.types == Types{1, 4, 4});
}

TEST_CASE("GADGET-4's own header is read, for any number of types") {
  ScratchFolder folder;
  GadgetFile const file{GENERATE(values({little, big})), GENERATE(false, true)};
  int const types = GENERATE(2, 6, 7);
  auto const by_type = [&](auto value) {
    std::string bytes;
    for (int type = 0; type < types; ++type) bytes += packed(file.order, type == 1 ? value : 0);
    return bytes;
  };
  std::string header = by_type(std::int64_t{2}) + by_type(std::int64_t{2}) + by_type(0.5) +
                       packed(file.order, 0.25, 3.0, 50.0, 1);
  header.append(20, '\0');
  Snapshot const snapshot = io::read_snapshot(
      folder.write("a", file.block("HEAD", header) +
                            file.block("POS ", packed_reals(file.order, 4, 1, 2, 3, 4, 5, 6)) +
                            file.block("VEL ", packed_reals(file.order, 4, 8, 0, 0, 0, 2, 0)) +
                            file.block("ID  ", packed(file.order, 7, 8))));
  CHECK(snapshot.cosmological);
  CHECK(snapshot.time == 0.25);
  CHECK(snapshot.box == Vector3{50, 50, 50});
  CHECK(snapshot.notes.empty());
  CHECK(snapshot.particles.masses == Reals{0.5, 0.5});
  CHECK(snapshot.particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}});
  CHECK(snapshot.particles.velocities == Vectors{{4, 0, 0}, {0, 1, 0}});
  CHECK(snapshot.particles.ids == Ids{7, 8});
}

TEST_CASE("A second header in a GADGET file is passed over") {
  ScratchFolder folder;
  GadgetFile const file;
  std::string bytes = file.bytes();
  bytes.insert(256 + 8, file.block("", std::string(GENERATE(256, 40), 'x')));
  Snapshot const snapshot = io::read_snapshot(folder.write("a", bytes));
  CHECK(snapshot.particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  CHECK(snapshot.particles.masses == Reals{0.125, 2, 3});
}

TEST_CASE("GADGET is written as it was read") {
  ScratchFolder folder;
  std::string const expected = GadgetFile{.order = std::endian::native}.bytes();
  io::write_snapshot({folder.path("b"), io::OutputFormat::gadget},
                     io::read_snapshot(folder.write("a", expected)));
  CHECK(contents(folder.path("b")) == expected);
}

TEST_CASE("GADGET's pieces are read together or not at all") {
  ScratchFolder folder;
  GadgetFile piece{.files = 2, .halo_total = 2};
  std::string const first = folder.write("snap.0", piece.bytes());
  CHECK_THAT(refusal(first), ContainsSubstring("snap.1"));
  CHECK_THAT(refusal(folder.write("renamed", piece.bytes())), ContainsSubstring("2 pieces"));

  piece.first_id = 20;
  std::string const second = folder.write("snap.1", piece.bytes());
  CHECK(io::read_snapshot(first).particles.ids == Ids{7, 8, 9, 20, 21, 22});
  CHECK(io::read_snapshot(second).particles.masses == Reals{0.125, 2, 3, 0.125, 2, 3});

  piece.time = 0.5;
  folder.write("snap.1", piece.bytes());
  CHECK_THAT(refusal(first), ContainsSubstring("another snapshot"));
}

TEST_CASE("Counts in headers are checked against the file") {
  ScratchFolder folder;
  auto const overstated =
      io::read_snapshot(folder.write("a", GadgetFile{.halo_total = 98}.bytes()));
  CHECK(overstated.particles.size() == 3);
  CHECK_THAT(overstated.notes.at(0), ContainsSubstring("100"));

  CHECK_THAT(refusal(folder.write("a", GadgetFile{.halo_count = 2'000'000'000}.bytes())),
             ContainsSubstring("POS block"));
  CHECK_THAT(refusal(folder.write("a", packed(big, 0.0, 2'000'000'000, 3, 0, 2'000'000'000, 0, 0))),
             ContainsSubstring("cut short"));
}

std::string npy(std::string const& type, bool fortran, std::string const& shape,
                std::string const& data, int version = 1) {
  std::string const header = "{'descr': " + type +
                             ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" +
                             shape + "), }\n";
  return "\x93NUMPY" + std::string{static_cast<char>(version), 0} +
         (version == 1 ? packed(little, static_cast<std::uint16_t>(header.size()))
                       : packed(little, static_cast<std::uint32_t>(header.size()))) +
         header + data;
}

TEST_CASE("An array is read in each type and order, over several buffers") {
  ScratchFolder folder;
  auto const order = GENERATE(values({little, big}));
  int const width = GENERATE(4, 8);
  bool const fortran = GENERATE(false, true);
  constexpr int rows = 70001;
  Vectors positions;
  Reals masses;
  for (int row = 0; row < rows; ++row) {
    positions.push_back({row - 5.0, 0.5 * row, 3});
    masses.push_back(row + 0.5);
  }
  std::string data;
  for (int k = 0; k < 4 * rows; ++k) {
    int const row = fortran ? k % rows : k / 4;
    int const column = fortran ? k / rows : k % 4;
    data += packed_reals(order, width, column == 3 ? masses[row] : positions[row][column]);
  }
  std::string const type = std::string(order == big ? "'>f" : "'<f") + (width == 4 ? "4'" : "8'");
  auto const snapshot =
      io::read_snapshot(folder.write("a", npy(type, fortran, "70001, 4", data, fortran ? 2 : 1)));
  CHECK(snapshot.format == "npy");
  CHECK(snapshot.columns == "x,y,z,m");
  CHECK((snapshot.particles.positions == positions));
  CHECK((snapshot.particles.masses == masses));
}

TEST_CASE("Arrays of integers are read, and other kinds are refused with the cause") {
  ScratchFolder folder;
  std::string const data = packed(little, 2, 1, 0, -1);
  auto const file = [&](std::string const& type, std::string const& shape) {
    return folder.write("a", npy(type, false, shape, data));
  };
  CHECK(io::read_snapshot(file("'<i4'", "1, 4")).particles.positions == Vectors{{1, 0, -1}});
  CHECK_THAT(refusal(file("'<c16'", "1, 1")), ContainsSubstring("<c16"));
  CHECK_THAT(refusal(file("[('x', '<f4')]", "4,")), ContainsSubstring("structured"));
  CHECK_THAT(refusal(file("'<f4'", "4,")), ContainsSubstring("shape"));
  CHECK_THAT(refusal(file("'<f4'", "1, 2, 2")), ContainsSubstring("shape"));
  CHECK_THAT(refusal(file("'<f4'", "2000000000, 4")), ContainsSubstring("cut short"));
  CHECK_THAT(refusal(file("'<f4'", "9000000000000000000, 4")), ContainsSubstring("limit"));
}

TEST_CASE("A binary file cut short at any byte is refused") {
  ScratchFolder folder;
  std::string const whole =
      GENERATE(tipsy(big, 4, 4, true), GadgetFile{}.bytes(), GadgetFile{big, true, 8}.bytes(),
               npy("'<f4'", false, "2, 4", packed_reals(little, 4, 1, 2, 3, -4, 5, 6, 7, 8)));
  REQUIRE(refusal(folder.write("a", whole)).empty());
  std::vector<std::size_t> accepted;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    if (refusal(folder.write("a", whole.substr(0, size))).empty()) accepted.push_back(size);
  }
  CAPTURE(accepted);
  CHECK(accepted.empty());
}

TEST_CASE("A Tipsy file that lacks four bytes is not taken for one with no padding") {
  ScratchFolder folder;
  std::string const cut =
      packed(big, 0.0, 1, 3, 0, 1, 0, 0) + packed_reals(big, 4, 1, 2, 3, 4, 5, 6, 7, 8);
  CHECK_THAT(refusal(folder.write("a", cut)), ContainsSubstring("cut short"));
}

TEST_CASE("Forces are written as NumPy's format specifies") {
  ScratchFolder const folder;
  std::vector<Force> const forces{{{1, 2, 3}, -4}, {{5, 6, 7}, -8}};
  io::write_forces({folder.path("a.npy"), io::OutputFormat::npy}, {}, forces);
  std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 4), }";
  header.resize(117, ' ');
  CHECK(contents(folder.path("a.npy")) == std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header +
                                              '\n' +
                                              packed_reals(little, 8, 1, 2, 3, -4, 5, 6, 7, -8));
  CHECK(folder.list() == std::vector<std::string>{"a.npy"});
}

}  // namespace
}  // namespace infall::test
