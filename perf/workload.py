"""A particle set saved by `infall bench --save-sets`, and the error of forces on it."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SAMPLES = 4096

# One block a target. Each thread writes its part of the sum.
DIRECT_SUM_KERNEL = """
extern "C" __global__ void direct_sum(float4 const* bodies, long long count, long long const* rows,
                                      double softening2, double* parts) {
  long long const row = rows[blockIdx.x];
  float4 const target = bodies[row];
  double ax = 0, ay = 0, az = 0;
  for (long long j = threadIdx.x; j < count; j += blockDim.x) {
    float4 const source = bodies[j];
    double const dx = double(source.x) - target.x;
    double const dy = double(source.y) - target.y;
    double const dz = double(source.z) - target.z;
    double const r2 = dx * dx + dy * dy + dz * dz + softening2;
    double const inverse = r2 > 0 ? rsqrt(r2) : 0;
    double const weight = source.w * inverse * inverse * inverse;
    ax += weight * dx;
    ay += weight * dy;
    az += weight * dz;
  }
  double* part = parts + 3 * (blockIdx.x * blockDim.x + threadIdx.x);
  part[0] = ax;
  part[1] = ay;
  part[2] = az;
}
"""


def _direct_sum_cupy(
    bodies: NDArray[np.float32], rows: NDArray[np.int64], softening: float
) -> NDArray[np.float64]:
    import cupy

    threads = 256
    parts = cupy.empty((len(rows), threads, 3), cupy.float64)
    arguments = (
        cupy.asarray(bodies),
        np.int64(len(bodies)),
        cupy.asarray(rows),
        np.float64(softening**2),
        parts,
    )
    cupy.RawKernel(DIRECT_SUM_KERNEL, "direct_sum")((len(rows),), (threads,), arguments)
    return np.asarray(parts.get().sum(axis=1))


def _direct_sum_numpy(
    bodies: NDArray[np.float32], rows: NDArray[np.int64], softening: float
) -> NDArray[np.float64]:
    exact = np.zeros((len(rows), 3))
    targets = bodies[rows, :3].astype(np.float64)
    tile = 8192  # Small enough to stay in the cache for all targets.
    for start in range(0, len(bodies), tile):
        sources = np.ascontiguousarray(bodies[start : start + tile].T, np.float64)
        for total, target in zip(exact, targets, strict=True):
            offsets = sources[:3] - target[:, None]
            r2 = np.einsum("ij,ij->j", offsets, offsets) + softening**2
            r2[r2 == 0] = np.inf
            total[:] += offsets @ (sources[3] / (r2 * np.sqrt(r2)))
    return exact


@dataclass(frozen=True)
class Workload:
    name: str
    bodies: NDArray[np.float32]  # Rows of x y z m.
    softening: float
    rows: NDArray[np.int64]  # The sample.
    exact: NDArray[np.float64]  # The sample's accelerations, by a direct sum in double.

    def error(self, sampled_accelerations: NDArray[np.floating]) -> dict[str, float]:
        """Percentiles of |a - exact| / |exact|, given the accelerations of `rows`."""
        relative = np.linalg.norm(sampled_accelerations - self.exact, axis=1)
        relative /= np.linalg.norm(self.exact, axis=1)
        if not np.isfinite(relative).all():
            raise ArithmeticError("some accelerations are not finite")
        values = np.percentile(relative, [50, 90, 99, 100]).tolist()
        return dict(zip(["median", "p90", "p99", "max"], values, strict=True))


def load(path: Path, softening: float) -> Workload:
    """Reads NAME-COUNT.npy, and sums the sample's forces with Plummer softening and G = 1."""
    bodies = np.ascontiguousarray(np.load(path), np.float32)
    if bodies.shape[1:] != (4,):
        raise ValueError(f"{path} must hold rows of x y z m, but its shape is {bodies.shape}")
    rows = np.random.default_rng(0).choice(len(bodies), min(SAMPLES, len(bodies)), replace=False)
    direct_sum = _direct_sum_cupy if importlib.util.find_spec("cupy") else _direct_sum_numpy
    exact = direct_sum(bodies, rows, softening)
    return Workload(path.stem.split("-")[0], bodies, softening, rows, exact)
