"""The same file and options give the same bits in the command, Python and C."""

import os
import subprocess
import unittest

import numpy as np
from numpy.testing import assert_array_equal
from support import Case, cloud, program

import infall

SOFTENED = {"softening": 0.02}
CASES = {
    "defaults": {},
    "block steps": SOFTENED,
    "eta with softening": SOFTENED | {"eta": 0.03},
    "eta without": {"eta": 0.03},
    "fixed step": SOFTENED | {"fixed-step": True, "dt": 0.05},
    "fixed by name": SOFTENED | {"step-criterion": "fixed", "dt": 0.05},
    "units": SOFTENED | {"units": "au-yr-msun"},
    "softened Hermite": SOFTENED | {"integrator": "hermite4"},
    "tree and field": {
        "method": "fmm",
        "accuracy": 3e-4,
        "type-softening": "1=0.05,2=0.1",
        "G": 0.7,
        "external": "nfw,mass=2,scale=1,centre=0:0:1",
        "escape-radius": 3,
    },
    "box": SOFTENED | {"box": "9,10,11", "dt": 0.25, "fixed-step": True},
}


def as_flags(options):
    return [
        f"--{name}" if value is True else f"-G{value}" if name == "G" else f"--{name}={value}"
        for name, value in options.items()
    ]


def as_pairs(options):
    return [
        str(part)
        for name, value in options.items()
        for part in (name, 1 if value is True else value)
    ]


class FrontEndsTest(Case):
    def ends(self, path, end, options):
        """The last state by each way in, the command's first."""
        keywords = {name.replace("-", "_"): value for name, value in options.items()}
        folder, saved = self.folder / "run", self.folder / "c.hdf5"
        program("run", path, "-o", folder, "--overwrite", "--t-end", end, *as_flags(options))
        yield infall.load(folder / "snapshot_0001.hdf5")
        yield infall.load(
            infall.run(path, folder, overwrite=True, t_end=end, **keywords).snapshots[1]
        )
        simulation = infall.Simulation(infall.load(path), **keywords)
        simulation.advance_to(end)
        infall.save(saved, simulation)
        yield infall.load(saved)
        client = os.environ["INFALL_C_CLIENT"]
        subprocess.run([client, path, saved, str(end), *as_pairs(options)], check=True)
        yield infall.load(saved)

    def check_alike(self, path, end, options):
        by_command, *others = self.ends(path, end, options)
        for other in others:
            for name, value in vars(by_command).items():
                assert_array_equal(getattr(other, name), value, name)
        return by_command

    def test_a_cloud(self):
        positions, masses, velocities = cloud(200)
        path = self.folder / "cloud.hdf5"
        infall.save(
            path, infall.Snapshot(positions, masses, velocities, types=np.repeat([1, 2], 100), G=1)
        )
        found = {}
        for name, options in CASES.items():
            with self.subTest(name):
                found[name] = self.check_alike(path, 0.5, options).positions.tobytes()
        # Each option has had an effect.
        self.assertEqual(found.pop("fixed by name"), found["fixed step"])
        self.assertEqual(len(set(found.values())), len(found))

    def test_a_comoving_run(self):
        path = self.folder / "pancake.hdf5"
        program("ic", "pancake", "-n", 216, "--box", 10, "--omega-matter", 1, "-o", path)
        end = self.check_alike(path, 0.021, {"comoving": True, "softening": 0.1})
        self.assertEqual((end.cosmological, end.box), (True, (10, 10, 10)))


if __name__ == "__main__":
    unittest.main()
