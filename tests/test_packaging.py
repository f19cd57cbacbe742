import subprocess
import sys
import zipfile

from .helpers import ROOT


def test_a_wheel_has_the_configs_and_every_module(tmp_path):
    sources = ["spacy_hmm_perceptron", "configs", "setup.py", "setup.cfg", "README.md"]
    for source in map(ROOT.joinpath, sources):
        assert not any(path.is_symlink() for path in (source, *source.rglob("*")))
        source.copy_into(tmp_path)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        names = set(wheel.namelist())
    assert {f"spacy_hmm_perceptron/configs/{name}.cfg" for name in ("hmm", "pipeline")} <= names
    modules = ROOT.glob("spacy_hmm_perceptron/**/*.py")
    assert {path.relative_to(ROOT).as_posix() for path in modules} <= names
