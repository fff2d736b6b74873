#!/usr/bin/env python3
"""Merges the JSON files of `infall bench` and the peer drivers into Markdown tables and plots."""

import argparse
import re
from pathlib import Path

import metrics
import results_file
import tables


def save_plots(merged: metrics.Merged, accuracy: float, folder: Path) -> None:
    import plots  # Only this needs Matplotlib.

    figures = {}
    for platform in sorted({problem.platform for problem in merged if not problem.softening}):
        name = re.sub(r"[^a-z0-9]+", "-", platform.lower()).strip("-")
        figures[f"time-error-{name}"] = plots.time_against_error(merged, platform)
    if any(metrics.fastest_within(c.get(metrics.INFALL, []), accuracy) for c in merged.values()):
        figures["time-count"] = plots.time_against_count(merged, accuracy)
        figures["efficiency"] = plots.efficiency_by_phase(merged, accuracy)

    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        partial = folder / f"{name}.png.partial"
        figure.savefig(partial, format="png", dpi=110)
        partial.replace(folder / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="also draw the plots, into DIR")
    parser.add_argument(
        "--accuracies",
        type=float,
        nargs="+",
        default=[1e-3, 1e-4],
        help="errors at which to compare (default: 1e-3 1e-4); the plots use the first",
    )
    options = parser.parse_args()
    try:
        files = [results_file.read(path) for path in options.files]
    except (OSError, ValueError) as error:
        parser.error(str(error))

    merged = metrics.merge(files)
    print(tables.comparison(merged, options.accuracies))
    print(tables.details(merged))
    print(tables.portability(merged, options.accuracies))
    print(tables.sources(files), end="")
    if options.plots:
        save_plots(merged, options.accuracies[0], options.plots)


if __name__ == "__main__":
    main()
