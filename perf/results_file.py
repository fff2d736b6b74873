"""The JSON file that `infall bench` and the peer drivers write, and the report reads."""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

SCHEMA = 1
STANDARD_SOFTENING = 1e-6  # With the Plummer kernel.


class Hardware(TypedDict):
    backend: str
    device: str
    threads: NotRequired[int]


class Limits(TypedDict):
    pairs_per_second: float
    copy_bytes_per_second: float


class Result(TypedDict):
    set: str
    count: int
    softening: float
    # Results of one series differ in a single setting, so times may be interpolated along it.
    series: str
    settings: dict[str, float | str]
    seconds: float
    error: dict[str, float]
    # Only Infall reports the rest.
    first_seconds: NotRequired[float]
    step_seconds: NotRequired[float]
    bytes_per_particle: NotRequired[float]
    pair_equivalents: NotRequired[float]
    phase_seconds: NotRequired[dict[str, float]]
    efficiency: NotRequired[dict[str, float]]


class ResultsFile(TypedDict):
    schema: int
    code: str
    version: str
    commit: NotRequired[str]
    hardware: Hardware
    limits: NotRequired[Limits]
    results: list[Result]


def read(path: Path) -> ResultsFile:
    """Raises ValueError, naming the file, unless it holds results of this schema."""
    try:
        file: ResultsFile = json.loads(path.read_text())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not isinstance(file, dict) or file.get("schema") != SCHEMA:
        raise ValueError(f"{path} does not hold benchmark results of schema {SCHEMA}")
    return file


def write(path: Path, file: ResultsFile) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(json.dumps(file, indent=1) + "\n")
    partial.replace(path)
