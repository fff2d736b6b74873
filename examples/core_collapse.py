"""Draws a cluster's radii and energy error: core_collapse.py RUN_FOLDER STARS PICTURE.png"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

PERCENTAGES = (90, 50, 10, 1)


def draw(folder: str, stars: int, picture: str) -> None:
    rows = np.genfromtxt(Path(folder) / "diagnostics.csv", delimiter=",", names=True)
    rows = rows[np.isfinite(rows["core_radius"])]
    # Spitzer's half-mass relaxation time, for G = M = 1.
    relaxation = 0.138 * stars * rows["lagrangian_radius_50"][0] ** 1.5 / np.log(0.11 * stars)
    time = rows["time"] / relaxation

    figure, (radii, error) = plt.subplots(
        2, figsize=(8, 6), height_ratios=(3, 1), sharex=True, layout="constrained"
    )
    for percentage in PERCENTAGES:
        radii.semilogy(time, rows[f"lagrangian_radius_{percentage}"], label=f"{percentage}%", lw=1)
    radii.semilogy(time, rows["core_radius"], label="Core", color="black", lw=1)
    radii.set(ylabel="Radius")
    radii.legend(ncols=5, loc="lower left")
    error.semilogy(time[1:], rows["energy_error"][1:], color="black", lw=1)
    error.set(xlabel=f"Time, in half-mass relaxation times of {relaxation:.1f}")
    error.set(ylabel="Energy error", ylim=(1e-8, 1e-3))
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    draw(sys.argv[1], int(sys.argv[2]), sys.argv[3])
