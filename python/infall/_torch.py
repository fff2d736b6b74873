"""`forces` under PyTorch's autograd. Imported only once the caller has given a tensor."""

from collections.abc import Callable
from typing import Any

import torch

from ._dlpack import Kind, kind_of
from ._solver import Solver

SolverOf = Callable[[Any, Any], Solver]


class _Forces(torch.autograd.Function):  # type: ignore[misc]
    """Keeps just its input. A solver for each step of an orbit would fill the device."""

    @staticmethod
    def forward(solver_of: SolverOf, positions: Any, masses: Any, points: Any) -> tuple[Any, ...]:
        solver = solver_of(positions, masses)
        return tuple(solver.forces() if points is None else solver.forces_at(points))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], _output: object) -> None:
        context.solver_of, *arrays = inputs
        context.save_for_backward(*(array if torch.is_tensor(array) else None for array in arrays))
        context.constants = [None if torch.is_tensor(array) else array for array in arrays]
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> tuple[Any, ...]:
        arrays = [
            constant if tensor is None else tensor
            for tensor, constant in zip(context.saved_tensors, context.constants, strict=True)
        ]
        wanted = context.needs_input_grad[1:]
        return None, *_Gradients.apply(context.solver_of, wanted, *arrays, *cotangents)


class _Gradients(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(solver_of: SolverOf, wanted: tuple[bool, ...], *arrays: Any) -> tuple[Any, ...]:
        inputs, cotangents = arrays[:3], arrays[3:]
        kinds: list[Kind | None] = [
            kind_of(array) if is_wanted else None
            for array, is_wanted in zip(inputs, wanted, strict=True)
        ]
        results = [
            kind and kind.empty(len(array), columns)
            for kind, array, columns in zip(kinds, inputs, (3, 1, 3), strict=True)
        ]
        solver_of(*inputs[:2])._write_gradients(inputs[2], cotangents, results)
        return tuple(
            kind and kind.finish(result) for kind, result in zip(kinds, results, strict=True)
        )

    @staticmethod
    def setup_context(_context: Any, _inputs: object, _output: object) -> None:
        pass

    @staticmethod
    def backward(_context: Any, *_cotangents: Any) -> None:
        raise NotImplementedError("infall.forces has first derivatives only")


def forces(solver_of: SolverOf, positions: Any, masses: Any, points: Any) -> tuple[Any, ...]:
    device = next(array.device for array in (points, positions, masses) if torch.is_tensor(array))

    def as_tensor(values: Any) -> Any:
        if torch.is_tensor(values):
            return values
        return torch.tensor(values, dtype=torch.float64, device=device)

    # The results are arrays of the targets' kind.
    if points is None:
        positions = as_tensor(positions)
    else:
        points = as_tensor(points)
    if torch.is_tensor(masses) and masses.ndim == 0:
        masses = masses.expand(len(positions))
    results: tuple[Any, ...] = _Forces.apply(solver_of, positions, masses, points)
    return results
