#include <infall/snapshot.hpp>

#include "io/foreign_file.hpp"
#include "io/read.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;

Snapshot open_system() {
  return {.particles = {.positions = {{-3, 0, 0}, {1, 2, 0}, {0, 0, 1}},
                        .masses = {1, 2, 3},
                        .velocities = {{8, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        .types = {0, 3, 9}},
          .gravitational_constant = 1,
          .external_fields = {{.mass = 1}}};
}

Snapshot box_over_h() {
  return {
      .particles = {.positions = {{1, 2, 3}}, .masses = {1}, .velocities = {{8, 0, 0}}, .ids = {5}},
      .time = 0.25,
      .gravitational_constant = 43,
      .box = Vector3{10, 10, 10},
      .cosmological = true,
      .cosmology = Cosmology{0.3, 0.7, 0, 100},
      .little_h = 0.5,
      .units = UnitSystem{3e24, 2e43, 1e5}};
}

void check_header_has(ForeignFile const& file, std::vector<char const*> const& names) {
  for (char const* name : names) {
    CAPTURE(name);
    CHECK(file.has("Header", name));
  }
}

TEST_CASE("A start for SWIFT has all that its reader requires") {
  ScratchFolder const folder;
  std::vector<std::string> const lost =
      save(folder.path("a.hdf5"), open_system(), {.format = "swift"});
  CHECK_THAT(lost.at(0), ContainsSubstring("moved by 8"));
  {
    ForeignFile const file(folder.path("a.hdf5"));
    check_header_has(file, {"Flag_Entropy_ICs", "NumPart_Total_HighWord"});
    CHECK(file.attribute("Header", "BoxSize", 1) == Reals{16});
    CHECK(file.attribute("Header", "NumPart_Total", 6) == Reals{1, 2, 0, 0, 0, 0});
    CHECK(file.dataset("PartType0/Coordinates", 3) == Reals{5, 8, 8});
    CHECK(file.dataset("PartType0/InternalEnergy", 1) == Reals{0});
    CHECK(file.dataset("PartType0/SmoothingLength", 1).front() > 0);
    CHECK(file.dataset("PartType1/ParticleIDs", 2) == Reals{2, 3});
    CHECK(file.has("Units", "Unit current in cgs (U_I)"));
    CHECK(file.has("Units", "Unit temperature in cgs (U_T)"));
    double const length = file.attribute("Units", "Unit length in cgs (U_L)", 1).front();
    double const mass = file.attribute("Units", "Unit mass in cgs (U_M)", 1).front();
    double const time = file.attribute("Units", "Unit time in cgs (U_t)", 1).front();
    CHECK_THAT(6.6743e-8 * mass * time * time / (length * length * length), WithinRel(1, 1e-12));
  }
  Snapshot const read = load(folder.path("a.hdf5"));
  CHECK(read.periodic == false);
  CHECK(read.gravitational_constant == 1);
  CHECK(read.external_fields.at(0).centre == Vector3{8, 8, 8});
}

TEST_CASE("A cosmological start for SWIFT has peculiar velocities and units without h") {
  ScratchFolder const folder;
  Snapshot written = box_over_h();
  CHECK(save(folder.path("a.hdf5"), written, {.format = "swift"}).empty());
  {
    ForeignFile const file(folder.path("a.hdf5"));
    CHECK(file.dataset("PartType1/Velocities", 3) == Reals{8, 0, 0});
    CHECK(file.attribute("Units", "Unit length in cgs (U_L)", 1) == Reals{6e24});
    CHECK(file.attribute("Units", "Unit mass in cgs (U_M)", 1) == Reals{4e43});
    CHECK(file.attribute("Header", "Redshift", 1) == Reals{3});
  }
  Snapshot const read = load(folder.path("a.hdf5"));
  CHECK(read.time == 0.25);
  CHECK(read.particles.positions == written.particles.positions);
  CHECK(read.particles.velocities == written.particles.velocities);
  CHECK(read.cosmology.value().hubble_constant == 100);
  CHECK(read.units.value().length_in_cm == 3e24);

  // SWIFT would take GADGET's velocities for peculiar ones, so it must not be able to read these.
  save(folder.path("b.hdf5"), written);
  CHECK_FALSE(ForeignFile(folder.path("b.hdf5")).has("Units", "Unit length in cgs (U_L)"));
  written.units.reset();
  CHECK_THROWS_WITH(save(folder.path("c.hdf5"), written, {.format = "swift"}),
                    ContainsSubstring("--units"));
}

TEST_CASE("A start for AREPO or GADGET-4 has all that their readers require") {
  ScratchFolder const folder;
  auto const [is_open, format] =
      GENERATE(table<bool, char const*>({{true, "arepo"}, {false, "arepo"}, {false, "hdf5"}}));
  Snapshot const written = is_open ? open_system() : box_over_h();
  save(folder.path("a.hdf5"), written, {.format = format});
  CHECK(load(folder.path("a.hdf5")).cosmological == written.cosmological);
  CHECK(load(folder.path("a.hdf5")).particles.velocities == written.particles.velocities);
  ForeignFile const file(folder.path("a.hdf5"));
  check_header_has(file, {"NumPart_Total", "NumPart_Total_HighWord", "MassTable", "Time",
                          "Redshift", "NumFilesPerSnapshot", "Omega0", "OmegaLambda", "HubbleParam",
                          "Flag_Sfr", "Flag_Cooling", "Flag_StellarAge", "Flag_Metals",
                          "Flag_Feedback", "Flag_DoublePrecision"});
  CHECK(file.attribute("Header", "BoxSize", 1) == Reals{is_open ? 16.0 : 10.0});
  CHECK(file.attribute("Header", "NumPart_ThisFile", 6) ==
        (is_open ? Reals{1, 0, 0, 1, 0, 1} : Reals{0, 1, 0, 0, 0, 0}));
}

TEST_CASE("A start for AREPO gives one side of an oblong box, and Infall still reads all three") {
  ScratchFolder const folder;
  Snapshot written = box_over_h();
  written.box = {10, 20, 5};
  save(folder.path("a.hdf5"), written, {.format = "arepo"});
  CHECK(load(folder.path("a.hdf5")).box == written.box);
  CHECK(ForeignFile(folder.path("a.hdf5")).attribute("Header", "BoxSize", 1) == Reals{20});
}

}  // namespace
}  // namespace infall::test
