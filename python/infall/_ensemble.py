"""Many independent few-body systems at once."""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    Floats,
    Shape,
    Values,
    floats,
    identifiers,
    packed,
    packed_vectors,
    read_only,
)
from ._files import FileName, reading, writing
from ._options import Option, keywords, with_options
from ._particles import units_named
from ._quantities import plain
from ._runtime import Communicator, OnDevice, Ranks, warn
from ._snapshot import converter


@dataclass(frozen=True, eq=False)
class Events:
    """Columns with a row for each event, by system in input order and then as they happened.

    `system` is an id. `body` and `other` are -1 where the event names none. `distance` and `speed`
    are those of the pair; for a transit or occultation, on the sky in the star's radii. A radial
    velocity is a `speed`. `positions` and `velocities` hold the whole system, but are NaN for
    transits, occultations and radial velocities.
    """

    kind: NDArray[np.str_]
    system: NDArray[np.uint64]
    time: Floats
    body: NDArray[np.int64]
    other: NDArray[np.int64]
    distance: Floats
    speed: Floats
    positions: Floats
    velocities: Floats

    def __len__(self) -> int:
        return len(self.time)


def _named(numbers: NDArray[np.uint8], names: list[str]) -> NDArray[np.str_]:
    return np.array(names)[numbers]


def _radii_of(radii: Values, shape: Shape) -> Floats:
    array = floats("radii", radii)
    if array.ndim == 1 and 0 < len(array) < shape[1]:
        array = np.pad(array, (0, shape[1] - len(array)), "edge")
    return packed("radii", array, shape)


@with_options(_core.ensemble_options())
class Ensemble(OnDevice):
    """Independent systems of equally many bodies, each with its own time, step and status.

    Positions and velocities have the shape (systems, bodies, 3), and body 0 is the star. `masses`
    and `radii` have the shape (systems, bodies), or (bodies,) if all systems share them. With an
    mpi4py `comm`, every rank calls `advance_to`, and gives and gets its own systems.
    """

    # Copies from the device, kept until it advances.
    _systems: dict[str, NDArray[Any]]
    _outcomes: dict[str, NDArray[Any]]

    def __init__(
        self,
        positions: Values,
        masses: Values,
        velocities: Values,
        *,
        radii: Values | None = None,
        ids: Values | None = None,
        times: Values | None = None,
        comm: Communicator | None = None,
        **options: Option,
    ) -> None:
        self._ranks = Ranks(comm)
        with self._ranks.together():
            given = keywords(options)
            self._convert = convert = converter(units=units_named(options))
            masses, velocities = (
                plain("masses", masses, convert),
                plain("velocities", velocities, convert),
            )
            radii, times = plain("radii", radii, convert), plain("times", times, convert)
            array = floats("positions", plain("positions", positions, convert))
            if array.ndim != 3 or array.shape[2] != 3:
                raise ValueError(
                    f"positions must have the shape (systems, bodies, 3), not {array.shape}"
                )
            count, bodies = shape = array.shape[:2]
            record = {
                "bodies": bodies,
                "positions": packed_vectors("positions", array, array.shape),
                "velocities": packed_vectors("velocities", velocities, array.shape),
                "masses": packed("masses", masses, shape),
                "radii": None if radii is None else _radii_of(radii, shape),
                "ids": None if ids is None else identifiers(ids, count),
                "times": None if times is None else packed("times", times, shape[:1]),
            }
        self._adopt(_core.ensemble_of_arrays(record, given, self._ranks.handle))

    @classmethod
    def load(cls, path: FileName, *, comm: Communicator | None = None, **options: Option) -> Self:
        """Reads Swarm-NG text, a CSV table or HDF5. `grid` and `clones` vary a lone system."""
        name = os.fsdecode(path)
        with reading(name):
            return cls._from_input(name, comm, options)

    @classmethod
    def generate(cls, body: Option, *, comm: Communicator | None = None, **options: Option) -> Self:
        """One system, given as a dict for each body, which `grid` and `clones` vary."""
        return cls._from_input("", comm, options | {"body": body})

    def save(self, path: FileName) -> None:
        """Writes all ranks' systems to a .txt, .csv or .hdf5 file."""
        with writing():
            self._ensemble.save(os.fsdecode(path))

    def __len__(self) -> int:
        return self._count

    def advance_to(self, time: float | str) -> None:
        """Takes every active system to exactly this time. After Ctrl-C, call it again to go on.

        Then raises RuntimeError if a system's energy error is over `max_energy_error`, or that of
        most is over a tenth of it. The ensemble can still be read and saved.
        """
        self._systems, self._outcomes = {}, {}
        end = plain("time", time, self._convert)
        self._ranks.repeat(lambda: self._ensemble.step_towards(end))
        self._ensemble.check()

    @property
    def positions(self) -> Floats:
        """A read-only copy in input order, as are the other attributes."""
        return self._of_bodies("positions", 3)

    @property
    def velocities(self) -> Floats:
        return self._of_bodies("velocities", 3)

    @property
    def masses(self) -> Floats:
        return self._of_bodies("masses")

    @property
    def radii(self) -> Floats:
        return self._of_bodies("radii")

    @property
    def ids(self) -> NDArray[np.uint64]:
        return read_only(self._outcome("ids"))

    @property
    def names(self) -> NDArray[np.str_]:
        """As the input has them, such as Kepler-11. A system without one has its id."""
        names = self._ensemble.names()
        return read_only(np.array([names.get(id_, str(id_)) for id_ in self.ids.tolist()], str))

    @property
    def times(self) -> Floats:
        return read_only(self._outcome("times"))

    @property
    def statuses(self) -> NDArray[np.str_]:
        """Each is active, ejected, encounter, collision, crossing or unresolved."""
        return read_only(_named(self._outcome("statuses"), _core.status_names()))

    @property
    def steps(self) -> NDArray[np.uint64]:
        return read_only(self._outcome("steps"))

    @property
    def energy_errors(self) -> Floats:
        """Relative, since the start."""
        return read_only(self._outcome("energy_errors"))

    @property
    def megno(self) -> Floats:
        """Tends to 2 on a regular orbit. 0 without the option `megno`."""
        return read_only(self._outcome("megno"))

    @property
    def mergers(self) -> NDArray[np.int64]:
        """How many bodies have merged into others. Those have no mass, and move with them."""
        return read_only(self._outcome("mergers"))

    def take_events(self) -> Events:
        """Those logged since the last call."""
        found = self._ensemble.take_events(self._bodies)
        return Events(
            kind=_named(found["kind"], _core.event_names()),
            system=found["system"],
            time=found["time"],
            body=found["body"],
            other=found["other"],
            distance=found["distance"],
            speed=found["speed"],
            positions=found["positions"].reshape(-1, self._bodies, 3),
            velocities=found["velocities"].reshape(-1, self._bodies, 3),
        )

    @classmethod
    def _from_input(cls, name: str, comm: Communicator | None, options: dict[str, Option]) -> Self:
        made = cls.__new__(cls)
        made._ranks = Ranks(comm)
        made._convert = converter(units=units_named(options))
        made._adopt(_core.ensemble_of_input(name, keywords(options), made._ranks.handle))
        return made

    def _adopt(self, made: "_core.MadeEnsemble") -> None:
        self._ensemble, self._count, self._bodies, notes = made
        self._systems, self._outcomes = {}, {}
        warn(notes)

    def _of_bodies(self, name: str, *row_shape: int) -> Floats:
        self._systems = self._systems or self._ensemble.systems()
        return read_only(self._systems[name].reshape(-1, self._bodies, *row_shape))

    def _outcome(self, name: str) -> NDArray[Any]:
        self._outcomes = self._outcomes or self._ensemble.outcomes()
        return self._outcomes[name]
