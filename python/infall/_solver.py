"""Accelerations, potentials and tides."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, overload

from . import _core
from ._arrays import Values
from ._dlpack import Kind, is_traced, lend_column, lend_vectors, needs_gradient
from ._options import Option, is_list, keywords, with_options
from ._particles import (
    AnySnapshot,
    check_masses_given,
    is_snapshot,
    snapshot_of,
    split_softening,
    units_named,
)
from ._points import rows_of_points, shaped_like_points
from ._quantities import is_quantity, plain
from ._runtime import Communicator, OnDevice, Ranks, warn
from ._snapshot import converter, to_record


class Forces(NamedTuple):
    """Of shapes (N, 3) and (N,), in input order.

    They are NumPy's float64, unless the positions were CuPy's, PyTorch's or JAX's. Then they have
    the positions' library, device and float type.
    """

    accelerations: Any
    potentials: Any


class TidalForces(NamedTuple):
    """As `Forces`, with tides of shape (N, 3, 3): `tides[n, i, j]` is d a_i / d x_j."""

    accelerations: Any
    potentials: Any
    tides: Any


def _named(results: Sequence[Any]) -> Forces | TidalForces:
    return Forces(*results) if len(results) == 2 else TidalForces(*results)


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
        is_whole = is_snapshot(source) or any(
            map(is_quantity, (source, masses, softening if is_list(softening) else None))
        )
        with self._ranks.together():
            softenings, uniform = split_softening(softening)
            given = keywords(options | uniform)
            units = units_named(options)
            whole = snapshot_of(source, masses, units, softenings=softenings) if is_whole else None
            self._convert = converter(whole, units)
            if whole is not None:
                record = to_record(whole)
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
            lent, rows, kind = lend_vectors(
                "positions", plain("positions", positions, self._convert)
            )
            if rows != self._count:
                raise ValueError(f"there are {self._count} particles, but {rows} new positions")
            lent_masses = lend_column("masses", plain("masses", masses, self._convert), rows)
        self._solver.move_particles(lent, lent_masses)
        self._kind = kind

    @overload
    def forces(self, *, tides: Literal[False] = False) -> Forces: ...
    @overload
    def forces(self, *, tides: Literal[True]) -> TidalForces: ...
    def forces(self, *, tides: bool = False) -> Forces | TidalForces:
        """At the particles."""
        return _named(self._field(None, tides))

    @overload
    def forces_at(self, points: Values, *, tides: Literal[False] = False) -> Forces: ...
    @overload
    def forces_at(self, points: Values, *, tides: Literal[True]) -> TidalForces: ...
    def forces_at(self, points: Values, *, tides: bool = False) -> Forces | TidalForces:
        """At one point, at an array of shape (..., 3), or on a mesh grid (x, y, z).

        The results are arrays of the points' kind, and begin with their shape.
        """
        with self._ranks.together():
            rows, shape = rows_of_points(self._plain_points(points))
        return _named([shaped_like_points(part, shape) for part in self._field(rows, tides)])

    def _plain_points(self, points: Any) -> Any:
        """Each axis of a mesh grid may have its own unit."""
        if isinstance(points, tuple | list) and any(map(is_quantity, points)):
            return [self._plain_points(axis) for axis in points]
        return plain("points", points, self._convert, "length")

    def _lend_points(self, points: Values | None) -> tuple[object, int, Kind]:
        """None stands for the particles."""
        if points is None:
            return None, self._count, self._kind
        with self._ranks.together():
            return lend_vectors("points", points)

    def _field(self, points: Values | None, tides: bool) -> list[Any]:
        lent, rows, kind = self._lend_points(points)
        results = [kind.empty(rows, columns) for columns in ((3, 1, 9) if tides else (3, 1))]
        self._write_lent_field(lent, results)
        finished = [kind.finish(result) for result in results]
        return finished[:2] + [tensors.reshape(rows, 3, 3) for tensors in finished[2:]]

    def _write_field(self, points: Values | None, results: Sequence[object]) -> None:
        """Fills accelerations, potentials and, if there is a third array, tides."""
        self._write_lent_field(self._lend_points(points)[0], results)

    def _write_lent_field(self, points: object, results: Sequence[object]) -> None:
        if len(results) > 2:
            self._solver.write_tides(points, *results)
        elif points is None:
            self._solver.write_forces(*results)
        else:
            self._solver.write_forces_at(points, *results)

    def _write_gradients(
        self, points: Values | None, cotangents: Sequence[Any], results: Sequence[object]
    ) -> None:
        """From the cotangents of accelerations and potentials, by positions, masses and points.

        Any of these five may be None.
        """
        lent, rows, _ = self._lend_points(points)
        accelerations, potentials = cotangents
        self._solver.write_gradients(
            lent,
            None if accelerations is None else lend_vectors("cotangents", accelerations)[0],
            lend_column("cotangents", potentials, rows),
            *results,
        )

    def potential_energy(self) -> float:
        return self._solver.potential_energy()

    def check(self, samples: int = 4096) -> ForceErrors:
        """Compares a sample of the forces with a direct sum in double."""
        return ForceErrors(**self._solver.check(sample_count(samples)))


def check_differentiable(options: Mapping[str, object], tides: bool, others: list[str]) -> None:
    """`others` are any further arguments whose gradients are wanted."""
    if others:
        raise ValueError(f"there are gradients for positions, masses and at, but not {others[0]}")
    if tides:
        raise ValueError("tides have no gradients; ask for them in a call of their own")
    if options.get("box") is not None:
        raise ValueError("gradients need open boundaries; leave out box")


def _tracked_forces(
    arrays: tuple[Any, Any, Any], tides: bool, comm: Communicator | None, options: dict[str, Any]
) -> Sequence[Any]:
    """For positions, masses and points that JAX is tracing or PyTorch is following."""
    if comm is not None:
        raise ValueError("gradients and tracing need all particles on one rank; leave out comm")
    if is_snapshot(arrays[0]):
        raise TypeError("for gradients or tracing, give positions and masses, not a snapshot")
    check_masses_given(arrays[1])
    softening = options["softening"]
    if any(map(is_traced, (*arrays, softening))):
        from . import _jax

        is_operand = is_traced(softening) or split_softening(softening)[0] is not None
        texts = tuple(keywords(options | {"softening": None} if is_operand else options))
        return _jax.forces(texts, tides, *arrays, softening if is_operand else None)

    from . import _torch

    check_differentiable(options, tides, [key for key in options if needs_gradient(options[key])])
    return _torch.forces(lambda *particles: Solver(*particles, **options), *arrays)


@overload
def forces(
    positions: Values | AnySnapshot,
    masses: Values | None = None,
    accuracy: float | None = None,
    *,
    at: Values | None = None,
    tides: Literal[False] = False,
    softening: Values | None = None,
    comm: Communicator | None = None,
    **options: Option,
) -> Forces: ...
@overload
def forces(
    positions: Values | AnySnapshot,
    masses: Values | None = None,
    accuracy: float | None = None,
    *,
    at: Values | None = None,
    tides: Literal[True],
    softening: Values | None = None,
    comm: Communicator | None = None,
    **options: Option,
) -> TidalForces: ...
@with_options(_core.solver_options())
def forces(
    positions: Values | AnySnapshot,
    masses: Values | None = None,
    accuracy: float | None = None,
    *,
    at: Values | None = None,
    tides: bool = False,
    softening: Values | None = None,
    comm: Communicator | None = None,
    **options: Option,
) -> Forces | TidalForces:
    """Returns the accelerations and potentials of the particles, or their field `at` other points.

    Takes positions of shape (N, 3) and N masses or one, or else a snapshot of Infall's or
    pynbody's. Arrays on the GPU stay there. `at` is one point, an array of shape (..., 3) or a mesh
    grid (x, y, z). `tides` adds the tidal tensors as a third result. `softening` is one length or
    N. With an mpi4py `comm`, each rank gives its own particles, and gets the forces of all on them.

    Works under PyTorch's autograd and JAX's jit, grad and vmap, with gradients for the positions,
    the masses and `at`.
    """
    settings: dict[str, Any] = {**options, "accuracy": accuracy, "softening": softening}
    axes = at if isinstance(at, tuple | list) and len(at) == 3 else (at,)
    given = (positions, masses, *axes, *settings.values())
    if any(is_traced(values) or needs_gradient(values) for values in given):
        points, shape = (None, None) if at is None else rows_of_points(at)
        results = _tracked_forces((positions, masses, points), tides, comm, settings)
        return _named([shaped_like_points(part, shape) for part in results])
    solver = Solver(positions, masses, comm=comm, **settings)
    if tides:
        return solver.forces(tides=True) if at is None else solver.forces_at(at, tides=True)
    return solver.forces() if at is None else solver.forces_at(at)
