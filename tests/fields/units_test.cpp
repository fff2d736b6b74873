#include "setup/units.hpp"

#include "dynamics/support.hpp"
#include "fields/succeed.hpp"
#include "setup/values/quantity.hpp"

namespace infall::test {
namespace {

TEST_CASE("Values with units become the particles' numbers") {
  namespace powers = io::powers;
  setup::UnitsInForce const gadget{setup::units_called("gadget").in_cgs};
  auto const number = [&](char const* text, io::Powers of) {
    return setup::number_of(text, of, gadget, "x");
  };
  CHECK(number("50pc", powers::length) == 0.05);
  CHECK(number("1e12 Msun", powers::mass) == 100);
  CHECK(number("-220 km s^-1", powers::speed) == -220);
  CHECK(number("40km/s/kpc", powers::frequency) == 40);
  CHECK(number("9 (km / s)**2", powers::potential) == 9);
  // 1 kpc / (km/s) is 0.9777922 Gyr.
  CHECK_THAT(number("3Gyr", powers::time), WithinRel(3 / 0.9777922, 1e-7));
  CHECK_THAT(number("180 deg/Gyr", powers::frequency), WithinRel(pi * 0.9777922, 1e-7));
  CHECK_THAT(number("1rad", powers::angle), WithinRel(180 / pi, 1e-15));
  CHECK_THAT(number("0.1 Msun/pc^3", powers::density), WithinRel(0.01, 1e-14));
  for (char const* const text : {"3Gyr", "3 furlongs", "3kpc^", "3(kpc", "5mpc", "3kpc/h", "kpc"}) {
    CHECK_THROWS_AS(number(text, powers::length), InputError);
  }

  setup::UnitsInForce const box{setup::units_called("gadget-mpc").in_cgs, 1, true, 0.5, true};
  CHECK(setup::number_of("20kpc/h", powers::length, box, "x") == 0.02);
  CHECK(setup::number_of("20kpc", powers::length, box, "x") == 0.01);
  CHECK_THROWS_WITH(setup::number_of("1Gyr", powers::time, box, "x"),
                    ContainsSubstring("expansion"));
}

std::string const real_cluster =
    "ic plummer -n 200 --units kpc-msun-kms --total-mass 1e5Msun --half-mass-radius 5pc -o in.hdf5";

TEST_CASE("A run with units has the bits of one with numbers, and resumes with either") {
  ScratchFolder folder;
  succeed(folder, real_cluster);
  succeed(folder,
          "run in.hdf5 -o a --t-end 0.001 --softening 0.0005 --escape-radius 0.03 "
          "--external plummer,mass=1e6,scale=0.1,centre=0.05:0:0");
  std::string const typed =
      "run in.hdf5 -o b --softening 0.5pc --escape-radius '30 pc' "
      "--external plummer,mass=1e6Msun,scale=100pc,centre=50pc:0:0 ";
  succeed(folder, typed + "--t-end 0.001");
  check_same_run(folder, "a", "b");
  CHECK_THAT(Result(folder, typed + "--resume --t-end 2Myr").number("time"),
             WithinRel(0.002 / 0.9777922, 1e-7));
  CHECK_THAT(refusal(folder, "run -o b --resume --t-end 3Myr --softening 1pc"),
             ContainsSubstring("was 0.0005"));
}

TEST_CASE("Every command takes units") {
  ScratchFolder folder;
  succeed(folder, real_cluster);
  auto const [command, key] = GENERATE(
      table<std::string, std::string>({{"forces in.hdf5 --softening ", "potential_energy"},
                                       {"info in.hdf5 --softening ", "potential_energy"},
                                       {"groups in.hdf5 --linking-length ", "linking_length"},
                                       {"plot in.hdf5 --pixels 256 --follow --width ", "width"}}));
  CHECK(Result(folder, command + "2pc").number(key) ==
        Result(folder, command + "0.002").number(key));
}

TEST_CASE("Units are refused where they cannot be known or do not fit") {
  ScratchFolder folder;
  succeed(folder, "ic plummer -n 20 -o in.hdf5");
  auto const [command, message] = GENERATE(table<std::string, std::string>(
      {{"run in.hdf5 --t-end 3Gyr", "give --units"},
       {"forces in.hdf5 --softening 50pc", "give --units"},
       {"info in.hdf5 --mass 1Msun", "give --units"},
       {"run in.hdf5 --t-end 1 --external milky-way", "needs --units"},
       {"run in.hdf5 --units gadget --t-end 3kpc", "a time, as in 3Gyr"},
       {"convert in.hdf5 a.hdf5 --units gadget --shift 1,2,3kpc", "only some"},
       {"convert in.hdf5 a.hdf5 --to-units gadget", "give --units too"},
       {"ensemble --body 'm=1;m=0,a=1' --t-end 1yr -o a.txt", "give --units"},
       {"ic king -n 20 --total-mass 1e5Msun -o a.hdf5", "give --units"}}));
  CHECK_THAT(refusal(folder, command), ContainsSubstring(message));
}

TEST_CASE("A system that is rescaled to other units moves as it did") {
  ScratchFolder folder;
  succeed(folder, real_cluster + " --shift 8,0,0 --boost 0,200,0 --softening 1pc");
  folder.write("way.txt", "# t [Myr] x [pc] y [pc] z [pc]\n0 8100 0 0\n9 8100 1800 0\n");
  succeed(
      folder,
      "run in.hdf5 -o a --t-end 1Myr --external milky-way --external "
      "long-murali,mass=1e7,half-length=0.1,scale=0,height=0.05,pattern-speed=900,path=way.txt");
  succeed(folder, "convert a/snapshot_0001.hdf5 si.hdf5 --to-units au-yr-msun");
  std::string const further = " --t-end 2Myr --dt 0.05Myr --fixed-step";
  succeed(folder, "run a/snapshot_0001.hdf5 -o b" + further);
  succeed(folder, "run si.hdf5 -o c" + further);
  succeed(folder, "convert c/snapshot_0001.hdf5 back.hdf5 --to-units kpc-msun-kms");
  CHECK(largest_distance(last_particles(folder, "b").positions,
                         io::read_snapshot(folder.path("back.hdf5")).particles.positions) < 1e-8);
  CHECK(Result(folder, "info in.hdf5 --mass 2Msun").number("mass") == 400);
}

}  // namespace
}  // namespace infall::test
