"""Accelerations and potentials."""

import operator
from typing import Any, NamedTuple

from . import _core
from ._arrays import Values
from ._dlpack import Kind, lend_column, lend_vectors
from ._options import Option, keywords, with_options
from ._particles import AnySnapshot, check_masses_given, is_snapshot, snapshot_of, split_softening
from ._runtime import Communicator, OnDevice, Ranks, warn
from ._snapshot import to_record


class Forces(NamedTuple):
    """Of shapes (N, 3) and (N,), in input order.

    They are NumPy's float64, unless the positions were CuPy's, PyTorch's or JAX's. Then they have
    the positions' library, device and float type.
    """

    accelerations: Any
    potentials: Any


class ForceErrors(NamedTuple):
    """Percentiles of |a - exact| / |exact| over a sample of the particles."""

    samples: int
    median: float
    p90: float
    p99: float
    max: float


def sample_count(samples: int) -> int:
    if operator.index(samples) < 1:
        raise ValueError(f"samples is {samples}; give at least 1")
    return operator.index(samples)


@with_options(_core.solver_options())
class Solver(OnDevice):
    """The self-gravity of a set of particles, for several questions or a time loop.

    Takes positions of shape (N, 3) and N masses or one, or else a snapshot of Infall's or
    pynbody's. `softening` is one length or N. With an mpi4py `comm`, every rank makes every call,
    with its own particles or points.
    """

    def __init__(
        self,
        positions: Values | AnySnapshot,
        masses: Values | None = None,
        *,
        softening: Values | None = None,
        comm: Communicator | None = None,
        **options: Option,
    ) -> None:
        self._ranks = Ranks(comm)
        source: Any = positions
        is_whole = is_snapshot(source)
        with self._ranks.together():
            softenings, uniform = split_softening(softening)
            given = keywords(options | uniform)
            if is_whole:
                record = to_record(snapshot_of(source, masses, softenings=softenings))
                self._count, self._kind = len(record["masses"]), Kind()
            else:
                check_masses_given(masses)
                lent, self._count, self._kind = lend_vectors("positions", source)
                columns = (
                    lend_column("masses", masses, self._count),
                    lend_column("softening", softenings, self._count),
                )
        if is_whole:
            self._solver, notes = _core.solver_of_snapshot(record, given, self._ranks.handle)
        else:
            self._solver, notes = _core.solver_of_arrays(lent, *columns, given, self._ranks.handle)
        warn(notes)

    def __len__(self) -> int:
        return self._count

    def move(self, positions: Values, masses: Values | None = None) -> None:
        """Gives the same particles new positions. Faster than a new solver, which calibrates."""
        with self._ranks.together():
            lent, rows, kind = lend_vectors("positions", positions)
            if rows != self._count:
                raise ValueError(f"there are {self._count} particles, but {rows} new positions")
            lent_masses = lend_column("masses", masses, rows)
        self._solver.move_particles(lent, lent_masses)
        self._kind = kind

    def forces(self) -> Forces:
        """At the particles."""
        results = self._kind.empty(self._count, 3), self._kind.empty(self._count, 1)
        self._solver.write_forces(*results)
        return Forces(*map(self._kind.finish, results))

    def forces_at(self, points: Values) -> Forces:
        """At other points, of shape (M, 3). The results are arrays of their kind."""
        with self._ranks.together():
            lent, rows, kind = lend_vectors("points", points)
        results = kind.empty(rows, 3), kind.empty(rows, 1)
        self._solver.write_forces_at(lent, *results)
        return Forces(*map(kind.finish, results))

    def potential_energy(self) -> float:
        return self._solver.potential_energy()

    def check(self, samples: int = 4096) -> ForceErrors:
        """Compares a sample of the forces with a direct sum in double."""
        return ForceErrors(**self._solver.check(sample_count(samples)))


@with_options(_core.solver_options())
def forces(
    positions: Values | AnySnapshot,
    masses: Values | None = None,
    accuracy: float | None = None,
    *,
    at: Values | None = None,
    softening: Values | None = None,
    comm: Communicator | None = None,
    **options: Option,
) -> Forces:
    """Returns the accelerations and potentials of the particles, or their field `at` other points.

    Takes positions of shape (N, 3) and N masses or one, or else a snapshot of Infall's or
    pynbody's. Arrays on the GPU stay there. `softening` is one length or N. With an mpi4py `comm`,
    each rank gives its own particles, and gets the forces of all on them.
    """
    solver = Solver(positions, masses, accuracy=accuracy, softening=softening, comm=comm, **options)
    return solver.forces() if at is None else solver.forces_at(at)
