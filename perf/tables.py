"""Markdown tables of merged benchmark results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import metrics
from metrics import INFALL, Merged, Problem
from results_file import Result, ResultsFile

PHASES = ("tree", "upward", "far", "near")


def count_label(count: int) -> str:
    return f"2^{count.bit_length() - 1}" if count.bit_count() == 1 else str(count)


def set_label(problem: Problem) -> str:
    return f"{problem.set}, {problem.softening}" if problem.softening else problem.set


def _table(title: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]]
    return f"## {title}\n\n" + "\n".join(lines) + "\n"


def _milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{1e3 * seconds:.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def _pair(accuracies: list[float]) -> str:
    return " / ".join(f"{accuracy:.0e}".replace("e-0", "e-") for accuracy in accuracies)


def sources(files: list[ResultsFile]) -> str:
    def row(file: ResultsFile) -> tuple[str, ...]:
        limits = file.get("limits")
        return (
            metrics.platform_name(file["hardware"]),
            file["code"],
            f"{file['version']} {file.get('commit', '')}".strip(),
            f"{limits['pairs_per_second']:.3g}" if limits else "",
            f"{limits['copy_bytes_per_second'] / 1e9:.0f}" if limits else "",
        )

    header = ["Platform", "Code", "Version", "Direct sum, pairs/s", "Copy, GB/s"]
    return _table("Sources", header, map(list, sorted(set(map(row, files)))))


def comparison(merged: Merged, accuracies: list[float]) -> str:
    cells: dict[tuple[str, int, str], dict[str, str]] = defaultdict(dict)
    for problem, by_code in merged.items():
        for code, results in by_code.items():
            times = (metrics.seconds_at(code, results, accuracy) for accuracy in accuracies)
            row = cells[problem.platform, problem.count, code]
            row[set_label(problem)] = " / ".join(map(_milliseconds, times))
    sets = sorted({set_label(problem) for problem in merged})
    rows = (
        [platform, count_label(count), code, *(row.get(name, "") for name in sets)]
        for (platform, count, code), row in sorted(cells.items())
    )
    title = f"Milliseconds at a 99th-percentile error of {_pair(accuracies)}"
    return _table(title, ["Platform", "N", "Code", *sets], rows)


def details(merged: Merged) -> str:
    def row(problem: Problem, result: Result) -> list[str]:
        times = [result["seconds"], result["first_seconds"], result.get("step_seconds")]
        times += [result["phase_seconds"][phase] for phase in PHASES]
        return [
            problem.platform,
            count_label(problem.count),
            set_label(problem),
            f"{result['settings']['accuracy']:g}",
            f"{metrics.p99(result):.1e}",
            *map(_milliseconds, times),
            f"{result['pair_equivalents']:.0f}",
            f"{result['bytes_per_particle']:.0f}",
        ]

    header = ["Platform", "N", "Set", "Accuracy", "p99", "Forces", "First call", "Step"]
    header += [*map(str.capitalize, PHASES), "Pair equivalents", "Bytes"]
    rows = (row(p, result) for p, by_code in merged.items() for result in by_code.get(INFALL, []))
    return _table("Infall: times in milliseconds, costs a particle", header, rows)


def _portability_rows(merged: Merged, accuracies: list[float]) -> Iterator[list[str]]:
    by_task: dict[tuple[int, str], list[dict[str, list[Result]]]] = defaultdict(list)
    for problem, by_code in merged.items():
        if INFALL in by_code:
            by_task[problem.count, set_label(problem)].append(by_code)
    for (count, name), platforms in sorted(by_task.items()):
        row = [count_label(count), name, str(len(platforms))]
        for efficiency in (metrics.application_efficiency, metrics.architectural_efficiency):
            values = (metrics.portability(efficiency(p, a) for p in platforms) for a in accuracies)
            row.append(" / ".join(f"{value:.0%}" for value in values))
        yield row


def portability(merged: Merged, accuracies: list[float]) -> str:
    header = ["N", "Set", "Platforms", "Against the fastest code", "Against the direct-sum rate"]
    title = f"Pennycook's performance portability at {_pair(accuracies)}"
    return _table(title, header, _portability_rows(merged, accuracies))
