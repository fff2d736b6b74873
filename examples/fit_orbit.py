"""Finds where a satellite started, from where its stars are now, by gradient descent.

The stars feel each other and a host of fixed particles. PyTorch differentiates the whole leapfrog
integration, and Infall gives it the forces and their backward passes.
"""

import sys

import numpy as np

import infall

try:
    import torch
except ImportError:
    print("This example needs PyTorch: pip install torch")
    sys.exit(77)

STEPS, DT = 12, 0.25
SATELLITE_MASS, SATELLITE_SIZE = 0.01, 0.15
DEVICE = "cpu" if infall.hardware().backend == "openmp" or not torch.cuda.is_available() else "cuda"


def tensor(values: object) -> torch.Tensor:
    return torch.tensor(np.array(values), dtype=torch.float64, device=DEVICE)


host, satellite = infall.ic("plummer", n=1000, seed=1), infall.ic("plummer", n=32, seed=2)
host_positions, host_masses = tensor(host.positions), tensor(host.masses)
star_masses = tensor(satellite.masses) * SATELLITE_MASS
star_offsets = tensor(satellite.positions) * SATELLITE_SIZE
star_motions = tensor(satellite.velocities) * (SATELLITE_MASS / SATELLITE_SIZE) ** 0.5


def accelerations(stars: torch.Tensor) -> torch.Tensor:
    from_host = infall.forces(host_positions, host_masses, at=stars, softening=0.2)
    return from_host.accelerations + infall.forces(stars, star_masses, softening=0.1).accelerations


def evolve(start: torch.Tensor) -> torch.Tensor:
    """The stars' last positions and velocities, from the satellite's first."""
    positions, velocities = start[0] + star_offsets, start[1] + star_motions
    for _ in range(STEPS):
        positions = positions + velocities * DT / 2
        velocities = velocities + accelerations(positions) * DT
        positions = positions + velocities * DT / 2
    return torch.stack([positions, velocities])


truth = tensor([[2.0, 0.0, 0.3], [0.0, 0.5, 0.1]])
observed = evolve(truth)

start = tensor([[1.6, 0.4, 0.0], [0.1, 0.7, 0.0]]).requires_grad_()
optimiser = torch.optim.SGD([start], lr=0.3, momentum=0.85)
for iteration in range(100):
    optimiser.zero_grad()
    misfit = (evolve(start) - observed).square().mean()
    misfit.backward()
    optimiser.step()
    if iteration % 20 == 0:
        print(f"iteration {iteration:2}: misfit {misfit.item():.1e}")

for name, found, true in zip(("position", "velocity"), start.tolist(), truth.tolist(), strict=True):
    print(f"{name} {np.round(found, 3)}, truly {true}")
if not torch.allclose(start, truth, atol=0.01):
    sys.exit("The fit has not converged")
