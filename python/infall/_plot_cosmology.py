"""The figures of a cosmological box, which infall.plot offers."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from . import _analysis, _core
from ._analysis import Catalogue, Spectrum
from ._arrays import Floats
from ._options import Option, keywords
from ._results import Facts, Table, read_results, structured
from ._runtime import warn
from ._sources import Source

MEGAPARSEC_IN_CM = 3.0856775814913673e24
SOLAR_MASS_IN_G = 1.988409870698051e33
# The facts that are options of linear theory: those of the universe, and of its spectrum's shape.
BACKGROUND = ("redshift", "omega_matter", "omega_lambda", "omega_radiation", "little_h", "sigma8")
SHAPE = ("spectrum", "omega_baryon", "spectral_index")

Results = tuple[Table, Facts]


def _gathered(
    sources: Iterable[Source | Spectrum | Catalogue],
    prefix: str,
    column: str,
    measure: Callable[[Source], Spectrum | Catalogue],
) -> Iterator[Results]:
    """A run's folder gives the tables that it has, or else those of its snapshots."""
    for source in sources:
        if isinstance(source, Catalogue):
            yield source.table, source.facts
        elif isinstance(source, Spectrum):
            yield structured({"k": source.k, "power": source.power}), source.facts
        elif not isinstance(source, str | os.PathLike):
            yield from _gathered([measure(source)], prefix, column, measure)
        elif Path(source).is_dir():
            found = {path.stem: path for path in Path(source).glob(f"{prefix}_[0-9]*.[cht]*")}
            names = [str(found[stem]) for stem in sorted(found, key=lambda stem: (len(stem), stem))]
            yield from _gathered(
                names or _core.snapshots_in(os.fsdecode(source)), prefix, column, measure
            )
        elif results := read_results(Path(source), column):
            yield results
        else:
            yield from _gathered([measure(source)], prefix, column, measure)


def _per_h(facts: Facts) -> float | None:
    """What takes the lengths and masses to ones over h. None if they are not cosmological."""
    if "redshift" not in facts or "length_in_cm" not in facts:
        return None
    if str(facts["length_unit"]).endswith("/h"):
        return 1
    return float(facts["little_h"]) if "little_h" in facts else None


def _label(facts: Facts) -> str:
    if "redshift" in facts:
        return f"z = {round(float(facts['redshift']), 2) + 0.0:g}"
    return f"t = {facts['time']:g}" if "time" in facts else ""


def _linear_theory(facts: Facts, options: dict[str, Option]) -> tuple[Floats, float]:
    names = BACKGROUND if "spectrum" in options else BACKGROUND + SHAPE
    stated: dict[str, Option] = {name: facts[name] for name in names if name in facts}
    stated |= {
        "dark_energy": [facts["w0"], facts["wa"]],
        "redshift": max(float(facts["redshift"]), 0),
    }
    rows, sigma8, notes = _core.linear_spectrum(keywords(stated | options))
    warn(note for note in notes if note.startswith("note: "))
    return rows, sigma8


def spectrum(*sources: Source | Spectrum, linear: bool = True, **options: Option) -> Figure:
    """Draws power spectra over linear theory, with the shot noise dotted.

    A source is a Spectrum, a table of `infall spectrum`, a run's folder, or particles to measure.
    Linear theory is that of `infall ic box` for the cosmology that the source states. The options
    add to that, as in `sigma8=0.83` or `spectrum="matterpower.dat"`.
    """
    if not sources:
        raise TypeError("give at least one spectrum, run or snapshot")
    found = list(_gathered(sources, "spectrum", "power", _analysis.spectrum))
    has_units = all(_per_h(facts) for _, facts in found)
    figure, axes = plt.subplots(layout="constrained")
    noises, theories = set(), set()
    for table, facts in found:
        per_h = _per_h(facts) if has_units else None
        length = per_h * float(facts["length_in_cm"]) / MEGAPARSEC_IN_CM if per_h else 1
        k = table["k"] / length
        (line,) = axes.loglog(k, table["power"] * length**3, label=_label(facts))
        if "shot_noise" in facts:
            noises.add(float(facts["shot_noise"]) * length**3)
        if linear and per_h and "omega_matter" in facts:
            rows, sigma8 = _linear_theory(facts, options)
            shown = rows[(rows[:, 0] >= k[0] / 1.2) & (rows[:, 0] <= k[-1])]
            axes.loglog(*shown.T, "--", color=line.get_color(), linewidth=1)
            theories.add(f"{sigma8:.3g}")
    if theories:
        label = rf"linear, $\sigma_8$ = {', '.join(sorted(theories))}"
        axes.plot([], [], "--", color="grey", linewidth=1, label=label)
    for number, noise in enumerate(noises):
        axes.axhline(noise, color="grey", linestyle=":", label="" if number else "shot noise")
    axes.set_xlabel("k (h/Mpc)" if has_units else "k")
    axes.set_ylabel("P(k) (Mpc/h)³" if has_units else "P(k)")
    axes.legend()
    return figure


def mass_function(
    *sources: Source | Catalogue, mass: str = "so_mass", least_particles: int = 50, dex: float = 0.2
) -> Figure:
    """Draws the number of haloes per volume and decade of the column `mass`, with Poisson errors.

    A source is a Catalogue, a table of `infall groups`, a run's folder, or particles to search. The
    bins are `dex` wide, and start at the mass of `least_particles`.
    """
    if not sources:
        raise TypeError("give at least one catalogue, run or snapshot")
    if not (dex >= 0.001 and least_particles >= 1):
        raise ValueError("dex must be at least 0.001, and least_particles at least 1")
    found = list(_gathered(sources, "groups", "members", _analysis.groups))
    if not all("box_x" in facts and "time" in facts for _, facts in found):
        raise ValueError("a mass function needs the catalogue of one periodic box at one time")
    has_units = all(_per_h(facts) for _, facts in found)
    figure, axes = plt.subplots(layout="constrained")
    for table, facts in found:
        per_h = _per_h(facts) if has_units else None
        length = per_h * float(facts["length_in_cm"]) / MEGAPARSEC_IN_CM if per_h else 1
        unit = per_h * float(facts["mass_in_g"]) / SOLAR_MASS_IN_G if per_h else 1
        volume = np.prod([float(facts[f"box_{axis}"]) * length for axis in "xyz"])
        # Half a particle lower, so that no equal-mass halo lies on the first edge.
        least = (least_particles - 0.5) * float(facts["particle_mass"])
        masses = table[mass][table[mass] > least]
        if len(masses) == 0:
            continue
        counts = np.bincount((np.log10(masses / least) / dex).astype(int))
        bins = np.flatnonzero(counts)
        density, error = np.array([counts[bins], np.sqrt(counts[bins])]) / (volume * dex)
        middles = unit * least * 10 ** (dex * (bins + 0.5))
        axes.errorbar(middles, density, error, fmt="o-", markersize=3, label=_label(facts))
    if not axes.lines:
        plt.close(figure)
        raise ValueError(f"no halo has the {mass} of {least_particles} particles")
    axes.set(xscale="log", yscale="log")
    axes.set_xlabel(f"{mass} (M☉/h)" if has_units else mass)
    axes.set_ylabel("dn / dlog₁₀M (h/Mpc)³" if has_units else "dn / dlog₁₀M")
    axes.legend()
    return figure
