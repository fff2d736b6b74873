"""Simulation, against closed forms."""

import copy
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import BINARY, Case, direct_sum

import infall

TRACER = ([[1, 0, 0]], [0], [[0, 1, 0]])


def spring(_time, positions):
    return -positions, 0.5 * (positions**2).sum(axis=1)


class SimulationTest(Case):
    def test_binary_ends_on_time_and_comes_back(self):
        simulation = infall.Simulation(*BINARY, dt=1 / 64)
        simulation.advance_to(0.3)
        self.assertEqual((simulation.time, simulation.steps, simulation.dt), (0.3, 20, 1 / 64))
        separation = simulation.positions[1] - simulation.positions[0]
        assert_allclose(separation, [np.cos(0.3), np.sin(0.3), 0], atol=1e-4)
        assert_allclose(simulation.diagnostics().total_energy, -1 / 8, rtol=1e-4)
        assert_allclose(simulation.history["total_energy"], np.full(21, -1 / 8), rtol=1e-4)
        assert_allclose(simulation.forces().accelerations[0], separation / 2, atol=1e-4)
        simulation.advance_to(0)
        assert_allclose(simulation.positions, BINARY[0], atol=1e-6)
        simulation.step_towards(1)
        self.assertEqual(simulation.time, 1 / 64)

    def test_hermite(self):
        simulation = infall.Simulation(*BINARY, integrator="hermite6")
        simulation.advance_to(np.pi)
        assert_allclose(simulation.positions, -np.array(BINARY[0]), atol=1e-5)

    def test_mass_loss_widens_a_binary_and_swollen_stars_merge(self):
        simulation = infall.Simulation(*BINARY)
        simulation.update(masses=[0.5, 0.3])
        simulation.advance_to(np.pi * np.sqrt((4 / 3) ** 3 / 0.8))
        assert_allclose(np.linalg.norm(np.diff(simulation.positions, axis=0)), 5 / 3)
        simulation.update(velocities=np.zeros((2, 3)), radii=[0.1, 0.1])
        assert_array_equal(simulation.snapshot().radii, [0.1, 0.1])
        simulation.advance_to(20)
        (merger,) = simulation.take_mergers()
        self.assertEqual((merger.id, merger.lost_id, merger.mass), (0, 1, 0.8))
        assert_allclose(merger.energy, -0.15 / (5 / 3))
        self.assertLess(simulation.diagnostics().energy_error, 1e-12)
        with self.assertRaisesRegex(ValueError, "masses"):
            simulation.update(masses=[1, 2])

    def test_state_cannot_be_changed_in_silence(self):
        with self.assertRaisesRegex(ValueError, "read-only"):
            infall.Simulation(*BINARY).positions[0] = 1
        with self.assertRaisesRegex(TypeError, "cannot be copied"):
            copy.copy(infall.Simulation(*BINARY))

    def test_no_particles(self):
        simulation = infall.Simulation([], [], dt=0.5)
        simulation.advance_to(1)
        self.assertEqual((simulation.time, simulation.velocities.shape), (1, (0, 3)))

    def test_bad_input(self):
        with self.assertRaisesRegex(ValueError, "velocities must have the shape"):
            infall.Simulation(np.eye(3), 1, [1, 2, 3])
        with self.assertRaisesRegex(ValueError, "finite"):
            infall.Simulation(*BINARY).advance_to(float("nan"))
        with self.assertRaises(TypeError):
            infall.Simulation(*BINARY).advance_to([1])
        with self.assertRaisesRegex(ValueError, "finite number"):
            infall.Simulation(*BINARY).advance_to("soon")

    def test_add_and_remove(self):
        large = 2**63 + 1
        simulation = infall.Simulation(*BINARY, ids=[7, large], dt=0.01)
        simulation.advance_to(0.1)
        simulation.add([[0, 0, 5]], 2)
        self.assertEqual(simulation.ids.tolist(), [7, large, large + 1])
        simulation.remove([large])
        assert_array_equal(simulation.masses, [0.5, 2])
        exact, _ = direct_sum(simulation.positions, simulation.masses)
        assert_allclose(simulation.forces().accelerations, exact, rtol=1e-4)
        with self.assertRaisesRegex(ValueError, "99"):
            simulation.remove(99)

    def test_the_method_suits_the_particles_and_a_loss_of_energy_raises(self):
        pair = [[0, 0, 0], [1, 0, 0]], [1, 1], [[0, 0, 0], [0, 0.3, 0]]
        self.assertEqual(infall.Simulation(*pair).integrator, "hermite6")
        self.assertEqual(infall.Simulation(*pair, softening=0.1).integrator, "leapfrog")
        with self.assertRaisesRegex(RuntimeError, "--max-energy-error"):
            infall.Simulation(*pair, dt=0.1, fixed_step=True).advance_to(3)
        with self.assertRaisesRegex(ValueError, "--softening 0"):
            infall.Simulation(infall.Snapshot(*pair, is_collisionless=True))

    def test_escapers_are_kept(self):
        simulation = infall.Simulation(
            [[0, 0, 0], [1, 0, 0]], [1, 0], [[0, 0, 0], [10, 0, 0]], dt=0.1, escape_radius=5.5
        )
        simulation.advance_to(1)
        (gone,) = simulation.take_escapers()
        self.assertEqual((gone.ids.tolist(), gone.time, simulation.ids.tolist()), ([1], 0.5, [0]))
        self.assertEqual(simulation.take_escapers(), [])

    def test_field_function(self):
        simulation = infall.Simulation(*TRACER, dt=0.01, field=spring)
        simulation.advance_to(np.pi / 2)
        assert_allclose(simulation.positions, [[0, 1, 0]], atol=1e-4)

    def test_field_function_may_use_a_solver(self):
        star = infall.Solver([[0, 0, 0]], 1)
        simulation = infall.Simulation(*TRACER, dt=0.01, field=lambda _, at: star.forces_at(at))
        simulation.advance_to(np.pi / 2)
        assert_allclose(simulation.positions, [[0, 1, 0]], atol=1e-3)

    def test_what_a_field_function_raises_passes_through(self):
        def failing(time, positions):
            if time > 0.05:
                raise KeyError("from the field")
            return spring(time, positions)

        simulation = infall.Simulation(*TRACER, dt=0.01, field=failing)
        with self.assertRaisesRegex(KeyError, "from the field"):
            simulation.advance_to(1)
        with self.assertRaisesRegex(RuntimeError, "ended"):
            simulation.advance_to(1)
        with self.assertRaisesRegex(TypeError, "pair"):
            infall.Simulation(*TRACER, dt=0.01, field=lambda _, at: -at)


if __name__ == "__main__":
    unittest.main()
