"""What the peer drivers share: their options, and a sweep from wide opening angles to narrow."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import results_file
from workload import Workload

# Evaluates all forces at an opening angle. Returns the seconds and the sample's accelerations.
Evaluate = Callable[[float], tuple[float, NDArray[np.floating]]]


def make_parser(description: str | None, angles: list[float]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("sets", type=Path, nargs="+", help=".npy files from `infall bench --save-sets`")
    add("-o", "--output", type=Path, required=True, help="JSON file, rewritten after each result")
    add("--angles", type=float, nargs="+", default=angles, help="opening angles")
    add("--accuracy", type=float, default=1e-4, help="a sweep ends at this 99th-percentile error")
    add("--repeat", type=int, default=3, help="timed evaluations a setting")
    add("--budget", type=float, default=float("inf"), help="start nothing after so many seconds")
    return parser


class Sweeps:
    """Runs sweeps until the time budget is spent, saving each result as it comes."""

    def __init__(self, options: argparse.Namespace, file: results_file.ResultsFile) -> None:
        self._options = options
        self._file = file
        self._start = time.monotonic()

    def log(self, message: str) -> None:
        print(f"[{time.monotonic() - self._start:5.1f} s] {message}", flush=True)

    def run(self, workload: Workload, settings: dict[str, float | str], evaluate: Evaluate) -> None:
        series = ", ".join(f"{name} {value}" for name, value in settings.items())
        for angle in self._angles():
            label = f"{workload.name}, {series}, theta {angle}"
            try:
                error = workload.error(evaluate(angle)[1])  # Also the warm-up.
                seconds = statistics.median(evaluate(angle)[0] for _ in range(self._options.repeat))
            except Exception as failure:  # noqa: BLE001  (One setting must not cost all the others.)
                self.log(f"{label} failed: {type(failure).__name__}: {str(failure)[-500:]}")
                return
            self.log(f"{label}: {1e3 * seconds:.1f} ms, p99 {error['p99']:.2e}")
            self._file["results"].append(
                {
                    "set": workload.name,
                    "count": len(workload.bodies),
                    "softening": workload.softening,
                    "series": series,
                    "settings": {**settings, "theta": angle},
                    "seconds": seconds,
                    "error": error,
                }
            )
            results_file.write(self._options.output, self._file)
            if error["p99"] <= self._options.accuracy:
                return

    def exit_status(self) -> int:
        return 0 if self._file["results"] else 1

    def _angles(self) -> Iterable[float]:
        for angle in sorted(self._options.angles, reverse=True):
            if time.monotonic() - self._start < self._options.budget:
                yield angle
