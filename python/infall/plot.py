"""A run's energy curve, radial profiles, spectra and mass functions, drawn with Matplotlib."""

from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from ._arrays import Floats, Values, packed_vectors
from ._files import FileName
from ._plot_cosmology import mass_function, spectrum
from ._simulation import HISTORY, Simulation
from ._snapshot import Snapshot
from ._sources import Source, snapshot_from

__all__ = ["Profile", "energy", "mass_function", "profiles", "radial_profile", "spectrum"]

# Fewer particles than this place neither a centre nor a density.
CORE_PARTICLES = 32
# A shell with fewer has no dispersion.
SHELL_PARTICLES = 5


class Profile(NamedTuple):
    """Spherical shells about `centre`, between successive `edges`.

    `enclosed_mass` is within each shell's outer edge. `dispersion` is that of the radial velocity.
    """

    centre: Floats
    edges: Floats
    density: Floats
    enclosed_mass: Floats
    dispersion: Floats


def _history_of(run: Simulation | FileName) -> dict[str, Floats]:
    if isinstance(run, Simulation):
        return run.history
    path = Path(run) / "diagnostics.csv" if Path(run).is_dir() else Path(run)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        names = file.readline(4096).strip().split(",")
        if missing := [name for name in HISTORY if name not in names]:
            raise ValueError(f"{path} has no column {missing[0]}; give the folder of an infall run")
        # A run that is still going may be in the middle of a row.
        rows = [line for line in file if line.count(",") == len(names) - 1]
    table = np.loadtxt(rows, delimiter=",", usecols=list(map(names.index, HISTORY)), ndmin=2)
    return dict(zip(HISTORY, table.T, strict=True))


def energy(run: Simulation | FileName) -> Figure:
    """Draws the energies and their error over time, of a simulation or of a run's folder."""
    history = _history_of(run)
    figure, (above, below) = plt.subplots(2, sharex=True, layout="constrained")
    for name in ("kinetic", "potential", "total"):
        above.plot(history["time"], history[f"{name}_energy"], label=name)
    above.set_ylabel("energy")
    above.legend()
    below.plot(history["time"], history["energy_error"], color="black")
    below.set(xlabel="time", ylabel="relative energy error")
    return figure


def _offsets(positions: Floats, centre: Floats, snapshot: Snapshot) -> Floats:
    offsets = positions - centre
    if snapshot.box is not None:
        offsets -= np.round(offsets / snapshot.box) * snapshot.box
    return offsets


def _dense_centre(snapshot: Snapshot) -> Floats:
    """The centre of mass of a shrinking sphere, which escapers and tails do not drag away."""
    has_mass = snapshot.masses > 0
    positions, masses = snapshot.positions[has_mass], snapshot.masses[has_mass]
    centre: Floats = np.average(positions, axis=0, weights=masses)
    while len(masses) > 4 * CORE_PARTICLES:
        offsets = _offsets(positions, centre, snapshot)
        kept = len(masses) * 3 // 4
        inner = np.argpartition((offsets**2).sum(axis=1), kept)[:kept]
        positions, masses = positions[inner], masses[inner]
        centre = centre + np.average(offsets[inner], axis=0, weights=masses)
    return centre


def _profile(snapshot: Snapshot, centre: Values | None, bins: int) -> Profile:
    masses = snapshot.masses
    if bins < 1 or not masses.sum() > 0:
        raise ValueError("a profile needs at least one bin, and particles that have mass")
    middle = _dense_centre(snapshot) if centre is None else packed_vectors("centre", centre, (3,))
    offsets = _offsets(snapshot.positions, middle, snapshot)
    radii = np.linalg.norm(offsets, axis=1)
    ordered = np.sort(radii[radii > 0])
    if len(ordered) == 0 or ordered[0] == ordered[-1]:
        raise ValueError("a profile needs particles at different radii")
    inner_edge = ordered[min(CORE_PARTICLES, len(ordered) // 10)]
    edges = np.geomspace(
        inner_edge if inner_edge < ordered[-1] else ordered[0], ordered[-1], bins + 1
    )

    # Shell 0 is the sphere within the first edge.
    shells = np.searchsorted(edges, radii)

    def totals(weights: Floats) -> Floats:
        return np.bincount(shells, weights, bins + 1).astype(np.float64)

    shell_masses = totals(masses)
    velocities = np.zeros_like(offsets) if snapshot.velocities is None else snapshot.velocities
    velocities = velocities - np.average(velocities, axis=0, weights=masses)
    radial = (velocities * offsets).sum(axis=1) / np.where(radii > 0, radii, 1)
    with np.errstate(invalid="ignore"):
        mean = totals(masses * radial) / shell_masses
        variance = totals(masses * (radial - np.nan_to_num(mean)[shells]) ** 2) / shell_masses
    variance[np.bincount(shells, minlength=bins + 1) < SHELL_PARTICLES] = np.nan
    volumes = 4 * np.pi / 3 * np.diff(edges**3)
    return Profile(
        middle, edges, shell_masses[1:] / volumes, np.cumsum(shell_masses)[1:], variance[1:] ** 0.5
    )


def radial_profile(source: Source, *, centre: Values | None = None, bins: int = 30) -> Profile:
    """The numbers that `profiles` draws. The default centre is that of the densest part."""
    return _profile(snapshot_from(source), centre, bins)


def profiles(*sources: Source, centre: Values | None = None, bins: int = 30) -> Figure:
    """Draws density, enclosed mass and velocity dispersion, with a line for each snapshot."""
    if not sources:
        raise TypeError("give at least one snapshot, file or simulation")
    found = [(each.time, _profile(each, centre, bins)) for each in map(snapshot_from, sources)]
    figure, (density, mass, dispersion) = plt.subplots(
        1, 3, sharex=True, figsize=(11, 3.6), layout="constrained"
    )
    for time, profile in found:
        radii = np.sqrt(profile.edges[:-1] * profile.edges[1:])
        is_filled = profile.density > 0
        density.loglog(radii[is_filled], profile.density[is_filled], label=f"t = {time:g}")
        mass.loglog(profile.edges[1:], profile.enclosed_mass)
        dispersion.semilogx(radii[is_filled], profile.dispersion[is_filled])
    density.set(xlabel="radius", ylabel="density")
    mass.set(xlabel="radius", ylabel="enclosed mass")
    dispersion.set(xlabel="radius", ylabel="radial velocity dispersion")
    density.legend()
    return figure
