"""Apply ChaNGa's mass-function test to a catalogue of cube300.tbin at z = 0.

    infall run examples/cube300.toml
    infall groups cube300/snapshot_0006.hdf5 --overdensity vir -o haloes.csv
    python3 perf/mass_function.py haloes.csv

ChaNGa's testcosmo takes its masses from the program SO, at the virial density: 334.2 times the mean
for Omega = 0.3. Exits with 0 if log n(>M) is within 5% of its reference at every mass, else with 1.
"""

import argparse
import csv
import math
import sys
from pathlib import Path

SOLAR_MASSES = 3.672e18
BOX_MPC = 300
PARTICLE_MASS = 0.3000029 / 48**3
# SO gives no mass to a sphere with fewer particles.
LEAST_PARTICLES = 16
VIRIAL_DENSITY = 334.2 * 0.3
TOLERANCE = 0.05
# log10 of a mass in solar masses, and of the number of heavier haloes in a cubic Mpc.
REFERENCE = {
    14.1744: -5.1217,
    14.4744: -5.5176,
    14.7744: -6.0164,
    15.0744: -6.4314,
    15.3744: -7.4314,
}


def halo_masses(catalogue: Path) -> list[float]:
    """In solar masses. Raises ValueError unless the spheres have the test's density."""
    with catalogue.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(line for line in file if not line.startswith("#"))
        if not {"so_mass", "so_radius"} <= set(rows.fieldnames or ()):
            raise ValueError("this is not a .csv catalogue from `infall groups`")
        spheres = [(float(row["so_mass"]), float(row["so_radius"])) for row in rows]
    haloes = [sphere for sphere in spheres if sphere[0] > (LEAST_PARTICLES - 0.5) * PARTICLE_MASS]
    for mass, radius in haloes:
        if not math.isclose(mass, 4 / 3 * math.pi * radius**3 * VIRIAL_DENSITY, rel_tol=0.01):
            raise ValueError("the spheres need --overdensity vir at z = 0, which is 334.2m")
    return [mass * SOLAR_MASSES for mass, _ in haloes]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("catalogue", type=Path)
    catalogue = parser.parse_args().catalogue
    try:
        masses = halo_masses(catalogue)
    except (OSError, ValueError, TypeError) as error:
        parser.error(f"{catalogue}: {error}")

    print("| log M | Haloes | ChaNGa's | Error of log n |\n|---|---|---|---|")
    worst = 0.0
    for log_mass, expected in REFERENCE.items():
        count = sum(mass > 10**log_mass for mass in masses)
        miss = abs(math.log10(count / BOX_MPC**3) / expected - 1) if count else math.inf
        worst = max(worst, miss)
        print(f"| {log_mass} | {count} | {10**expected * BOX_MPC**3:.0f} | {miss:.1%} |")
    passed = worst < TOLERANCE
    print(f"\nThe largest error is {worst:.1%}: {'passed' if passed else 'failed'}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
