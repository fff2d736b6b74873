#include "io/refusal.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

struct Sums {
  char const* file;
  std::size_t count;
  double mass;
  double kinetic_energy;
};

TEST_CASE("Other codes' files give their known counts and sums", "[data]") {
  auto const known = GENERATE(values<Sums>({
      {"tipsy/king_soft.bin", 36000, 25.05406388, 32.65580441},
      {"tipsy/lambs_30K.std", 30000, 0.2997927913, 0.01237321421},
      {"tipsy/cube300.tbin", 110592, 0.3000029242, 0.0295183384},
      {"tipsy/model3_child_compact.tipsy", 22000, 97.27809019, 411.7327192},
      {"gadget/galaxy_littleendian.dat", 60000, 46.50394229, 420817.0329},
      {"gadget/gassphere_bigendian.dat", 1472, 1.000000019, 0},
      {"gadget/lcdm_gas_littleendian.dat", 65536, 1040812.372, 1.12862408e11},
      {"gadget/tiny_lcdm_data_littleendian.dat", 64, 1016.418332, 98400716.75},
      {"gadget/test_g2_snap.0", 8192, 200.0108394, 455975.0198},
      {"hdf5/swift_glassCube_16.hdf5", 4096, 1, 1.047731719e-10},
      {"text/nbabel_input128", 128, 1, 0.25},
      {"text/ph4_plummer1k.in", 1024, 1, 0.25},
      {"text/bodies_2d.csv", 3, 3, 0.025},
  }));
  CAPTURE(known.file);
  Snapshot snapshot = io::read_snapshot(data_file(known.file));
  io::set_cosmological(snapshot, false);
  Particles const& particles = snapshot.particles;
  double mass = 0;
  double kinetic_energy = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    mass += particles.masses[row];
    for (double const v : particles.velocities[row]) {
      kinetic_energy += particles.masses[row] * v * v / 2;
    }
  }
  CHECK(particles.size() == known.count);
  CHECK_THAT(mass, WithinRel(known.mass, 2e-9));
  CHECK_THAT(kinetic_energy, WithinRel(known.kinetic_energy, 2e-9));
}

TEST_CASE("Files in other codes' layouts give their known sums and times", "[data]") {
  auto const [known, time] = GENERATE(table<Sums, double>({
      {{"cases/g4_header_format1", 600, 1, 6410.7265}, 0},
      {{"cases/gadget_extra_header", 600, 1, 6410.7265}, 0},
      {{"cases/gaia.csv", 200, 97.49584, 6.697383}, 0},
      {{"cases/mcluster_sse.txt", 200, 97.49584, 6.697383}, 0},
      {{"cases/fdps_t2.5.dat", 200, 97.49584, 6.697383}, 2.5},
      {{"cases/agama_raga.txt", 200, 97.49584, 6.697383}, 2.5},
      {{"cases/petar_input", 200, 97.49584, 6.697383}, 5},
  }));
  CAPTURE(known.file);
  Snapshot const snapshot = io::read_snapshot(data_file(known.file));
  Particles const& particles = snapshot.particles;
  double mass = 0;
  double kinetic_energy = 0;
  for (std::size_t row = 0; row < particles.size(); ++row) {
    mass += particles.masses[row];
    for (double const v : particles.velocities.at(row))
      kinetic_energy += particles.masses[row] * v * v / 2;
  }
  CHECK(snapshot.time == time);
  CHECK(particles.size() == known.count);
  CHECK_THAT(mass, WithinRel(known.mass, 1e-6));
  CHECK_THAT(kinetic_energy, WithinRel(known.kinetic_energy, 1e-6));
}

TEST_CASE("One plane wave is the same in each code's conventions", "[data]") {
  // The first particle's displacement over the box, and its velocity over H0 times the box.
  auto const scaled = [](char const* file) {
    Snapshot snapshot = io::read_snapshot(data_file(file));
    REQUIRE(snapshot.cosmological);
    if (!snapshot.cosmology) {
      snapshot.cosmology = {.omega_matter = 0.3, .omega_lambda = 0.7};
      io::state_little_h(snapshot, 0.7);
      io::derive_hubble_constant(snapshot);
    }
    double const side = snapshot.box.value()[0];
    double const rate = snapshot.cosmology.value().hubble_constant;
    return std::vector{snapshot.time, snapshot.particles.positions[0][0] / side,
                       snapshot.particles.velocities[0][0] / (rate * side),
                       snapshot.gravitational_constant.value() * snapshot.particles.masses[0] /
                           (rate * rate * side * side * side)};
  };
  auto const file = GENERATE("cases/wave_swift_ic.hdf5", "cases/wave_swift_kpc_out.hdf5",
                             "cases/wave_gizmo.hdf5");
  CAPTURE(file);
  CHECK_THAT(scaled(file),
             Catch::Matchers::Approx(scaled("cases/wave_gadget4.hdf5")).epsilon(1e-5));
}

TEST_CASE("A released run's snapshot gives its external field", "[data]") {
  Snapshot const snapshot =
      io::read_snapshot(data_file("released/ec8df96/leapfrog/snapshot_0001.hdf5"));
  REQUIRE(snapshot.external_fields.size() == 1);
  CHECK(snapshot.external_fields[0].profile == Profile::plummer);
  CHECK(snapshot.external_fields[0].scale == 3);
  CHECK(io::read_snapshot(data_file("box/start32.hdf5")).periodic == true);
}

TEST_CASE("Real headers with wrong totals get a warning", "[data]") {
  auto const file = GENERATE("gadget/tiny_lcdm_data_littleendian.dat", "gadget/test_g2_snap.0");
  auto const notes = io::read_snapshot(data_file(file)).notes;
  REQUIRE_FALSE(notes.empty());
  CHECK_THAT(notes.back(), ContainsSubstring("the header's total"));
}

TEST_CASE("Real files are refused when a part is missing", "[data]") {
  ScratchFolder folder;
  CHECK_THAT(refusal(folder.write("snap.0", contents(data_file("gadget/test_g2_snap.0")))),
             ContainsSubstring("snap.1"));
  for (auto const* file : {"tipsy/king_soft.bin", "gadget/lcdm_gas_littleendian.dat",
                           "hdf5/swift_glassCube_16.hdf5"}) {
    std::string const whole = contents(data_file(file));
    for (std::size_t const size : {whole.size() / 2, whole.size() - 4}) {
      CAPTURE(file, size);
      CHECK_THAT(refusal(folder.write("cut", whole.substr(0, size))),
                 ContainsSubstring("cut short"));
    }
  }
  CHECK_THAT(refusal(data_file("hdf5/miluphpc_test.h5")), ContainsSubstring("--mass"));
}

TEST_CASE("Real files give their gas's fields, and miluphpc's its particles", "[data]") {
  auto const names = [](std::string const& file) {
    std::string text;
    for (auto const& field : io::read_snapshot(data_file(file)).fields) text += field.name + " ";
    return text;
  };
  CHECK(names("gadget/gassphere_bigendian.dat") == "InternalEnergy ");
  CHECK(names("gadget/test_g2_snap") ==
        "InternalEnergy Density NHP NHEP NHEQ NeutralHydrogenAbundance NHE SmoothingLength "
        "StarFormationRate ");
  CHECK(names("hdf5/swift_glassCube_16.hdf5") ==
        "Density Entropy InternalEnergy Pressure SmoothingLength ");
  auto const gas = io::read_snapshot(data_file("gadget/gassphere_bigendian.dat"));
  CHECK(gas.fields.at(0).real(1471) == 0.05F);
  CHECK(io::read_snapshot(data_file("hdf5/miluphpc_test.h5"), "", {}, {.mass = 1}).total == 100000);
}

TEST_CASE("Look-alike tables are told apart or refused", "[data]") {
  CHECK(io::read_snapshot(data_file("text/nbabel_input128")).columns == "id,m,x,y,z,vx,vy,vz");
  for (auto const* file : {"text/ngc6101_pckms_cluster.dat", "text/ngc6101_kpckms_galaxy.dat"}) {
    auto const snapshot = io::read_snapshot(data_file(file));
    CHECK(snapshot.columns == "m,x,y,z,vx,vy,vz,id");
    CHECK(snapshot.particles.ids.at(2) == 3);
  }
  CHECK_THAT(refusal(data_file("text/nemo_p10.txt")), ContainsSubstring("--columns"));
  CHECK_THAT(refusal(data_file("text/planets_and_moons_elements.csv")),
             ContainsSubstring("--columns"));
}

}  // namespace
}  // namespace infall::test
