"""The kernel cache, in real processes and on a small package of its own."""

import os
import shutil
import subprocess
import sys

import pytest

from ..helpers import ROOT

CALLEE = """
from ..kernels.jit import compile_inline

@compile_inline
def get_increment():
    return {increment}
"""
CALLER = """
from ..first.callee import get_increment
from ..kernels.jit import compile_kernel

@compile_kernel
def add_increment(value):
    return value + get_increment()
"""
PROGRAM = """
import logging, sys
logging.basicConfig(stream=sys.stdout, format="%(message).9s")
from package.second.caller import add_increment
print(add_increment(1))
"""


@pytest.fixture
def package(tmp_path):
    directory = tmp_path / "package"
    for name in ("kernels", "first", "second"):
        (directory / name).mkdir(parents=True)
    shutil.copy(ROOT / "spacy_hmm_perceptron" / "kernels" / "jit.py", directory / "kernels")
    shutil.copy(ROOT / "spacy_hmm_perceptron" / "errors.py", directory)
    (directory / "first" / "callee.py").write_text(CALLEE.format(increment=1))
    (directory / "second" / "caller.py").write_text(CALLER)
    return directory


def run_program(package, prelude="", **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")} | environment
    command = [sys.executable, "-B", "-c", prelude + PROGRAM]
    result = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_editing_a_callee_in_another_subpackage_invalidates_the_cache(package):
    assert run_program(package) == ["Compiling", "2"]
    assert run_program(package) == ["2"]
    (package / "first" / "callee.py").write_text(CALLEE.format(increment=5))
    assert run_program(package) == ["Compiling", "6"]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_file_is_compiled_again_once(package, pattern):
    run_program(package)
    (path,) = package.parent.rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert run_program(package) == ["Compiling", "2"]
    assert run_program(package) == ["2"]


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX resource limits")
def test_a_failed_cache_write_does_not_fail_the_call(package):
    prelude = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))"
    assert run_program(package, prelude) == ["Compiling", "2"]


def test_kernels_compile_where_no_cache_directory_can_be_made(package):
    (regular_file := package / "second" / "__pycache__").touch()
    paths = dict.fromkeys(["NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME"], str(regular_file / "x"))
    assert run_program(package, **paths) == ["Compiling", "2"]
    assert not list(package.parent.rglob("*.nbi"))
