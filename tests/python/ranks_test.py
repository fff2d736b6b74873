"""mpi4py communicators, in a program that owns MPI. Run under mpirun."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import LINE, PLANCK, Case, cloud, direct_sum, error_of, needed

import infall

MPI = needed("mpi4py.MPI")
WORLD = MPI.COMM_WORLD


def share(array, comm=WORLD):
    return np.array_split(array, comm.size)[comm.rank]


class RanksTest(Case):
    def test_forces_on_all_ranks_and_on_some(self):
        positions, masses, _ = cloud(1500)
        exact, _ = direct_sum(positions, masses)
        for comm in (WORLD, WORLD.Split(WORLD.rank % 2)):
            found = infall.forces(share(positions, comm), share(masses, comm), comm=comm)
            self.assertLess(error_of(np.vstack(comm.allgather(found[0])), exact), 1e-3)

    def test_starts_and_their_analysis(self):
        options = PLANCK | {"n": 12**3, "box": 10, "redshift": 1}
        whole, own = infall.ic("box", **options), infall.ic("box", comm=WORLD, **options)
        assert_allclose(np.vstack(WORLD.allgather(own.positions)), whole.positions, atol=1e-12)
        assert_allclose(infall.spectrum(own, comm=WORLD).power, infall.spectrum(whole).power)
        grouping = {"linking_fraction": 0.5, "min_members": 8}
        found = infall.groups(own, comm=WORLD, **grouping)
        exact = infall.groups(whole, **grouping)
        self.assertGreater(len(exact), 3)
        assert_array_equal(found["members"], exact["members"])
        assert_array_equal(np.hstack(WORLD.allgather(found.membership)), exact.membership)

    def test_without_a_communicator_each_is_alone(self):
        found = infall.forces(LINE, WORLD.rank + 1).potentials[0]
        assert_allclose(found, -1.1 * (WORLD.rank + 1), rtol=1e-6)

    def test_simulation_and_files(self):
        particles = cloud(200)
        options = {"dt": 0.02, "softening": 0.1, "accuracy": 1e-5}
        alone = infall.Simulation(*particles, **options)
        shared = infall.Simulation(*map(share, particles), comm=WORLD, **options)
        alone.advance_to(0.1)
        shared.advance_to(0.1)
        path = WORLD.bcast(self.folder) / "all.hdf5"
        infall.save(path, shared)
        assert_allclose(infall.load(path).positions, alone.positions, atol=1e-6)
        ids = WORLD.allgather(infall.load(path, comm=WORLD).ids)
        assert_array_equal(np.concatenate(ids), np.arange(200))

    def test_ensemble_with_an_empty_rank(self):
        bodies, grid = [{"m": 1}, {"m": 1e-3, "a": 1}], {"a1": [1, 2, 2]}
        alone = infall.Ensemble.generate(bodies, grid=grid)
        shared = infall.Ensemble.generate(bodies, grid=grid, comm=WORLD)
        alone.advance_to(2)
        shared.advance_to(2)
        assert_array_equal(np.concatenate(WORLD.allgather(shared.positions)), alone.positions)

    def test_one_ranks_bad_input_raises_on_all(self):
        is_last = WORLD.rank == WORLD.size - 1
        for masses in ([1, 1], -1):
            with self.assertRaises(ValueError):
                infall.forces(np.add(LINE, 20 * WORLD.rank), masses if is_last else 1, comm=WORLD)

    def test_bad_communicators(self):
        with self.assertRaisesRegex(ValueError, "null"):
            infall.forces(LINE, 1, comm=MPI.COMM_NULL)
        with self.assertRaisesRegex(TypeError, "mpi4py"):
            infall.forces(LINE, 1, comm=0)


if __name__ == "__main__":
    # Outlives MPI.
    LAST = infall.Solver(share(np.array(LINE)), 1, comm=WORLD)
    passed = unittest.main(exit=False, failfast=True).result.wasSuccessful()
    MPI.Finalize() if passed else WORLD.Abort(1)
