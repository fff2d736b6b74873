"""Units in values, and fields of the caller's own. Astropy, galpy and gala are optional."""

import importlib
import pydoc
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import cloud

import infall

SUN = ([[8, 0, 0.02]], [0], [[-11, 232, 7]])
GALACTIC = {"units": "kpc-msun-kms", "dt": "50Myr", "integrator": "hermite6"}


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"{name} is not installed") from None


def end_of(start, time="0.3Gyr", **options):
    simulation = infall.Simulation(*start, **(GALACTIC | options))
    simulation.advance_to(time)
    return simulation.positions


class FieldTest(unittest.TestCase):
    def test_a_function_may_take_velocities(self):
        for integrator in ("leapfrog", "hermite4"):
            simulation = infall.Simulation(
                [[0, 0, 0]],
                1,
                [[1, 0, 0]],
                dt=0.01,
                integrator=integrator,
                field=lambda t, x, v: (-v, 0),
            )
            simulation.advance_to(1)
            assert_allclose(simulation.velocities, [[np.exp(-1), 0, 0]], rtol=1e-4)

    def test_a_path_may_be_an_array(self):
        rows = np.array([[0, 1, 0, 0], [2, 1, 4, 0]])
        body = {"type": "plummer", "mass": 1, "scale": 1, "path": rows}
        simulation = infall.Simulation([[0, 0, 0]], 1, external=[body])
        simulation.advance_to(1)
        assert_allclose(simulation.field_centres, [[1, 2, 0]])
        self.assertGreater(simulation.diagnostics().field_work, 0)
        assert_allclose(infall.Simulation(simulation.snapshot()).field_centres, [[1, 2, 0]])

    def test_galpy(self):
        gp = optional("galpy.potential")
        assert_allclose(
            end_of(SUN, field=gp.MWPotential2014), end_of(SUN, external="milky-way"), atol=1e-6
        )
        host = gp.HernquistPotential(amp=10, a=2)
        mass = 8 * 220**2 / 4.300917270036279e-6
        drag = gp.ChandrasekharDynamicalFrictionForce(GMs=0.01, rhm=0.1, dens=host)
        same = [f"hernquist,mass={5 * mass},scale=16", f"friction,mass={0.01 * mass},scale=0.8"]
        assert_allclose(
            end_of(SUN, "50Myr", field=[host, drag]), end_of(SUN, "50Myr", external=same), atol=1e-6
        )

    def test_gala(self):
        gp, units = optional("gala.potential"), optional("gala.units")
        halo = gp.HernquistPotential(m=1e12, c=16, units=units.galactic)
        assert_allclose(
            end_of(SUN, field=halo), end_of(SUN, external="hernquist,mass=1e12,scale=16"), atol=1e-6
        )
        with self.assertRaisesRegex(ValueError, "give units="):
            infall.Simulation(*SUN, dt=1, field=halo)


class UnitsTest(unittest.TestCase):
    def test_units_must_be_known(self):
        with self.assertRaisesRegex(ValueError, "units are not known"):
            infall.Simulation(*cloud(10)).advance_to("3Gyr")

    def test_quantities_as_options_give_the_bits_of_texts(self):
        u = optional("astropy.units")
        body = {
            "type": "plummer",
            "mass": 1e11 * u.Msun,
            "scale": 500 * u.pc,
            "centre": [1, 0, 2] * u.kpc,
        }
        assert_array_equal(
            end_of(SUN, 0.3 * u.Gyr, dt=50 * u.Myr, external=[body]),
            end_of(SUN, external="plummer,mass=1e11,scale=0.5,centre=1:0:2"),
        )

    def test_quantities_as_arrays_bring_their_units(self):
        u = optional("astropy.units")
        earth = (
            [[0, 0, 0], [1, 0, 0]] * u.AU,
            [1, 0] * u.Msun,
            [[0, 0, 0], [0, 29784.69, 0]] * u.m / u.s,
        )
        for units, au in ((None, 1), ("si", 1.495978707e11)):
            simulation = infall.Simulation(*earth, units=units)
            simulation.advance_to(365.2569 / 2 * u.day)
            assert_allclose(simulation.positions[1] / au, [-1, 0, 0], atol=1e-5)
        simulation.update(masses=[2, 0] * u.g)
        assert_allclose(simulation.masses, [0.002, 0])
        with self.assertRaisesRegex(ValueError, "masses has none"):
            infall.Simulation(earth[0], [1, 0])
        with self.assertRaisesRegex(ValueError, "need a unit of mass"):
            infall.Simulation(earth[0], [1, 0] * u.s)

    def test_help_opens_with_the_options(self):
        lines = pydoc.render_doc(infall.Simulation, renderer=pydoc.plaintext).split("Options:")[0]
        self.assertLess(len(lines), 1200)


if __name__ == "__main__":
    unittest.main()
