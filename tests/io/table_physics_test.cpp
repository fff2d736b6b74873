#include "io/ensemble/systems_file.hpp"
#include "io/refusal.hpp"
#include "io/table/power_table.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace infall::test {
namespace {

using Reals = std::vector<double>;
using Vectors = std::vector<Vector3>;

Snapshot snapshot_of_text(std::string const& text, std::string const& columns = "") {
  ScratchFolder folder;
  return io::read_snapshot(folder.write("table", text), columns);
}

std::string zeros(int count) {
  std::string text;
  while (count-- > 0) text += " 0";
  return text;
}

TEST_CASE("Velocities are found under other codes' names") {
  std::string const text = GENERATE(
      "m x y z xdot ydot zdot\n2 1 0 0 4 5 6\n",
      "mass_msun,x_pc,y_pc,z_pc,vx_kms,vy_kms,vz_km/s\n2,1,0,0,4,5,6\n",
      "source_id,ra,radial_velocity,X,Y,Z,U,V,W,mass\n7,56.7,,1,0,0,4,5,6,2\n",
      "m x y z vx vy vz U V W\n2 1 0 0 4 5 6 7 8 9\n",
      "#x\ty\tz\tvx\tvy\tvz\tparticleMass\tstellarMass\tstellarRadius\n1\t0\t0\t4\t5\t6\t2\t9\t9\n",
      "#Mass_[Msun]\tx_[pc]\t\t\ty_[pc]\t\t\tz_[pc]\t\t\tvx_[km/s]\t\tvy_[km/s]\t\tvz_[km/s]\t\t"
      "Mass(t=0)_[Msun]\tepoch_[Myr]\tZ\n2\t1\t0\t0\t4\t5\t6\t9\t\t3\t0.02\n");
  CAPTURE(text);
  Snapshot const snapshot = snapshot_of_text(text);
  CHECK(snapshot.particles.masses == Reals{2});
  CHECK(snapshot.particles.positions == Vectors{{1, 0, 0}});
  CHECK(snapshot.particles.velocities == Vectors{{4, 5, 6}});
  CHECK(snapshot.time == 0);
}

TEST_CASE("Softenings, and types that are written as reals, are kept") {
  Particles const particles =
      snapshot_of_text("m x y z epsilon type\n1 0 0 0 0.5 1.0\n1 1 0 0 0.25 4.000e+00\n").particles;
  CHECK(particles.softenings == Reals{0.5, 0.25});
  CHECK(particles.types == std::vector<std::uint8_t>{1, 4});
}

TEST_CASE("A table that would lose physics is refused, and --columns then reads it") {
  auto const [text, cause, columns] = GENERATE(table<std::string, std::string, std::string>({
      {"m x y z p q s\n1 0 0 0 4 5 6\n", "'p', 'q', 's' may hold velocities", "m,x,y,z,vx,vy,vz"},
      {"m x y z v_los\n1 0 0 0 4\n", "may hold velocities", "m,x,y,z,_"},
      {"m x y z r_soft\n1 0 0 0 4\n", "'r_soft' may hold softenings", "m,x,y,z,eps"},
      {"# m x [kpc] y [kpc] z [pc]\n1 0 0 0\n", "unlike units", "m,x,y,z"},
      {"m,x_kpc,y_kpc,z_kpc,eps_pc\n1,0,0,0,1\n", "unlike units", "m,x,y,z,eps"},
      {"m,x,y,vx (km/s),vy (m/s)\n1,0,0,0,0\n", "unlike units", "m,x,y,vx,vy"},
      {"m,x,y,z\nkg,km,km,au\n1,0,0,0\n", "unlike units", "m,x,y,z"},
      {"t m x y z\n0 1 0 0 0\n0.5 1 1 0 0\n", "several epochs", "_,m,x,y,z"},
      {"time_s m x y z\n0 1 0 0 0\n60 1 1 0 0\n", "several epochs", "_,m,x,y,z"},
      {"step m x y z\n0 1 0 0 0\n1 1 1 0 0\n", "several epochs", "_,m,x,y,z"},
      {"id m x y z\n1 1 0 0 0\n2 1 1 0 0\n1 1 2 0 0\n", "several epochs", "id,m,x,y,z"},
      {"1 -1 0 0 0 0 -1\n2 1 0 0 0 0 1\n3 0 1 0 0 0 0\n", "look like ids", "m,x,y,z,vx,vy,vz"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(snapshot_of_text(text),
                    ContainsSubstring(cause) && ContainsSubstring("--columns"));
  CHECK(snapshot_of_text(text, columns).total > 0);
}

TEST_CASE("Columns that no run needs, and a few whole masses, are no reason to refuse") {
  CHECK(snapshot_of_text("name m x y z ax ay az phi\nA 1 0 0 0 1 1 1 -1\n").total == 1);
  CHECK(snapshot_of_text("3 1 3 0 0 0 -1\n4 -2 -1 0 0 0 0\n5 1 -1 0 0 0 0\n").particles.masses ==
        Reals{3, 4, 5});
}

TEST_CASE("A spreadsheet's row of totals is not taken for a particle") {
  CHECK_THROWS_WITH(snapshot_of_text("name,m,x,y,z\nA,1,0,0,0\nB,2,1,0,0\nTotal,3,1,0,0\n"),
                    ContainsSubstring("row 3 (line 4) sums up"));
}

TEST_CASE("Epochs that comments tell apart are refused") {
  CHECK_THROWS_WITH(snapshot_of_text("# t = 0\n1 -1 0 -1\n\n# t = 1\n1 -2 0 -1\n"),
                    ContainsSubstring("several epochs: line 4"));
}

TEST_CASE("A table's time is read from where it stands") {
  auto const [head, time] = GENERATE(table<std::string, double>({
      {"2.500000e+00\n2\n", 2.5},
      {"7\n2\n", 0},
      {"2 2.5\n", 2.5},
      {"2.5 2\n", 2.5},
      {"#time: 2.5\n", 2.5},
      {"# N = 2, t = 2.5 Myr\n", 2.5},
      {"Time 2.5\n", 2.5},
      {"# crossing time = 2.5\n", 0},
      {"# time: 12:30:00\n", 0},
  }));
  CAPTURE(head);
  CHECK(snapshot_of_text(head + "1 0 0 -1\n1 1 0 0\n").time == time);
  CHECK(snapshot_of_text("time m x y z\n2.5 1 0 0 0\n2.5 1 1 0 0\n").time == 2.5);
}

TEST_CASE("A header's units give G, if it has those of mass, length and velocity") {
  std::string const text =
      GENERATE("# m [Msun] x [pc] y [pc] z [pc] vx [km s^-1] vy [km/s] vz [km/s]\n",
               "m x y z vx vy vz\nMsun pc pc pc km/s km/s km/s\n",
               "#Mass_[Msun] x_[pc] y_[pc] z_[pc] vx_[km/s] vy_[km/s] vz_[km/s]\n");
  CHECK_THAT(snapshot_of_text(text + "9 0 0 0 0 0 0\n").gravitational_constant.value(),
             WithinRel(4.300917e-3, 1e-6));
  // McLuster has the same header for N-body units.
  CHECK(snapshot_of_text(text + "1 0 0 0 0 0 0\n").units.has_value() != text.starts_with("#Mass"));
  CHECK_FALSE(snapshot_of_text("m,x [pc],y [pc],z [pc]\n1,0,0,0\n").gravitational_constant);
}

TEST_CASE("PeTar's text is read from each of its builds") {
  int const added = GENERATE(0, 4, 14);
  bool const has_field = GENERATE(false, true);
  std::string const row =
      "2 1 0 0 4 5 6" + zeros(2 + added) + " 77" + zeros(has_field ? 11 : 10) + "\n";
  std::string const head = has_field ? "3 1 5.0 8000 0 0 0 220 0\n" : "3 1 5.0\n";
  Snapshot const snapshot = snapshot_of_text(head + row);
  CHECK(snapshot.time == 5);
  CHECK(snapshot.particles.masses == Reals{2});
  CHECK(snapshot.particles.ids == std::vector<std::uint64_t>{77});
  CHECK(snapshot.particles.positions == Vectors{{has_field ? 8001.0 : 1.0, 0, 0}});
  CHECK(snapshot.particles.velocities == Vectors{{4, has_field ? 225.0 : 5.0, 6}});
  CHECK(snapshot.unsupported_physics.empty() != has_field);
  CHECK_THROWS_WITH(snapshot_of_text("0 2 0\n" + row), ContainsSubstring("cut short"));
}

Systems systems_of_text(std::string const& text) {
  ScratchFolder folder;
  return io::read_systems(folder.write("table", text), {}, {}).systems;
}

TEST_CASE("An ensemble's elements are found under other names and units") {
  Systems const expected =
      systems_of_text("m,a,e,i,node,peri,mean_anomaly\n1\n0.001,2,0.3,90,0,180,0\n");
  std::string const text =
      GENERATE("m,A,EC,IN,OM,W,MA,QR\n1\n0.001,2,0.3,90,0,180,0,1.4\n",
               "m,a_au,e,inc_rad,peri_deg,name\n1\n0.001,2,0.3,1.5707963267948966,180,b\n",
               "m,a,e,i,peri\nMsun,au,,rad,deg\n1\n0.001,2,0.3,1.5707963267948966,180\n");
  CAPTURE(text);
  Systems const systems = systems_of_text(text);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    CHECK_THAT(systems.positions.at(1)[axis], WithinAbs(expected.positions[1][axis], 1e-14));
    CHECK_THAT(systems.velocities.at(1)[axis], WithinAbs(expected.velocities[1][axis], 1e-14));
  }
}

TEST_CASE("An ensemble's table that would lose physics is refused") {
  auto const [text, cause] = GENERATE(table<std::string, std::string>({
      {"m,a,e,varpi,lambda\n1\n0.001,1,0.1,30,40\n", "'varpi', 'lambda' may stand for"},
      {"m,x,y,vx,vy,height\n1,0,0,0,0,0\n0,1,0,0,1,1\n", "no column is named z"},
      {"m,a [au],radius [km]\n1,0,7e5\n0,1,6e3\n", "unlike units"},
      {"m,a,i [arcsec]\n1\n0,1,5\n", "unknown unit"},
      {"m,a,epoch\n1\n0,1,2451545\n0,2,2460000\n", "one epoch"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(systems_of_text(text), ContainsSubstring(cause));
}

TEST_CASE("Only a table of P(k) is taken as a spectrum") {
  ScratchFolder folder;
  auto const read = [&](std::string const& text) {
    return io::read_power_table(folder.write("pk", text)).rows;
  };
  CHECK(read("1e-4 400\n1e-3 3700\n1 70\n").size() == 3);
  CHECK(read("0.1 5000 6\n1 70 900\n").size() == 2);
  CHECK(read("# k/h P(k) P_nl error\n0.1 5000 1 1\n1 70 1 1\n").size() == 2);
  CHECK_THROWS_WITH(
      read(
          "# k/h CDM baryon photon nu mass_nu total\n0.1 2e6 2e6 1 1 0 2e6\n1 9e4 9e4 1 1 0 9e4\n"),
      ContainsSubstring("transfer functions"));
  CHECK_THROWS_WITH(read("1e-4 1\n1e-3 0.99\n1 0.004\n"), ContainsSubstring("transfer function"));
  CHECK_THROWS_WITH(read("1e-4 2e-11\n1e-3 1.9e-7\n1 3.5\n"), ContainsSubstring("k^3 P(k)"));
}

}  // namespace
}  // namespace infall::test
