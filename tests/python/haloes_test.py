"""Bound parts and densities, against sums over all pairs."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import Case, direct_sum, program

import infall


def bound_part(positions, masses, velocities, softening, g):
    """For physical lengths and velocities: who is bound, and the catalogue's columns for them."""
    rows = np.arange(len(masses))
    while True:
        x, m, v = positions[rows], masses[rows], velocities[rows]
        potentials = g * direct_sum(x, m, softening=softening)[1]
        v = v - np.average(v, axis=0, weights=m)
        kinetic = (v**2).sum(axis=1) / 2
        if (kinetic + potentials < 0).all():
            break
        rows = rows[kinetic + potentials < 0]
    radii = np.linalg.norm(x - x[potentials.argmin()], axis=1)
    order = radii.argsort()
    radii, enclosed = radii[order], m[order].cumsum()
    momentum = np.linalg.norm(m @ np.cross(x - np.average(x, axis=0, weights=m), v))
    energy = m @ (kinetic + potentials / 2)
    return rows, {
        "bound_mass": m.sum(),
        "vmax": np.sqrt(g * enclosed[9:] / radii[9:]).max(),
        "half_mass_radius": radii[np.searchsorted(enclosed, m.sum() / 2)],
        "spin": momentum * np.sqrt(-energy) / (g * m.sum() ** 2.5),
    }


def halo(count, seed):
    """A spinning King sphere with G = 1, of which every tenth particle is far too fast."""
    sphere = infall.ic("king", n=count, seed=seed)
    velocities = 0.7 * sphere.velocities + 0.05 * np.cross([0, 0, 1], sphere.positions)
    velocities[::10] *= 3 / np.linalg.norm(velocities[::10], axis=1, keepdims=True)
    masses = sphere.masses * np.random.default_rng(seed).uniform(0.9, 1.1, count)
    return sphere.positions, masses, velocities


class HaloTest(Case):
    def test_comoving_haloes_by_the_solver_and_by_pairs(self):
        a, hubble, g, box = 0.5, 0.02, 3.0, 200
        rate = hubble * np.sqrt(0.3 / a**3 + 0.7)
        haloes = [halo(count, seed) for seed, count in enumerate((1500, 1200, 300, 60))]
        centres = np.array([[0, 0, 0], [100, 50, 199], [50, 100, 100], [150, 150, 50]])
        snapshot = infall.Snapshot(
            np.vstack([(x / a + at) % box for (x, _, _), at in zip(haloes, centres, strict=True)]),
            np.hstack([m / g for _, m, _ in haloes]),
            np.vstack([v - rate * x + [5, 0, 0] for x, _, v in haloes]),
            softenings=np.full(3060, 0.02 / a),
            time=a,
            G=g,
            kernel="plummer",
            box=(box, box, box),
            cosmological=True,
            cosmology=infall.Cosmology(0.3, 0.7, 0, hubble),
        )
        found = infall.groups(snapshot, linking_length=12, bound=True)
        assert_array_equal(found["members"], [1500, 1200, 300, 60])
        self.assertEqual(found.facts["redshift"], 1)
        first = 0
        for group, (x, m, v) in zip(found.table, haloes, strict=True):
            rows, exact = bound_part(x, m / g, v, 0.02, g)
            assert_array_equal(np.flatnonzero(found.membership == group["group"]), first + rows)
            self.assertEqual(group["bound_members"], len(rows))
            exact["half_mass_radius"] /= a
            for name, value in exact.items():
                assert_allclose(group[name], value, rtol=1e-3, err_msg=name)
            mean = np.average((v - rate * x)[rows, 0], weights=m[rows])
            assert_allclose(group["bound_vx"], 5 + mean, rtol=1e-12)
            first += len(m)

    def test_a_satellite_with_a_tail_that_outweighs_it(self):
        satellite = infall.ic("plummer", n=2000)
        random = np.random.default_rng(1)
        tail = random.normal(size=(6000, 3)) + np.outer(random.uniform(30, 300, 6000), [1, 0, 0])
        whole = infall.Snapshot(
            np.vstack([satellite.positions, tail]),
            np.full(8000, 1 / 2000),
            np.vstack([satellite.velocities, np.tile([0, 8, 0], (6000, 1))]),
        )
        found = infall.groups(whole, bound=True)
        self.assertEqual(len(found), 1)
        self.assertTrue((found.membership[2000:] == -1).all())
        assert_allclose(found["bound_mass"], 1, rtol=0.01)
        # Plummer's closed forms.
        assert_allclose(found["half_mass_radius"], 0.7686, rtol=0.05)
        assert_allclose(found["vmax"], np.sqrt(2 / 3**1.5 * 16 / (3 * np.pi)), rtol=0.04)

    def test_nothing_is_bound_and_nothing_is_known(self):
        x, m, v = halo(100, 1)
        flying = infall.groups(infall.Snapshot(x, m * 1e-9, v), bound=True)
        self.assertEqual((flying["bound_members"], flying["bound_mass"]), (0, 0))
        self.assertTrue(np.isnan(flying["vmax"]).all())
        with self.assertRaisesRegex(ValueError, "no velocities"):
            infall.groups(infall.Snapshot(x, m), bound=True)
        with self.assertRaisesRegex(ValueError, "--units or -G"):
            infall.groups(infall.Snapshot(x, m, v, format="gadget"), bound=True)

    def test_a_run_gives_one_table_of_bound_masses(self):
        start = infall.ic("plummer", n=200)
        run = infall.run(start, self.folder / "run", softening=0.05, t_end=0.5, snapshot_every=0.25)
        program("groups", run.folder, "--bound")
        table = np.genfromtxt(run.folder / "bound.csv", delimiter=",", names=True)
        assert_array_equal(table["time"], [0, 0.25, 0.5])
        each = [infall.groups(path, bound=True)["vmax"][0] for path in run.snapshots]
        assert_array_equal(table["vmax"], each)

    def test_density(self):
        x, m, _ = halo(300, 1)
        found = infall.density(infall.Snapshot(x, m), neighbours=20)
        distances = np.linalg.norm(x[:, None] - x, axis=2)
        radii = np.sort(distances)[:, 19]
        q = np.minimum(distances / radii[:, None], 1)
        weights = np.where(q < 0.5, 1 - 6 * q**2 * (1 - q), 2 * (1 - q) ** 3)
        assert_allclose(found.radius, radii, rtol=1e-12)
        assert_allclose(found.density, 8 / np.pi * weights @ m / radii**3, rtol=1e-12)


if __name__ == "__main__":
    unittest.main()
