"""An N-body system that steps on the device."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Values, packed, packed_vectors, read_only, whole
from ._fields import Field, library_field
from ._options import Option, keywords, with_options
from ._particles import (
    AnySnapshot,
    check_units_for_comoving,
    snapshot_of,
    split_softening,
    units_named,
)
from ._quantities import plain
from ._runtime import Communicator, OnDevice, Ranks, warn
from ._snapshot import Snapshot, converter, from_record, to_record
from ._solver import ForceErrors, Forces, sample_count

# Named as in a run's diagnostics.csv.
HISTORY = ("time", "kinetic_energy", "potential_energy", "total_energy", "energy_error")
MAX_HISTORY_ROWS = 100_000


@dataclass(frozen=True)
class Diagnostics:
    """The totals of all ranks. Angular momentum is about the origin.

    `energy_error` is the relative change since the start that escapers, mergers, expansion,
    `field_work` and calls to `add`, `remove` and `update` do not account for. `field_work` is what
    external fields have added to the total, by moving, growing or dragging.
    """

    kinetic_energy: float
    potential_energy: float
    external_energy: float
    escaped_energy: float
    energy_error: float
    momentum: tuple[float, float, float]
    angular_momentum: tuple[float, float, float]
    mass: float
    count: int
    field_work: float = 0

    @property
    def total_energy(self) -> float:
        return self.kinetic_energy + self.potential_energy + self.external_energy


class Merger(NamedTuple):
    """Two stars that touched. `energy` is what that took from the total.

    The heavier, `id`, goes on with this `mass`, `position` and `velocity`.
    """

    time: float
    id: int
    lost_id: int
    lost_mass: float
    mass: float
    position: tuple[float, float, float]
    velocity: tuple[float, float, float]
    energy: float


@with_options(_core.simulation_options())
class Simulation(OnDevice):
    """An N-body system on the device.

    Takes positions, masses and velocities, or a snapshot of Infall's or pynbody's, whose time, G
    and softenings are then the defaults. `softening` is one length or N. Point masses with `radii`
    merge when they touch. Values may be Astropy's quantities, or texts such as "3Gyr".

    `field(time, positions)` or `field(time, positions, velocities)` returns an external field's
    accelerations and potentials. It may also be a potential of galpy's or gala's, and needs `dt`.
    With an mpi4py `comm`, every rank makes every call, and gives and gets its share of the rows.
    """

    def __init__(
        self,
        positions: Values | AnySnapshot,
        masses: Values | None = None,
        velocities: Values | None = None,
        *,
        softening: Values | str | None = None,
        radii: Values | None = None,
        ids: Values | None = None,
        field: Field | None = None,
        comm: Communicator | None = None,
        **options: Option,
    ) -> None:
        self._ranks = Ranks(comm)
        with self._ranks.together():
            check_units_for_comoving(positions, options)
            softenings, uniform = split_softening(softening)
            given = keywords(options | uniform)
            units = units_named(options)
            start = snapshot_of(
                positions,
                masses,
                units,
                velocities=velocities,
                softenings=softenings,
                radii=radii,
                ids=ids,
            )
            record = to_record(start)
            has_units = _core.has_unit_system(units) if units else start.units is not None
            # The library only borrows this.
            self._field, takes_velocities = None, False
            if field is not None:
                convert = converter(start, units) if has_units else None
                self._field, takes_velocities = library_field(field, convert)
        self._simulation, notes = _core.new_simulation(
            record, given, self._field, takes_velocities, self._ranks.handle
        )
        warn(notes)
        self._state: Snapshot | None = None
        self._escapers: list[Snapshot] = []
        self._mergers: list[Merger] = []
        self._history: list[tuple[float, ...]] = []
        self._history_stride = 1
        self._note_step()

    def advance_to(self, time: float | str) -> None:
        """Steps, forwards or backwards, to exactly this time. Ctrl-C raises after a whole step."""
        end = self._plain("time", time)
        self._ranks.repeat(lambda: self._step(end))

    def step_towards(self, time: float | str) -> None:
        """Takes one big step, or a shorter one that ends at `time`."""
        end = self._plain("time", time)
        self._ranks.repeat(lambda: self._step(end) or True)

    def add(
        self,
        positions: Values | AnySnapshot,
        masses: Values | None = None,
        velocities: Values | None = None,
        *,
        softening: Values | None = None,
        radii: Values | None = None,
        ids: Values | None = None,
    ) -> None:
        """Puts particles after all others. Without ids, they are numbered on from the largest."""
        with self._ranks.together():
            record = to_record(
                snapshot_of(
                    self._plain("positions", positions),
                    self._plain("masses", masses),
                    velocities=self._plain("velocities", velocities),
                    softenings=self._plain("softenings", softening),
                    radii=self._plain("radii", radii),
                    ids=ids,
                )
            )
        self._state = None
        self._simulation.add(record)

    def remove(self, ids: Values) -> None:
        """Removes the particles that have these ids."""
        with self._ranks.together():
            checked = whole("ids", ids, np.uint64, None)
        self._state = None
        self._simulation.remove(checked)

    def update(
        self,
        *,
        masses: Values | None = None,
        velocities: Values | None = None,
        radii: Values | None = None,
    ) -> None:
        """Gives all particles new values, in their present order, as for mass loss or kicks."""
        rows = len(self.masses)
        with self._ranks.together():
            masses, radii = self._plain("masses", masses), self._plain("radii", radii)
            velocities = self._plain("velocities", velocities)
            values = {
                "masses": None if masses is None else packed("masses", masses, (rows,)),
                "radii": None if radii is None else packed("radii", radii, (rows,)),
                "velocities": None,
            }
            if velocities is not None:
                values["velocities"] = packed_vectors("velocities", velocities, (rows, 3))
        self._state = None
        self._simulation.update(values)

    @property
    def time(self) -> float:
        return float(self._simulation.status()["time"])

    @property
    def dt(self) -> float:
        """The big step."""
        return float(self._simulation.status()["dt"])

    @property
    def integrator(self) -> str:
        """The one in use, as the option spells it."""
        return str(self._simulation.status()["integrator"])

    @property
    def steps(self) -> int:
        """The big steps so far."""
        return int(self._simulation.status()["steps"])

    @property
    def positions(self) -> Floats:
        """A read-only copy in input order, as are `velocities`, `masses` and `ids`."""
        return self._column("positions")

    @property
    def velocities(self) -> Floats:
        return self._column("velocities")

    @property
    def masses(self) -> Floats:
        return self._column("masses")

    @property
    def ids(self) -> NDArray[np.uint64]:
        return self._column("ids")

    @property
    def field_centres(self) -> Floats:
        """Where the external fields with a path or an orbit are, with a row for each rigid body."""
        return self._simulation.field_centres()

    @property
    def history(self) -> dict[str, Floats]:
        """The time and the energies after each big step, thinned evenly past 100,000 rows."""
        return dict(zip(HISTORY, np.array(self._history).T, strict=True))

    def snapshot(self) -> Snapshot:
        """A copy of the present state, with the settings that a file would store."""
        return from_record(self._simulation.snapshot())

    def diagnostics(self) -> Diagnostics:
        return Diagnostics(**self._simulation.status()["diagnostics"])

    def forces(self) -> Forces:
        """The present ones, with the external fields."""
        rows = self._simulation.forces()
        return Forces(rows[:, :3], rows[:, 3])

    def check(self, samples: int = 4096) -> ForceErrors:
        """Compares a sample of the present forces with a direct sum in double."""
        return ForceErrors(**self._simulation.check(sample_count(samples)))

    def take_escapers(self) -> list[Snapshot]:
        """Those that `escape_radius` has removed since the last call: a snapshot for each time."""
        taken, self._escapers = self._escapers, []
        return taken

    def take_mergers(self) -> list[Merger]:
        """Those since the last call, in order of time."""
        taken, self._mergers = self._mergers, []
        return taken

    def _plain(self, name: str, values: Any) -> Any:
        return plain(name, values, self._simulation.number_of)

    def _column(self, name: str) -> NDArray[Any]:
        if self._state is None:
            self._state = self.snapshot()
        return read_only(getattr(self._state, name))

    def _step(self, time: float) -> bool:
        if self.time == time:
            return True
        self._state = None
        self._simulation.step_towards(time)
        return self._note_step() == time

    def _note_step(self) -> float:
        status = self._simulation.status()
        time: float = status["time"]
        if status["escapers"] > 0:
            self._escapers.append(from_record(self._simulation.escapers()))
        self._mergers.extend(Merger(*values) for values in status["mergers"])
        if status["steps"] % self._history_stride == 0:
            totals = Diagnostics(**status["diagnostics"])
            self._history.append((time, *(getattr(totals, name) for name in HISTORY[1:])))
        if len(self._history) > MAX_HISTORY_ROWS:
            del self._history[1::2]
            self._history_stride *= 2
        return time
