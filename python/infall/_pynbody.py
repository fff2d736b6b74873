"""A pynbody snapshot as one of Infall's, in the units that it has now."""

import sys
from typing import Any

import numpy as np

from ._snapshot import Snapshot, Units

GADGET_TYPES = {"gas": 0, "dm": 1, "star": 4, "bh": 5}
# Tipsy's eps over the Plummer-equivalent length.
TIPSY_SOFTENING = 1.4


def is_pynbody(source: object) -> bool:
    module = sys.modules.get("pynbody.snapshot")
    return module is not None and isinstance(source, module.SimSnap)


def _has_units(values: Any) -> bool:
    """Of an array, or of a quantity, which to pynbody is itself a unit."""
    units = sys.modules["pynbody.units"]
    unit = getattr(values, "units", values)
    return isinstance(unit, units.UnitBase) and not isinstance(unit, units.NoUnit)


def _optional(source: Any, name: str) -> Any:
    return source[name] if name in (*source.keys(), *source.loadable_keys()) else None


def _in_units(value: Any, unit: Any, source: Any) -> Any:
    """A value without units is taken to be in `unit` already."""
    if isinstance(value, str):
        value = sys.modules["pynbody.units"].Unit(value)
    if unit is not None and _has_units(value):
        return value.in_units(unit, **source.conversion_context())
    return value


def from_pynbody(source: Any) -> Snapshot:
    units = sys.modules["pynbody.units"]
    positions, masses, velocities = source["pos"], source["mass"], _optional(source, "vel")
    snapshot = Snapshot(positions, masses, velocities, ids=_optional(source, "iord"))

    snapshot.types = np.ones(len(source), np.uint8)
    for family in source.families():
        rows = source[family].get_index_list(source)
        snapshot.types[rows] = GADGET_TYPES.get(family.name, 1)

    length = positions.units if _has_units(positions) else None
    time = None
    if length is not None and _has_units(masses):
        has_speed = velocities is not None and _has_units(velocities)
        speed = velocities.units if has_speed else units.Unit("km s^-1")
        time = length / speed
        snapshot.G = float(_in_units(units.G, length * speed**2 / masses.units, source))
        in_cgs = zip((length, masses.units, speed), ("cm", "g", "cm s^-1"), strict=True)
        snapshot.units = Units(*(float(_in_units(unit, cgs, source)) for unit, cgs in in_cgs))
    if "time" in source.properties:
        stated = source.properties["time"]
        if time is not None or not _has_units(stated):
            snapshot.time = float(_in_units(stated, time, source))

    is_tipsy = type(source.ancestor).__name__ == "TipsySnap"
    snapshot.pair_softening = "mean" if is_tipsy else None
    softenings = _optional(source, "eps")
    if softenings is None:
        softenings = source.properties.get("eps")
    if softenings is not None:
        lengths = np.asarray(_in_units(softenings, length, source), np.float64)
        snapshot.softenings = lengths / (TIPSY_SOFTENING if is_tipsy else 1)
    snapshot.is_collisionless = softenings is None and source.ancestor.filename != "<created>"
    return snapshot
