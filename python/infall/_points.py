"""The shapes in which a caller may give the points at which a field is wanted."""

from typing import Any

import numpy as np

from ._arrays import Shape, floats
from ._dlpack import namespace_of


def _is_mesh_grid(points: Any) -> bool:
    return (
        isinstance(points, tuple | list)
        and len(points) == 3
        and any(getattr(axis, "ndim", 0) > 1 for axis in points)
    )


def _stacked(axes: Any) -> Any:
    """Sparse grids, and a number in place of an axis, are repeated."""
    first = next(axis for axis in axes if getattr(axis, "ndim", 0) > 1)
    library = namespace_of(first)
    if library is None:
        library, axes = np, [floats("points", axis) for axis in axes]
    try:
        np.broadcast_shapes(*(tuple(getattr(axis, "shape", ())) for axis in axes))
    except ValueError:
        raise ValueError("the x, y and z of a mesh grid must have one shape") from None
    zeros = sum(library.zeros_like(axis) for axis in axes if getattr(axis, "ndim", 0) > 0)
    return library.stack([axis + zeros for axis in axes], -1)


def rows_of_points(points: Any) -> tuple[Any, Shape | None]:
    """Returns rows of x, y and z, and the shape that they had if it was not such rows."""
    if _is_mesh_grid(points):
        points = _stacked(points)
    else:
        if namespace_of(points) is None:
            points = floats("points", points)
        shape = tuple(points.shape)
        if len(shape) > 2 and shape[0] == 3:
            if shape[-1] == 3:
                raise ValueError(
                    f"points of shape {shape} may have x, y and z along the first axis or the "
                    "last; give the three as a tuple"
                )
            points = _stacked(list(points))
    shape = tuple(points.shape)
    if len(shape) == 2 or shape[-1:] != (3,):
        return points, None
    return points.reshape(-1, 3), shape[:-1]


def shaped_like_points(result: Any, shape: Shape | None) -> Any:
    if shape is None:
        return result
    # The index makes a number of NumPy's array without axes.
    return result.reshape(shape + tuple(result.shape[1:]))[()]
