"""The examples of docs/tagging.md and docs/distributed.md."""

import shutil
import subprocess
import sys

from ..helpers import SAMPLE, get_examples, run_in_directory, run_shell_examples


def test_shell_examples(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "sample")
    output = run_shell_examples(tmp_path, "tagging.md")
    for shown in get_examples("tagging.md", "text"):
        assert shown in output
    assert (tmp_path / "model-2" / "config.cfg").is_file()


def test_tag_words_example(model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    (script,) = get_examples("tagging.md", "python")
    assert run_in_directory(tmp_path, sys.executable, "-c", script).strip() in script


def test_dask_recipe_tags_the_good_shards_and_reports_the_bad(model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    (tmp_path / "shards").mkdir()
    for name, content in {"a": b"caf\xe9", "b": b"We go.", "c": b"We left.", "d": b"Go."}.items():
        (tmp_path / "shards" / f"{name}.txt").write_bytes(content)
    (tmp_path / "recipe.py").write_text(get_examples("distributed.md", "python")[0])
    result = subprocess.run(
        [sys.executable, "recipe.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 1 and "a.txt:1: not UTF-8" in result.stderr
    outputs = sorted(path.name for path in (tmp_path / "tagged").iterdir())
    assert outputs == ["b.conllu.gz", "c.conllu.gz", "d.conllu.gz"]
