"""Ensemble, on circular orbits."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import Case, program

import infall

RADII = np.array([1, 1.5, 2, 4])
RATES = RADII**-1.5


def edge_on_orbits():
    """Massless planets about unit stars, which start on +x and move towards the observer."""
    positions, velocities = np.zeros((2, len(RADII), 2, 3))
    positions[:, 1, 0] = RADII
    velocities[:, 1, 2] = RADII * RATES
    return positions, [1, 0], velocities


class EnsembleTest(Case):
    def test_orbits(self):
        for options in ({}, {"integrator": "wh", "dt": 0.1}):
            ensemble = infall.Ensemble(*edge_on_orbits(), ids=[5, 6, 7, 8], **options)
            ensemble.advance_to(3)
            assert_allclose(ensemble.positions[:, 1, 0], RADII * np.cos(3 * RATES), atol=1e-7)
            assert_allclose(
                ensemble.velocities[:, 1, 2], RADII * RATES * np.cos(3 * RATES), atol=1e-7
            )
            assert_array_equal(ensemble.masses, [[1, 0]] * 4)
            assert_array_equal(ensemble.times, [3] * 4)
            assert_array_equal(ensemble.ids, [5, 6, 7, 8])
        assert_array_equal(ensemble.steps, [30] * 4)

    def test_mergers(self):
        ensemble = infall.Ensemble(*edge_on_orbits(), radii=[1.5, 0.1], on_collision="merge")
        ensemble.advance_to(1)
        assert_array_equal(ensemble.mergers, [1, 1, 0, 0])
        assert_array_equal(ensemble.radii[:, 1], [0, 0, 0.1, 0.1])
        assert_array_equal(ensemble.statuses, ["active"] * 4)

    def test_transits(self):
        ensemble = infall.Ensemble(*edge_on_orbits(), radii=[0.01, 0.001], transits=True)
        ensemble.advance_to(5)
        events = ensemble.take_events()
        assert_array_equal(events.kind, ["transit"] * 3)
        assert_array_equal(events.system, [0, 1, 2])
        assert_allclose(events.time, np.pi / 2 / RATES[:3], rtol=1e-7)
        self.assertTrue(np.isnan(events.positions).all())
        self.assertEqual(len(ensemble.take_events()), 0)

    def test_one_collision_stops_one_system(self):
        positions, masses, velocities = edge_on_orbits()
        velocities[0] = 0
        ensemble = infall.Ensemble(positions, masses, velocities, collision_distance=0.1)
        ensemble.advance_to(2)
        assert_array_equal(ensemble.statuses, ["collision", "active", "active", "active"])
        self.assertTrue(1 < ensemble.times[0] < np.pi / 8**0.5)
        assert_allclose(ensemble.take_events().positions[0, 1], [0.1, 0, 0], atol=0.01)

    def test_generators_and_files_give_the_programs_bits(self):
        bodies = [{"m": 1}, {"m": 1e-3, "a": 1, "e": 0.1}]
        made = infall.Ensemble.generate(bodies, grid={"a1": [1, 2, 3]}, integrator="rkck", G=2)
        separations = np.linalg.norm(made.positions[:, 1] - made.positions[:, 0], axis=1)
        assert_allclose(separations, [0.9, 1.35, 1.8])
        made.advance_to(4)
        made.save(self.folder / "python.hdf5")
        flags = ["--body=m=1;m=1e-3,a=1,e=0.1", "--grid=a1=1:2:3", "--integrator=rkck", "-G", 2]
        program("ensemble", *flags, "--t-end=4", "-o", self.folder / "program.hdf5")
        for name in ("python.hdf5", "program.hdf5"):
            read = infall.Ensemble.load(self.folder / name)
            assert_array_equal(read.velocities, made.velocities)
            assert_array_equal(read.times, [4] * 3)

    def test_names_are_kept(self):
        table = self.folder / "in.csv"
        table.write_text("system,m,a\nKepler-11,1,0\nKepler-11,0,1\nTOI 700,1,0\nTOI 700,0,2\n")
        ensemble = infall.Ensemble.load(table)
        for name in ("out.csv", "out.hdf5", "out.txt"):
            ensemble.save(self.folder / name)
            read = infall.Ensemble.load(self.folder / name)
            assert_array_equal(read.names, ["Kepler-11", "TOI 700"])
        assert_array_equal(infall.Ensemble(*edge_on_orbits()).names, ["0", "1", "2", "3"])

    def test_a_large_energy_error_raises(self):
        bodies = [{"m": 1}, {"m": 1e-3, "a": 1, "e": 0.3}]
        options = {"integrator": "hermite", "dt": 0.3}
        ensemble = infall.Ensemble.generate(bodies, **options)
        with self.assertRaisesRegex(RuntimeError, "max-energy-error"):
            ensemble.advance_to(300)
        self.assertGreater(ensemble.energy_errors[0], 1e-3)
        infall.Ensemble.generate(bodies, max_energy_error=1, **options).advance_to(300)

    def test_bad_input(self):
        with self.assertRaisesRegex(FileNotFoundError, "absent.txt"):
            infall.Ensemble.load(self.folder / "absent.txt")
        with self.assertRaisesRegex(TypeError, "Ensemble.load and generate"):
            infall.Ensemble(*edge_on_orbits(), clones=3)
        with self.assertRaisesRegex(ValueError, "systems, bodies, 3"):
            infall.Ensemble(np.eye(3), 1, np.eye(3))
        with self.assertRaisesRegex(TypeError, "did you mean hill_radii"):
            infall.Ensemble(*edge_on_orbits(), hill_radi=3)


if __name__ == "__main__":
    unittest.main()
