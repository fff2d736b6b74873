"""The same values by flag, by TOML and by keyword give the same bits."""

import json
import subprocess
import sys
import tomllib
import unittest

import numpy as np
from numpy.testing import assert_array_equal
from support import LINE, Case, cloud, program

import infall

GRAVITY_FLAGS = (
    "--accuracy 3e-4 --method fmm --softening 0.05 --type-softening 2=0.1 --kernel plummer -G 0.7"
)
GRAVITY = """
accuracy = 3e-4
method = "fmm"
softening = 0.05
type_softening = { 2 = 0.1 }
kernel = "plummer"
G = 0.7
"""
RUN_FLAGS = (
    "--dt 0.05 --eta 0.05 --external nfw,mass=2,scale=1,centre=0:0:1 "
    "--external uniform,acceleration=0.1:0:0"
)
RUN = """
dt = 0.05
eta = 0.05
external = [
  { type = "nfw", mass = 2, scale = 1, centre = [0, 0, 1] },
  { type = "uniform", acceleration = [0.1, 0, 0] },
]
"""


class OptionsTest(Case):
    def setUp(self):
        super().setUp()
        self.snapshot = infall.Snapshot(*cloud(600), types=np.repeat([1, 2], 300), time=1)
        self.input = self.folder / "in.hdf5"
        infall.save(self.input, self.snapshot)

    def ways(self, flags, toml):
        settings = self.folder / "settings.toml"
        settings.write_text(f"input = {json.dumps(str(self.input))}\n{toml}")
        return {"flags": [self.input, *flags.split()], "toml": [settings]}.items()

    def test_forces(self):
        found = np.column_stack(infall.forces(infall.load(self.input), **tomllib.loads(GRAVITY)))
        for name, arguments in self.ways(GRAVITY_FLAGS, GRAVITY):
            program("forces", *arguments, "-o", self.folder / f"{name}.npy")
            assert_array_equal(np.load(self.folder / f"{name}.npy"), found)

    def test_arrays_in_a_box(self):
        program("forces", self.input, "--box", "4,5,6", "-o", self.folder / "box.npy")
        found = infall.forces(self.snapshot.positions, self.snapshot.masses, box=np.arange(4, 7))
        assert_array_equal(np.load(self.folder / "box.npy"), np.column_stack(found))

    def test_run(self):
        simulation = infall.Simulation(infall.load(self.input), **tomllib.loads(GRAVITY + RUN))
        simulation.advance_to(1.22)
        for name, arguments in self.ways(f"{GRAVITY_FLAGS} {RUN_FLAGS}", GRAVITY + RUN):
            program("run", *arguments, "--t-end", 1.22, "-o", self.folder / name)
            last = infall.load(self.folder / name / "snapshot_0001.hdf5")
            assert_array_equal(last.positions, simulation.positions)
            assert_array_equal(last.velocities, simulation.velocities)

    def test_mistakes_get_a_remedy(self):
        for kind, remedy, options in [
            (TypeError, "did you mean accuracy", {"acuracy": 1e-3}),
            (TypeError, "did you mean pair_softening", {"pairsoftening": "max"}),
            (TypeError, "there are accuracy, method", {"dt": 1}),
            (TypeError, "infall.save", {"output": "out.npy"}),
            (TypeError, "theta cannot be", {"theta": object()}),
            (ValueError, "did you mean plummer", {"kernel": "plumer"}),
            (ValueError, "finite", {"G": float("nan")}),
        ]:
            with self.subTest(remedy), self.assertRaisesRegex(kind, remedy):
                infall.forces(LINE, 1, **options)
        with self.assertRaisesRegex(TypeError, "advance_to"):
            infall.Simulation(LINE, 1, t_end=1)

    def test_notes_are_warnings_about_the_caller(self):
        with self.assertWarnsRegex(UserWarning, "--theta takes the place of --accuracy") as caught:
            infall.forces(LINE, 1, accuracy=1e-3, theta=0.5)
        self.assertEqual(caught.filename, __file__)

    def test_help_lists_the_options(self):
        self.assertIn("pair_softening (max, mean): ", infall.forces.__doc__)
        self.assertIn("escape_radius: ", infall.Simulation.__doc__)
        self.assertNotIn("wall_time", infall.Simulation.__doc__)

    def test_the_command_is_the_program(self):
        def command(*arguments):
            return subprocess.run([sys.executable, "-m", "infall", *arguments], capture_output=True)

        found = command("info", self.input, "--json")
        self.assertEqual(found.stdout, program("info", self.input, "--json").stdout)
        self.assertEqual(command("info", self.folder / "absent").returncode, 2)


if __name__ == "__main__":
    unittest.main()
