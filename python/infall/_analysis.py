"""Initial conditions, and the spectra, haloes and densities of snapshots."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats
from ._options import Option, keywords, with_options
from ._results import Facts, Table, table_of
from ._runtime import Communicator, Ranks, warn
from ._simulation import Simulation
from ._snapshot import Snapshot, from_record, to_record
from ._sources import Source, snapshot_from


@dataclass(frozen=True)
class Spectrum:
    """The columns of `infall spectrum`, in the snapshot's units, with the shot noise left in.

    `facts` has those units, the redshift, the cosmology and how it was measured.
    """

    k: Floats
    power: Floats
    modes: NDArray[np.int64]
    facts: Facts

    @property
    def shot_noise(self) -> float:
        return float(self.facts["shot_noise"])


@dataclass(frozen=True)
class Catalogue:
    """The table of `infall groups`, as a structured array with a row a group.

    `catalogue["mass"]` is a column. `facts` has the units, the redshift, the cosmology and how the
    groups were found. `membership` is the group of each of this rank's particles, or -1.
    """

    table: Table
    facts: Facts
    membership: NDArray[np.int32]

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.table[column]

    def __len__(self) -> int:
        return len(self.table)


class Densities(NamedTuple):
    """For each particle, its smoothed density and the radius of its kernel."""

    density: Floats
    radius: Floats


@with_options(_core.ic_options())
def ic(model: str, *, comm: Communicator | None = None, **options: Option) -> Snapshot:
    """Makes the particles of `infall ic`, as in `ic("box", n=64**3, box=100, sigma8=0.8)`.

    With an mpi4py `comm`, each rank gets a run of the rows.
    """
    ranks = Ranks(comm)
    with ranks.together():
        given = keywords(options | {"model": model})
    record, notes = _core.make_start(given, ranks.handle)
    warn(note for note in notes if note.startswith("note: "))
    return from_record(record)


def _arguments(
    source: Source, options: dict[str, Option], comm: Communicator | None
) -> tuple[dict[str, Any], list[tuple[str, str]], _core.Ranks]:
    ranks = source._ranks if isinstance(source, Simulation) else Ranks(comm)
    with ranks.together():
        given = keywords(options)
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            raise ValueError(f"{source} is a folder; name one of its snapshots")
    with ranks.together():
        record = to_record(snapshot_from(source, comm))
    return record, given, ranks.handle


@with_options(_core.spectrum_options())
def spectrum(source: Source, *, comm: Communicator | None = None, **options: Option) -> Spectrum:
    """Measures the power spectrum of a periodic file, snapshot or simulation.

    With an mpi4py `comm`, each rank gives its share of a snapshot's rows, and all get the result.
    """
    found = _core.spectrum_of(*_arguments(source, options, comm))
    warn(found["notes"])
    table = table_of(found)
    return Spectrum(table["k"], table["power"], table["modes"], found["facts"])


@with_options(_core.groups_options())
def groups(source: Source, *, comm: Communicator | None = None, **options: Option) -> Catalogue:
    """Finds the haloes of a file, a snapshot or a simulation, or with `bound=True` its bound part.

    With an mpi4py `comm`, each rank gives its share of a snapshot's rows, and all get the table.
    """
    found = _core.groups_of(*_arguments(source, options, comm))
    warn(found["notes"])
    return Catalogue(table_of(found), found["facts"], found["membership"])


@with_options(_core.density_options())
def density(source: Source, *, comm: Communicator | None = None, **options: Option) -> Densities:
    """Gives each particle of a file, a snapshot or a simulation its smoothed density.

    With an mpi4py `comm`, each rank gives and gets its own rows.
    """
    values, radii, notes = _core.densities_of(*_arguments(source, options, comm))
    warn(notes)
    return Densities(values, radii)
