#include <cstdint>

#include "io/foreign_file.hpp"
#include "io/hdf5/object.hpp"
#include "io/refusal.hpp"
#include "io/write.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;
using Vectors = std::vector<Vector3>;

/// Two particles of type 1 in loose types, as a short script writes them.
void write_by_hand(std::string const& path, double first_id = 5) {
  ForeignFile const file(path);
  file.set("Header", "NumPart_ThisFile", {0, 2}, H5T_STD_I64LE);
  file.set("Header", "MassTable", {0, 0.5}, H5T_IEEE_F32LE);
  file.add("PartType1", "Coordinates", {2, 3}, {1, 2, 3, 4, 5, 6});
  file.add("PartType1", "ParticleIDs", {2}, {first_id, first_id + 1}, H5T_STD_I32LE);
}

Snapshot shuffled_types(std::size_t count) {
  Snapshot snapshot{.time = -1.0 / 3,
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
  Snapshot const written = shuffled_types(GENERATE(0, 1, 170001));
  io::write_snapshot({folder.path("a")}, written);
  Snapshot const read = io::read_snapshot(folder.path("a"));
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
  Snapshot const plain = io::read_snapshot(path);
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

TEST_CASE("Text is read however another program has stored it") {
  ScratchFolder const folder;
  io::h5::Handle const file = io::h5::create_file(folder.path("a"));
  io::h5::Handle const group = io::h5::create_group(file, "Infall");
  auto const read_back = [&](char const* name, std::size_t size, void const* stored) {
    io::h5::Handle const ascii(H5Tcopy(H5T_C_S1));
    H5Tset_size(ascii.id(), size);
    io::h5::write_attribute(group, name, ascii.id(), {}, stored);
    return io::h5::read_text(file, "Infall", name).value_or("");
  };
  char const* const letters = "plummer";
  CHECK(read_back("variable", H5T_VARIABLE, static_cast<void const*>(&letters)) == letters);
  CHECK(read_back("full", 7, letters) == letters);
  CHECK(read_back("ended", 8, letters) == letters);
  CHECK(read_back("padded", 9, "plummer  ") == letters);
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

TEST_CASE("A cut-out may count types that it has left out, but a piece may not") {
  ScratchFolder const folder;
  std::string const path = folder.path("a.0.hdf5");
  write_by_hand(path);
  ForeignFile(path).set("Header", "NumPart_ThisFile", {4, 2});
  Snapshot const snapshot = io::read_snapshot(path);
  CHECK(snapshot.total == 2);
  CHECK_THAT(snapshot.notes.at(0), ContainsSubstring("type 0, but the file holds none"));
  ForeignFile(path).set("Header", "NumFilesPerSnapshot", {2});
  CHECK_THAT(refusal(path), ContainsSubstring("PartType0/Coordinates is missing"));
}

TEST_CASE("Virtual datasets are read if all their parts are there") {
  ScratchFolder const folder;
  write_by_hand(folder.path("snap.0.hdf5"));
  write_by_hand(folder.path("snap.1.hdf5"));
  auto const write_whole = [&](std::string const& name, hsize_t gap) {
    ForeignFile const file(folder.path(name));
    file.set("Header", "MassTable", {0, 0.5});
    file.add_virtual("PartType1", "Coordinates", {"snap.0.hdf5", "snap.1.hdf5"}, gap);
    return folder.path(name);
  };
  std::string const path = write_whole("snap.hdf5", 0);
  CHECK(io::read_snapshot(path).particles.positions ==
        Vectors{{1, 2, 3}, {4, 5, 6}, {1, 2, 3}, {4, 5, 6}});
  CHECK_THAT(refusal(write_whole("gap.hdf5", 1)), ContainsSubstring("only some of its rows"));
  std::filesystem::resize_file(folder.path("snap.1.hdf5"), 1000);
  CHECK_THAT(refusal(path), ContainsSubstring("snap.1.hdf5, which is missing or damaged"));
  std::filesystem::remove(folder.path("snap.0.hdf5"));
  CHECK_THAT(refusal(path), ContainsSubstring("snap.0.hdf5, which is missing or damaged"));
}

TEST_CASE("A file with no header, other names and ids of any type is read") {
  ScratchFolder const folder;
  auto const [first_id, stored] = GENERATE(table<double, hid_t>(
      {{7, H5T_IEEE_F64LE}, {7, H5T_STD_I16BE}, {-1, H5T_STD_I32LE}, {0.5, H5T_IEEE_F32LE}}));
  {
    ForeignFile const file(folder.path("a"));
    file.add("PartType2", "Coordinates", {6}, {1, 2, 3, 4, 5, 6}, H5T_STD_I32LE);
    file.add("PartType2", "Velocity", {2, 3}, {0, 0, 1, 0, 0, 2});
    file.add("PartType2", "Mass", {2, 1}, {3, 4});
    file.add("PartType2", "ParticleIDs", {2}, {first_id, 9}, stored);
  }
  Particles const particles = io::read_snapshot(folder.path("a")).particles;
  CHECK(particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}});
  CHECK(particles.velocities == Vectors{{0, 0, 1}, {0, 0, 2}});
  CHECK(particles.masses == Reals{3, 4});
  CHECK(particles.type(0) == 2);
  CHECK(particles.id(1) == (first_id == 7 ? 9 : 1));
}

TEST_CASE("Each code's cosmological snapshot gives a, the cosmology and peculiar velocities") {
  ScratchFolder const folder;
  std::string const path = folder.path("a");
  write_by_hand(path);
  double speed = 4;
  {
    ForeignFile const file(path);
    file.add("PartType1", "Velocities", {2, 3}, {8, 0, 0, 0, 0, 0});
    file.set("Header", "Time", {0.25});
    file.set("Header", "Redshift", {3});
    auto const state = [&](char const* group, std::vector<char const*> const& names) {
      Reals const values{0.3, 0.7, 0.5, 3.0856776e24, 2e43, 1e5};
      for (std::size_t k = 0; k < names.size(); ++k) file.set(group, names[k], {values[k]});
    };
    SECTION("GADGET and AREPO") {
      state(GENERATE("Header", "Parameters"),
            {"Omega0", "OmegaLambda", "HubbleParam", "UnitLength_in_cm", "UnitMass_in_g",
             "UnitVelocity_in_cm_per_s"});
    }
    SECTION("GIZMO") {
      state("Header", {"Omega_Matter", "Omega_Lambda", "HubbleParam", "UnitLength_In_CGS",
                       "UnitMass_In_CGS", "UnitVelocity_In_CGS"});
      file.set("Header", "UnitLength_In_CGS", {2 * 3.0856776e24});
      file.set("Header", "UnitMass_In_CGS", {4e43});
      file.set("Header", "ComovingIntegrationOn", {1});
    }
    SECTION("SWIFT") {
      state("Cosmology", {"Omega_m", "Omega_lambda", "h"});
      file.set("Header", "Time", {0.002});
      file.set("Cosmology", "Cosmological run", {1});
      file.set("Cosmology", "Scale-factor", {0.25});
      file.set("Units", "Unit length in cgs (U_L)", {2 * 3.0856776e24});
      file.set("Units", "Unit mass in cgs (U_M)", {4e43});
      file.set("Units", "Unit time in cgs (U_t)", {2 * 3.0856776e19});
      speed = 8;
    }
  }
  Snapshot const first = io::read_snapshot(path);
  io::write_snapshot({folder.path("b")}, first);
  CHECK(ForeignFile(folder.path("b")).dataset("PartType1/Velocities", 6).front() == 2 * speed);
  for (Snapshot const& snapshot : {first, io::read_snapshot(folder.path("b"))}) {
    CHECK(snapshot.cosmological);
    CHECK(snapshot.time == 0.25);
    CHECK(snapshot.particles.velocities.front() == Vector3{speed, 0, 0});
    CHECK(snapshot.little_h == 0.5);
    CHECK(snapshot.cosmology.value().omega_matter == 0.3);
    CHECK(snapshot.cosmology.value().omega_lambda == 0.7);
    CHECK_THAT(snapshot.cosmology.value().hubble_constant, WithinRel(100, 1e-7));
    CHECK(snapshot.units.value().mass_in_g == 2e43);
  }
}

TEST_CASE("A redshift alone does not make a snapshot cosmological") {
  ScratchFolder const folder;
  std::string const path = folder.path("a");
  write_by_hand(path);
  ForeignFile(path).set("Header", "Time", {0.25});
  ForeignFile(path).set("Header", "Redshift", {1});
  CHECK_FALSE(io::read_snapshot(path).cosmological);
  ForeignFile(path).set("Header", "Redshift", {3});
  ForeignFile(path).set("Parameters", "ComovingIntegrationOn", {0});
  CHECK_FALSE(io::read_snapshot(path).cosmological);
}

TEST_CASE("Extra fields keep their values and kinds of number, and forces are left behind") {
  ScratchFolder const folder;
  std::string const path = folder.path("a");
  write_by_hand(path);
  ForeignFile(path).add("PartType1", "Metals", {2, 2}, {1, 2, 3, 4}, H5T_IEEE_F64BE);
  ForeignFile(path).add("PartType1", "Host <&>", {2}, {-1, 0x1p60}, H5T_STD_I64LE);
  ForeignFile(path).add("PartType1", "Potential", {2}, {-1, -2});
  Snapshot const snapshot = io::read_snapshot(path);
  CHECK(snapshot.skipped == std::vector<std::string>{"Potential"});
  CHECK(snapshot.fields.at(0).kind == NumberKind::int64);
  io::write_snapshot({folder.path("b&c.hdf5")}, snapshot);
  ForeignFile const file(folder.path("b&c.hdf5"));
  CHECK(file.dataset("PartType1/Metals", 4) == Reals{1, 2, 3, 4});
  CHECK(file.dataset("PartType1/Host <&>", 2) == Reals{-1, 0x1p60});
  CHECK_THAT(contents(folder.path("b&c.xdmf")),
             ContainsSubstring(">b&#38;c.hdf5:/PartType1/Host &#60;&#38;&#62;<"));
}

TEST_CASE("miluphpc's files are read in any dimension, and need masses") {
  ScratchFolder const folder;
  std::string const path = folder.path("ts000001.h5");
  ForeignFile(path).add("/", "x", {3, 2}, {1, 2, 3, 4, 5, 6});
  ForeignFile(path).add("/", "v", {3, 2}, {0, 1, 0, 2, 0, 3}, H5T_IEEE_F64LE);
  ForeignFile(path).add("/", "time", {1}, {2.5});
  CHECK_THAT(refusal(path), ContainsSubstring("--mass"));
  CHECK(io::read_snapshot(path, "", {}, {.mass = 2}).particles.masses == Reals{2, 2, 2});

  ForeignFile(path).add("/", "m", {3}, {7, 8, 9});
  ForeignFile(path).add("/", "rho", {3}, {4, 5, 6});
  Snapshot const snapshot = io::read_snapshot(path);
  CHECK(snapshot.format == "miluphpc");
  CHECK(snapshot.time == 2.5);
  CHECK(snapshot.particles.positions == Vectors{{1, 2, 0}, {3, 4, 0}, {5, 6, 0}});
  CHECK(snapshot.particles.velocities == Vectors{{0, 1, 0}, {0, 2, 0}, {0, 3, 0}});
  CHECK(snapshot.particles.masses == Reals{7, 8, 9});
  CHECK(snapshot.particles.type(2) == 0);
  CHECK(snapshot.fields.at(0).name == "Density");
  CHECK(snapshot.fields.at(0).real(2) == 6);
}

TEST_CASE("A snapshot that version 0.1.0 wrote opens whole") {
  // From `forces -G 2 --kernel plummer --pair-softening mean`, of the rows checked below.
  Snapshot const snapshot = io::read_snapshot(INFALL_FIXTURES "/version-0.1.0.hdf5");
  CHECK(snapshot.notes.empty());
  CHECK(snapshot.time == 0.25);
  CHECK(snapshot.gravitational_constant == 2);
  CHECK(snapshot.kernel == Kernel::plummer);
  CHECK(snapshot.pair_softening == PairSoftening::mean);
  CHECK_FALSE((snapshot.cosmological || snapshot.box || snapshot.units));
  Particles const& particles = snapshot.particles;
  CHECK(particles.positions == Vectors{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {-1, -2, -3}});
  CHECK(particles.velocities == Vectors{{1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {4, 4, 4}});
  CHECK(particles.masses == Reals{1, 2, 3, 4});
  CHECK(particles.softenings == Reals{0.5, 0.25, 0.5, 0.125});
  CHECK(particles.types == std::vector<std::uint8_t>{4, 1, 4, 0});
  CHECK(particles.ids == std::vector<std::uint64_t>{9007199254740993, 3, 2, 1});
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
  SECTION("missing positions") {
    ForeignFile(path).add("PartType0", "Masses", {4}, {1, 1, 1, 1});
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
  SECTION("velocities under another name") {
    ForeignFile(path).add("PartType1", "Vel", {2, 3}, {1, 2, 3, 4, 5, 6});
    cause = "PartType1/Vel may hold the velocities";
  }
  SECTION("newer format") {
    ForeignFile(path).set("Infall", "FormatVersion", {3});
    cause = "format version 3";
  }
  CHECK_THAT(refusal(path), ContainsSubstring(cause));
}

}  // namespace
}  // namespace infall::test
