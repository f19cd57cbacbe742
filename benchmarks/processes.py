"""Timing whole processes."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .settings import Settings

PLUGIN_COMMAND = (sys.executable, "-m", "spacy_hmm_perceptron")
LOAD_AND_TAG = "import sys, spacy; spacy.load(sys.argv[1])('The dog barks.')"
# A child's peak memory starts from its parent's, so a small process stands between us and it.
_LAUNCHER = """
import json, os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak]))
sys.exit(status != 0)
"""


class ResourceUsage(NamedTuple):
    """megabytes: the peak resident memory of the largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def format_cells(self) -> list[str]:
        return [f"{self.seconds:.1f}", f"{self.cpu_seconds:.1f}", f"{self.megabytes:.0f}"]


USAGE_HEADER = ("Wall, s", "CPU, s", "Peak MB")


def measure_process(*command: object) -> ResourceUsage:
    launcher = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    result = subprocess.run(launcher, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{' '.join(launcher[3:])} failed:\n{result.stderr}")
    return ResourceUsage(*json.loads(result.stdout))


def measure_interleaved(
    commands: dict[str, Sequence[object]], round_count: int
) -> dict[str, ResourceUsage]:
    """Each command's median run. They take turns, so that drift in speed decides no ratio."""
    rounds = [
        {key: measure_process(*command) for key, command in commands.items()}
        for _ in range(round_count)
    ]
    return {key: sorted(costs[key] for costs in rounds)[round_count // 2] for key in commands}


def train_model(settings: Settings, name: str, attrs: str, *other_options: str) -> Path:
    model = settings.work_directory / "-".join([name, attrs, *other_options])
    options = "--attrs", attrs, "--output", model, *other_options
    measure_process(*PLUGIN_COMMAND, "train", settings.get_treebank(name), *options)
    return model
