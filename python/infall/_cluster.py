"""The radii and the binaries of a star cluster."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._files import FileName, load
from ._options import Option, keywords
from ._particles import AnySnapshot, is_snapshot, snapshot_of
from ._runtime import warn
from ._simulation import Simulation
from ._snapshot import Snapshot, to_record

Stars: TypeAlias = FileName | AnySnapshot | Simulation


@dataclass(frozen=True)
class Structure:
    """An isolated system at one time. `lagrangian_radii` is by percent of the mass."""

    time: float
    centre: NDArray[np.float64]
    core_radius: float
    core_density: float
    lagrangian_radii: dict[int, float]
    binaries: NDArray[np.void]


def _snapshot_of(source: Stars) -> Snapshot:
    if isinstance(source, Simulation):
        return source.snapshot()
    if isinstance(source, str | os.PathLike):
        return load(source)
    if not is_snapshot(source):
        raise TypeError("give a file's name, a snapshot or a Simulation; see infall.Snapshot")
    return snapshot_of(source)


def structure(source: Stars, **options: Option) -> Structure:
    """Measures a file, a snapshot or a simulation as a run's diagnostics do, in this process.

    The options `G` and `units` replace what it states.
    """
    snapshot = _snapshot_of(source)
    found = _core.structure_of(to_record(snapshot), keywords(options))
    warn(found["notes"])
    columns = {
        "time": np.full(len(found["ids"]), snapshot.time, float),
        **dict(zip(("id1", "id2"), found["ids"].T, strict=True)),
        **dict(zip(found["columns"], found["rows"].T, strict=True)),
    }
    table = np.empty(len(found["ids"]), [(name, each.dtype) for name, each in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return Structure(
        time=snapshot.time,
        centre=np.array(found["centre"]),
        core_radius=found["core_radius"],
        core_density=found["core_density"],
        lagrangian_radii=dict(zip(found["percents"], found["radii"].tolist(), strict=True)),
        binaries=table,
    )


def binaries(source: Stars, **options: Option) -> NDArray[np.void]:
    """The table of `infall binaries`, as a structured array with a row a binary.

    A run's folder gives those of all its snapshots. The options are as for `structure`.
    """
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        names = _core.snapshots_in(os.fsdecode(source))
        return np.concatenate([structure(name, **options).binaries for name in names])
    return structure(source, **options).binaries
