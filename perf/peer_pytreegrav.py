#!/usr/bin/env python3
"""Times pytreegrav (pip install pytreegrav) on sets saved by `infall bench`.

The time covers the tree and the accelerations, on NUMBA_NUM_THREADS threads. Potentials would
take a second walk and are left out. pytreegrav has no Plummer kernel, so it runs, and is judged,
without softening.
"""

import platform
import re
import sys
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numba
import numpy as np
import pytreegrav
from numpy.typing import NDArray

import results_file
import sweep
import workload


def cpu_model() -> str:
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return match[1] if match else platform.machine()


def evaluate(
    loaded: workload.Workload, quadrupole: bool, group: int, angle: float
) -> tuple[float, NDArray[np.floating]]:
    positions = np.ascontiguousarray(loaded.bodies[:, :3], np.float64)
    masses = np.ascontiguousarray(loaded.bodies[:, 3], np.float64)
    start = time.perf_counter()
    accelerations = pytreegrav.Accel(
        positions,
        masses,
        theta=angle,
        method="tree",
        parallel=True,
        quadrupole=quadrupole,
        group_size=group,
    )
    return time.perf_counter() - start, accelerations[loaded.rows]


def main() -> int:
    parser = sweep.make_parser(__doc__, angles=[1.0, 0.85, 0.7, 0.55, 0.45, 0.35, 0.27, 0.2])
    parser.add_argument("--groups", type=int, nargs="+", default=[8], help="targets a walk")
    options = parser.parse_args()

    threads = numba.get_num_threads()
    sweeps = sweep.Sweeps(
        options,
        {
            "schema": results_file.SCHEMA,
            "code": "pytreegrav",
            "version": version("pytreegrav"),
            "hardware": {"backend": "numba", "device": cpu_model(), "threads": threads},
            "results": [],
        },
    )
    sets = [workload.load(path, softening=0) for path in options.sets]
    for moments in ("quadrupole", "monopole"):
        for group in options.groups:
            for loaded in sets:
                sweeps.run(
                    loaded,
                    {"moments": moments, "group": group},
                    partial(evaluate, loaded, moments == "quadrupole", group),
                )
    return sweeps.exit_status()


if __name__ == "__main__":
    sys.exit(main())
