"""Users' arrays as NumPy arrays in host memory."""

import operator
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Values: TypeAlias = ArrayLike | SupportsDLPack
Floats: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = tuple[int, ...]
Scalar = TypeVar("Scalar", bound=np.generic)
Whole = TypeVar("Whole", np.uint8, np.uint64)


def on_host(name: str, values: Any) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; fill them or leave their rows out")
    # CuPy and PyTorch copy from a GPU only when told to.
    if hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray):
        if hasattr(values, "cpu"):
            values = values.cpu()
        elif hasattr(values, "get"):
            values = values.get()
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error


def floats(name: str, values: Values) -> NDArray[Any]:
    """Float32 or float64 that the library can read as it lies, with no copy if it is so already."""
    array = on_host(name, values)
    if array.dtype in (np.float32, np.float64) and array.flags.aligned:
        return array
    # A list holds integers of over 64 bits, such as masses in grams, as objects.
    is_real = array.dtype.kind in "fiu" or (
        array.dtype.kind == "O" and all(hasattr(value, "__float__") for value in array.flat)
    )
    if not is_real:
        raise TypeError(f"{name} must be real numbers, not of type {array.dtype}")
    return array.astype(np.float64)


def rows_of_three(name: str, shape: Shape) -> int:
    """The number of rows. An empty list has none."""
    if shape == (0,) or (len(shape) == 2 and shape[1] == 3):
        return shape[0]
    hint = "; transpose it" if len(shape) == 2 and shape[0] == 3 else ""
    raise ValueError(f"{name} must have the shape (N, 3), not {shape}{hint}")


def spread(name: str, array: NDArray[Scalar], shape: Shape) -> NDArray[Scalar]:
    """Repeats an array that lacks the first axes of `shape`. No axis of length 1 is stretched."""
    if array.size == 0 and 0 in shape:
        return array.reshape(shape)
    if array.shape != shape[len(shape) - array.ndim :]:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array if array.shape == shape else np.broadcast_to(array, shape)


def packed(name: str, values: Values, shape: Shape) -> Floats:
    """Float64, row after row."""
    array = floats(name, values)
    return np.ascontiguousarray(spread(name, array, shape), np.float64)


def packed_vectors(name: str, values: Values, shape: Shape) -> Floats:
    """Likewise, but never repeats: N speeds must not pass for the velocity of N = 3 bodies."""
    array = floats(name, values)
    if array.size > 0 and array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return packed(name, array, shape)


def whole(name: str, values: Values, kind: type[Whole], shape: Shape | None) -> NDArray[Whole]:
    array: NDArray[Any]
    try:
        if isinstance(values, list | tuple | range | set):
            # NumPy would round a mix of small and large integers to float64.
            array = np.array([operator.index(value) for value in values], object)
        else:
            array = on_host(name, values)
            if array.size > 0 and array.dtype.kind not in "iu":
                raise TypeError
    except TypeError:
        raise TypeError(f"{name} must be integers") from None
    largest = int(np.iinfo(kind).max)
    if array.size > 0 and not 0 <= int(array.min()) <= int(array.max()) <= largest:
        raise ValueError(f"{name} must be from 0 to {largest}")
    return np.ascontiguousarray(
        array.ravel() if shape is None else spread(name, array, shape), kind
    )


def identifiers(values: Values, rows: int) -> NDArray[np.uint64]:
    ids = whole("ids", values, np.uint64, None)
    if len(ids) != rows:
        raise ValueError(f"there are {rows} rows, but {len(ids)} ids")
    return ids


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """For a copy of the device's state, where a change would be lost in silence."""
    array.flags.writeable = False
    return array
