#!/usr/bin/env python3
"""Compares a fixed and paired run with EuclidEmulator2's boost and Tinker's mass function.

    lcdm_references.py linear linear.txt                   needs camb
    infall run perf/lcdm_pair.toml -o first
    infall run perf/lcdm_pair.toml -o second --paired-phases
    lcdm_references.py reduce first second pair.npz        needs h5py
    lcdm_references.py draw pair.npz linear.txt FOLDER     needs euclidemu2, colossus and matplotlib

The last writes lcdm-boost.png and lcdm-mass-function.png. It exits with 0 if the boost is within 2%
up to k = 1 h/Mpc, and the mass function within 10% in every bin with 400 haloes of 300 particles or
more in the two runs, and else with 1.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# What `reduce` keeps of the two runs.
Pair = dict[str, NDArray[Any]]

# EuclidEmulator2's reference, with massless neutrinos. lcdm_pair.toml has the same.
COSMOLOGY = {"Omm": 0.319, "Omb": 0.049, "h": 0.67, "ns": 0.96, "As": 2.1e-9}
COSMOLOGY |= {"mnu": 0.0, "w": -1.0, "wa": 0.0}
START_REDSHIFT = 49
# The numbers of the run's outputs, by redshift.
OUTPUTS = {START_REDSHIFT: 0, 1: 1, 0: 2}
SOLAR_MASSES = 1e10

BOOST_TOLERANCE, HIGHEST_K = 0.02, 1.0
MASS_TOLERANCE, LEAST_HALOES, LEAST_PARTICLES = 0.1, 400, 300
MASS_BIN_DEX = 0.2


def write_linear(table: Path) -> None:
    import camb

    h = COSMOLOGY["h"]
    parameters = camb.set_params(
        H0=100 * h,
        ombh2=COSMOLOGY["Omb"] * h**2,
        omch2=(COSMOLOGY["Omm"] - COSMOLOGY["Omb"]) * h**2,
        mnu=0,
        As=COSMOLOGY["As"],
        ns=COSMOLOGY["ns"],
        redshifts=[0],
        kmax=30,
        WantCls=False,
    )
    k, _, power = camb.get_results(parameters).get_matter_power_spectrum(1e-4, 40, 1200)
    np.savetxt(table, np.transpose([k, power[0]]), header="k/h P")


def reduce_runs(runs: list[Path], output: Path) -> None:
    import h5py

    kept: dict[str, Any] = {"runs": len(runs)}
    for redshift, number in OUTPUTS.items():
        tables = [run / f"spectrum_{number:04}.csv" for run in runs]
        spectra = [np.loadtxt(table, delimiter=",", skiprows=1) for table in tables]
        kept[f"spectrum{redshift}"] = np.mean(spectra, axis=0)
        masses = []
        for run in runs:
            with h5py.File(run / f"groups_{number:04}.hdf5") as catalogue:
                if abs(catalogue.attrs["redshift"] - redshift) > 1e-6:
                    sys.exit(f"output {number} of {run} is not at z = {redshift}")
                kept["box"] = catalogue.attrs["box_x"]
                kept["particle_mass"] = catalogue.attrs["particle_mass"] * SOLAR_MASSES
                masses.append(catalogue["so_mass"][:] * SOLAR_MASSES)
        haloes = np.concatenate(masses)
        kept[f"masses{redshift}"] = haloes[haloes > 70 * kept["particle_mass"]].astype(np.float32)
    np.savez_compressed(output, **kept)


def growth(redshift: float) -> float:
    """Also sets Colossus's cosmology, of which only the background is used."""
    from colossus.cosmology import cosmology

    background = {"H0": 100 * COSMOLOGY["h"], "Om0": COSMOLOGY["Omm"], "Ob0": COSMOLOGY["Omb"]}
    universe = cosmology.setCosmology(
        "pair", flat=True, relspecies=False, persistence="", sigma8=0.83, ns=0.96, **background
    )
    return float(universe.growthFactor(redshift))


def boosts(pair: Pair, redshift: int) -> tuple[Floats, Floats, Floats]:
    """k, the run's boost and the emulator's, in bins of at least 0.05 dex.

    The linear spectrum is the start's own, grown, so that it has the very same modes.
    """
    import euclidemu2

    start, now = pair[f"spectrum{START_REDSHIFT}"], pair[f"spectrum{redshift}"]
    # Further on, the lattice itself shows in the start.
    rows = start[:, 0] < 0.8 * np.pi / pair["box"] * lattice_side(pair)
    k, modes = start[rows, 0], start[rows, 2]
    measured = now[rows, 1] / start[rows, 1] * (growth(START_REDSHIFT) / growth(redshift)) ** 2
    emulated = euclidemu2.PyEuclidEmulator().get_boost(COSMOLOGY, [float(redshift)], k)[1][0]
    _, bins = np.unique(np.floor(np.log10(k) / 0.05), return_inverse=True)

    def binned(values: Floats) -> Floats:
        return np.bincount(bins, modes * values) / np.bincount(bins, modes)

    return binned(k), binned(measured), binned(emulated)


def mean_density() -> float:
    return 2.77536627e11 * COSMOLOGY["Omm"]


def lattice_side(pair: Pair) -> float:
    return float(pair["box"] * np.cbrt(mean_density() / pair["particle_mass"]))


def tinker_counts(edges: Floats, redshift: int, linear: Floats) -> Floats:
    """Per (Mpc/h)^3, of haloes at 200 times the mean density, for the table's own variance."""
    from colossus.lss import mass_function

    steps = 32
    masses = np.geomspace(edges[0], edges[-1], steps * (len(edges) - 1) + 1)
    k, power = linear.T
    x = np.outer(np.cbrt(3 * masses / (4 * np.pi * mean_density())), k)
    window = 3 * (np.sin(x) - x * np.cos(x)) / x**3
    variance = window**2 @ (k**3 * power * np.gradient(np.log(k))) / (2 * np.pi**2)
    sigma = growth(redshift) * np.sqrt(variance)
    middles = np.sqrt(sigma[1:] * sigma[:-1])
    share = mass_function.modelTinker08(middles, redshift, "200m")
    counts = share * mean_density() / np.sqrt(masses[1:] * masses[:-1]) * -np.diff(np.log(sigma))
    return np.asarray(counts.reshape(-1, steps).sum(axis=1))


def comparison(xlabel: str, ylabel: str, reference: str, tolerance: float) -> tuple[Any, ...]:
    import matplotlib.pyplot as plt

    figure, (above, below) = plt.subplots(
        2, sharex=True, height_ratios=[2, 1], figsize=(6, 5), layout="constrained"
    )
    above.set(xscale="log", yscale="log", ylabel=ylabel)
    below.set(xlabel=xlabel, ylabel="Infall / reference")
    below.axhspan(1 - tolerance, 1 + tolerance, color="0.9")
    below.axhline(1, color="0.5", linewidth=0.8)
    above.plot([], [], color="0.5", label=reference)
    return figure, above, below


def draw_boost(pair: Pair, path: Path) -> bool:
    figure, above, below = comparison(
        "k (h/Mpc)", "P / linear P", "EuclidEmulator2", BOOST_TOLERANCE
    )
    worst = 0.0
    for colour, redshift in (("C0", 0), ("C1", 1)):
        k, measured, emulated = boosts(pair, redshift)
        above.plot(k, emulated, color=colour)
        above.plot(k, measured, ".", color=colour, label=f"Infall, z = {redshift}")
        below.plot(k, measured / emulated, ".-", color=colour)
        misses = (measured / emulated - 1)[k <= HIGHEST_K]
        at = abs(misses).argmax()
        print(f"boost at z = {redshift}: at most {misses[at]:+.2%} off, at k = {k[at]:.3g} h/Mpc")
        worst = max(worst, abs(misses[at]))
    above.legend()
    figure.savefig(path, dpi=120)
    return worst <= BOOST_TOLERANCE


def draw_mass_function(pair: Pair, linear: Floats, path: Path) -> bool:
    figure, above, below = comparison(
        "M200m (M☉/h)", "dn / dlog₁₀M (h/Mpc)³", "Tinker et al. (2008)", MASS_TOLERANCE
    )
    # Between whole numbers of particles, and with the third at the least that counts.
    sizes = np.rint(LEAST_PARTICLES * 10 ** (MASS_BIN_DEX * np.arange(-2, 14))) - 0.5
    edges = sizes * pair["particle_mass"]
    middles, volume = np.sqrt(edges[1:] * edges[:-1]), pair["runs"] * pair["box"] ** 3
    per_count = 1 / (volume * np.diff(np.log10(edges)))
    passed = True
    for colour, redshift in (("C0", 0), ("C1", 1)):
        counts = np.histogram(pair[f"masses{redshift}"], edges)[0]
        expected = volume * tinker_counts(edges, redshift, linear)
        shown = counts >= 10
        judged = (counts >= LEAST_HALOES) & (sizes[:-1] > LEAST_PARTICLES - 1)
        ratios, errors = counts / expected, np.sqrt(counts) / expected
        above.plot(middles[shown], (expected * per_count)[shown], color=colour)
        label = f"Infall, z = {redshift}"
        above.plot(middles[shown], (counts * per_count)[shown], ".", color=colour, label=label)
        for rows, face in ((shown & ~judged, "white"), (judged, colour)):
            below.errorbar(
                middles[rows], ratios[rows], errors[rows], fmt="o", color=colour, mfc=face, ms=4
            )
        misses = ratios[judged] - 1
        worst = max(abs(misses), default=np.nan)
        print(f"mass function at z = {redshift}: at most {worst:.1%} off")
        for mass, count, miss in zip(middles[judged], counts[judged], misses, strict=True):
            print(f"  {mass:.2e} Msun/h: {count} haloes, {miss:+.1%}")
        passed = passed and bool(worst <= MASS_TOLERANCE)
    above.legend()
    figure.savefig(path, dpi=120)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(dest="step", required=True)
    for step, names in {
        "linear": ["table"],
        "reduce": ["first", "second", "pair"],
        "draw": ["pair", "table", "folder"],
    }.items():
        arguments = steps.add_parser(step)
        for name in names:
            arguments.add_argument(name, type=Path)
    given = parser.parse_args()
    if given.step == "linear":
        write_linear(given.table)
    elif given.step == "reduce":
        reduce_runs([given.first, given.second], given.pair)
    else:
        pair, linear = dict(np.load(given.pair)), np.loadtxt(given.table)
        boost = draw_boost(pair, given.folder / "lcdm-boost.png")
        haloes = draw_mass_function(pair, linear, given.folder / "lcdm-mass-function.png")
        print("passed" if boost and haloes else "failed")
        return 0 if boost and haloes else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
