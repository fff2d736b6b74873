"""Reading and writing snapshots."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np

from . import _core
from ._arrays import packed, packed_vectors
from ._particles import AnySnapshot, is_snapshot, snapshot_of
from ._runtime import Communicator, Ranks, warn
from ._simulation import Simulation
from ._snapshot import Snapshot, from_record, to_record
from ._solver import Forces

FileName: TypeAlias = str | os.PathLike[str]


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        # A file in pieces is named without their numbers.
        is_there = any(Path(name + end).exists() for end in ("", ".0", ".0.hdf5"))
        if is_there or name not in str(error):
            raise
        raise FileNotFoundError(str(error)) from None


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise OSError(str(error)) from None


def _column_list(columns: str | Sequence[str]) -> str:
    return columns if isinstance(columns, str) else ",".join(columns)


def load(
    path: FileName,
    *,
    columns: str | Sequence[str] = "",
    mass: float | None = None,
    comm: Communicator | None = None,
) -> Snapshot:
    """Reads a Tipsy, GADGET, HDF5, .npy or text file, recognised by its content. Needs no GPU.

    `columns` names those of a table, as in "m,x,y,z". `mass` is every particle's, in place of the
    file's. With an mpi4py `comm`, each rank gets a run of the rows.
    """
    name = os.fsdecode(path)
    ranks = Ranks(comm)
    with reading(name):
        record, notes = _core.load(name, _column_list(columns), mass, ranks.handle)
    warn(f"{name}: {note}" for note in notes)
    return from_record(record)


def save(
    path: FileName,
    snapshot: AnySnapshot | Simulation,
    *,
    forces: Forces | None = None,
    format: str = "",
    columns: str | Sequence[str] = "",
    double_precision: bool = False,
    comm: Communicator | None = None,
) -> None:
    """Writes a file, which appears whole or not at all, and warns of what it cannot hold.

    The extension gives the format, unless `format` does; "swift" and "arepo" are HDF5 that those
    codes start from. `forces` go into HDF5 files. `double_precision` is for Tipsy and GADGET
    binary. With an mpi4py `comm`, which for a simulation is its own, all ranks' rows go into one
    file.
    """
    if isinstance(snapshot, Simulation):
        ranks = snapshot._ranks
        snapshot = snapshot.snapshot()
    else:
        ranks = Ranks(comm)
    with ranks.together():
        if not is_snapshot(snapshot):
            raise TypeError("save takes a Simulation or a snapshot; see infall.Snapshot")
        record = to_record(snapshot_of(snapshot))
        count = len(record["masses"])
        rows = np.empty((0 if forces is None else count, 4))
        if forces is not None:
            rows[:, :3] = packed_vectors("accelerations", forces[0], (count, 3))
            rows[:, 3] = packed("potentials", forces[1], (count,))
    name = os.fsdecode(path)
    with writing():
        lost = _core.save(
            name, record, rows, format, _column_list(columns), bool(double_precision), ranks.handle
        )
    warn(f"{name} cannot hold {what}" for what in lost)
