"""Gradients under PyTorch's autograd, against its own through a direct sum."""

import unittest
from functools import partial

from derivative_support import differentiable_sum, worst_but_one_percent
from support import Case, cloud, needed

import infall

torch = needed("torch")


def tracked(*arrays):
    return [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arrays]


class TorchTest(Case):
    def compare(self, loss, inputs, softening, accuracy=1e-3, **options):
        at = inputs[2] if len(inputs) > 2 else None
        field = infall.forces(
            *inputs[:2], accuracy, at=at, softening=softening, kernel="plummer", **options
        )
        exact = differentiable_sum(torch, *inputs[:2], at, softening)
        found, right = (torch.autograd.grad(loss(*results), inputs) for results in (field, exact))
        for gradient, expected in zip(found, right, strict=True):
            self.assertLess(worst_but_one_percent(gradient, expected), 10 * accuracy)

    def test_tree_pass(self):
        positions, masses, weights = cloud(1200)
        masses[:100] = 0
        weights, places = torch.tensor(weights), torch.tensor(positions * masses[:, None])
        losses = {
            "both": lambda a, phi: (a * weights).sum() + phi @ weights[:, 0],
            "virial": lambda a, _: (a * places).sum(),
            "potential": lambda _, phi: phi.sum(),
            "one particle": lambda a, _: a[200, 0],
        }
        for name, loss in losses.items():
            for softening in (0, 0.5):
                with self.subTest(name, softening=softening):
                    self.compare(loss, tracked(positions, masses), softening, method="fmm")
        strict = {"accuracy": 1e-7, "method": "fmm", "precision": "double"}
        self.compare(losses["both"], tracked(positions, masses), 0.01, **strict)

    def test_at_points(self):
        positions, masses, _ = cloud(3000)
        for count in (1, 300):
            for softening in (0, 0.5):
                inputs = tracked(positions, masses, cloud(count, seed=2)[0])
                self.compare(lambda a, phi: (a**2).sum() + phi.sum(), inputs, softening)

    def test_against_finite_differences(self):
        positions, masses, points = cloud(8)
        forces = partial(infall.forces, softening=masses * 4, G=3)
        torch.autograd.gradcheck(forces, tracked(positions, masses))
        torch.autograd.gradcheck(forces, tracked(positions, 0.5))
        torch.autograd.gradcheck(lambda m: forces(positions, m), tracked(masses))
        torch.autograd.gradcheck(
            lambda x, m, at: forces(x, m, at=at), tracked(positions, masses, points[0])
        )

    def test_total_force_has_no_gradient(self):
        positions = torch.tensor(cloud(3000)[0], dtype=torch.float32, requires_grad=True)
        infall.forces(positions, 1 / 3000).accelerations.sum().backward()
        self.assertEqual(positions.grad.dtype, torch.float32)
        self.assertLess(positions.grad.norm(dim=1).median(), 1e-5)

    def test_functional_transform(self):
        gradient = torch.func.grad(lambda x: infall.forces(x, 1).potentials[0])
        found = gradient(torch.tensor([[0.0, 0, 0], [2, 0, 0]]))
        self.assertEqual(found[:, 0].tolist(), [-0.25, 0.25])

    def test_refusals(self):
        positions, masses, softening = tracked(*cloud(10)[:2], 0.1)
        for options, message in (
            ({"box": 10}, "open boundaries"),
            ({"tides": True}, "tides have no gradients"),
            ({"softening": softening}, "not softening"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                infall.forces(positions, masses, **options)
        with self.assertRaisesRegex(TypeError, "use infall.forces"):
            infall.Solver(positions, masses)
        potential = infall.forces(positions, masses).potentials.sum()
        (slope,) = torch.autograd.grad(potential, positions, create_graph=True)
        with self.assertRaisesRegex(NotImplementedError, "first derivatives"):
            slope.sum().backward()
        with self.assertRaisesRegex(ValueError, "not finite"):
            (infall.forces(positions, masses).accelerations[0, 0] * torch.nan).backward()
        with torch.no_grad():
            self.assertEqual(infall.forces(positions, masses, tides=True).tides.shape, (10, 3, 3))


if __name__ == "__main__":
    unittest.main()
