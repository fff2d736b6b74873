"""Draws the Lagrangian radii and surviving binaries of several codes' runs of the same clusters.

Each run is a folder of Infall's snapshots, or of tables t_TIME.txt with rows of m x y z vx vy vz in
the input's order. G is 1. All runs have the same times, and every code has one run of each seed.
"""

import argparse
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

PERCENTAGES = (10, 50, 90)
DENSITY_NEIGHBOURS = 6


def read_run(folder: Path) -> dict[float, Array]:
    states = {float(path.stem[2:]): np.loadtxt(path) for path in folder.glob("t_*.txt")}
    for path in folder.glob("snapshot_*.hdf5"):
        with h5py.File(path) as file:
            columns = [
                file[f"PartType1/{name}"] for name in ("Masses", "Coordinates", "Velocities")
            ]
            states[float(file["Header"].attrs["Time"])] = np.column_stack(columns)
    return dict(sorted(states.items()))


def distances(stars: Array) -> Array:
    apart: Array = np.linalg.norm(stars[:, None, 1:4] - stars[None, :, 1:4], axis=2)
    np.fill_diagonal(apart, np.inf)
    return apart


def lagrangian_radii(stars: Array) -> Array:
    """About the density centre of Casertano and Hut (1985)."""
    apart = distances(stars)
    nearest = np.argsort(apart, axis=1)[:, :DENSITY_NEIGHBOURS]
    reach = np.take_along_axis(apart, nearest[:, -1:], axis=1)[:, 0]
    density = stars[nearest[:, :-1], 0].sum(axis=1) / reach**3
    radii = np.linalg.norm(stars[:, 1:4] - density @ stars[:, 1:4] / density.sum(), axis=1)
    order = np.argsort(radii)
    within = np.cumsum(stars[order, 0]) / stars[:, 0].sum()
    return np.asarray(np.interp(np.array(PERCENTAGES) / 100, within, radii[order]))


def binaries(stars: Array) -> set[tuple[int, int]]:
    """Bound pairs of stars that are each other's nearest neighbours."""
    apart = distances(stars)
    own, other = np.arange(len(stars)), apart.argmin(axis=1)
    speed2 = ((stars[other, 4:] - stars[:, 4:]) ** 2).sum(axis=1)
    is_bound = speed2 * apart[own, other] < 2 * (stars[:, 0] + stars[other, 0])
    return {(int(i), int(other[i])) for i in own[is_bound & (other[other] == own) & (own < other)]}


def measure(states: dict[float, Array]) -> Array:
    """For each time: the radii, and how many of the first binaries are left."""
    first = binaries(next(iter(states.values())))
    return np.array([[*lagrangian_radii(s), len(binaries(s) & first)] for s in states.values()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    parser.add_argument(
        "--code", nargs="+", action="append", required=True, metavar=("NAME", "FOLDER")
    )
    options = parser.parse_args()
    figure, (radii, left) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for number, (name, *folders) in enumerate(options.code):
        runs = [read_run(Path(folder)) for folder in folders]
        values = np.array([measure(states) for states in runs])
        mean, scatter = values.mean(axis=0), values.std(axis=0, ddof=1)
        times = list(runs[0])
        for column, axes in enumerate([radii] * len(PERCENTAGES) + [left]):
            middle, width = mean[:, column], scatter[:, column]
            axes.plot(times, middle, color=f"C{number}", label=name)
            axes.fill_between(times, middle - width, middle + width, color=f"C{number}", alpha=0.15)
        ends = ", ".join(f"{m:.3g} +- {s:.2g}" for m, s in zip(mean[-1], scatter[-1], strict=True))
        print(f"{name}, radii and binaries at t = {times[-1]:g}: {ends}")
    shares = ", ".join(f"{percentage}%" for percentage in PERCENTAGES)
    radii.set(xlabel="Time", ylabel=f"Radii of {shares} of the mass", yscale="log")
    left.set(xlabel="Time", ylabel="Binaries that keep their first partners")
    left.legend()
    figure.savefig(options.picture, dpi=100)


if __name__ == "__main__":
    main()
