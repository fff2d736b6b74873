"""infall.plot, against Plummer's sphere and linear theory."""

import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import BINARY, PLANCK, Case, needed, program

import infall

needed("matplotlib")
needed("h5py")


class PlotTest(Case):
    def test_energy_of_a_folder_and_of_a_simulation(self):
        infall.save(self.folder / "in.hdf5", infall.Snapshot(*BINARY))
        program("run", self.folder / "in.hdf5", "-o", self.folder / "run", "--t-end=1", "--dt=0.1")
        simulation = infall.Simulation(*BINARY, dt=0.1)
        simulation.advance_to(1)
        curves = [
            infall.plot.energy(run).axes[0].lines[2].get_xydata()
            for run in (simulation, self.folder / "run")
        ]
        assert_array_equal(*curves)
        assert_allclose(curves[0][-1], [1, -1 / 8], rtol=1e-3)

    def test_profile_of_a_moving_sphere_with_an_outlier(self):
        path = self.folder / "plummer.hdf5"
        program("ic", "plummer", "-n", 200000, "-o", path)
        sphere = infall.load(path)
        sphere.positions += [10, 0, 0]
        sphere.positions[0] = 1e6
        sphere.velocities += [0, 3, 0]
        profile = infall.plot.radial_profile(sphere, bins=150)
        assert_allclose(profile.centre, [10, 0, 0], atol=0.05)

        scale = 3 * np.pi / 16
        outer, radii = profile.edges[1:], np.sqrt(profile.edges[1:] * profile.edges[:-1])
        body = (radii > 0.4) & (radii < 3)
        softened = np.hypot(radii[body], scale)
        assert_allclose(profile.density[body], 3 * scale**2 / (4 * np.pi * softened**5), rtol=0.06)
        assert_allclose(profile.dispersion[body], (6 * softened) ** -0.5, rtol=0.05)
        enclosed = (outer / np.hypot(outer, scale)) ** 3
        assert_allclose(profile.enclosed_mass[body], enclosed[body], rtol=0.03)

        figure = infall.plot.profiles(path, sphere)
        self.assertEqual([len(axes.lines) for axes in figure.axes], [2, 2, 2])
        figure.savefig(self.folder / "profiles.png")

    def test_a_start_lies_on_its_linear_theory(self):
        start = {"ic": "box", "n": "16^3", "box": 400, "fixed_amplitudes": True}
        start |= PLANCK | {"sigma8": 0.7}
        infall.run(output=self.folder, z_end=48, analyse="spectrum", snapshots=False, **start)
        axes = infall.plot.spectrum(self.folder).axes[0]
        measured, linear = (line.get_xydata() for line in axes.lines[2:4])
        assert_allclose(measured[1:6, 1], np.interp(measured[1:6, 0], *linear.T), rtol=0.04)
        labels = [text.get_text() for text in axes.get_legend().texts]
        self.assertEqual(labels, ["z = 49", "z = 48", r"linear, $\sigma_8$ = 0.7", "shot noise"])

    def test_mass_function_of_a_snapshot_and_of_its_catalogues(self):
        random = np.random.default_rng(1)
        sizes = [60, 61, 62, 600]
        positions = np.repeat(np.arange(4.0), sizes)[:, None] + random.normal(0, 1e-3, (783, 3))
        box = infall.ic("box", n=1, box=10, redshift=0, **PLANCK)
        box.positions, box.masses, box.velocities = positions, np.ones(783), np.zeros((783, 3))
        box.ids = box.softenings = None
        infall.save(self.folder / "a.hdf5", box)
        sources = [self.folder / name for name in ("a.hdf5", "groups.hdf5", "groups.csv")]
        for output in sources[1:]:
            program("groups", sources[0], "-o", output)
        for source in (box, infall.groups(box), *sources):
            drawn = infall.plot.mass_function(source, dex=1).axes[0].lines[0].get_xydata()
            middles = 49.5e10 * 10 ** np.array([0.5, 1.5])
            assert_allclose(drawn, np.transpose([middles, [3e-3, 1e-3]]), rtol=1e-3)


if __name__ == "__main__":
    unittest.main()
