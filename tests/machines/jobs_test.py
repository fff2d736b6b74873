"""The machines' files and the job scripts, with mock.sh in place of Slurm and the program."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
ODD = "a b'c\"d $(touch ran) `touch ran`;*[x]%j\\é"
MOCKS = ("sbatch", "srun", "squeue", "scontrol", "module", "uenv", "cmake", "infall")


class MockCluster(unittest.TestCase):
    """A copy of the scripts, in a folder with an awkward name."""

    def setUp(self) -> None:
        temporary = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = temporary / ODD
        for folder in ("perf/jobs", "cmake/machines"):
            shutil.copytree(SOURCE / folder, self.root / folder)
        self.mocks = self.root / "mocks"
        self.mocks.mkdir()
        for name in MOCKS:
            (self.mocks / name).symlink_to(HERE / "mock.sh")
        self.log = self.root / "log"
        (self.root / "run.toml").touch()

    def script(self, name: str, *arguments: str, status: int = 0, **variables: str) -> str:
        self.log.write_text("")
        environment = {
            "PATH": f"{self.mocks}:{os.defpath}",
            "MOCK_LOG": str(self.log),
            "INFALL_PROGRAM": str(self.mocks / "infall"),
        }
        done = subprocess.run(
            [self.root / "perf/jobs" / name, *arguments],
            cwd=self.root,
            env=environment | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertFalse((self.root / "ran").exists())
        return done.stderr

    def submit(self, line: str, status: int = 0, **variables: str) -> str:
        return self.script("submit.sh", *line.split(), status=status, **variables)

    def all_calls(self) -> list[list[str]]:
        return [call.split("\0") for call in self.log.read_text().split("\0\0")]

    def calls(self, name: str) -> list[list[str]]:
        """Without those of the self-test, with which every job begins."""
        return [call[1:] for call in self.all_calls() if call[0] == name and "selftest" not in call]

    def values(self, name: str, option: str) -> list[str]:
        """Of each call, the last value of `option=`, which is the one that counts."""
        return [
            dict(a.partition("=")[::2] for a in call).get(option, "") for call in self.calls(name)
        ]


class Machines(MockCluster):
    def test_every_machine_builds_with_a_preset_that_exists(self) -> None:
        presets = json.loads((SOURCE / "CMakePresets.json").read_text())["configurePresets"]
        visible = [preset["name"] for preset in presets if not preset.get("hidden")]
        for machine in (SOURCE / "cmake/machines").glob("*.sh"):
            with self.subTest(machine.stem):
                self.script("build.sh", machine.stem, f"-DX={ODD}")
                configure, build = self.calls("cmake") or self.calls("uenv")
                self.assertIn(configure[configure.index("--preset") + 1], visible)
                self.assertEqual(configure[-1], f"-DX={ODD}")
                self.assertIn(str(self.root / "build" / machine.stem), build)

    def test_sites_get_a_rank_for_each_gpu_and_gpu_aware_mpi(self) -> None:
        sites = {"perlmutter": (4, 16), "daint": (4, 72), "frontier": (8, 7), "lumi": (8, 7)}
        for machine, (gpus, cores) in sites.items():
            with self.subTest(machine):
                self.submit(f"{machine} production run.toml out -- --nodes=3")
                self.assertEqual(self.values("srun", "--ntasks"), [str(3 * gpus)])
                self.assertEqual(self.values("infall", "OMP_NUM_THREADS"), [str(cores)])
                self.assertEqual(self.values("infall", "MPICH_GPU_SUPPORT_ENABLED"), ["1"])

    def test_perlmutter_takes_its_gpus_in_reverse(self) -> None:
        for rank, gpu in enumerate("32103"):
            self.submit("perlmutter production run.toml out", MOCK_LOCAL_RANK=str(rank))
            self.assertEqual(self.values("infall", "CUDA_VISIBLE_DEVICES"), [gpu])

    def test_lumi_puts_each_rank_on_the_cores_next_to_its_gpu(self) -> None:
        first_core_of_gpu = [49, 57, 17, 25, 1, 9, 33, 41]
        for rank in range(8):
            self.submit("lumi production run.toml out", MOCK_LOCAL_RANK=str(rank))
            masks = self.values("srun", "--cpu-bind")[0].removeprefix("mask_cpu:").split(",")
            gpu = int(self.values("infall", "ROCR_VISIBLE_DEVICES")[0])
            self.assertEqual(int(masks[rank], 16), 0b1111111 << first_core_of_gpu[gpu])
            self.assertEqual(self.values("srun", "--cpus-per-task"), [""])

    def test_one_new_file_adds_a_machine(self) -> None:
        text = (SOURCE / "cmake/machines/slurm.sh").read_text()
        (self.root / "my site.sh").write_text(text + "modules=(gcc mpi)\nranks_per_node=3\n")
        self.script("submit.sh", "my site.sh", "production", "run.toml", "out")
        self.assertEqual(self.calls("module"), [["load", "gcc"], ["load", "mpi"]])
        self.assertEqual(self.values("srun", "--ntasks"), ["3"])

    def test_a_missing_module_stops_the_job(self) -> None:
        errors = self.submit("lumi production run.toml out", status=2, MOCK_MISSING_MODULE="rocm")
        self.assertIn("module rocm", errors)
        self.assertEqual(self.calls("srun"), [])

    def test_the_users_options_override_the_machines(self) -> None:
        self.submit("perlmutter production run.toml out -- --ntasks-per-node=16 --cpus-per-task=8")
        self.assertEqual(self.values("srun", "--ntasks"), ["16"])
        self.assertEqual(self.values("srun", "--cpus-per-task"), ["8"])
        self.assertEqual(self.values("infall", "OMP_NUM_THREADS"), ["8"])

    def test_mistakes_are_refused_before_the_queue(self) -> None:
        (self.root / "windows.sh").write_bytes(b"ranks_per_node=4\r\n")
        (self.root / "words.sh").write_text("ranks_per_node=four\n")
        (self.root / "used").mkdir()
        (self.root / "used/ranks-000001.json").touch()
        mistakes = {
            "summit production run.toml out": "frontier lumi",
            "windows.sh production run.toml out": "line endings",
            "words.sh production run.toml out": "ranks_per_node",
            "slurm selftest out": "no arguments",
            "slurm produce run.toml out": "no job",
            "slurm production absent.toml out": "absent.toml",
            "slurm production run.toml": "a folder",
            "slurm production run.toml out --overwrite": "--overwrite",
            "slurm strong 0 out": "number of particles",
            "slurm weak 2^64 out": "number of particles",
            "slurm weak 9223372036854775808 out": "number of particles",
            "slurm strong 100 out --ranks 1,,2": "--ranks",
            "slurm strong 100 out --model": "--model",
            "slurm strong 100 used": "new folder",
            "slurm strong 100 run.toml": "is a file",
            "workstation strong 100 out -- --nodes=2": "no scheduler",
        }
        for line, cause in mistakes.items():
            with self.subTest(line):
                errors = self.submit(line, status=2)
                self.assertIn(cause, errors)
                self.assertEqual(errors.count("\n"), 1)
                self.assertEqual(self.calls("sbatch"), [])
        errors = self.submit("slurm strong 100 out", status=2, INFALL_PROGRAM="")
        self.assertIn("build/slurm/infall", errors)


class SelfTest(MockCluster):
    JOBS = ("selftest", "production run.toml out", "strong 1000 strong", "weak 1000 weak")

    def test_every_job_begins_with_it_on_all_ranks(self):
        for job in self.JOBS:
            with self.subTest(job):
                self.submit(f"frontier {job} -- --nodes=2")
                first = next(call for call in self.all_calls() if call[0] == "srun")
                self.assertIn("--ntasks=16", first)
                self.assertEqual(first[-1], "selftest")

    def test_a_miss_stops_the_job(self):
        for job in self.JOBS:
            with self.subTest(job):
                errors = self.submit(f"frontier {job}", status=1, MOCK_SELFTEST_STATUS="1")
                self.assertIn("self-test failed", errors)
                self.assertEqual(self.calls("infall"), [])


class Production(MockCluster):
    JOB = "slurm production run.toml out"

    def test_arguments_stay_text(self) -> None:
        settings = self.root / f"{ODD}.toml"
        settings.touch()
        job = ["production", settings.name, f"{ODD}\nout", "--columns", ODD]
        self.script("submit.sh", "lumi", *job, "--", f"--comment={ODD}")
        expected = ["run", str(settings), "-o", f"{ODD}\nout", "--resume"]
        expected += ["--wall-time", "1:55:00", "--columns", ODD]
        self.assertEqual(self.calls("infall")[0][: len(expected)], expected)
        self.assertEqual(self.values("sbatch", "--comment"), [ODD])
        self.assertTrue(self.values("sbatch", "--output")[0].endswith(r"\%j\\é/infall.out"))

    def test_the_wall_time_leaves_room_for_a_checkpoint(self) -> None:
        times = {
            "2-08:09:08": "56:04:08",
            "1:00:00": "0:55:00",
            "19:09": "0:14:09",
            "0:58": "0:00:29",
        }
        for left, wall_time in times.items():
            self.submit(self.JOB, MOCK_TIME_LEFT=left)
            self.assertEqual(self.calls("infall")[0][5:7], ["--wall-time", wall_time])
        self.submit(self.JOB, MOCK_TIME_LEFT="UNLIMITED")
        self.assertNotIn("--wall-time", self.calls("infall")[0])
        self.assertIn("INVALID", self.submit(self.JOB, status=1, MOCK_TIME_LEFT="INVALID"))

    def test_only_a_stop_with_a_checkpoint_requeues(self) -> None:
        self.submit(self.JOB, MOCK_RUN_STATUS="75")
        self.assertEqual(self.calls("scontrol"), [["requeue", "42"]])
        for status in (0, 1, 2, 137):
            self.submit(self.JOB, status=status, MOCK_RUN_STATUS=str(status))
            self.assertEqual(self.calls("scontrol"), [])

    def test_a_cancelled_or_endless_job_is_not_requeued(self) -> None:
        for variables in ({"MOCK_JOB_STATE": "COMPLETING"}, {"SLURM_RESTART_COUNT": "50"}):
            self.submit(self.JOB, status=75, MOCK_RUN_STATUS="75", **variables)
            self.assertEqual(self.calls("scontrol"), [])

    def test_a_refused_requeue_says_how_to_go_on(self) -> None:
        errors = self.submit(self.JOB, status=75, MOCK_RUN_STATUS="75", MOCK_SCONTROL_STATUS="1")
        self.assertIn("same command", errors)


class Scaling(MockCluster):
    def results(self, folder: str) -> list[int]:
        files = sorted((self.root / folder).iterdir())
        return [json.loads(file.read_text())["ranks"] for file in files]

    def counts_made(self) -> list[int]:
        return [int(call[3]) for call in self.calls("infall") if call[0] == "ic"]

    def test_a_strong_series_packs_nodes_and_keeps_its_particles(self) -> None:
        self.script("submit.sh", "daint", "strong", "2^33", ODD, "--", "--nodes=3")
        self.assertEqual(self.results(ODD), [1, 2, 4, 8, 12])
        self.assertEqual(self.values("srun", "--nodes")[1:], ["1", "1", "1", "2", "3"])
        self.assertEqual(self.counts_made(), [2**33])

    def test_a_weak_series_grows_with_the_ranks(self) -> None:
        self.submit("frontier weak 1000 out --ranks=3,12 --model hernquist --repeat 3 -- --nodes=2")
        self.assertEqual(self.results("out"), [3, 12])
        self.assertEqual(self.counts_made(), [3000, 12000])
        self.assertEqual(self.values("srun", "--ntasks-per-node")[1::2], ["3", "6"])
        make, measure = self.calls("infall")[:2]
        self.assertEqual(make[1], "hernquist")
        self.assertEqual(measure[2:5], ["--json", "--repeat", "3"])
        self.assertEqual(measure.count("--repeat"), 1)

    def test_a_failed_point_leaves_no_file_and_spares_the_others(self) -> None:
        errors = self.submit("daint strong 1000 out", status=1, MOCK_FAILING_RANKS="1")
        self.assertIn("ranks: 1.", errors)
        self.assertEqual(self.results("out"), [2, 4])

    def test_more_ranks_than_the_job_has_are_refused(self) -> None:
        self.assertIn("only 4", self.submit("daint strong 1000 out --ranks 4,8", status=2))
        self.assertEqual(self.calls("srun"), [])


if __name__ == "__main__":
    unittest.main()
