"""A run in a folder."""

import os
import signal
import threading
import time
import unittest

from numpy.testing import assert_array_equal
from support import Case, cloud, program

import infall

STEPS = {"softening": 0.05, "dt": 0.125}


class RunTest(Case):
    def setUp(self):
        super().setUp()
        self.start = infall.Snapshot(*cloud(200))
        self.output = self.folder / "run"

    def check_ends_unbroken(self, result, end):
        unbroken = infall.Simulation(self.start, **STEPS)
        unbroken.advance_to(end)
        self.assertTrue(result.finished)
        self.assertEqual((result.time, result.steps), (end, unbroken.steps))
        self.assertEqual(result.diagnostics, unbroken.diagnostics())
        assert_array_equal(infall.load(result.snapshots[-1]).positions, unbroken.positions)

    def test_a_run_writes_its_folder(self):
        result = infall.run(
            self.start, self.output, t_end=1, snapshot_every=0.5, check=True, **STEPS
        )
        self.check_ends_unbroken(result, 1)
        self.assertEqual([infall.load(path).time for path in result.snapshots], [0, 0.5, 1])
        self.assertEqual(len((self.output / "diagnostics.csv").read_text().splitlines()), 10)
        self.assertLess(result.check.p99, 1e-3)

    def test_python_and_the_command_resume_each_other(self):
        first = infall.run(self.start, self.output, t_end=1, wall_time="0:0.000001", **STEPS)
        self.assertEqual((first.finished, first.stop_cause, first.steps), (False, "--wall-time", 1))
        program("run", "-o", self.output, "--resume")
        self.check_ends_unbroken(infall.run(output=self.output, resume=True, t_end=2), 2)
        self.check_ends_unbroken(infall.run(self.start, self.output, resume=True, t_end=3), 3)

    def test_ctrl_c_leaves_a_checkpoint(self):
        def interrupt():
            while not (self.output / "snapshot_0000.hdf5").exists():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            infall.run(self.start, self.output, t_end=1e4, **STEPS)
        last_row = (self.output / "diagnostics.csv").read_text().splitlines()[-1]
        end = float(last_row.split(",")[0]) + 1
        self.check_ends_unbroken(infall.run(output=self.output, resume=True, t_end=end), end)
        with self.assertRaises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    def test_notes_are_warnings(self):
        with self.assertWarnsRegex(UserWarning, "goes backwards"):
            infall.run(self.start, self.output, t_end=-0.125, **STEPS)

    def test_mistakes_are_named(self):
        infall.run(self.start, self.output, t_end=0.125, **STEPS)
        other = infall.Snapshot(*cloud(200, seed=2))
        fresh = self.folder / "fresh"
        for kind, cause, arguments, options in [
            (ValueError, "holds an earlier run", (self.start, self.output), {}),
            (
                ValueError,
                "did not start from this snapshot",
                (other, self.output),
                {"resume": True},
            ),
            (ValueError, "-G is 2, but was 1", (None, self.output), {"resume": True, "G": 2}),
            (ValueError, "give --output", (self.start,), {}),
            (ValueError, "starts from a file", (self.start, fresh), {"mass": 1}),
            (FileNotFoundError, "absent", (self.folder / "absent", fresh), {}),
            (TypeError, "did you mean wall_time", (self.start, fresh), {"waltime": 1}),
            (TypeError, "name or a snapshot", (self.start.positions, fresh), {}),
            (TypeError, "to start from", (None, fresh), {}),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                infall.run(*arguments, t_end=1, **options)
        self.assertFalse(fresh.exists())


if __name__ == "__main__":
    unittest.main()
