"""Figures derived from benchmark results: time at an error, and performance portability."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from results_file import STANDARD_SOFTENING, Hardware, Result, ResultsFile

INFALL = "infall"


@dataclass(frozen=True, order=True)
class Problem:
    """Times are comparable only within one of these."""

    platform: str
    count: int
    set: str
    softening: str  # Empty for the standard length or less, whose cost is that of none.


# The results for each problem, by code.
Merged = dict[Problem, dict[str, list[Result]]]


def platform_name(hardware: Hardware) -> str:
    if hardware["backend"] in ("cuda", "hip"):
        return hardware["device"]
    return f"{hardware['device']} x {hardware['threads']}"


def _softening_name(result: Result) -> str:
    if result["softening"] <= STANDARD_SOFTENING:
        return ""
    return f"{result['settings']['kernel']} softening {result['softening']:g}"


def merge(files: Iterable[ResultsFile]) -> Merged:
    merged: Merged = defaultdict(lambda: defaultdict(list))
    for file in files:
        platform = platform_name(file["hardware"])
        for result in file["results"]:
            problem = Problem(platform, result["count"], result["set"], _softening_name(result))
            merged[problem][file["code"]].append(result)
    return {problem: dict(merged[problem]) for problem in sorted(merged)}


def p99(result: Result) -> float:
    return result["error"]["p99"]


def fastest_within(results: Iterable[Result], accuracy: float) -> Result | None:
    accurate = (result for result in results if p99(result) <= accuracy)
    return min(accurate, key=lambda result: result["seconds"], default=None)


def interpolated_seconds(results: list[Result], accuracy: float) -> float | None:
    """The least time at that error, taking each series as a power law between its points."""
    times = [result["seconds"] for result in results if p99(result) <= accuracy]
    for series in {result["series"] for result in results}:
        points = sorted((p99(r), r["seconds"]) for r in results if r["series"] == series)
        for (fine, slow), (coarse, fast) in pairwise(points):
            if 0 < fine < accuracy < coarse:
                fraction = math.log(accuracy / fine) / math.log(coarse / fine)
                times.append(slow * (fast / slow) ** fraction)
    return min(times, default=None)


def seconds_at(code: str, results: list[Result], accuracy: float) -> float | None:
    """Infall is held to a time it delivered. A peer gets the benefit of interpolation."""
    if code != INFALL:
        return interpolated_seconds(results, accuracy)
    fastest = fastest_within(results, accuracy)
    return fastest["seconds"] if fastest else None


def application_efficiency(by_code: dict[str, list[Result]], accuracy: float) -> float:
    """The best time of any code over Infall's; zero if Infall did not reach the accuracy."""
    times = {code: seconds_at(code, results, accuracy) for code, results in by_code.items()}
    own = times.get(INFALL)
    return min(t for t in times.values() if t) / own if own else 0


def architectural_efficiency(by_code: dict[str, list[Result]], accuracy: float) -> float:
    """Infall's pairs a second, over the whole evaluation, against the device's direct sum."""
    fastest = fastest_within(by_code.get(INFALL, []), accuracy)
    return fastest["efficiency"]["whole"] if fastest else 0


def portability(efficiencies: Iterable[float]) -> float:
    """The metric of Pennycook, Sewall and Lee: the harmonic mean, zero if any platform fails."""
    return statistics.harmonic_mean(list(efficiencies))


def frontier(results: Iterable[Result]) -> list[Result]:
    """The results that no other beats in both time and error, from the fastest."""
    best: list[Result] = []
    for result in sorted(results, key=lambda result: result["seconds"]):
        if not best or p99(result) < p99(best[-1]):
            best.append(result)
    return best
