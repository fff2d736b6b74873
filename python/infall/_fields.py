"""The caller's own field: a function, or a potential of galpy's or gala's."""

import inspect
import operator
import sys
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ._arrays import Floats, Values, packed, packed_vectors
from ._quantities import Converter, Kind, is_quantity, plain, split


class ForeignPotential(Protocol):
    """One of galpy's or gala's."""

    def __add__(self, other: Any, /) -> Any: ...


Field: TypeAlias = (
    Callable[[float, Floats], tuple[Values, Values]]
    | Callable[[float, Floats, Floats], tuple[Values, Values]]
    | ForeignPotential
)


class LibraryField(NamedTuple):
    """`rows(time, positions, velocities)` gives ax ay az phi."""

    rows: Callable[[float, Floats, Floats], Floats]
    takes_velocities: bool


def _comes_from(field: object, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(field).__mro__)


def _needs_three_arguments(function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
        signature.bind(0, 0, 0)
    except (TypeError, ValueError):
        return False
    try:
        signature.bind(0, 0)
    except TypeError:
        return True
    return False


def _function_rows(
    function: Callable[..., Any], arguments: int, time: float, positions: Floats, velocities: Floats
) -> Floats:
    found = function(*(time, positions, velocities)[:arguments])
    if not isinstance(found, tuple | list) or len(found) != 2:
        raise TypeError("the field must return a pair: accelerations and potentials")
    if any(map(is_quantity, found)):
        raise TypeError("the field must return plain numbers, in the simulation's units")
    rows = np.empty((len(positions), 4))
    rows[:, :3] = packed_vectors("the field's accelerations", found[0], positions.shape)
    rows[:, 3] = packed("the field's potentials", found[1], (len(positions),))
    return rows


class _Galpy:
    """Without units, a simulation is in galpy's natural ones."""

    def __init__(self, potential: Any, convert: Converter | None) -> None:
        self._galpy = sys.modules["galpy.potential"]
        self._potential = potential
        parts = potential if hasattr(potential, "__len__") else [potential]
        self.takes_velocities = any(getattr(part, "isDissipative", False) for part in parts)
        self._takes_arrays = not self.takes_velocities
        self._length, self._speed = 1.0, 1.0
        if convert is not None:
            scales = sys.modules["galpy.util.conversion"].get_physical(potential)
            self._length = convert(f"{float(scales['ro'])!r} kpc", "length", "galpy's ro")
            self._speed = convert(f"{float(scales['vo'])!r} km/s", "speed", "galpy's vo")

    def __call__(self, time: float, positions: Floats, velocities: Floats) -> Floats:
        x, y, z = positions.T / self._length
        # Its forces are in cylindrical coordinates, which fail on the axis.
        radius, azimuth = np.maximum(np.hypot(x, y), 1e-12), np.arctan2(y, x)
        cosine, sine = np.cos(azimuth), np.sin(azimuth)
        columns = [radius, z, azimuth]
        if self.takes_velocities:
            vx, vy, vz = velocities.T / self._speed
            columns += [vx * cosine + vy * sine, vy * cosine - vx * sine, vz]
        outward, torque, upward, potential = self._at_all(
            time * self._speed / self._length, columns
        )
        around = torque / radius
        rows = np.column_stack(
            [outward * cosine - around * sine, outward * sine + around * cosine, upward, potential]
        )
        rows[:, :3] /= self._length
        rows *= self._speed**2
        return rows

    def _at_all(self, time: float, columns: list[Any]) -> Any:
        if self._takes_arrays:
            try:
                return np.broadcast_arrays(*self._at(time, *columns), columns[0])[:4]
            except (TypeError, ValueError):
                # Some of its potentials take one point at a time.
                self._takes_arrays = False
        return np.array([self._at(time, *point) for point in zip(*columns, strict=True)]).T

    def _at(self, time: float, radius: Any, z: Any, azimuth: Any, *velocity: Any) -> list[Any]:
        galpy, place = self._galpy, (self._potential, radius, z)
        common = {"phi": azimuth, "t": time, "use_physical": False}
        forces = (galpy.evaluateRforces, galpy.evaluatephitorques, galpy.evaluatezforces)
        return [
            *(
                force(*place, v=np.array(velocity) if velocity else None, **common)
                for force in forces
            ),
            galpy.evaluatePotentials(*place, **common),
        ]


def _gala_rows(
    potential: Any, sizes: tuple[float, float], time: float, positions: Floats, _: Floats
) -> Floats:
    length, duration = sizes
    place = np.ascontiguousarray(positions.T / length)
    found = (
        potential.acceleration(place, t=time / duration),
        potential.energy(place, t=time / duration),
    )
    accelerations, potentials = (values.decompose(potential.units).value for values in found)
    rows = np.column_stack([accelerations.T / length, potentials])
    rows *= (length / duration) ** 2
    return rows


def _gala_sizes(potential: Any, convert: Converter | None) -> tuple[float, float]:
    """Of its units of length and time, in the simulation's."""
    if not split(1 * potential.units["length"])[1]:
        return 1, 1
    if convert is None:
        raise ValueError("gala's potential has units, but the particles have none; give units=")
    kinds: tuple[Kind, Kind] = ("length", "time")
    length, time = (
        plain("gala's unit", 1 * potential.units[kind], convert, kind) for kind in kinds
    )
    return length, time


def library_field(field: Any, convert: Converter | None) -> LibraryField:
    """`convert` is None if the simulation's units are not known."""
    if isinstance(field, list | tuple) and field and _comes_from(field[0], "galpy"):
        galpy = _Galpy(reduce(operator.add, field), convert)
        return LibraryField(galpy, galpy.takes_velocities)
    if _comes_from(field, "galpy"):
        return library_field([field], convert)
    if _comes_from(field, "gala"):
        return LibraryField(partial(_gala_rows, field, _gala_sizes(field, convert)), False)
    if not callable(field):
        raise TypeError("field must be a function, or a potential of galpy's or gala's")
    takes_velocities = _needs_three_arguments(field)
    return LibraryField(partial(_function_rows, field, 2 + takes_velocities), takes_velocities)
