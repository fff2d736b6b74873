"""A run in a folder, with snapshots, diagnostics and checkpoints."""

import os
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from . import _core
from ._files import FileName, reading
from ._options import Option, keywords, with_options
from ._particles import AnySnapshot, check_units_for_comoving, is_snapshot, snapshot_of
from ._runtime import Communicator, Ranks, warn
from ._simulation import Diagnostics
from ._snapshot import to_record
from ._solver import ForceErrors


@dataclass(frozen=True)
class RunResult:
    """Where a run got to. `stop_cause` is "--wall-time" or a signal's name, or empty at the end."""

    folder: Path
    stop_cause: str
    time: float
    steps: int
    diagnostics: Diagnostics
    check: ForceErrors | None

    @property
    def finished(self) -> bool:
        """If not, the same call with `resume=True` goes on."""
        return not self.stop_cause

    @property
    def snapshots(self) -> list[Path]:
        """Those that the folder has, in order."""
        found = self.folder.glob("snapshot_[0-9]*.hdf5")
        return sorted(found, key=lambda path: (len(path.name), path.name))


@with_options(_core.run_options())
def run(
    input: FileName | AnySnapshot | None = None,
    output: FileName | None = None,
    *,
    progress: bool = False,
    comm: Communicator | None = None,
    **options: Option,
) -> RunResult:
    """Evolves a system as `infall run` does, and writes it into the folder `output`.

    `input` is a file, or a snapshot of Infall's or pynbody's. A resumed run needs none, nor
    does one with `ic`. `progress` writes the program's log to standard error. SIGTERM and SIGUSR1
    checkpoint and return, and Ctrl-C checkpoints and raises KeyboardInterrupt. With an mpi4py
    `comm`, every rank makes the call, and gives its share of a snapshot's rows.
    """
    ranks = Ranks(comm)
    name, record = None, None
    with ranks.together():
        if isinstance(input, str | bytes | os.PathLike):
            name = os.fsdecode(input)
        elif is_snapshot(input):
            check_units_for_comoving(input, options)
            record = to_record(snapshot_of(input))
        elif input is not None:
            raise TypeError("run takes a file's name or a snapshot; see infall.Snapshot")
        elif not (options.get("resume") or options.get("ic")):
            raise TypeError("give a file or a snapshot to start from, ic=, or resume=True")
        given = keywords(options | {"input": name, "output": output})
    # Signals belong to the main thread, as Python has it.
    stops_on_signals = threading.current_thread() is threading.main_thread()
    with reading(name) if name else nullcontext():
        found = _core.run(record, given, bool(progress), stops_on_signals, ranks.handle)
    warn(found["notes"])
    if found["stop_cause"] == "SIGINT":
        raise KeyboardInterrupt
    return RunResult(
        folder=Path(found["folder"]),
        stop_cause=found["stop_cause"],
        time=found["time"],
        steps=found["steps"],
        diagnostics=Diagnostics(**found["diagnostics"]),
        check=ForceErrors(**found["check"]) if "check" in found else None,
    )
