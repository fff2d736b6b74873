"""Astropy's quantities, which are known without importing Astropy."""

import sys
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

Kind: TypeAlias = Literal["length", "mass", "speed", "time"]
# Gives the number of a text such as "50 pc", in some units. It takes a name for errors.
Converter: TypeAlias = Callable[[str, Kind, str], float]

KINDS: dict[str, Kind] = {
    "positions": "length",
    "masses": "mass",
    "velocities": "speed",
    "softenings": "length",
    "radii": "length",
    "box": "length",
    "time": "time",
    "times": "time",
}
# The program has these too, so that a quantity gives the bits of its text.
SHARED_NAMES = frozenset(
    (
        "cm",
        "m",
        "km",
        "AU",
        "pc",
        "kpc",
        "Mpc",
        "g",
        "kg",
        "solMass",
        "s",
        "d",
        "yr",
        "kyr",
        "Myr",
        "Gyr",
        "deg",
        "rad",
    )
)


def is_quantity(values: object) -> bool:
    """A list of quantities counts as one."""
    units = sys.modules.get("astropy.units")
    if units is None:
        return False
    while isinstance(values, list | tuple) and values:
        values = values[0]
    return isinstance(values, units.Quantity)


def split(values: Any) -> tuple[Any, str]:
    """A quantity's numbers, and their unit as the program spells it."""
    quantity = sys.modules["astropy.units"].Quantity(values)
    unit = quantity.unit
    if not SHARED_NAMES.issuperset(map(str, unit.bases)):
        unit = unit.decompose()
    names = ["h" if str(base) == "littleh" else str(base) for base in unit.bases]
    text = " ".join(f"{name}^{power}" for name, power in zip(names, unit.powers, strict=True))
    return quantity.value * unit.scale, text


def plain(name: str, values: Any, convert: Converter, kind: Kind | None = None) -> Any:
    """Numbers in the converter's units, from a quantity or from a text such as "3Gyr"."""
    if isinstance(values, str):
        return convert(values, kind or KINDS[name], name)
    if not is_quantity(values):
        return values
    numbers, unit = split(values)
    if getattr(numbers, "ndim", 0) == 0:
        return convert(f"{float(numbers)!r} {unit}", kind or KINDS[name], name)
    if not unit:
        return numbers
    return numbers * convert(f"1 {unit}", kind or KINDS[name], name)


def size_in_cgs(name: str, values: Any) -> float:
    """Of the unit of a quantity."""
    unit = sys.modules["astropy.units"].Quantity(values).unit
    try:
        return float(unit.to({"length": "cm", "mass": "g", "speed": "cm/s"}[KINDS[name]]))
    except ValueError:
        raise ValueError(f"{name} need a unit of {KINDS[name]}, not '{unit}'") from None
