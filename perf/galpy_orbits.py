"""Integrates orbits with galpy, and writes the table that tests/fields/galpy_test.cpp holds.

    python3 perf/galpy_orbits.py > tests/fields/galpy_orbits.inc

Each case has the text of --external, and where the stars and any satellite are after 1 Gyr, in kpc.
"""

from collections.abc import Iterable

import numpy as np
from astropy import units as u
from galpy import potential as gp
from galpy.orbit import Orbit

RO, VO = 8.0, 220.0
END = float((1 * u.Gyr).to(u.kpc / (u.km / u.s)).value) * VO / RO
TIMES = np.linspace(0, END, 4001)
G = 4.300917270036279e-6
STARS = [(8, 0, 0.02, -11, 232, 7), (3, 1, 0.5, 60, 110, 40), (12, -5, 15, 60, 80, -90)]
SATELLITE = (30, -60, 40, -40, 190, -20)
MILKY_WAY = gp.MWPotential2014


def natural(mass: float) -> float:
    return G * mass / (RO * VO**2)


def orbit_from(start: tuple[float, ...], field: gp.Potential) -> Orbit:
    x, y, z, vx, vy, vz = start
    r = np.hypot(x, y)
    radial, around = (x * vx + y * vy) / r, (x * vy - y * vx) / r
    orbit = Orbit([r / RO, radial / VO, around / VO, z / RO, vz / VO, np.arctan2(y, x)])
    orbit.integrate(TIMES, field, method="dop853_c", rtol=1e-13, atol=1e-13, progressbar=False)
    return orbit


def end_of(orbit: Orbit) -> list[float]:
    return [RO * float(axis(END)) for axis in (orbit.x, orbit.y, orbit.z)]


def cases() -> list[tuple[str, str, gp.Potential, Orbit | None]]:
    pattern = 40 * RO / VO
    bar = gp.DehnenBarPotential(
        omegab=pattern, rb=3.5 / RO, Af=1500 / VO**2, barphi=np.radians(25), tform=-9, tsteady=1
    )
    needle = gp.SoftenedNeedleBarPotential(
        amp=natural(1e10), a=3.5 / RO, b=0.5 / RO, c=0.5 / RO, pa=np.radians(25), omegab=pattern
    )
    grown = gp.DehnenSmoothWrapperPotential(pot=needle, tform=0.1 * END, tsteady=0.5 * END)
    body = gp.HernquistPotential(amp=2 * natural(1e11), a=10 / RO)
    radius = 10 * (1 + np.sqrt(2)) / RO
    drag = gp.ChandrasekharDynamicalFrictionForce(
        GMs=natural(1e11), rhm=radius, dens=MILKY_WAY, nr=2001
    )
    free, sinking = orbit_from(SATELLITE, MILKY_WAY), orbit_from(SATELLITE, MILKY_WAY + drag)
    halo = gp.NFWPotential(mvir=1, conc=10, H=70, overdens=200, wrtcrit=True, ro=RO, vo=VO)
    halo.turn_physical_off()
    light = gp.ChandrasekharDynamicalFrictionForce(
        GMs=natural(1e7), rhm=0.05 / RO, dens=MILKY_WAY, nr=2001
    )
    turning = "angle=25,pattern-speed=40km/s/kpc"
    satellite = "hernquist,mass=1e11,scale=10,centre=30:-60:40,velocity=-40:190:-20"
    return [
        ("static", "milky-way", MILKY_WAY, None),
        ("nfw", "nfw,m200=1e12Msun,concentration=10", halo, None),
        ("bar", f"milky-way;bar,amplitude=1500,scale=3.5,{turning}", MILKY_WAY + bar, None),
        (
            "growing bar",
            "milky-way;long-murali,mass=1e10,half-length=3.5,scale=0.5,height=0.5,"
            f"{turning},growth-times=0.1Gyr:0.6Gyr",
            MILKY_WAY + grown,
            None,
        ),
        (
            "satellite",
            f"milky-way;{satellite}",
            MILKY_WAY + gp.MovingObjectPotential(free, body),
            free,
        ),
        (
            "sinking satellite",
            f"milky-way;{satellite},friction=true",
            MILKY_WAY + gp.MovingObjectPotential(sinking, body),
            sinking,
        ),
        ("friction", "milky-way;friction,mass=1e7,scale=0.05", MILKY_WAY + light, None),
    ]


def braces(values: Iterable[float]) -> str:
    return "{" + ", ".join(f"{value:.12g}" for value in values) + "}"


if __name__ == "__main__":
    print("// From perf/galpy_orbits.py: the fields, and where the stars and any satellite end.")
    for name, text, field, centre in cases():
        ends = ",\n  ".join(braces(end_of(orbit_from(star, field))) for star in STARS)
        last = braces([] if centre is None else end_of(centre))
        print(f'{{"{name}",\n "{text}",\n {{{ends}}},\n {last}}},')
