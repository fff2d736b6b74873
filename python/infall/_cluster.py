"""The radii and the binaries of a star cluster."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import Option, keywords
from ._results import structured
from ._runtime import warn
from ._snapshot import to_record
from ._sources import Source, snapshot_from


@dataclass(frozen=True)
class Structure:
    """An isolated system at one time. `lagrangian_radii` is by percent of the mass."""

    time: float
    centre: NDArray[np.float64]
    core_radius: float
    core_density: float
    lagrangian_radii: dict[int, float]
    binaries: NDArray[np.void]


def structure(source: Source, **options: Option) -> Structure:
    """Measures a file, a snapshot or a simulation as a run's diagnostics do, in this process.

    The options `G` and `units` replace what it states.
    """
    snapshot = snapshot_from(source)
    found = _core.structure_of(to_record(snapshot), keywords(options))
    warn(found["notes"])
    columns = {
        "time": np.full(len(found["ids"]), snapshot.time, float),
        **dict(zip(("id1", "id2"), found["ids"].T, strict=True)),
        **dict(zip(found["columns"], found["rows"].T, strict=True)),
    }
    return Structure(
        time=snapshot.time,
        centre=np.array(found["centre"]),
        core_radius=found["core_radius"],
        core_density=found["core_density"],
        lagrangian_radii=dict(zip(found["percents"], found["radii"].tolist(), strict=True)),
        binaries=structured(columns),
    )


def binaries(source: Source, **options: Option) -> NDArray[np.void]:
    """The table of `infall binaries`, as a structured array with a row a binary.

    A run's folder gives those of all its snapshots. The options are as for `structure`.
    """
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        names = _core.snapshots_in(os.fsdecode(source))
        return np.concatenate([structure(name, **options).binaries for name in names])
    return structure(source, **options).binaries
