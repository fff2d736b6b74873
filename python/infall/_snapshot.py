"""Particles in host memory, with what their file says about them."""

from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    Floats,
    floats,
    identifiers,
    packed,
    packed_vectors,
    rows_of_three,
    whole,
)
from ._quantities import KINDS, Converter, is_quantity, plain, size_in_cgs

# That of CODATA 2018, in cgs.
NEWTON_CONSTANT = 6.6743e-8


class Cosmology(NamedTuple):
    """At a = 1. The Hubble constant is in the particles' units; 0 means that it is not known.

    The dark energy's equation of state is w = w0 + wa (1 - a).
    """

    omega_matter: float = 1
    omega_lambda: float = 0
    omega_radiation: float = 0
    hubble_constant: float = 0
    w0: float = -1
    wa: float = 0


class Units(NamedTuple):
    """What a length, mass and velocity of 1 are. In cosmological files the first two are over h."""

    length_in_cm: float
    mass_in_g: float
    velocity_in_cm_per_s: float


@dataclass(eq=False)
class Snapshot:
    """Particles, with what their file says about them. None means that it does not say.

    Softenings are Plummer-equivalent, and types are GADGET's. Stars with `radii` merge when they
    touch. If `cosmological`, the time is the expansion factor a, positions are comoving and
    velocities are a dx/dt.

    `periodic` is whether the file says that its box is. `max_physical_softening` limits comoving
    softenings by type, and from the expansion factor `physical_softening_from` all keep their
    physical length. `external_fields` are spelt as for `--external`. A run refuses a snapshot with
    `unsupported_physics`, and one that `is_collisionless` but has no softening. The members
    from `units_without_h` on record the file's conventions.

    Astropy's quantities are converted to `units`. Without those, the units are those of the
    positions, the masses and the velocities, or km/s.
    """

    positions: Floats
    masses: Floats
    velocities: Floats | None = None
    _: KW_ONLY
    softenings: Floats | None = None
    radii: Floats | None = None
    ids: NDArray[np.uint64] | None = None
    types: NDArray[np.uint8] | None = None
    time: float = 0
    G: float | None = None
    kernel: Literal["spline", "plummer"] | None = None
    pair_softening: Literal["max", "mean"] | None = None
    box: tuple[float, float, float] | None = None
    cosmological: bool = False
    cosmology: Cosmology | None = None
    little_h: float | None = None
    units: Units | None = None
    periodic: bool | None = None
    max_physical_softening: dict[int, float] = field(default_factory=dict)
    physical_softening_from: float | None = None
    external_fields: tuple[str, ...] = ()
    unsupported_physics: str = ""
    is_collisionless: bool = False
    units_without_h: bool = False
    format: str = ""
    stores_peculiar_velocities: bool = False

    def __post_init__(self) -> None:
        self._take_quantities()
        positions = floats("positions", self.positions)
        rows = rows_of_three("positions", positions.shape)
        self.positions = packed_vectors("positions", positions, (rows, 3))
        self.masses = packed("masses", self.masses, (rows,))
        if self.velocities is not None:
            self.velocities = packed_vectors("velocities", self.velocities, (rows, 3))
        if self.softenings is not None:
            self.softenings = packed("softenings", self.softenings, (rows,))
        if self.radii is not None:
            self.radii = packed("radii", self.radii, (rows,))
        if self.ids is not None:
            self.ids = identifiers(self.ids, rows)
        if self.types is not None:
            self.types = whole("types", self.types, np.uint8, (rows,))
        if self.box is not None:
            x, y, z = packed("box", self.box, (3,)).tolist()
            self.box = x, y, z
        limits = self.max_physical_softening.items()
        self.max_physical_softening = {int(kind): float(limit) for kind, limit in limits}
        fields = self.external_fields
        self.external_fields = (fields,) if isinstance(fields, str) else tuple(fields)

    def __len__(self) -> int:
        return len(self.positions)

    def _take_quantities(self) -> None:
        names = [name for name in KINDS if is_quantity(getattr(self, name, None))]
        if not names:
            return
        if self.units is None:
            needed = ["positions", "masses"] + ["velocities"] * (self.velocities is not None)
            if lacking := [name for name in needed if name not in names]:
                raise ValueError(f"{names[0]} has a unit but {lacking[0]} has none; give units=")
            sizes = [size_in_cgs(name, getattr(self, name)) for name in needed]
            self.units = Units(*[*sizes, 1e5][:3])
        if self.G is None:
            length, mass, speed = self.units
            self.G = NEWTON_CONSTANT * mass / (length * speed**2)
        convert = converter(self)
        for name in names:
            setattr(self, name, plain(name, getattr(self, name), convert))


def converter(snapshot: Snapshot | None = None, units: str = "") -> Converter:
    """To the units that the option `units` names, or else to the snapshot's."""
    stated = Snapshot(np.empty((0, 3)), np.empty(0))
    if snapshot is not None:
        for name in ("units", "cosmological", "little_h", "units_without_h"):
            setattr(stated, name, getattr(snapshot, name))
    return partial(_core.number_in_units, units, to_record(stated))


def to_record(snapshot: Snapshot) -> dict[str, Any]:
    # The copy checks members that were assigned to.
    record = vars(replace(snapshot))
    if snapshot.cosmology is not None:
        record["cosmology"] = Cosmology(*snapshot.cosmology)
    if snapshot.units is not None:
        record["units"] = Units(*snapshot.units)
    return record


def from_record(record: dict[str, Any]) -> Snapshot:
    members = dict(record)
    for name in ("velocities", "softenings", "ids", "types"):
        if len(record[name]) != len(record["positions"]):
            members[name] = None
    if record.get("cosmology"):
        members["cosmology"] = Cosmology(*record["cosmology"])
    if record.get("units"):
        members["units"] = Units(*record["units"])
    return Snapshot(**members)
