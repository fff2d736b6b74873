"""Self-gravity and N-body integration on GPUs and CPUs.

accelerations, potentials = infall.forces(positions, masses, accuracy=1e-3)
"""

import atexit
import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _core
from ._analysis import Catalogue, Densities, Spectrum, density, groups, ic, spectrum
from ._cluster import Structure, binaries, structure
from ._ensemble import Ensemble, Events
from ._files import load, save
from ._run import RunResult, run
from ._runtime import Hardware, hardware
from ._simulation import Diagnostics, Merger, Simulation
from ._snapshot import Cosmology, Snapshot, Units
from ._solver import ForceErrors, Forces, Solver, TidalForces, forces

if TYPE_CHECKING:
    from . import plot as plot

__all__ = [
    "Catalogue",
    "Cosmology",
    "Densities",
    "Diagnostics",
    "Ensemble",
    "Events",
    "ForceErrors",
    "Forces",
    "Hardware",
    "Merger",
    "RunResult",
    "Simulation",
    "Snapshot",
    "Solver",
    "Spectrum",
    "Structure",
    "TidalForces",
    "Units",
    "binaries",
    "density",
    "forces",
    "groups",
    "hardware",
    "ic",
    "load",
    "run",
    "save",
    "spectrum",
    "structure",
]
__version__ = _core.version()

atexit.register(_core.close_library)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        # Matplotlib is optional, and slow to import.
        if name == "plot":
            return importlib.import_module("infall.plot")
        raise AttributeError(f"module 'infall' has no attribute '{name}'")
