"""The ways in which a caller may give particles."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

from ._arrays import Values
from ._options import is_list
from ._pynbody import from_pynbody, is_pynbody
from ._snapshot import Snapshot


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


def snapshot_of(source: Any, masses: Values | None = None, **columns: Values | None) -> Snapshot:
    """From positions, masses and further columns; or from a snapshot, whose own they replace."""
    given: dict[str, Any] = {
        name: values for name, values in {"masses": masses, **columns}.items() if values is not None
    }
    if is_pynbody(source):
        source = from_pynbody(source)
    if isinstance(source, Snapshot):
        return replace(source, **given)
    check_masses_given(masses)
    return Snapshot(source, **given)


def split_softening(softening: Values | None) -> tuple[Values | None, dict[str, Any]]:
    """A length for each particle is a column, and one for all is the program's option."""
    return (softening, {}) if is_list(softening) else (None, {"softening": softening})
