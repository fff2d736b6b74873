"""Tables of results, from the library and from the files that the program writes."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Facts: TypeAlias = dict[str, float | str]
Table: TypeAlias = NDArray[np.void]

HDF5_SIGNATURE = b"\x89HDF"
# Far longer than the header of any table of results.
HEADER_BYTES = 4096


def structured(columns: dict[str, NDArray[Any]]) -> Table:
    rows = len(next(iter(columns.values())))
    table = np.empty(rows, [(name, each.dtype) for name, each in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table


def table_of(record: dict[str, Any]) -> Table:
    columns = record["values"].reshape(-1, len(record["columns"])).T
    return structured(
        {
            name: values.astype(np.int64) if name in record["whole_columns"] else values
            for name, values in zip(record["columns"], columns, strict=True)
        }
    )


def _read_hdf5(path: Path, column: str) -> tuple[Table, Facts] | None:
    import h5py

    with h5py.File(path) as file:
        if column not in file:
            return None
        columns = {name: each[:] for name, each in file.items() if isinstance(each, h5py.Dataset)}
        return structured(columns), dict(file.attrs)


def _fact(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def read_results(path: Path, column: str) -> tuple[Table, Facts] | None:
    """The table of a text or HDF5 file and what it states, or None if it has no such column."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        header = file.readline(HEADER_BYTES)
    if header.startswith(HDF5_SIGNATURE):
        return _read_hdf5(path, column)
    names = header.decode("utf-8-sig", "replace").lstrip("#").replace(",", " ").split()
    if column not in names:
        return None
    lines = path.read_text(encoding="utf-8-sig").splitlines()[1:]
    stated = (line[1:].partition("=") for line in lines if line.startswith("#"))
    facts = {name.strip(): _fact(value.strip()) for name, _, value in stated}
    rows = [line.replace(",", " ").split() for line in lines if line.strip() and line[0] != "#"]
    values = np.array(rows, float).reshape(-1, len(names))
    return structured(dict(zip(names, values.T, strict=True))), facts
