"""Opens Infall's snapshots with pynbody and yt, and gives Infall what pynbody writes."""

import os
import subprocess
import tempfile
import unittest
import warnings
import xml.etree.ElementTree as ET
from pathlib import Path

import h5py
import numpy as np
import pynbody
import yt
from numpy.testing import assert_allclose, assert_array_equal

yt.set_log_level("error")

TYPES = np.repeat([0, 1, 4], [40, 50, 30])
RANDOM = np.random.default_rng(6)
MASSES = RANDOM.uniform(1, 2, TYPES.size)
POSITIONS = RANDOM.uniform(1, 9, (TYPES.size, 3))
VELOCITIES = RANDOM.normal(0, 100, (TYPES.size, 3))
IDS = 1000 + 3 * np.arange(TYPES.size)
# The time in which 1 km/s covers 1 kpc.
GYR_PER_UNIT = 0.977792


def infall(*arguments):
    subprocess.run(
        [os.environ["INFALL_PROGRAM"], *map(str, arguments)], check=True, capture_output=True
    )


def by_id(data, field, unit, kind="all"):
    return data[kind, field].to_value(unit)[np.argsort(data[kind, "particle_index"])]


class ClientsTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.table = self.folder / "in.csv"
        rows = np.column_stack([MASSES, POSITIONS, VELOCITIES])
        np.savetxt(
            self.table,
            np.column_stack([rows, IDS, TYPES]),
            fmt=["%.17g"] * 7 + ["%d"] * 2,
            header="m x y z vx vy vz id type",
        )

    def convert(self, name, *options):
        infall("convert", self.table, self.folder / name, *options)
        return str(self.folder / name)

    def cosmological(self, name):
        background = ["--omega-matter", 0.3, "--omega-lambda", 0.7, "--little-h", 0.5]
        frame = ["--time", 0.25, "--box", 10, "--units", "gadget"]
        return self.convert(name, "--cosmological", *frame, *background)

    def read_back(self, path):
        infall(
            "convert", path, self.folder / "a.npy", "--output-columns", "m,x,y,z,vx,vy,vz,id,type"
        )
        return np.load(self.folder / "a.npy")

    def test_pynbody_finds_the_units_and_time(self):
        snapshot = pynbody.load(self.convert("a.hdf5", "--units", "pc-msun-kms", "--time", 2))
        assert_array_equal(snapshot["iord"], IDS)
        self.assertEqual([len(snapshot.gas), len(snapshot.dm), len(snapshot.star)], [40, 50, 30])
        assert_allclose(snapshot["pos"].in_units("pc"), POSITIONS, rtol=1e-6)
        assert_allclose(snapshot["vel"].in_units("km s^-1"), VELOCITIES, rtol=1e-6)
        assert_allclose(snapshot["mass"].in_units("Msol"), MASSES, rtol=1e-3)
        assert_allclose(snapshot.properties["time"].in_units("Myr"), 2 * GYR_PER_UNIT, rtol=1e-5)

    def test_pynbody_finds_units_in_which_a_run_has_its_g(self):
        infall("ic", "plummer", "-n", 100, "-o", self.folder / "a.hdf5")
        steps = ["--t-end", 0.5, "--dt", 0.125, "--softening", 0.1]
        infall("run", self.folder / "a.hdf5", "-o", self.folder / "run", *steps)
        path = self.folder / "run" / "snapshot_0001.hdf5"
        snapshot = pynbody.load(str(path))
        assert_array_equal(snapshot["pos"], self.read_back(path)[:, 1:4])
        length, mass, speed = (snapshot[name].units for name in ("pos", "mass", "vel"))
        assert_allclose(pynbody.units.G.in_units(length * speed**2 / mass), 1, rtol=1e-3)
        assert_allclose(snapshot.properties["time"].in_units(length / speed), 0.5, rtol=1e-3)

    def test_pynbody_finds_the_cosmology(self):
        for name in ("a.hdf5", "a.gadget", "a.gadget2"):
            with self.subTest(name):
                snapshot = pynbody.load(self.cosmological(name))
                found = [snapshot.properties[key] for key in ("a", "h", "omegaM0", "omegaL0")]
                assert_allclose(found, [0.25, 0.5, 0.3, 0.7])
                assert_array_equal(snapshot["iord"], IDS)
                assert_allclose(snapshot["vel"].in_units("km s^-1"), VELOCITIES, rtol=1e-6)
                assert_allclose(snapshot["mass"].in_units("1e10 Msol"), 2 * MASSES, rtol=1e-3)
                assert_allclose(snapshot["pos"], POSITIONS, rtol=1e-6)
        snapshot = pynbody.load(str(self.folder / "a.hdf5"))
        assert_allclose(snapshot["pos"].in_units("kpc"), POSITIONS / 2, rtol=1e-6)

    def test_pynbody_finds_softenings_and_guesses_no_units(self):
        path = self.folder / "b.hdf5"
        infall("convert", self.cosmological("a.hdf5"), path, "--softening", 0.5)
        with warnings.catch_warnings(action="error", category=UserWarning):
            snapshot = pynbody.load(str(path))
            assert_allclose(snapshot["eps"].in_units("kpc"), 0.25, rtol=1e-6)
            assert_allclose(snapshot["pos"].in_units("kpc"), POSITIONS / 2, rtol=1e-6)
            self.assertEqual({len(snapshot[name]) for name in ("vel", "mass", "iord")}, {len(IDS)})
        plain = pynbody.load(
            self.convert("c.hdf5", "--units", "pc-msun-kms", "--softening", "1kpc")
        )
        assert_allclose(plain["eps"].in_units("pc"), 1000, rtol=1e-6)

    def test_pynbody_opens_tipsy(self):
        snapshot = pynbody.load(self.convert("a.tipsy", "--time", 2, "--softening", 0.5))
        order = np.argsort(snapshot["iord"])
        assert_array_equal(snapshot["iord"][order], IDS)
        assert_allclose(snapshot["pos"][order], POSITIONS, rtol=1e-6)
        assert_allclose(snapshot["mass"][order], MASSES, rtol=1e-6)
        assert_allclose(snapshot.dm["eps"], 0.7, rtol=1e-6)
        self.assertEqual(snapshot._header_t, 2)

    def test_yt_finds_the_units_and_time(self):
        frame = ["--units", "gadget", "--time", 2, "--box", 10]
        for name in ("a.hdf5", "a.gadget", "b.gadget2"):
            with self.subTest(name):
                snapshot = yt.load(self.convert(name, *frame))
                data = snapshot.all_data()
                assert_allclose(by_id(data, "particle_position", "kpc"), POSITIONS, rtol=1e-6)
                assert_allclose(by_id(data, "particle_velocity", "km/s"), VELOCITIES, rtol=1e-6)
                assert_allclose(by_id(data, "particle_mass", "Msun"), 1e10 * MASSES, rtol=1e-6)
                assert_allclose(snapshot.current_time.to_value("Gyr"), 2 * GYR_PER_UNIT, rtol=1e-5)

    def test_yt_opens_a_model_with_no_box(self):
        path = self.folder / "merger.hdf5"
        infall("ic", "merger", "-n", 200, "-o", path)
        snapshot = yt.load(path)
        data = snapshot.all_data()
        assert_allclose(by_id(data, "particle_position", "kpc"), self.read_back(path)[:, 1:4])
        assert_allclose(data["all", "particle_mass"].sum().to_value("Msun"), 14e10)

    def test_yt_finds_the_cosmology(self):
        snapshot = yt.load(self.cosmological("a.hdf5"))
        data = snapshot.all_data()
        self.assertEqual((snapshot.current_redshift, snapshot.hubble_constant), (3, 0.5))
        assert_allclose(by_id(data, "particle_position", "kpc"), POSITIONS / 2)
        assert_allclose(by_id(data, "particle_velocity", "km/s"), VELOCITIES)
        assert_allclose(by_id(data, "particle_mass", "Msun"), 2e10 * MASSES)

    def test_yt_opens_tipsy(self):
        data = yt.load(self.convert("a.tipsy", "--softening", 0.5)).all_data()
        assert_allclose(data["DarkMatter", "Coordinates"].d, POSITIONS[TYPES == 1], rtol=1e-6)
        assert_allclose(data["Stars", "Mass"].d, MASSES[TYPES == 4], rtol=1e-6)

    def test_xdmf_describes_the_datasets(self):
        self.convert("a & b.hdf5", "--time", 2)
        tree = ET.parse(self.folder / "a & b.xdmf")
        self.assertEqual(tree.find(".//Time").get("Value"), "2")
        items = tree.findall(".//DataItem")
        self.assertEqual(len(items), 3 * 4)
        for item in items:
            name, path = item.text.split(":")
            with h5py.File(self.folder / name) as file:
                self.assertEqual(item.get("Dimensions"), " ".join(map(str, file[path].shape)))
                self.assertEqual(item.get("NumberType") == "Float", file[path].dtype.kind == "f")

    def test_infall_reads_what_pynbody_writes(self):
        formats = {
            "a.tipsy": pynbody.snapshot.tipsy.TipsySnap,
            "a.gadget": pynbody.snapshot.gadget.GadgetSnap,
        }
        for name, kind in formats.items():
            with self.subTest(name):
                snapshot = pynbody.new(gas=40, dm=50, star=30, order="gas,dm,star")
                snapshot["pos"] = POSITIONS
                snapshot["vel"] = VELOCITIES
                snapshot["mass"] = MASSES
                snapshot["iord"] = IDS.astype(np.int32)
                snapshot["eps"] = np.full(TYPES.size, 0.7)
                snapshot.gas["rho"] = MASSES[:40]
                snapshot.gas["metals"] = 0.02
                snapshot.properties.update(a=1, z=0, time=1, boxsize=10 * pynbody.units.kpc)
                for field, unit in {"pos": "kpc", "vel": "km s^-1", "mass": "1e10 Msol"}.items():
                    snapshot[field].units = unit
                snapshot.write(fmt=kind, filename=str(self.folder / name))
                # In GADGET's format, pynbody makes stars the disc.
                types = np.minimum(TYPES, 2) if name == "a.gadget" else TYPES
                expected = np.column_stack([MASSES, POSITIONS, VELOCITIES, IDS, types])
                assert_allclose(self.read_back(self.folder / name), expected, rtol=1e-6)

                infall("convert", self.folder / name, self.folder / "b.hdf5")
                assert_allclose(
                    pynbody.load(str(self.folder / "b.hdf5")).gas["rho"], MASSES[:40], rtol=1e-6
                )
                data = yt.load(self.folder / "b.hdf5").all_data()
                assert_allclose(
                    by_id(data, "Density", "code_density", "PartType0"), MASSES[:40], rtol=1e-6
                )


if __name__ == "__main__":
    unittest.main()
