"""Tidal tensors, from Python and from the program."""

import os
import shlex
import subprocess
import unittest

import numpy as np
from derivative_support import ewald_tides, exact_tides, worst_but_one_percent
from numpy.testing import assert_allclose, assert_array_equal
from support import Case, cloud, program

import infall

UPPER = np.triu_indices(3)


class TidesTest(Case):
    def test_point_mass(self):
        tide = infall.forces([[0, 0, 0]], [3], at=[2, 0, 0], tides=True, G=2).tides
        assert_allclose(tide, np.diag([2, -1, -1]) * 6 / 8, atol=1e-14)

    def test_accuracy_is_kept(self):
        positions, masses, _ = cloud(2000)
        points = 2 * cloud(300, seed=2)[0]
        for softening in (0, 0.01, 0.5):
            given = {"softening": softening, "kernel": "plummer", "tides": True}
            for at in (None, points):
                exact = exact_tides(positions, masses, at, softening)
                for accuracy, options in (
                    (1e-3, {}),
                    (1e-3, {"method": "fmm"}),
                    (1e-5, {"method": "fmm"}),
                    (1e-7, {"method": "fmm", "precision": "double"}),
                ):
                    with self.subTest(softening=softening, at=at is not None, accuracy=accuracy):
                        found = infall.forces(
                            positions, masses, accuracy, at=at, **given, **options
                        )
                        self.assertLess(worst_but_one_percent(found.tides, exact), 10 * accuracy)

    def test_spline_is_the_slope_of_the_force(self):
        positions, masses, _ = cloud(3000)
        softenings = np.where(np.arange(3000) % 2, 0.05, 0.4)
        points = cloud(200, seed=2)[0]
        exact = infall.Solver(positions, masses, softening=softenings, method="direct")
        slopes = [
            (exact.forces_at(points + step)[0] - exact.forces_at(points - step)[0]) / 2e-6
            for step in 1e-6 * np.eye(3)
        ]
        solver = infall.Solver(positions, masses, softening=softenings, method="fmm")
        found = solver.forces_at(points, tides=True).tides
        self.assertLess(worst_but_one_percent(found, np.stack(slopes, -1)), 1e-2)
        own = solver.forces(tides=True).tides
        self.assertLess(worst_but_one_percent(own, exact.forces(tides=True).tides), 1e-2)

    def test_awkward_particles(self):
        positions, masses, _ = cloud(1500)
        positions[1] = positions[0] + 1e-11
        positions[2] = 1e4
        masses[3:300] = 0
        positions, masses = 3e21 * positions, 2e43 * masses
        found = infall.forces(positions, masses, tides=True, method="fmm").tides
        exact = exact_tides(positions, masses)
        self.assertLess(worst_but_one_percent(found, exact), 1e-2)
        for row in range(3):
            assert_allclose(found[row], exact[row], atol=1e-2 * abs(exact[row]).max())

    def test_periodic(self):
        random = np.random.default_rng(3)
        for count, sides in ((20, [1, 1, 1]), (1000, [2, 2, 3])):
            positions, masses = random.random((count, 3)) * sides, random.random(count)
            rows = range(min(count, 100))
            exact = ewald_tides(positions, masses, sides, rows)
            for accuracy in (1e-3, 2e-5):
                for method in ("fmm", "auto" if count < 100 else "mesh"):
                    options = {"box": sides, "tides": True, "method": method}
                    found = infall.forces(positions, masses, accuracy, **options).tides
                    self.assertLess(worst_but_one_percent(found[rows], exact), 10 * accuracy)

    def test_lattice(self):
        positions = np.mgrid[:12, :12, :12].reshape(3, -1).T + 0.5
        for method in ("fmm", "mesh"):
            found = infall.forces(positions, 1, box=12, tides=True, method=method).tides
            exact = np.broadcast_to(4 * np.pi / 3 * np.eye(3), found.shape)
            self.assertLess(worst_but_one_percent(found, exact), 1e-2)

    def test_time_loop(self):
        positions, masses, _ = cloud(1500)
        solver = infall.Solver(positions, masses, method="fmm")
        for seed in (2, 3):
            found = solver.forces(tides=True)
            self.assertLess(
                worst_but_one_percent(found.tides, exact_tides(positions, masses)), 1e-2
            )
            self.assertLess(solver.check().p99, 1e-3)
            assert_array_equal(found.accelerations, solver.forces().accelerations)
            positions = cloud(1500, seed)[0] * seed
            solver.move(positions)

    def test_forces_beside_tides(self):
        positions, masses, _ = cloud(3000)
        for options in ({}, {"box": 4}, {"at": cloud(300, seed=2)[0]}, {"softening": 0.3}):
            with self.subTest(list(options)):
                exact = infall.forces(positions, masses, 1e-6, precision="double", **options)
                found = infall.forces(positions, masses, tides=True, method="fmm", **options)
                self.assertLess(worst_but_one_percent(found[0], exact[0]), 1e-3)
                assert_allclose(found[1], exact[1], atol=1e-3 * exact[1].std())

    def test_nothing(self):
        self.assertEqual(infall.forces([], [], tides=True).tides.shape, (0, 3, 3))
        assert_array_equal(infall.forces([], [], at=[1, 2, 3], tides=True).tides, np.zeros((3, 3)))
        assert_array_equal(infall.forces([[1, 2, 3]], 1, tides=True).tides, np.zeros((1, 3, 3)))
        massless = infall.forces(cloud(300)[0], 0, tides=True, method="fmm")
        assert_array_equal(massless.tides, np.zeros((300, 3, 3)))


class ProgramTest(Case):
    def setUp(self):
        super().setUp()
        self.positions, self.masses, _ = cloud(2000)
        self.points = cloud(300, seed=2)[0]
        self.input, self.at = self.folder / "in.npy", self.folder / "at.npy"
        np.save(self.input, np.column_stack([self.positions, self.masses]))
        np.save(self.at, self.points)

    def test_columns(self):
        program("forces", self.input, "-o", self.folder / "out.csv", "--tides")
        table = np.genfromtxt(self.folder / "out.csv", delimiter=",", names=True)
        self.assertEqual(" ".join(table.dtype.names), "ax ay az phi xx xy xz yy yz zz")
        tides = infall.forces(self.positions, self.masses, tides=True).tides
        assert_array_equal(table["yz"], tides[:, 1, 2])

    def test_snapshot_is_refused(self):
        with self.assertRaises(subprocess.CalledProcessError) as raised:
            program("forces", self.input, "-o", self.folder / "out.hdf5", "--tides")
        self.assertIn(b"--tides writes .npy", raised.exception.stderr)

    @unittest.skipUnless(os.environ.get("INFALL_MPIEXEC"), "this build has no MPI")
    def test_ranks(self):
        output = self.folder / "out.npy"
        command = [*shlex.split(os.environ["INFALL_MPIEXEC"]), "3", os.environ["INFALL_PROGRAM"]]
        command += ["forces", self.input, "-o", output, "--tides"]
        periodic = infall.forces(self.positions, self.masses, 1e-5, box=4, tides=True).tides
        for options, exact in (
            (["--method", "fmm", "--repeat", "4"], exact_tides(self.positions, self.masses)),
            (
                ["--method", "fmm", "--at", self.at],
                exact_tides(self.positions, self.masses, self.points),
            ),
            (["--method", "fmm", "--box", "4"], periodic),
            (["--method", "mesh", "--box", "4"], periodic),
        ):
            with self.subTest(options[1:3]):
                subprocess.run(
                    [*command, *options],
                    check=True,
                    capture_output=True,
                    env=os.environ | {"OMP_NUM_THREADS": "1"},
                )
                self.assertLess(
                    worst_but_one_percent(np.load(output)[:, 4:], exact[:, *UPPER]), 1e-2
                )


if __name__ == "__main__":
    unittest.main()
