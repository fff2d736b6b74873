"""`forces` under JAX's transformations. Imported only once the caller has given a tracer.

A buffer callback gives the solver XLA's own buffers, on whichever device they are.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero
from jax.experimental.buffer_callback import buffer_callback

from . import _core
from ._arrays import rows_of_three
from ._dlpack import CPU, device_of
from ._solver import Solver, check_differentiable

Options = tuple[tuple[str, str], ...]


class _Operand:
    """One of XLA's buffers, as an array that can be lent."""

    def __init__(self, buffer: Any) -> None:
        self._buffer = buffer
        self.shape, self.ndim, self.dtype = buffer.shape, buffer.ndim, buffer.dtype

    def __array_namespace__(self) -> Any:
        return jnp

    def __dlpack_device__(self) -> Any:
        return self._buffer.__dlpack_device__()

    def __dlpack__(self, **_requests: object) -> object:
        return self._buffer.__dlpack__()


@dataclass(frozen=True)
class _Callback:
    """Compares by value, so that JAX compiles it once."""

    options: Options
    is_backward: bool

    def __call__(self, _context: object, results: Any, *buffers: Any) -> None:
        # XLA has only enqueued the work that fills the buffers.
        if device_of("positions", buffers[0])[0] != CPU:
            _core.wait_for_device()
        positions, masses, points, softening, *cotangents = (
            None if buffer is None else _Operand(buffer) for buffer in buffers
        )
        options: dict[str, Any] = {"softening": softening, **dict(self.options)}
        solver = Solver(positions, masses, **options)  # type: ignore[arg-type]
        outputs = [None if result is None else result.__dlpack__() for result in results]
        if self.is_backward:
            solver._write_gradients(points, cotangents, outputs)
        else:
            solver._write_field(points, outputs)

    def call(self, shapes: list[Any], *arrays: Any) -> tuple[Any, ...]:
        return tuple(buffer_callback(self, shapes, vmap_method="sequential")(*arrays))


def _field(options: Options, tides: bool, *arrays: Any) -> tuple[Any, ...]:
    targets = arrays[0] if arrays[2] is None else arrays[2]
    rows = len(targets)
    shapes = [(rows, 3), (rows,), (rows, 9)][: 3 if tides else 2]
    return _Callback(options, is_backward=False).call(
        [jax.ShapeDtypeStruct(shape, targets.dtype) for shape in shapes], *arrays
    )


@partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _forces(options: Options, tides: bool, arrays: tuple[Any, ...]) -> tuple[Any, ...]:
    """Of the positions, the masses, any points and any softenings."""
    return _field(options, tides, *arrays)


def _forward(options: Options, tides: bool, primals: tuple[Any, ...]) -> tuple[Any, Any]:
    arrays = [primal and primal.value for primal in primals]
    is_wanted = [primal is not None and primal.perturbed for primal in primals]
    check_differentiable(dict(options), tides, ["softening"] if is_wanted[3] else [])
    # Residuals are arrays, so it is their structure that says which gradients are wanted.
    wanted = [array if flag else None for array, flag in zip(arrays, is_wanted, strict=True)]
    return _field(options, tides, *arrays), (arrays, wanted[:3])


def _backward(options: Options, _tides: bool, residuals: Any, cotangents: Any) -> tuple[Any]:
    arrays, wanted = residuals
    shapes = [
        None if like is None else jax.ShapeDtypeStruct(like.shape, like.dtype) for like in wanted
    ]
    given = [None if isinstance(values, SymbolicZero) else values for values in cotangents]
    return ((*_Callback(options, is_backward=True).call(shapes, *arrays, *given), None),)


_forces.defvjp(_forward, _backward, symbolic_zeros=True)


def _floats(values: Any) -> Any:
    array = jnp.asarray(values)
    if jnp.iscomplexobj(array):
        raise TypeError(f"arrays must hold real numbers, not {array.dtype}")
    return array if array.dtype in (jnp.float32, jnp.float64) else array.astype(float)


def forces(
    options: Options, tides: bool, positions: Any, masses: Any, points: Any, softening: Any
) -> tuple[Any, ...]:
    # Shapes are checked now, since an error in a callback comes late and wrapped.
    positions = _floats(positions)
    count = rows_of_three("positions", positions.shape)
    if points is not None:
        points = _floats(points)
        rows_of_three("points", points.shape)

    def column(name: str, values: Any) -> Any:
        array = _floats(values)
        if array.shape not in ((), (count,)):
            raise ValueError(f"{name} must have the shape {(count,)}, not {array.shape}")
        return jnp.broadcast_to(array, (count,))

    softening = None if softening is None else column("softening", softening)
    results = _forces(options, tides, (positions, column("masses", masses), points, softening))
    return (*results[:2], *(tensors.reshape(-1, 3, 3) for tensors in results[2:]))
