"""Tides and gradients by direct sums in float64, and how results are judged against them."""

import numpy as np


def _pairs(positions, points, softening):
    """Offsets from each source to each target, and Plummer's 1 / r."""
    offsets = (positions if points is None else points)[:, None] - positions
    squares = (offsets**2).sum(axis=2) + softening**2
    if points is None:
        np.fill_diagonal(squares, np.inf)
    return offsets, squares**-0.5


def exact_tides(positions, masses, points=None, softening=0.0):
    offsets, inverse = _pairs(positions, points, softening)
    weighted = offsets * (3 * masses * inverse**5)[..., None]
    return weighted.transpose(0, 2, 1) @ offsets - (inverse**3 @ masses)[:, None, None] * np.eye(3)


def ewald_tides(positions, masses, sides, rows):
    """With the particle's own images, and the background that gives the potential zero mean."""
    from math import erfc

    sides = np.asarray(sides, float)
    alpha = 8 / sides.min()
    reach = np.ceil(11 * sides / sides.min()).astype(int)
    waves = np.mgrid[tuple(slice(-n, n + 1) for n in reach)].reshape(3, -1).T * 2 * np.pi / sides
    waves = waves[waves.any(axis=1)]
    squares = (waves**2).sum(axis=1)
    weights = 4 * np.pi / sides.prod() * np.exp(-squares / (4 * alpha**2)) / squares
    factors = sum(mass * np.exp(-1j * waves @ x) for x, mass in zip(positions, masses, strict=True))
    tides = []
    for row in rows:
        phases = (factors * np.exp(1j * waves @ positions[row])).real
        tide = -(waves.T * weights * phases) @ waves
        tide += masses[row] * 4 * alpha**3 / (3 * np.sqrt(np.pi)) * np.eye(3)
        offsets = np.delete(positions[row] - positions, row, axis=0)
        offsets -= sides * np.round(offsets / sides)
        r, others = np.linalg.norm(offsets, axis=1), np.delete(masses, row)
        bell = 2 * alpha / np.sqrt(np.pi) * np.exp(-((alpha * r) ** 2))
        force = (np.vectorize(erfc)(alpha * r) / r + bell) / r**2
        stretch = (3 * force + 2 * alpha**2 * bell) / r**2
        tides.append(tide + (offsets.T * others * stretch) @ offsets - others @ force * np.eye(3))
    return np.array(tides)


def worst_but_one_percent(found, exact):
    """Relative errors in each row's norm. A single number counts as at least the median one."""
    exact = np.asarray(exact, float)
    errors = np.linalg.norm((np.asarray(found) - exact).reshape(len(exact), -1), axis=1)
    sizes = np.linalg.norm(exact.reshape(len(exact), -1), axis=1)
    return np.percentile(
        errors / np.maximum(sizes, np.median(sizes) if exact.ndim == 1 else 1e-300), 99
    )


def differentiable_sum(library, positions, masses, points=None, softening=0.0):
    """Accelerations and potentials that PyTorch or JAX can differentiate by themselves."""
    offsets = positions - (positions if points is None else points)[:, None]
    squares = (offsets**2).sum(2) + softening**2
    if points is None:
        squares = squares + 1e200 * library.eye(len(positions), dtype=positions.dtype)
    terms = masses * squares**-0.5
    return ((terms / squares)[..., None] * offsets).sum(1), -terms.sum(1)
