"""Forces under JAX's transformations, against its own gradients through a direct sum."""

import unittest
from functools import partial

import numpy as np
from derivative_support import differentiable_sum, exact_tides, worst_but_one_percent
from numpy.testing import assert_allclose, assert_array_equal
from support import Case, cloud, needed

import infall

jax = needed("jax")
jnp = needed("jax.numpy")
jax.config.update("jax_enable_x64", True)
SOFT = {"softening": 0.02, "kernel": "plummer"}


class JaxTest(Case):
    def test_gradients(self):
        positions, masses, _ = cloud(1000)

        def loss(forces, *inputs):
            accelerations, potentials = forces(*inputs)
            return (accelerations**2).sum() + jnp.sin(potentials).sum()

        def by_tree(x, m, at=None):
            return infall.forces(x, m, at=at, method="fmm", **SOFT)

        exact = partial(differentiable_sum, jnp, softening=0.02)
        for inputs in ((positions, masses), (positions, masses, cloud(200, seed=2)[0])):
            numbers = tuple(range(len(inputs)))
            right = jax.jit(jax.grad(partial(loss, exact), numbers))(*inputs)
            gradient = jax.grad(partial(loss, by_tree), numbers)
            for found in (gradient(*inputs), jax.jit(gradient)(*inputs)):
                for part, expected in zip(found, right, strict=True):
                    self.assertLess(worst_but_one_percent(part, expected), 1e-2)

    def test_jit_gives_the_same_bits(self):
        positions, masses = (jnp.asarray(array, "float32") for array in cloud(500)[:2])
        forces = lambda x, m, lengths: infall.forces(x, m, softening=lengths, box=20, tides=True)  # noqa: E731
        inputs = positions, masses, masses * 10
        for found, expected in zip(jax.jit(forces)(*inputs), forces(*inputs), strict=True):
            self.assertEqual(found.dtype, "float32")
            assert_array_equal(found, expected)

    def test_vmap_and_jacobian_at_one_point(self):
        positions, masses, points = cloud(20)
        jacobian = jax.jacrev(lambda at: infall.forces(positions, masses, at=at).accelerations)
        found = jax.vmap(jacobian)(points[:4])
        assert_allclose(found, exact_tides(positions, masses, points[:4]), rtol=1e-9)

    def test_scan(self):
        positions, _, velocities = cloud(10)

        def last_x(forces, mass):
            def step(state, _):
                v = state[1] + 0.1 * forces(state[0], mass)[0]
                return (state[0] + 0.1 * v, v), None

            return jax.lax.scan(step, (positions, velocities), length=5)[0][0][0, 0]

        found = jax.grad(partial(last_x, partial(infall.forces, **SOFT)))(0.1)
        exact = jax.grad(partial(last_x, partial(differentiable_sum, jnp, softening=0.02)))(0.1)
        assert_allclose(found, exact, rtol=1e-9)

    def test_refusals(self):
        positions, masses, _ = cloud(10)
        for options, message in (({"box": 10}, "open boundaries"), ({"tides": True}, "tides have")):
            with self.assertRaisesRegex(ValueError, message):
                jax.grad(lambda m, o=options: infall.forces(positions, m, **o)[1].sum())(masses)
        with self.assertRaisesRegex(ValueError, "not softening"):
            jax.grad(lambda length: infall.forces(positions, masses, softening=length)[1][0])(0.1)
        with self.assertRaisesRegex(ValueError, r"shape \(10,\)"):
            jax.jit(infall.forces)(positions, np.ones(3))
        with self.assertRaisesRegex(TypeError, "only infall.forces"):
            jax.jit(lambda x: infall.Solver(x, masses).forces())(positions)


if __name__ == "__main__":
    unittest.main()
