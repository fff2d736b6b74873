"""Cosmological starts and spectra, against NumPy's transforms and plain sums."""

import itertools
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import PLANCK, Case, program

import infall


def displacements(start):
    """Of each point of the lattice, with the axis last."""
    side, box = round(len(start) ** (1 / 3)), start.box[0]
    lattice = (np.moveaxis(np.indices([side] * 3), 0, -1) + 0.5) * box / side
    return (start.positions.reshape(lattice.shape) - lattice + box / 2) % box - box / 2


def second_order(first, box):
    """The gradient of phi2, from the first-order displacement -grad phi1."""
    side = len(first)
    k = np.array(np.meshgrid(*[2 * np.pi * np.fft.fftfreq(side, box / side)] * 3, indexing="ij"))

    def slope(field, axis):
        return np.fft.ifftn(1j * k[axis] * np.fft.fftn(field)).real

    shear = [[slope(first[..., i], j) for j in range(3)] for i in range(3)]
    source = sum(
        shear[i][i] * shear[j][j] - shear[i][j] ** 2 for i, j in itertools.combinations(range(3), 2)
    )
    squares = (k**2).sum(axis=0)
    squares[0, 0, 0] = np.inf
    potential = np.fft.ifftn(-np.fft.fftn(source) / squares).real
    return np.stack([slope(potential, axis) for axis in range(3)], axis=-1)


def plain_spectrum(snapshot, mesh, fold):
    """Rows of k, power and modes for each shell, with no mesh."""
    box = snapshot.box[0]
    numbers = np.arange(1 - mesh // 2, mesh // 2)
    x, y, z = np.exp(-2j * np.pi * fold / box * snapshot.positions.T[..., None] * numbers)
    weights = snapshot.masses / snapshot.masses.sum()
    power = box**3 * abs(np.array([(y.T * each) @ z for each in x.T * weights])) ** 2
    sizes = np.linalg.norm(np.meshgrid(numbers, numbers, numbers), axis=0)
    shells = [(np.rint(sizes) == n) & (sizes < mesh / 2) for n in range(1, mesh // 2 + 1)]
    unit = 2 * np.pi * fold / box
    return np.array([(unit * sizes[s].mean(), power[s].mean(), s.sum()) for s in shells])


class StartTest(Case):
    def test_second_order_is_numpys(self):
        for side in (12, 15):
            options = PLANCK | {"n": side**3, "box": 20, "redshift": 9, "omega_matter": 1}
            first = displacements(infall.ic("box", lpt=1, **options))
            start = infall.ic("box", **options)
            # With matter alone, E = -3/7 D^2, which grows twice as fast, and a H = 100 / sqrt(a).
            second = -3 / 7 * second_order(first, 20)
            self.assertGreater(second.std(), 0.01 * first.std())
            assert_allclose(displacements(start) - first, second, rtol=0, atol=1e-6 * second.std())
            velocities = (100 * np.sqrt(10) * (first + 2 * second)).reshape(-1, 3)
            assert_allclose(start.velocities, velocities, rtol=0, atol=2e-6 * velocities.std())

    def test_fixed_and_paired_from_a_table_of_class(self):
        table = self.folder / "pk.dat"
        header = "# Matter power spectrum P(k) at redshift z=1\n# 1:k (h/Mpc)  2:P (Mpc/h)^3\n"
        table.write_text(header + "1e-3 5e3\n1e2 5e-2\n")
        options = {"n": 10**3, "box": 200, "omega_matter": 1, "lpt": 1, "fixed_amplitudes": True}
        with self.assertWarnsRegex(UserWarning, "z = 1"):
            one, other = (
                displacements(infall.ic("box", spectrum=table, paired_phases=paired, **options))
                for paired in (False, True)
            )
        assert_allclose(other, -one, atol=1e-12)
        k = 2 * np.pi / 200 * np.arange(1, 5)
        waves = np.fft.fftn(one[..., 0])[1:5, 0, 0] / 10**3
        assert_allclose(200**3 * abs(k * waves) ** 2, 5 / k * (2 / 50) ** 2, rtol=1e-7)

    def test_the_program_makes_the_same_start(self):
        options = PLANCK | {"n": "6^3", "box": 30, "dark_energy": "-0.9,0.2"}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        flags.remove("--n=6^3")
        program("ic", "box", "-n", 216, *flags, "-o", self.folder / "a.hdf5")
        made, written = infall.ic("box", **options), infall.load(self.folder / "a.hdf5")
        assert_array_equal(made.positions, written.positions)
        self.assertEqual(made.cosmology, written.cosmology)
        self.assertEqual(made.cosmology[4:], (-0.9, 0.2))
        self.assertEqual(len(infall.ic("plummer", n=10)), 10)
        with self.assertRaisesRegex(TypeError, "infall.save"):
            infall.ic("plummer", n=10, output="a.hdf5")

    def test_long_waves_grow_as_the_dark_energy_has_it(self):
        """Linder's (2005) fit of the growth rate is good to a few parts in a thousand."""
        options = PLANCK | {"n": 12**3, "box": 3000, "redshift": 4, "dark_energy": [-0.6, 0.2]}
        start = infall.ic("box", **options)
        simulation = infall.Simulation(start, dt=0.1)
        simulation.advance_to(1)
        before, after = (infall.spectrum(each, folds=0).power[0] for each in (start, simulation))
        a = np.geomspace(0.2, 1, 2001)[1::2]
        matter = 0.3111 / (0.3111 + 0.6889 * a ** (3 - 3 * 0.6) * np.exp(0.6 * (a - 1)))
        growth = np.exp(np.mean(matter ** (0.55 + 0.05 * 0.5)) * np.log(5))
        assert_allclose(np.sqrt(after / before), growth, rtol=0.01)


class SpectrumTest(Case):
    def check(self, snapshot, mesh, folds):
        found = infall.spectrum(snapshot, mesh=mesh, folds=folds)
        exact = plain_spectrum(snapshot, mesh, 1)
        for fold in range(1, folds + 1):
            exact = np.vstack([exact, plain_spectrum(snapshot, mesh, 4**fold)[mesh // 8 :]])
        assert_allclose(found.k, exact[:, 0], rtol=1e-12)
        assert_allclose(found.power, exact[:, 1], rtol=5e-3)
        assert_array_equal(found.modes, exact[:, 2])
        return found

    def test_clumps_of_unequal_masses_outside_the_box(self):
        random = np.random.default_rng(1)
        positions = random.uniform(-7, 14, (30, 1, 3)) + random.normal(0, 0.1, (30, 100, 3))
        masses = random.uniform(0, 2, 3000)
        clumps = infall.Snapshot(positions.reshape(-1, 3), masses, box=(7, 7, 7), periodic=True)
        found = self.check(clumps, 16, 2)
        assert_allclose(found.shot_noise, 7**3 * (masses**2).sum() / masses.sum() ** 2)

    def test_a_start_on_a_mesh_like_its_lattice(self):
        found = self.check(infall.ic("box", n=16**3, box=50, **PLANCK), 16, 0)
        self.assertEqual((found.facts["redshift"], found.facts["length_unit"]), (49, "Mpc/h"))


if __name__ == "__main__":
    unittest.main()
