"""The machine, the ranks, Ctrl-C and warnings."""

import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import NoReturn, Protocol

from . import _core


@dataclass(frozen=True)
class Hardware:
    """What this build computes on. `backend` is "cuda", "hip" or "openmp"."""

    backend: str
    device: str
    threads: int


def hardware() -> Hardware:
    """Starts the device. Raises RuntimeError if a GPU build finds no GPU."""
    return Hardware(**_core.hardware())


class OnDevice:
    """A copy would share the device's state with its original."""

    def __reduce__(self) -> NoReturn:
        name = type(self).__name__
        raise TypeError(f"{name} cannot be copied or pickled; make another from its particles")


class Communicator(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...


class Ranks:
    """The processes that share a calculation: those of `comm`, or this one alone."""

    def __init__(self, comm: Communicator | None) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
        self.handle = _core.new_ranks(None if comm is None else comm.py2f())
        self._is_alone = comm is None

    def on_any(self, here: bool) -> bool:
        return here if self._is_alone else self.handle.on_any(here)

    @contextmanager
    def together(self) -> Iterator[None]:
        """If the block raises on one rank it raises on all, so that none waits for ever."""
        try:
            yield
        except Exception:
            self.on_any(True)
            raise
        if self.on_any(False):
            raise ValueError("another rank refused its arguments; see its error")

    def repeat(self, step: Callable[[], bool]) -> None:
        """Calls `step` until it returns True. Ctrl-C on any rank raises on all, between steps.

        Raised at once, it could land in a field function, and so end the simulation.
        """
        is_interrupted = False

        def note_interrupt(_number: int, _frame: FrameType | None) -> None:
            nonlocal is_interrupted
            is_interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        can_defer = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if can_defer:
            signal.signal(signal.SIGINT, note_interrupt)
        try:
            is_done = False
            while not is_done:
                is_done = step()
                if self.on_any(is_interrupted):
                    raise KeyboardInterrupt
        finally:
            if can_defer:
                signal.signal(signal.SIGINT, signal.default_int_handler)


def warn(notes: Iterable[str], category: type[Warning] = UserWarning) -> None:
    """Gives each note as a warning about the line that called the package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    for note in notes:
        text = note.removeprefix("note: ").removeprefix("warning: ")
        warnings.warn(text, category, stacklevel=level)
