"""The radii and binaries of a cluster, against closed forms and the program."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import BINARY, Case, program

import infall


class ClusterTest(Case):
    def test_a_circular_binary(self):
        simulation = infall.Simulation(*BINARY)
        simulation.advance_to(1)
        (binary,) = infall.binaries(simulation)
        assert_allclose([binary["time"], binary["a"], binary["period"]], [1, 1, 2 * np.pi], 1e-5)
        self.assertEqual((binary["id1"], binary["id2"]), (0, 1))
        self.assertEqual(len(infall.binaries(simulation, G=0.4)), 0)
        with self.assertRaisesRegex(TypeError, "a snapshot"):
            infall.structure([1, 2])

    def test_a_run_has_the_table_and_the_radii_of_the_program(self):
        start, run = self.folder / "start.hdf5", self.folder / "run"
        program(
            "ic", "plummer", "-n", 128, "--binaries", 0.1, "--binary-axes", "2e-3,3e-3", "-o", start
        )
        last = infall.run(start, run, t_end=0.01).snapshots[-1]
        program("binaries", run)
        table = infall.binaries(run)
        written = np.genfromtxt(run / "binaries.csv", delimiter=",", names=True)
        self.assertEqual(table.dtype.names, written.dtype.names)
        self.assertGreaterEqual(len(table), 12)
        for name in table.dtype.names:
            assert_array_equal(table[name], written[name])
        row = np.genfromtxt(run / "diagnostics.csv", delimiter=",", names=True)[-1]
        found = infall.structure(last)
        self.assertEqual(found.core_radius, row["core_radius"])
        self.assertEqual(found.lagrangian_radii[50], row["lagrangian_radius_50"])


if __name__ == "__main__":
    unittest.main()
