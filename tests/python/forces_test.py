"""forces and Solver, with lists and NumPy arrays."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import LINE, LINE_POTENTIALS, Case, cloud, direct_sum, error_of

import infall


class ForcesTest(Case):
    def test_lists_of_integers(self):
        accelerations, potentials = infall.forces(LINE, [1, 1, 1])
        assert_allclose(potentials, LINE_POTENTIALS, rtol=1e-6)
        assert_allclose(accelerations[0], [1.01, 0, 0], rtol=1e-6)
        self.assertEqual(accelerations.dtype, np.float64)
        accelerations *= 2

    def test_masses_past_64_bits(self):
        found = infall.forces(LINE, [10**33] * 3).potentials
        assert_allclose(found, np.multiply(LINE_POTENTIALS, 1e33), rtol=1e-6)

    def test_one_point(self):
        acceleration, potential = infall.Solver(LINE, 1).forces_at([2, 0, 0])
        assert_allclose(acceleration, [-1.25 + 1 / 64, 0, 0])
        self.assertIsInstance(potential, float)

    def test_mesh_grids(self):
        solver = infall.Solver(LINE, 1)
        grid = np.mgrid[2:4, 1:5, 0:5]
        rows = solver.forces_at(grid.reshape(3, -1).T)
        for points in (grid, tuple(grid), np.ogrid[2:4, 1:5, 0:5], np.stack(grid, -1)):
            found = solver.forces_at(points, tides=True)
            assert_array_equal(found.accelerations, rows.accelerations.reshape(2, 4, 5, 3))
            assert_array_equal(found.potentials, rows.potentials.reshape(2, 4, 5))
            self.assertEqual(found.tides.shape, (2, 4, 5, 3, 3))
        plane = solver.forces_at((*np.meshgrid([2, 3], [1, 2, 3, 4], indexing="ij"), 0))
        assert_array_equal(plane.potentials, found.potentials[..., 0])
        with self.assertRaisesRegex(ValueError, "as a tuple"):
            solver.forces_at(np.mgrid[:3, :3, :3])
        with self.assertRaisesRegex(ValueError, "one shape"):
            solver.forces_at((grid[0], grid[1].T, 0))

    def test_accuracy_is_kept(self):
        positions, masses, _ = cloud(2000)
        exact, potentials = direct_sum(positions, masses)
        for accuracy in (1e-2, 1e-5):
            found = infall.forces(positions, masses, accuracy, method="fmm")
            self.assertLess(error_of(found.accelerations, exact), accuracy)
            assert_allclose(found.potentials, potentials, rtol=accuracy)

    def test_any_float_type_and_stride(self):
        # These values are exact in every type.
        positions = np.random.default_rng(2).permutation(900).reshape(300, 3) / 64
        masses = np.arange(1, 301) / 256
        expected = infall.forces(positions, masses)

        def in_records(array, lead):
            records = np.zeros(len(array), [("lead", lead), ("value", "f8", array.shape[1:])])
            records["value"] = array
            return records["value"]

        layouts = {
            **{kind: lambda a, kind=kind: a.astype(kind) for kind in ("f2", "f4", "g", ">f8")},
            "Fortran": np.asfortranarray,
            "every other": lambda a: np.repeat(a, 2, axis=0)[::2],
            "backwards": lambda a: np.flip(np.flip(a).copy()),
            "read-only": lambda a: np.broadcast_to(a, a.shape),
            "records": lambda a: in_records(a, "u8"),
            "unaligned": lambda a: in_records(a, "u1"),
            "list": np.ndarray.tolist,
        }
        for name, layout in layouts.items():
            with self.subTest(name):
                found = infall.forces(layout(positions), layout(masses))
                assert_array_equal(found.accelerations, expected.accelerations)
                assert_array_equal(found.potentials, expected.potentials)

    def test_one_mass_or_softening_serves_all(self):
        positions, _, _ = cloud(200)
        exact, _ = direct_sum(positions, np.full(200, 2.0), softening=0.3)
        for softening in (0.3, np.full(200, 0.3)):
            found = infall.forces(positions, 2, softening=softening, kernel="plummer", G=3)
            self.assertLess(error_of(found.accelerations, 3 * exact), 1e-5)

    def test_no_particles_and_one(self):
        self.assertEqual(infall.forces([], []).accelerations.shape, (0, 3))
        assert_array_equal(infall.forces([[1, 2, 3]], [1]).accelerations, [[0, 0, 0]])

    def test_other_points(self):
        positions, masses, _ = cloud(500)
        points = 2 * cloud(100, seed=3)[0]
        exact, potentials = direct_sum(positions, masses, points)
        found = infall.forces(positions, masses, at=points)
        self.assertLess(error_of(found.accelerations, exact), 1e-3)
        assert_allclose(found.potentials, potentials, rtol=1e-3)

    def test_solver_follows_its_particles(self):
        positions, masses, velocities = cloud(1000)
        solver = infall.Solver(positions, masses, method="fmm")
        solver.forces()
        solver.move(positions + velocities, 2 * masses)
        exact, potentials = direct_sum(positions + velocities, 2 * masses)
        self.assertLess(error_of(solver.forces().accelerations, exact), 1e-3)
        assert_allclose(solver.potential_energy(), masses @ potentials, rtol=1e-4)
        self.assertTrue(0 < solver.check().p99 < 1e-3)

    def test_bad_input_raises_ordinary_exceptions(self):
        five = np.zeros((3, 5))
        for kind, cause, arguments in [
            (ValueError, "transpose", (five, 1)),
            (ValueError, r"masses must have the shape \(3,\)", (LINE, [1, 1])),
            (ValueError, r"masses must have the shape \(3,\)", (LINE, [1])),
            (ValueError, "equal length", ([[0, 0, 0], [1, 1]], 1)),
            (ValueError, "row 2", ([[0, 0, 0], [np.nan, 0, 0]], 1)),
            (ValueError, "row 3", (LINE, [1, 1, -1])),
            (ValueError, "masked", (LINE, np.ma.array([1, 1, 1], mask=[0, 1, 0]))),
            (ValueError, "--softening", ([[1, 1, 1], [1, 1, 1]], 1)),
            (ValueError, "--accuracy", (LINE, 1, -1)),
            (TypeError, "real numbers", (LINE, [1j, 1, 1])),
            (TypeError, "real numbers", ("file.hdf5", 1)),
            (TypeError, "real numbers", (None, 1)),
            (TypeError, "masses", (LINE,)),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                infall.forces(*arguments)


if __name__ == "__main__":
    unittest.main()
