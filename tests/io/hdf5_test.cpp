#include <hdf5.h>

#include <cstdint>

#include "io/refusal.hpp"
#include "io/write.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;
using Vectors = std::vector<Vector3>;

/// A file handled through HDF5's own interface, as another program would.
class ForeignFile {
 public:
  explicit ForeignFile(std::string const& path)
      : id_(std::filesystem::exists(path)
                ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)) {}
  ForeignFile(ForeignFile const&) = delete;
  ForeignFile& operator=(ForeignFile const&) = delete;
  ForeignFile(ForeignFile&&) = delete;
  ForeignFile& operator=(ForeignFile&&) = delete;
  ~ForeignFile() { H5Fclose(id_); }

  void set(char const* group, char const* name, Reals const& values,
           hid_t stored = H5T_NATIVE_DOUBLE) const {
    hid_t const owner = open_group(group);
    if (H5Aexists(owner, name) > 0) H5Adelete(owner, name);
    hsize_t const size = values.size();
    hid_t const space = H5Screate_simple(1, &size, nullptr);
    hid_t const attribute = H5Acreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_DOUBLE, values.data());
    for (hid_t const id : {attribute, space, owner}) H5Idec_ref(id);
  }

  /// With no values, the dataset is declared but never written.
  void add(char const* group, char const* name, std::vector<hsize_t> const& shape,
           Reals const& values, hid_t stored = H5T_IEEE_F32BE) const {
    hid_t const owner = open_group(group);
    hid_t const space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
    hid_t const set = H5Dcreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (!values.empty()) {
      H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    }
    for (hid_t const id : {set, space, owner}) H5Idec_ref(id);
  }

  [[nodiscard]] Reals attribute(char const* group, char const* name, std::size_t count) const {
    Reals values(count);
    hid_t const attribute = H5Aopen_by_name(id_, group, name, H5P_DEFAULT, H5P_DEFAULT);
    REQUIRE(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) >= 0);
    H5Aclose(attribute);
    return values;
  }

  [[nodiscard]] Reals dataset(char const* name, std::size_t count) const {
    Reals values(count);
    hid_t const set = H5Dopen2(id_, name, H5P_DEFAULT);
    REQUIRE(H5Dget_storage_size(set) == 8 * count);
    H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Dclose(set);
    return values;
  }

 private:
  [[nodiscard]] hid_t open_group(char const* name) const {
    if (H5Lexists(id_, name, H5P_DEFAULT) > 0) return H5Gopen2(id_, name, H5P_DEFAULT);
    return H5Gcreate2(id_, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  }

  hid_t id_;
};

/// Two particles of type 1 in loose types, as a short script writes them.
void write_by_hand(std::string const& path, double first_id = 5) {
  ForeignFile const file(path);
  file.set("Header", "NumPart_ThisFile", {0, 2}, H5T_STD_I64LE);
  file.set("Header", "MassTable", {0, 0.5}, H5T_IEEE_F32LE);
  file.add("PartType1", "Coordinates", {2, 3}, {1, 2, 3, 4, 5, 6});
  file.add("PartType1", "ParticleIDs", {2}, {first_id, first_id + 1}, H5T_STD_I32LE);
}

io::Snapshot shuffled_types(std::size_t count) {
  io::Snapshot snapshot{.time = -1.0 / 3,
                        .gravitational_constant = 43007.1,
                        .kernel = Kernel::plummer,
                        .pair_softening = PairSoftening::mean};
  Particles& particles = snapshot.particles;
  for (std::size_t row = 0; row < count; ++row) {
    auto const x = static_cast<double>(row);
    particles.positions.push_back({x, x / 3, -x});
    particles.velocities.push_back({x / 7, 1, 2});
    particles.masses.push_back(x + 1);
    particles.softenings.push_back(x / 9);
    particles.ids.push_back((std::uint64_t{1} << 63) + 3 * (count - row));
    particles.types.push_back(std::array<std::uint8_t, 5>{4, 1, 9, 1, 0}[row % 5]);
  }
  return snapshot;
}

TEST_CASE("Our snapshots give back everything, in input order") {
  ScratchFolder const folder;
  io::Snapshot const written = shuffled_types(GENERATE(0, 1, 170001));
  io::write_snapshot({folder.path("a")}, written);
  io::Snapshot const read = io::read_snapshot(folder.path("a"));
  CHECK(read.format == "hdf5");
  CHECK(read.notes.empty());
  CHECK(read.time == written.time);
  CHECK(read.gravitational_constant == written.gravitational_constant);
  CHECK(read.kernel == written.kernel);
  CHECK(read.pair_softening == written.pair_softening);
  CHECK_FALSE(read.box);
  CHECK((read.particles.positions == written.particles.positions));
  CHECK((read.particles.velocities == written.particles.velocities));
  CHECK((read.particles.masses == written.particles.masses));
  CHECK((read.particles.softenings == written.particles.softenings));
  CHECK((read.particles.ids == written.particles.ids));
  CHECK((read.particles.types == written.particles.types));
}

TEST_CASE("Our snapshots have GADGET's layout") {
  ScratchFolder const folder;
  std::vector<Force> const forces{{{1, 2, 3}, -1}, {{4, 5, 6}, -2}, {{7, 8, 9}, -3}, {{}, -4}};
  io::write_forces({folder.path("a")}, shuffled_types(4), forces);
  ForeignFile const file(folder.path("a"));
  CHECK(file.attribute("Header", "NumPart_ThisFile", 10) == Reals{0, 2, 0, 0, 1, 0, 0, 0, 0, 1});
  CHECK(file.attribute("Header", "MassTable", 10) == Reals(10));
  CHECK(file.attribute("Header", "NumFilesPerSnapshot", 1) == Reals{1});
  CHECK(file.attribute("Header", "BoxSize", 1) == Reals{0});
  CHECK(file.attribute("Infall", "FormatVersion", 1) == Reals{1});
  CHECK(file.dataset("PartType1/Coordinates", 6) == Reals{1, 1.0 / 3, -1, 3, 1, -3});
  CHECK(file.dataset("PartType1/Masses", 2) == Reals{2, 4});
  CHECK(file.dataset("PartType1/InputRows", 2) == Reals{1, 3});
  CHECK(file.dataset("PartType1/Potential", 2) == Reals{-2, -4});
  CHECK(file.dataset("PartType9/Acceleration", 3) == Reals{7, 8, 9});
}

TEST_CASE("A hand-made HDF5 file is read, and its units give G") {
  ScratchFolder const folder;
  std::string const path = folder.path("a");
  write_by_hand(path);
  io::Snapshot const plain = io::read_snapshot(path);
  CHECK(plain.particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}});
  CHECK(plain.particles.masses == Reals{0.5, 0.5});
  CHECK(plain.particles.ids == std::vector<std::uint64_t>{5, 6});
  CHECK_THAT(plain.notes.at(0), ContainsSubstring("at rest"));
  CHECK_FALSE(plain.gravitational_constant);

  ForeignFile(path).set("Parameters", "UnitLength_in_cm", {3.0856776e21});
  ForeignFile(path).set("Parameters", "UnitMass_in_g", {1.98841e43});
  ForeignFile(path).set("Parameters", "UnitVelocity_in_cm_per_s", {1e5});
  CHECK_THAT(io::read_snapshot(path).gravitational_constant.value_or(0), WithinRel(43009.2, 1e-5));
  ForeignFile(path).set("Parameters", "GravityConstantInternal", {2});
  CHECK(io::read_snapshot(path).gravitational_constant == 2);
}

TEST_CASE("HDF5 pieces are read together or not at all") {
  ScratchFolder const folder;
  auto const write_piece = [&](std::string const& name, double first_id) {
    write_by_hand(folder.path(name), first_id);
    ForeignFile(folder.path(name)).set("Header", "NumFilesPerSnapshot", {2});
  };
  write_piece("snap.1.hdf5", 10);
  CHECK_THAT(refusal(folder.path("snap.1.hdf5")), ContainsSubstring("snap.0.hdf5"));
  write_piece("snap.0.hdf5", 1);
  CHECK(io::read_snapshot(folder.path("snap.1.hdf5")).particles.ids ==
        std::vector<std::uint64_t>{1, 2, 10, 11});
}

TEST_CASE("A faulty HDF5 file is refused with the cause") {
  ScratchFolder folder;
  std::string const path = folder.path("a");
  write_by_hand(path);
  std::string cause;
  SECTION("cut short") {
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
    cause = "cut short";
  }
  SECTION("wrong count") {
    ForeignFile(path).set("Header", "NumPart_ThisFile", {0, 3});
    cause = "PartType1/Coordinates has the shape (2, 3)";
  }
  SECTION("short field") {
    ForeignFile(path).add("PartType1", "Masses", {1}, {1});
    cause = "PartType1/Masses has the shape (1)";
  }
  SECTION("missing group") {
    ForeignFile(path).set("Header", "NumPart_ThisFile", {4, 2});
    cause = "PartType0/Coordinates is missing";
  }
  SECTION("data never written") {
    ForeignFile(path).set("Header", "NumPart_ThisFile", {2e9, 2});
    ForeignFile(path).add("PartType0", "Coordinates", {2'000'000'000, 3}, {});
    cause = "holds only 0 bytes";
  }
  SECTION("no masses") {
    ForeignFile(path).set("Header", "MassTable", {0, 0});
    cause = "type 1 has no masses";
  }
  SECTION("newer format") {
    ForeignFile(path).set("Infall", "FormatVersion", {2});
    cause = "format version 2";
  }
  CHECK_THAT(refusal(path), ContainsSubstring(cause));
}

}  // namespace
}  // namespace infall::test
