"""`compile`, in real processes."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext

import numba
import pytest

from spacy_hmm_perceptron.workflows.compile import run

from ..helpers import ROOT, SAMPLE, TEST, TRAIN, run_cli, run_failing_cli

LIST_SIGNATURES = """
import gc, importlib, json, pkgutil, re, sys
import numba, spacy, spacy_hmm_perceptron as package

def list_signatures():
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return {
        f"{x.py_func.__module__}.{x.py_func.__name__}": list(map(str, x.signatures))
        for x in gc.get_objects()
        if issubclass(type(x), numba.core.dispatcher.Dispatcher)
        and re.search("_[0-9a-f]{12}$", x.py_func.__qualname__)
    }
"""
PRETEND_OTHER_CPU = """
import llvmlite.binding as llvm, logging, os, sys
llvm.get_host_cpu_name = lambda: "k8" if "x86" in llvm.get_process_triple() else "cortex-a53"
llvm.get_host_cpu_features = llvm.FeatureMap

class ExitHandler(logging.Handler):
    def emit(self, record):
        print(record.getMessage(), flush=True)
        os._exit(0)

logging.getLogger("spacy_hmm_perceptron").addHandler(ExitHandler())
import spacy, spacy_hmm_perceptron
assert spacy_hmm_perceptron.__file__.startswith(os.getcwd())
print(spacy.load(sys.argv[1])("The zorps left.")[0].pos_)
"""


def run_python(*arguments, directory=None, **environment):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(
        command, cwd=directory, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def list_signatures_around(commands, model=""):
    """Each kernel's signatures after the jobs of `compile`, and after `commands` too."""
    code = """
from spacy_hmm_perceptron.cli import app
from spacy_hmm_perceptron.workflows.compile.jobs import ALL_JOBS, list_model_jobs
for job in list_model_jobs(sys.argv[2]) if sys.argv[2] else ALL_JOBS:
    job()
before = list_signatures()
for arguments in json.loads(sys.argv[1]):
    assert not app(arguments, standalone_mode=False)
print(json.dumps([before, list_signatures()]))
"""
    output = run_python("-c", LIST_SIGNATURES + code, json.dumps(commands, default=str), model)
    return json.loads(output.splitlines()[-1])


def test_the_jobs_of_a_model_run_every_kernel_that_tag_needs(full_model, tmp_path):
    text, output = [ROOT / "README.md", "--format", "text"], ["--output", tmp_path / "a.conllu"]
    commands = [["tag", full_model, *x, *output] for x in (text, [TEST, "--confidence"])]
    before, after = list_signatures_around(commands, full_model)
    assert before == after


def test_the_jobs_run_every_kernel_as_the_commands_do(tmp_path):
    model, options = tmp_path / "model", ["--attrs", "all", "--tokenizer", "learned"]
    commands = [
        ["train", SAMPLE, *options, "--output", model],
        ["evaluate", model, TEST],
        ["tag", model, TEST, "--confidence", "--keep-tags", "--output", tmp_path / "a.vrt"],
        ["tag", model, tmp_path / "a.vrt", "--output", tmp_path / "a.jsonl"],
        ["tag", model, ROOT / "README.md", "--format", "text", "--output", tmp_path / "a.csv"],
        ["classes", TRAIN, "--output", tmp_path / "classes.tsv"],
    ]
    before, after = list_signatures_around(commands)
    assert len(before) > 50
    assert [name for name, signatures in before.items() if not signatures] == []
    assert before == after


def test_no_doc_after_loading_needs_another_kernel(full_model):
    code = """
nlp = spacy.load(sys.argv[1])
before = list_signatures()
texts = ["Il parle du café :-) with Zorped zorpings.", "ALL IN CAPITALS, ÉTÉ", "", "no case"]
list(nlp.pipe(texts))
nlp(spacy.tokens.Doc(nlp.vocab, ["We", "zorp"], pos=["PRON", ""]))
print([name for name, signatures in list_signatures().items() if signatures != before[name]])
"""
    assert run_python("-c", LIST_SIGNATURES + code, full_model) == "[]\n"


def test_a_cache_for_a_generic_cpu_serves_a_copied_environment(tmp_path):
    model, built, copied = (tmp_path / name for name in ("model", "built", "copied"))
    run_cli("train", TRAIN, "--tagger", "hmm", "--tokenizer", "spacy", "--output", model)
    name, ignored = "spacy_hmm_perceptron", shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / name, built / name, ignore=ignored)
    options = {"NUMBA_CACHE_DIR": "", "NUMBA_CPU_NAME": "generic"}
    run_python("-m", name, "compile", model, directory=built, **options)
    shutil.copytree(built, copied, copy_function=shutil.copy)  # With new modification times.
    assert run_python("-c", PRETEND_OTHER_CPU, model, directory=copied, **options) == "DET\n"
    output = run_python("-c", PRETEND_OTHER_CPU, model, directory=copied, NUMBA_CACHE_DIR="")
    assert output.startswith("Compiling kernels")


@pytest.mark.parametrize(("core_count", "expected"), [(1, []), (2, [(["c", "b"], 1)])])
def test_other_cores_start_on_the_last_jobs_at_the_first_cache_miss(
    monkeypatch, core_count, expected
):
    started = []
    monkeypatch.setattr(os, "process_cpu_count", lambda: core_count)
    monkeypatch.setattr(run, "run_in_background", lambda x: nullcontext(started.append(x.args)))
    with run.compile_ahead(lambda: ["a", "b", "c"]):
        assert started == []
        assert [numba.njit(lambda x: x + 1)(x) for x in (1, 2.0)] == [2, 3]
    assert started == expected


def test_a_missing_model_or_an_unwritable_cache_is_one_line(monkeypatch):
    assert "neither a pipeline's directory" in run_failing_cli("compile", "missing-model")
    monkeypatch.setattr(run, "is_cache_writable", lambda: False)
    assert "NUMBA_CACHE_DIR" in run_failing_cli("compile")
