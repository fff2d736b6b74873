"""Keywords as the texts that would follow the program's flags, so that both give the same bits."""

import inspect
import numbers
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsFloat, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._quantities import is_quantity, split

Option: TypeAlias = (
    str | os.PathLike[str] | SupportsFloat | Sequence[Any] | Mapping[Any, Any] | NDArray[Any] | None
)
Documented = TypeVar("Documented", bound=Callable[..., Any])


def is_list(value: object) -> bool:
    if isinstance(value, str | bytes):
        return False
    return isinstance(value, Sequence) or len(getattr(value, "shape", ())) > 0


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, Mapping):
        return ",".join(_entry_text(key, entry) for key, entry in value.items())
    if is_list(value):
        return separator.join(_text(entry) for entry in value)
    if is_quantity(value):
        number, unit = split(value)
        return f"{float(number)!r} {unit}".strip()
    return repr(float(value))


def _entry_text(key: object, value: Any) -> str:
    """A field's path may be rows of numbers, in place of a file."""
    if key == "path" and is_list(value):
        return "waypoints=" + "/".join(_text(row, ":") for row in value)
    return f"{key}={_text(value, ':')}"


def keywords(options: Mapping[str, object]) -> list[tuple[str, str]]:
    """None, or an empty list, leaves an option out."""
    texts = []
    for name, value in options.items():
        if value is None:
            continue
        try:
            text = _text(value, ";" if name in ("external", "body") else ",")
        except (TypeError, ValueError):
            raise TypeError(f"{name} cannot be of type {type(value).__name__}") from None
        if text or isinstance(value, str):
            texts.append((name, text))
    return texts


def with_options(options: list[tuple[str, str]]) -> Callable[[Documented], Documented]:
    """Ends a docstring with these keywords and their lines of help.

    The signature that `help` shows above it loses its types, which would fill pages.
    """

    def document(target: Documented) -> Documented:
        lines = [
            textwrap.fill(f"{name}: {text}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name, text in options
        ]
        target.__doc__ = "\n".join([inspect.cleandoc(target.__doc__ or ""), "", "Options:", *lines])
        function: Any = target.__init__ if isinstance(target, type) else target  # type: ignore[misc]
        parameters = inspect.signature(function).parameters.values()
        function.__signature__ = inspect.Signature(
            [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        )
        return target

    return document
