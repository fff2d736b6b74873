#include <infall/snapshot.hpp>

#include "io/external_text.hpp"
#include "io/foreign_file.hpp"
#include "io/refusal.hpp"
#include "io/write.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;
using Limits = std::map<int, double>;

constexpr double megaparsec = 3.08567758149e24;

/// A particle each of types 1 and 4 in a box of side 100, to which a test adds a code's attributes.
class CodeFile {
 public:
  explicit CodeFile(double time = 0, double redshift = 0) {
    set("Header", {{"Time", time}, {"Redshift", redshift}, {"BoxSize", 100}});
    for (char const* group : {"PartType1", "PartType4"}) {
      file().add(group, "Coordinates", {1, 3}, {1, 2, 3});
      file().add(group, "Velocities", {1, 3}, {8, 0, 0});
      file().add(group, "Masses", {1}, {1});
    }
  }

  [[nodiscard]] ForeignFile file() const { return ForeignFile(folder_.path("a")); }
  [[nodiscard]] Snapshot read() const { return io::read_snapshot(folder_.path("a")); }

  void set(char const* group, std::vector<std::pair<char const*, double>> const& values) const {
    for (auto const& [name, value] : values) file().set(group, name, {value});
  }

  /// With 1e10 solar masses and km/s.
  void set_swift_units(char const* group, double length) const {
    set(group, {{"Unit length in cgs (U_L)", length},
                {"Unit mass in cgs (U_M)", 1.98841e43},
                {"Unit time in cgs (U_t)", length / 1e5}});
  }

  void set_classes(std::string const& word) const {
    for (auto const& [name, value] :
         std::vector<std::pair<std::string, double>>{{"Comoving" + word + "0", 0.5},
                                                     {"MaxPhys" + word + "0", 1},
                                                     {"Comoving" + word + "1", 2},
                                                     {"MaxPhys" + word + "1", 0.25},
                                                     {word + "OfPartType1", 0},
                                                     {word + "OfPartType4", 1},
                                                     {word + "OfPartType5", 1}}) {
      file().set("Parameters", ("Softening" + name).c_str(), {value});
    }
  }

 private:
  ScratchFolder folder_;
};

TEST_CASE("SWIFT's starts hold peculiar velocities, in units without h") {
  CodeFile const start(GENERATE(0.25, 0.0), 3);
  start.set_swift_units("Units", megaparsec);
  SECTION("monofonIC's states no cosmology, so its units give no H0 until h is known") {
    Snapshot snapshot = start.read();
    CHECK(snapshot.units_without_h);
    snapshot.cosmology = {.omega_matter = 0.3};
    io::derive_hubble_constant(snapshot);
    CHECK(snapshot.cosmology->hubble_constant == 0);
    io::state_little_h(snapshot, 0.7);
    io::derive_hubble_constant(snapshot);
    CHECK_THAT(snapshot.cosmology->hubble_constant, WithinRel(70, 1e-9));
  }
  SECTION("MUSIC's has the redshift for its scale factor") {
    start.set("Header",
              {{"Scale-factor", 3}, {"Omega0", 0.3}, {"OmegaLambda", 0.7}, {"HubbleParam", 0.7}});
    CHECK_THAT(start.read().cosmology.value().hubble_constant, WithinRel(70, 1e-9));
  }
  Snapshot const snapshot = start.read();
  CHECK(snapshot.cosmological);
  CHECK(snapshot.time == 0.25);
  CHECK(snapshot.particles.velocities.front() == Vector3{8, 0, 0});
  CHECK_THAT(snapshot.gravitational_constant.value(), WithinRel(43.00918, 1e-6));
}

TEST_CASE("A file that is only said to be cosmological keeps its code's velocities") {
  CodeFile const start(0.25);
  bool const is_swifts = GENERATE(false, true);
  if (is_swifts) start.set_swift_units("Units", megaparsec);
  Snapshot snapshot = start.read();
  REQUIRE_FALSE(snapshot.cosmological);
  io::set_cosmological(snapshot, true);
  CHECK(snapshot.particles.velocities.front()[0] == (is_swifts ? 8 : 4));
}

TEST_CASE("monofonIC's starts for GADGET and AREPO are in Mpc/h") {
  CodeFile const start(0.25, 3);
  start.set("Header", {{"Omega0", 0.3}, {"OmegaLambda", 0.7}, {"HubbleParam", 0.7}});
  CHECK_FALSE(start.read().units);
  if (GENERATE(false, true)) {
    start.file().set_text("ICs_parameters", "Code", "MUSIC2 - monofonIC");
  } else {
    start.set("Header", {{"suggested_pmgrid", 64}});
  }
  CHECK_THAT(start.read().cosmology.value().hubble_constant, WithinRel(100, 1e-9));
  CHECK(start.read().particles.velocities.front()[0] == 4);
}

TEST_CASE("SWIFT's G, H0 and softenings are brought from its internal units into the snapshot's") {
  CodeFile const snap(1e-4, 3);
  snap.set_swift_units("Units", megaparsec / 1000);
  snap.set_swift_units("InternalCodeUnits", megaparsec);
  snap.file().set("PhysicalConstants", "unused", {0});
  snap.set("PhysicalConstants/InternalUnits", {{"newton_G", 43}});
  snap.set("GravityScheme",
           {{"Comoving DM softening length (Plummer equivalent)  [internal units]", 0.002},
            {"Maximal physical DM softening length (Plummer equivalent) [internal units]", 0.001},
            {"Comoving baryon softening length (Plummer equivalent)  [internal units]", 0.008},
            {"Maximal physical baryon softening length (Plummer equivalent) [internal units]",
             0.00075}});
  snap.set("Cosmology", {{"Cosmological run", 1},
                         {"Scale-factor", 0.25},
                         {"h", 0.7},
                         {"Omega_m", 0.3},
                         {"H0 [internal units]", 70}});
  Snapshot const comoving = snap.read();
  CHECK_THAT(comoving.gravitational_constant.value(), WithinRel(43000, 1e-12));
  CHECK_THAT(comoving.cosmology.value().hubble_constant, WithinRel(0.07, 1e-12));
  CHECK_THAT(comoving.particles.softenings, Catch::Matchers::Approx(Reals{2, 3}));
  CHECK(comoving.max_physical_softening.size() == 2);
  CHECK_THAT(comoving.max_physical_softening.at(4), WithinRel(0.75, 1e-12));

  snap.set("Cosmology", {{"Cosmological run", 0}, {"w_0", 0}});
  snap.file().add("PartType1", "Softenings", {1}, {0.5});
  Snapshot const still = snap.read();
  CHECK_THAT(still.particles.softenings, Catch::Matchers::Approx(Reals{0.5, 0.75}));
  CHECK(still.max_physical_softening.empty());
  CHECK(still.unsupported_physics.empty());
}

TEST_CASE("GIZMO's units have been divided by h, and its softenings are the kernel's extent") {
  CodeFile const snap(0.25, 3);
  snap.set("Header", {{"ComovingIntegrationOn", 1},
                      {"Omega_Matter", 0.3},
                      {"HubbleParam", 0.7},
                      {"UnitLength_In_CGS", megaparsec / 1000 / 0.7},
                      {"UnitMass_In_CGS", 1.989e43 / 0.7},
                      {"UnitVelocity_In_CGS", 1e5},
                      {"Gravitational_Constant_In_Code_Inits", 43007}});
  snap.file().set("Header", "Fixed_ForceSoftening_Keplerian_Kernel_Extent", {1, 8.4, 1, 1, 4.2, 1});
  Snapshot const snapshot = snap.read();
  CHECK(snapshot.gravitational_constant == 43007);
  CHECK_THAT(snapshot.cosmology.value().hubble_constant, WithinRel(0.1, 1e-9));
  CHECK_THAT(snapshot.particles.softenings, Catch::Matchers::Approx(Reals{3, 1.5}));

  snap.set("Header", {{"Kernel_Function_ID", 6}});
  snap.file().add("PartType4", "Softening_KernelRadius", {1}, {6});
  CHECK_THAT(snap.read().particles.softenings, Catch::Matchers::Approx(Reals{2.8, 2}));
}

TEST_CASE("GADGET-4's and AREPO's softening classes are read, within their physical limits") {
  CodeFile const snap(0.25, 3);
  snap.set_classes(GENERATE("Class", "Type"));
  CHECK(snap.read().particles.softenings == Reals{0.5, 1});
  CHECK(snap.read().max_physical_softening == Limits{{1, 1}, {4, 0.25}});
  snap.set("Parameters", {{"ComovingIntegrationOn", 0}});
  CHECK(snap.read().particles.softenings == Reals{0.5, 2});
  CHECK(snap.read().max_physical_softening.empty());
  // Type 4 has type 1's mass, and so takes its class.
  snap.set("Config", {{"INDIVIDUAL_GRAVITY_SOFTENING", 16 + 32}});
  CHECK(snap.read().particles.softenings == Reals{0.5, 0.5});
}

TEST_CASE("AREPO's dataset of softenings holds the spline's extent") {
  CodeFile const snap;
  snap.set_classes("Type");
  snap.file().add("PartType1", "Softenings", {1}, {7});
  CHECK_THAT(snap.read().particles.softenings, Catch::Matchers::Approx(Reals{2.5, 2}));
}

TEST_CASE("A box is periodic or open only where the file says so") {
  CodeFile const snap;
  CHECK_FALSE(snap.read().periodic.has_value());
  bool const is_periodic = GENERATE(false, true);
  Vector3 box{100, 100, 100};
  SECTION("SWIFT") {
    snap.file().set_text("Parameters", "InitialConditions:periodic", is_periodic ? "1" : "0");
  }
  SECTION("AREPO") {
    snap.set("Parameters", {{"PeriodicBoundariesOn", is_periodic ? 1 : 0}});
    snap.set("Config", {{"LONG_Y", 2}});
    box[1] = 200;
  }
  SECTION("GADGET-4") {
    snap.set_classes("Class");
    snap.file().set_text("Config", is_periodic ? "PERIODIC" : "SELFGRAVITY", "");
    snap.set("Config", {{"LONG_Z_BITS", 2}});
    box[2] = 25;
  }
  CHECK(snap.read().periodic == is_periodic);
  CHECK(snap.read().box == box);
}

TEST_CASE("SWIFT's dark energy is read, and outlasts a conversion") {
  CodeFile const snap;
  snap.set("Cosmology", {{"Cosmological run", 1},
                         {"Scale-factor", 0.25},
                         {"Omega_m", 0.3},
                         {"Omega_lambda", 0.7},
                         {"w_0", -0.7},
                         {"w_a", 0.1}});
  ScratchFolder const folder;
  auto const format = GENERATE(io::OutputFormat::hdf5, io::OutputFormat::swift);
  io::write_snapshot({folder.path("a.hdf5"), format}, snap.read());
  Snapshot const again = io::read_snapshot(folder.path("a.hdf5"));
  CHECK(again.unsupported_physics.empty());
  CHECK(again.cosmology.value().w0 == -0.7);
  CHECK(again.cosmology.value().wa == 0.1);
}

TEST_CASE("Physics that Infall lacks is named, and no conversion hides it") {
  auto const [group, name, value, physics] =
      GENERATE(table<char const*, char const*, double, char const*>({
          {"Cosmology", "w_0", -0.7, "w0 = -0.7"},
          {"Cosmology", "w_a", 0.1, "wa = 0.1"},
          {"Cosmology", "Omega_nu_0", 0.0014, "massive neutrinos"},
          {"Header", "DarkEnergyConstantW", -0.9, "w0 = -0.9"},
          {"Header", "DM_InteractionCrossSection", 1, "self-interacting"},
          {"Header", "DM_ScalarBeta", 1, "modified gravity"},
          {"Header", "Dimension", 2, "three dimensions"},
          {"Policy", "external gravity", 1, "external potential"},
          {"Config", "STATICNFW", 0, "external potential"},
          {"Config", "GRAVITY_TALLBOX", 2, "only two axes"},
      }));
  CodeFile const snap;
  snap.set("Cosmology", {{"Cosmological run", 1},
                         {"Scale-factor", 0.25},
                         {"w_0", -1},
                         {"w_a", 0},
                         {"Omega_nu_0", 0}});
  CHECK(snap.read().unsupported_physics.empty());
  snap.set(group, {{name, value}});
  Snapshot const snapshot = snap.read();
  CHECK_THAT(snapshot.unsupported_physics, ContainsSubstring(physics));

  ScratchFolder const folder;
  save(folder.path("b.hdf5"), snapshot);
  CHECK(load(folder.path("b.hdf5")).unsupported_physics == snapshot.unsupported_physics);
  CHECK_THROWS_WITH(save(folder.path("b.gadget"), snapshot), ContainsSubstring(physics));
  CHECK_THAT(save(folder.path("b.csv"), snapshot).at(0), ContainsSubstring(physics));
}

TEST_CASE("Our snapshots keep their boundaries, softening limits and external fields") {
  ScratchFolder const folder;
  Snapshot const written{
      .particles = {.positions = {{1, 2, 3}, {4, 5, 6}}, .masses = {1, 1}, .types = {1, 4}},
      .kernel = Kernel::spline,
      .box = Vector3{9, 9, 9},
      .periodic = GENERATE(std::optional<bool>(), std::optional(false), std::optional(true)),
      .max_physical_softening = {{1, 0.1}, {4, 1.0 / 3}},
      .physical_softening_from = 0.25,
      .external_fields = {
          {.profile = Profile::nfw, .centre = {0, 0, 1.0 / 3}, .mass = 2, .scale = 1},
          {.profile = Profile::uniform, .acceleration = {0, 0, -1}}}};
  save(folder.path("a.hdf5"), written);
  Snapshot const read = load(folder.path("a.hdf5"));
  CHECK(read.periodic == written.periodic);
  CHECK(read.max_physical_softening == written.max_physical_softening);
  CHECK(read.physical_softening_from == 0.25);
  REQUIRE(read.external_fields.size() == 2);
  CHECK(read.external_fields[0].centre == Vector3{0, 0, 1.0 / 3});
  CHECK(read.external_fields[1].acceleration == Vector3{0, 0, -1});
  CHECK_THAT(save(folder.path("a.tipsy"), written).at(0), ContainsSubstring("the external fields"));
}

TEST_CASE("A snapshot of version 0.1.0 has its physics in its recorded settings") {
  CodeFile const snap;
  snap.set("Infall", {{"FormatVersion", 1}});
  CHECK_FALSE(snap.read().periodic.has_value());
  snap.file().set_text("Infall/Settings", "box", "100");
  snap.file().set_text("Infall/Settings", "physical-softening", "3");
  std::string const fields =
      "plummer,mass=1,scale=3,centre=0:0:0;uniform,acceleration=0:0:-1,centre=0:0:0";
  snap.file().set_text("Infall/Settings", "external", fields);
  Snapshot const snapshot = snap.read();
  CHECK(snapshot.periodic == true);
  CHECK(snapshot.physical_softening_from == 0.25);
  CHECK(io::text_of(snapshot.external_fields) == fields);
}

}  // namespace
}  // namespace infall::test
