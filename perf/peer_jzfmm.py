#!/usr/bin/env python3
"""Times jz-fmm (pip install "jzfmm[cuda13]" "jax[cuda13]") on sets saved by `infall bench`.

The time runs from unsorted particles on the GPU to accelerations and potentials on the GPU, in
input order, and leaves out compilation.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

import jax
import jzfmm
import numpy as np
from jztree.data import PosMass
from numpy.typing import NDArray

import results_file
import sweep
import workload

# XLA needs the number of entries in an interaction list to fit an int32.
LARGEST_LIST = 2**31 - 1


@dataclass(frozen=True)
class Setting:
    """All that is fixed at compile time. The angle and the particles are arguments."""

    count: int
    order: int
    leaf: int
    # Room for narrow angles. Filling the spare entries takes under 1% of an evaluation.
    list_factor: float = 256
    node_factor: float = 1.2

    def lower(self) -> jax.stages.Lowered:
        def forces(positions: jax.Array, masses: jax.Array, angle: jax.Array) -> jax.Array:
            defaults = jzfmm.FMMConfig()
            config = replace(
                defaults,
                tree=replace(
                    defaults.tree, max_leaf_size=self.leaf, alloc_fac_nodes=self.node_factor
                ),
                kernel=jzfmm.PlummerKernel(softening=results_file.STANDARD_SOFTENING),
                p=self.order,
                opening=jzfmm.OpeningByAngle(theta=angle),
                alloc_fac_ilist=self.list_factor,
            )
            particles = PosMass(pos=positions, mass=masses)
            potential_and_gradient: jax.Array
            potential_and_gradient = jzfmm.fmm.fast_multipole_method(particles, config).values
            return potential_and_gradient

        shapes = [(self.count, 3), (self.count,), ()]
        return jax.jit(forces).lower(*(jax.ShapeDtypeStruct(s, np.float32) for s in shapes))

    def enlarged(self, failure: Exception) -> "Setting":
        """This setting with more of the room that `failure` asks for. Raises other failures."""
        if "Increase alloc_fac_nodes" in str(failure) and self.node_factor < 3:
            return replace(self, node_factor=1.3 * self.node_factor)
        entries = 3 * self.list_factor * (self.count / (self.leaf // 2) + 2)
        if "Increase alloc_fac_ilist" in str(failure) and entries < LARGEST_LIST:
            return replace(self, list_factor=3 * self.list_factor)
        raise failure


class Programs:
    """Compiles each setting once, several at a time."""

    def __init__(self, settings: list[Setting]) -> None:
        self._pool = ThreadPoolExecutor()
        self._compiled = {s: self._pool.submit(s.lower().compile) for s in settings}

    def wait(self) -> None:
        for future in self._compiled.values():
            future.exception()

    def __getitem__(self, setting: Setting) -> jax.stages.Compiled:
        if setting not in self._compiled:
            self._compiled[setting] = self._pool.submit(setting.lower().compile)
        return self._compiled[setting].result()


def evaluate(
    programs: Programs,
    setting: Setting,
    particles: tuple[jax.Array, jax.Array],
    rows: NDArray[np.int64],
    angle: float,
) -> tuple[float, NDArray[np.floating]]:
    device_angle = jax.block_until_ready(jax.device_put(np.float32(angle)))
    while True:
        program = programs[setting]
        start = time.perf_counter()
        try:
            values = jax.block_until_ready(program(*particles, device_angle))
        except (RuntimeError, ValueError) as failure:
            setting = setting.enlarged(failure)
        else:
            return time.perf_counter() - start, -np.asarray(values[rows])[:, 1:]


def main() -> int:
    parser = sweep.make_parser(__doc__, angles=[1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.42])
    parser.add_argument("--orders", type=int, nargs="+", default=[5, 6, 4, 7], help="1 to 7")
    parser.add_argument("--leaves", type=int, nargs="+", default=[32, 64], help="at most 128")
    options = parser.parse_args()

    sweeps = sweep.Sweeps(
        options,
        {
            "schema": results_file.SCHEMA,
            "code": "jz-fmm",
            "version": f"{version('jzfmm')} (jztree {version('jztree')}, JAX {version('jax')})",
            "hardware": {"backend": "cuda", "device": jax.devices()[0].device_kind},
            "results": [],
        },
    )
    counts = {len(np.load(path, mmap_mode="r")) for path in options.sets}
    settings = [
        Setting(count, order, leaf)
        for count in sorted(counts, reverse=True)
        for leaf in options.leaves
        for order in options.orders
    ]
    programs = Programs(settings)
    sets = [workload.load(path, results_file.STANDARD_SOFTENING) for path in options.sets]
    sweeps.log("summed the exact forces")
    programs.wait()  # The compiler would disturb the timings.
    sweeps.log(f"compiled {len(settings)} settings")

    on_device = [jax.device_put((s.bodies[:, :3].copy(), s.bodies[:, 3].copy())) for s in sets]
    for setting in settings:
        for loaded, particles in zip(sets, on_device, strict=True):
            if len(loaded.bodies) == setting.count:
                sweeps.run(
                    loaded,
                    {"order": setting.order, "leaf": setting.leaf},
                    partial(evaluate, programs, setting, particles, loaded.rows),
                )
    return sweeps.exit_status()


if __name__ == "__main__":
    sys.exit(main())
