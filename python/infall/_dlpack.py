"""Arrays lent to the solver where they lie, and results in the same library and memory."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Values, floats, rows_of_three, spread

# DLPack's device types.
CPU, CUDA, CUDA_HOST, ROCM, ROCM_HOST, CUDA_MANAGED = 1, 2, 3, 10, 11, 13
BACKENDS = {CUDA: "cuda", ROCM: "hip"}
# The default stream, which the library's work waits for.
STREAMS = {CUDA: 1, ROCM: 0}


def _library_of(values: Any) -> Any:
    """The module, other than NumPy, that makes arrays like this one from DLPack. Or None."""
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__") or values.ndim == 0:
        return None
    if hasattr(values, "__array_namespace__"):
        return values.__array_namespace__()
    modules = (sys.modules.get(kind.__module__.partition(".")[0]) for kind in type(values).__mro__)
    return next((module for module in modules if hasattr(module, "from_dlpack")), None)


def is_traced(values: Any) -> bool:
    """Whether this stands for an array within JAX's jit, grad or vmap."""
    jax = sys.modules.get("jax")
    return jax is not None and isinstance(values, jax.core.Tracer)


def needs_gradient(values: Any) -> bool:
    """Whether PyTorch's autograd is following this."""
    return bool(getattr(values, "requires_grad", False)) and sys.modules["torch"].is_grad_enabled()


def namespace_of(values: Any) -> Any:
    """As `_library_of`, for tracers too."""
    return sys.modules["jax.numpy"] if is_traced(values) else _library_of(values)


def _check_untracked(name: str, values: Any) -> None:
    if is_traced(values):
        raise TypeError(f"{name} is being traced; only infall.forces works in jit, vmap and grad")
    if needs_gradient(values):
        raise TypeError(f"{name} requires a gradient; use infall.forces, or detach it")


def device_of(name: str, values: Any) -> tuple[int, int]:
    kind, number = map(int, values.__dlpack_device__())
    if kind in (CPU, CUDA_HOST, ROCM_HOST):
        return CPU, 0
    kind = CUDA if kind == CUDA_MANAGED else kind
    if BACKENDS.get(kind) != _core.backend():
        raise ValueError(
            f"{name} is on a device that this {_core.backend()} build of Infall cannot use; "
            "move it to the host, or install a build for that device"
        )
    _core.start_on_gpu(number)
    return kind, number


def _type_name(values: Any) -> str:
    return str(values.dtype).rpartition(".")[2]


def _as_floats(name: str, values: Any, library: Any) -> Any:
    type_name = _type_name(values)
    if type_name in ("float32", "float64"):
        return values
    if "float" in type_name:
        return library.asarray(values, dtype=library.float32)
    if "int" in type_name:
        return library.asarray(values, dtype=float)
    raise TypeError(f"{name} must be real numbers, not of type {type_name}")


@dataclass(frozen=True)
class _Export:
    """Hands a finished tensor to `from_dlpack`, so no stream has anything to wait for."""

    capsule: object
    device: tuple[int, int]

    def __dlpack__(self, **_requests: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device


@dataclass(frozen=True)
class Kind:
    """What results are made of: NumPy's float64, unless there is another `library`."""

    library: Any = None
    device: tuple[int, int] = (CPU, 0)
    bits: int = 64

    def empty(self, rows: int, columns: int) -> object:
        if self.library is None:
            return np.empty((rows, columns) if columns > 1 else rows)
        return _core.new_tensor(rows, columns, self.bits, *self.device)

    def finish(self, filled: Any) -> Any:
        if self.library is None:
            return filled
        return self.library.from_dlpack(_Export(filled.__dlpack__(), self.device))


def kind_of(values: Any) -> Kind:
    """Of another library's array of floats."""
    bits = 64 if _type_name(values) == "float64" else 32
    return Kind(_library_of(values), device_of("an array", values), bits)


def _lend(name: str, values: Any, library: Any) -> tuple[object, Kind]:
    device = device_of(name, values)
    if getattr(values, "requires_grad", False):
        values = values.detach()
    values = _as_floats(name, values, library)
    return values.__dlpack__(stream=STREAMS.get(device[0])), kind_of(values)


def lend_vectors(name: str, values: Any) -> tuple[object, int, Kind]:
    """Also returns the number of rows, and the kind of array that suits results about them."""
    _check_untracked(name, values)
    if (library := _library_of(values)) is None:
        array = floats(name, values)
        return array.reshape(rows_of_three(name, array.shape), 3), len(array), Kind()
    rows = rows_of_three(name, tuple(values.shape))
    capsule, kind = _lend(name, values, library)
    return capsule, rows, kind


def lend_column(name: str, values: Values | None, rows: int) -> object:
    """A single number serves all rows."""
    if values is None:
        return None
    _check_untracked(name, values)
    if (library := _library_of(values)) is None:
        return spread(name, floats(name, values), (rows,))
    if (shape := tuple(getattr(values, "shape", ()))) != (rows,):
        raise ValueError(f"{name} must have the shape {(rows,)}, not {shape}")
    return _lend(name, values, library)[0]
