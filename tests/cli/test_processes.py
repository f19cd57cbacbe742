"""What only a real process shows: pipes, signals and failing writes."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ..corpus.helpers import write_file
from ..helpers import PROGRAM, TRAIN, run_cli, snapshot_directory

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
TEXT = b"The old train left.\n\n" * 20_000


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_stops_quietly_under_head(model, tmp_path, jobs):
    command = [*PROGRAM, "tag", model, write_file(tmp_path, TEXT, "a.txt"), "--jobs", jobs]
    with subprocess.Popen(command, **PIPES) as process:
        assert process.stdout.readline().endswith(b"a.txt\n")
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 141 and b"rror" not in errors


def test_output_comes_before_the_input_ends(model):
    with subprocess.Popen([*PROGRAM, "tag", model], **PIPES) as process:
        process.stdin.write(b"We go.\n\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 120)[0], "no output within the timeout"
        assert process.stdout.readline().startswith(b"# newdoc id = stdin-")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_previous_output(model, tmp_path, number):
    output = write_file(tmp_path, "previous", "out.conllu")
    before = snapshot_directory(tmp_path)
    with subprocess.Popen(
        [*PROGRAM, "tag", model, "--output", output, "--jobs", "2"],
        start_new_session=True,
        # A shell starts background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **PIPES,
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*")):
            process.stdin.write(TEXT[:2100])
            process.stdin.flush()
            time.sleep(0.05)
        os.killpg(process.pid, number)
        # The input ends, as when the signal stops its writer too. Python handles a signal that
        # comes just before a blocking read only once that read returns.
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 128 + number and b"Traceback" not in errors
    assert snapshot_directory(tmp_path) == before


def test_workers_end_with_a_killed_parent(model, tmp_path):
    command = [*PROGRAM, "tag", model, write_file(tmp_path, TEXT, "a.txt"), "--jobs", "2"]
    with subprocess.Popen(command, **PIPES) as process:
        assert process.stdout.readline().endswith(b"a.txt\n")
        process.kill()
        # Surviving workers would hold the pipes open, and this would time out.
        _, errors = process.communicate(timeout=20)
    assert b"Tagged" not in errors


@pytest.mark.parametrize("command", ["convert", "train", "tag", "evaluate"])
def test_a_full_disk_leaves_nothing(model, tmp_path, command):
    import resource

    arguments = {
        "convert": [TRAIN, tmp_path / "out"],
        "train": [TRAIN, "--output", tmp_path / "out"],
        "tag": [model, TRAIN, "--output", tmp_path / "out"],
        "evaluate": [model, TRAIN, "--report", tmp_path / "out"],
    }[command]
    # This run leaves an previous output, and caches the kernels, which is a write too.
    run_cli(command, *arguments)
    before = snapshot_directory(tmp_path)
    result = subprocess.run(
        [*PROGRAM, command, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and result.stderr.endswith("error: File too large\n")
    assert snapshot_directory(tmp_path) == before


def test_output_is_not_appended_to_the_input(model, tmp_path):
    source = write_file(tmp_path, "We go.\n", "a.txt")
    with source.open("ab") as file:
        result = subprocess.run([*PROGRAM, "tag", model, source], **{**PIPES, "stdout": file})
    assert result.returncode == 1 and source.read_text() == "We go.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_that_dies_while_it_writes_ends_the_run(model, tmp_path):
    path = write_file(tmp_path, TEXT * 20, "a.txt")
    with subprocess.Popen([*PROGRAM, "tag", model, path, "--jobs", "2"], **PIPES) as process:
        try:
            process.stdout.readline()
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            # A stopped parent reads nothing, so a worker blocks in the middle of its result.
            process.send_signal(signal.SIGSTOP)
            time.sleep(2)
            for worker in workers:
                os.kill(int(worker), signal.SIGKILL)
            process.send_signal(signal.SIGCONT)
            _, errors = process.communicate(timeout=20)
        finally:
            process.kill()
    assert process.returncode == 1 and b"a worker process was killed" in errors


def test_disabled_compilation_is_one_line_of_error(model):
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run([*PROGRAM, "tag", model, TRAIN], env=environment, capture_output=True)
    assert result.returncode == 1 and result.stderr.endswith(b"unset NUMBA_DISABLE_JIT\n")
    assert b"Traceback" not in result.stderr


def test_spacy_cli_is_imported_only_when_it_is_used():
    program = """
import sys
from spacy_hmm_perceptron.cli.startup import import_spacy
import_spacy()
import spacy
print("spacy.cli" in sys.modules, sys.get_lazy_imports(), spacy.info.__name__)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["False", "normal", "info"]
