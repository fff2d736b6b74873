"""Compares ensembles with REBOUND's IAS15, on distinct, eccentric, inclined systems."""

import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import rebound
from numpy.testing import assert_allclose

EXAMPLES = Path(__file__).parents[2] / "examples"
SYSTEMS = 6
END = 40.0
# Each integrator's options, and the error allowed in a position or a time.
METHODS = {
    "hermite-adaptive": 1e-8,
    "hermite --dt 0.002": 1e-8,
    "rkck": 1e-8,
    "gauss": 1e-10,
    "wh --dt 0.001": 1e-6,
}


def infall(*arguments):
    command = [os.environ["INFALL_PROGRAM"], *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def planets_of(system):
    """m, a, e, i, node, peri and mean anomaly, seen nearly edge-on."""
    random = np.random.default_rng(system)
    return [
        random.uniform([1e-4, a, 0.05, 75, 0, 0, 0], [1e-3, a, 0.3, 105, 360, 360, 360]).tolist()
        for a in (1.0, 2.4, 5.5)
    ]


def simulation_of(system):
    simulation = rebound.Simulation()
    simulation.add(m=1)
    for m, a, e, *angles in planets_of(system):
        inc, node, peri, mean = np.radians(angles)
        simulation.add(m=m, a=a, e=e, inc=inc, Omega=node, omega=peri, M=mean)  # Jacobi's.
    simulation.move_to_com()
    return simulation


def transit_times(system, planet):
    simulation = simulation_of(system)

    def relative(time):
        simulation.integrate(time)
        d = simulation.particles[planet] - simulation.particles[0]
        return d.x * d.vx + d.y * d.vy, d.z

    times = []
    for low in np.arange(0, END, 0.1):
        high = low + 0.1
        if not relative(low)[0] < 0 <= relative(high)[0]:
            continue
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if relative(middle)[0] < 0 else (low, middle)
        if relative(low)[1] > 0:
            times.append(low)
    return times


class ReboundTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_final_states_and_transit_times(self):
        rows = [["system", "m", "a", "e", "i", "node", "peri", "mean_anomaly"]]
        states, transits = [], []
        for system in range(SYSTEMS):
            rows += [[system, 1], *([system, *planet] for planet in planets_of(system))]
            simulation = simulation_of(system)
            simulation.integrate(END)
            states += [p.xyz + p.vxyz for p in simulation.particles]
            transits += sorted((system, t, k) for k in (1, 2, 3) for t in transit_times(system, k))
        with (self.folder / "in.csv").open("w") as table:
            csv.writer(table).writerows(rows)
        self.assertGreater(len(transits), 6 * SYSTEMS)

        for method, tolerance in METHODS.items():
            with self.subTest(method):
                options = f"--t-end {END} --frame jacobi --transits --integrator {method}".split()
                options.append("--overwrite")
                infall("ensemble", self.folder / "in.csv", "-o", self.folder / "out.hdf5", *options)
                with h5py.File(self.folder / "out.hdf5") as file:
                    found = np.hstack([file["Ensemble/Position"], file["Ensemble/Velocity"]])
                assert_allclose(found, states, rtol=0, atol=tolerance)
                events = csv.DictReader(infall("query", self.folder / "out.events").splitlines())
                timed = [[float(row[key]) for key in ("system", "time", "body")] for row in events]
                assert_allclose(timed, transits, rtol=0, atol=tolerance)

    def test_the_stability_map_shows_chaos_and_is_drawn(self):
        summary, picture = self.folder / "map.csv", self.folder / "map.png"
        grid = "a2=1.25:2.2:12,e2=0:0.4:6"
        infall("ensemble", EXAMPLES / "stability_map.toml", "--grid", grid, "--summary", summary)
        rows = list(csv.DictReader(summary.read_text().splitlines()))
        regular = {
            (row["a2"], row["e2"])
            for row in rows
            if row["status"] == "active" and abs(float(row["megno"]) - 2) < 0.1
        }
        self.assertIn(("2.2", "0"), regular)
        self.assertNotIn(("1.25", "0"), regular)
        command = [sys.executable, EXAMPLES / "stability_map.py", summary, picture]
        subprocess.run(command, check=True)
        self.assertEqual(picture.read_bytes()[1:4], b"PNG")


if __name__ == "__main__":
    unittest.main()
