"""Inputs and independent answers that the package's tests share."""

import importlib
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

# Unit masses on a line.
LINE = [[0, 0, 0], [1, 0, 0], [10, 0, 0]]
LINE_POTENTIALS = [-1.1, -10 / 9, -19 / 90]
# Positions, masses and velocities of a circular binary, whose period is 2 pi.
BINARY = ([[-0.5, 0, 0], [0.5, 0, 0]], [0.5, 0.5], [[0, -0.5, 0], [0, 0.5, 0]])
PLANCK = {
    "omega_matter": 0.3111,
    "omega_baryon": 0.049,
    "little_h": 0.6766,
    "spectral_index": 0.9665,
    "sigma8": 0.8102,
}


def needed(name):
    """Imports a module, or tells CTest to skip this file."""
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"Skipped: {name} is not installed")
        sys.exit(77)


def cloud(count, seed=1):
    random = np.random.default_rng(seed)
    masses = random.uniform(0.5, 1.5, count) / count
    return random.normal(size=(count, 3)), masses, random.normal(0, 0.3, (count, 3))


def direct_sum(positions, masses, points=None, softening=0.0):
    """With Plummer softening and G = 1."""
    positions, masses = np.asarray(positions, float), np.asarray(masses, float)
    offsets = positions - (positions if points is None else np.asarray(points, float))[:, None]
    squares = (offsets**2).sum(axis=2) + softening**2
    if points is None:
        np.fill_diagonal(squares, np.inf)
    terms = masses / np.sqrt(squares)
    return np.einsum("ij,ijk->ik", terms / squares, offsets), -terms.sum(axis=1)


def error_of(found, exact):
    """The 99th percentile, which `accuracy` promises."""
    errors = np.linalg.norm(np.asarray(found) - exact, axis=1) / np.linalg.norm(exact, axis=1)
    return np.percentile(errors, 99)


def program(*arguments):
    return subprocess.run(
        [os.environ["INFALL_PROGRAM"], *map(str, arguments)], check=True, capture_output=True
    )


class Case(unittest.TestCase):
    """Has a folder of its own, and fails on a warning of the package's that it does not expect."""

    def setUp(self):
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("error", module="__main__")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
