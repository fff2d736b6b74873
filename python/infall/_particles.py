"""The ways in which a caller may give particles."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

from ._arrays import Values
from ._options import is_list, keywords
from ._pynbody import from_pynbody, is_pynbody
from ._quantities import is_quantity, plain
from ._snapshot import Snapshot, converter


class PynbodySnapshot(Protocol):
    def loadable_keys(self) -> Any: ...


AnySnapshot: TypeAlias = Snapshot | PynbodySnapshot


def is_snapshot(source: object) -> bool:
    return isinstance(source, Snapshot) or is_pynbody(source)


def check_masses_given(masses: Values | None) -> None:
    if masses is None:
        raise TypeError("give positions and masses, or a snapshot from infall.load or pynbody")


def check_units_for_comoving(source: object, options: Mapping[str, object]) -> None:
    if not is_pynbody(source):
        return
    stated: Mapping[str, Any] = getattr(source, "properties", {})
    densities = ("omega_matter", "omega_lambda", "omega_radiation")
    implying = ("z_end", "redshifts", "hubble", "dark_energy", *densities)
    is_comoving = options.get("comoving")
    if is_comoving is None:
        is_comoving = stated.get("a", 1) < 1 and "boxsize" in stated
    if is_comoving or any(options.get(name) is not None for name in implying):
        raise ValueError("a comoving run needs the file's own units; use infall.load")


def units_named(options: Mapping[str, object]) -> str:
    """The text of the option `units`, or nothing."""
    return dict(keywords({"units": options.get("units")})).get("units", "")


def snapshot_of(
    source: Any, masses: Values | None = None, units: str = "", **columns: Values | None
) -> Snapshot:
    """From positions, masses and further columns; or from a snapshot, whose own they replace.

    Quantities are converted to any `units`.
    """
    given: dict[str, Any] = {
        name: values for name, values in {"masses": masses, **columns}.items() if values is not None
    }
    if units:
        convert = converter(units=units)
        source = plain("positions", source, convert) if is_quantity(source) else source
        given = {name: plain(name, values, convert) for name, values in given.items()}
    if is_pynbody(source):
        source = from_pynbody(source)
    if isinstance(source, Snapshot):
        return replace(source, **given)
    check_masses_given(masses)
    return Snapshot(source, **given)


def split_softening(softening: Values | str | None) -> tuple[Values | None, dict[str, Any]]:
    """A length for each particle is a column, and one for all is the program's option."""
    if isinstance(softening, str) or not is_list(softening):
        return None, {"softening": softening}
    return softening, {}
