"""The report's arithmetic and its command line. CTest puts perf/ on PYTHONPATH."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import metrics
from results_file import Hardware, Result, ResultsFile

PERF = Path(metrics.__file__).parent
GPU: Hardware = {"backend": "cuda", "device": "a GPU"}
CPU: Hardware = {"backend": "openmp", "device": "a CPU", "threads": 2}


def result(seconds: float, p99: float, series: str = "one", efficiency: float = 0.5) -> Result:
    return {
        "set": "plummer",
        "count": 1024,
        "softening": 1e-6,
        "series": series,
        "settings": {"accuracy": 1e-3},
        "seconds": seconds,
        "error": {"p99": p99},
        "first_seconds": 2 * seconds,
        "step_seconds": seconds,
        "bytes_per_particle": 100,
        "pair_equivalents": 1000,
        "phase_seconds": dict.fromkeys(["tree", "upward", "far", "near"], seconds / 4),
        "efficiency": {"whole": efficiency},
    }


def file(code: str, hardware: Hardware, *results: Result) -> ResultsFile:
    return {"schema": 1, "code": code, "version": "1", "hardware": hardware, "results": [*results]}


def report(*paths: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, PERF / "report.py", *paths]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def report_on(*contents: object) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.json") for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(json.dumps(content))
        return report(*paths)


class TimeAtAnError(unittest.TestCase):
    def test_a_peer_is_interpolated_as_a_power_law(self) -> None:
        seconds = metrics.seconds_at("peer", [result(1, 1e-2), result(4, 1e-4)], 1e-3)
        self.assertAlmostEqual(seconds, 2)

    def test_infall_is_not_interpolated(self) -> None:
        self.assertEqual(metrics.seconds_at("infall", [result(1, 1e-2), result(4, 1e-4)], 1e-3), 4)

    def test_series_are_not_mixed(self) -> None:
        results = [result(1, 1e-2, "one"), result(4, 1e-4, "another")]
        self.assertEqual(metrics.seconds_at("peer", results, 1e-3), 4)

    def test_nothing_is_extrapolated(self) -> None:
        self.assertIsNone(metrics.seconds_at("peer", [result(1, 1e-2), result(4, 1e-3)], 1e-4))

    def test_the_frontier_drops_beaten_results(self) -> None:
        fast, beaten, accurate = result(1, 1e-3), result(2, 2e-3), result(3, 1e-4)
        self.assertEqual(metrics.frontier([accurate, beaten, fast]), [fast, accurate])


class Report(unittest.TestCase):
    def test_portability_is_a_harmonic_mean_and_zero_if_a_platform_fails(self) -> None:
        output = report_on(
            file("infall", GPU, result(0.01, 5e-5, efficiency=0.6)),
            file("infall", CPU, result(3, 5e-4, efficiency=0.3)),
            file("peer", CPU, result(1, 5e-4)),
        ).stdout
        self.assertIn("| a CPU x 2 | 2^10 | infall | 3000 / - |", output)
        self.assertIn("| 2^10 | plummer | 2 | 50% / 0% | 40% / 0% |", output)

    def test_another_schema_is_refused(self) -> None:
        done = report_on({"schema": 2})
        self.assertEqual(done.returncode, 2)
        self.assertIn("0.json", done.stderr)

    def test_the_stored_results_can_be_read(self) -> None:
        done = report(*PERF.glob("results/*.json"))
        self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
