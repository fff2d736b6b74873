"""load and save."""

import unittest
import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import BINARY, LINE, LINE_POTENTIALS, Case, cloud

import infall


class FilesTest(Case):
    def test_hdf5_holds_everything(self):
        written = infall.Snapshot(
            *cloud(50),
            softenings=np.linspace(0.1, 0.2, 50),
            ids=[2**63 + 1, *range(49)],
            types=np.repeat([1, 4], 25),
            time=0.25,
            G=2.5,
            kernel="plummer",
            pair_softening="mean",
            box=(7, 8, 9),
            cosmological=True,
            cosmology=infall.Cosmology(0.3, 0.7, 0, 0.1),
            little_h=0.7,
            units=infall.Units(3e21, 2e43, 1e5),
            periodic=True,
            max_physical_softening={1: 0.04, 4: 0.05},
            physical_softening_from=0.5,
            external_fields=("plummer,mass=1,scale=3,centre=0:0:0",),
            unsupported_physics="massive neutrinos",
            units_without_h=True,
        )
        infall.save(self.folder / "näme.hdf5", written)
        read = infall.load(self.folder / "näme.hdf5")
        for name, value in (vars(written) | {"format": "hdf5"}).items():
            with self.subTest(name):
                assert_array_equal(getattr(read, name), value)

    def test_other_formats(self):
        written = infall.Snapshot(*cloud(50))
        for name in ("a.tipsy", "a.gadget", "a.npy", "a.csv", "a.txt"):
            with self.subTest(name), warnings.catch_warnings(action="ignore"):
                infall.save(self.folder / name, written)
                read = infall.load(self.folder / name)
                assert_allclose(read.velocities, written.velocities, rtol=1e-6)

    def test_a_table_from_numpy(self):
        np.savetxt(self.folder / "line.txt", LINE)
        snapshot = infall.load(self.folder / "line.txt", columns=["x", "y", "z"], mass=1)
        self.assertIsNone(snapshot.velocities)
        assert_allclose(infall.forces(snapshot).potentials, LINE_POTENTIALS, rtol=1e-6)

    def test_a_simulation_keeps_its_time_and_constant(self):
        simulation = infall.Simulation(*BINARY, G=2, dt=0.1)
        simulation.advance_to(0.5)
        infall.save(self.folder / "run.hdf5", simulation, forces=simulation.forces())
        with warnings.catch_warnings(action="ignore"):
            again = infall.Simulation(infall.load(self.folder / "run.hdf5"))
        self.assertEqual(again.time, 0.5)
        assert_allclose(again.forces().potentials, simulation.forces().potentials, rtol=1e-6)

    def test_losses_are_warned_of(self):
        with self.assertWarnsRegex(UserWarning, "cannot hold"):
            infall.save(self.folder / "a.npy", infall.Snapshot(*BINARY, softenings=0.1))

    def test_failures(self):
        with self.assertRaisesRegex(FileNotFoundError, "absent.hdf5"):
            infall.load(self.folder / "absent.hdf5")
        (self.folder / "words.txt").write_text("no\nparticles\nhere\n")
        with self.assertRaisesRegex(ValueError, "words.txt"):
            infall.load(self.folder / "words.txt")
        snapshot = infall.Snapshot(*BINARY)
        snapshot.masses = [1, 2, 3]
        with self.assertRaisesRegex(ValueError, "masses"):
            infall.save(self.folder / "bad.hdf5", snapshot)
        with self.assertRaisesRegex(ValueError, "ids must be from 0"):
            infall.Snapshot(*BINARY, ids=[-1, 0])
        with self.assertRaisesRegex(ValueError, "2 rows, but 1 ids"):
            infall.Snapshot(*BINARY, ids=5)
        with self.assertRaisesRegex(OSError, "cannot write"):
            infall.save(self.folder / "absent" / "a.hdf5", infall.Snapshot(*BINARY))
        self.assertFalse((self.folder / "bad.hdf5").exists())


if __name__ == "__main__":
    unittest.main()
