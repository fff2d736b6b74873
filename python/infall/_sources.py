"""What an analysis may be given."""

import os
from typing import TypeAlias

from ._files import FileName, load
from ._particles import AnySnapshot, is_snapshot, snapshot_of
from ._runtime import Communicator
from ._simulation import Simulation
from ._snapshot import Snapshot

Source: TypeAlias = FileName | AnySnapshot | Simulation


def snapshot_from(source: Source, comm: Communicator | None = None) -> Snapshot:
    if isinstance(source, Simulation):
        return source.snapshot()
    if isinstance(source, str | os.PathLike):
        return load(source, comm=comm)
    if not is_snapshot(source):
        raise TypeError("give a file's name, a snapshot or a Simulation; see infall.Snapshot")
    return snapshot_of(source)
