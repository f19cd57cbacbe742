"""spaCy's own commands and processes, run on the components."""

import os
import shutil
import subprocess
import sys

import pytest
import spacy
import srsly
from spacy.cli import app, apply, debug_config, debug_data, evaluate, package
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_hmm_perceptron.corpus.training import create_corpus

from ..helpers import ROOT, SAMPLE
from .helpers import DEV, TRAIN, get_pos_tags, load_trained_pipeline, read_sample_examples


def run_python(code, *args, **env):
    command = [sys.executable, "-c", code, *map(str, args)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
    assert result.returncode == 0, result.stderr
    return result.stdout


def get_config_path(factory):
    return ROOT / "configs" / f"{factory.removesuffix('_tagger')}.cfg"


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    directory, nlp = tmp_path_factory.mktemp("corpus"), spacy.blank("en")
    for name, source in [("train", TRAIN), ("dev", DEV)]:
        DocBin(docs=[eg.reference for eg in read_sample_examples(nlp, source)]).to_disk(
            directory / f"{name}.spacy"
        )
    return {f"paths.{name}": str(directory / f"{name}.spacy") for name in ("train", "dev")}


def run_training(config, directory, overrides):
    if isinstance(config, dict):
        config.to_disk(directory / "config.cfg")
        config = directory / "config.cfg"
    train(config, directory / "out", overrides={"nlp.lang": "en", **overrides})
    return spacy.load(directory / "out" / "model-best")


def test_the_shipped_config_trains_evaluates_and_applies(factory, paths, tmp_path):
    nlp = run_training(
        get_config_path(factory), tmp_path, {"paths.train": str(TRAIN), "paths.dev": str(DEV)}
    )
    best = str(tmp_path / "out" / "model-best")
    scores = evaluate(best, paths["paths.dev"], gold_preproc=True)
    assert scores["pos_acc"] == pytest.approx(nlp.meta["performance"]["pos_acc"])
    assert scores["pos_acc"] > 0.85
    (tmp_path / "in.txt").write_text("The dog barks.")
    apply(tmp_path / "in.txt", tmp_path / "out.spacy", best, "text", 10, 1)
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert get_pos_tags(doc) == get_pos_tags(nlp("The dog barks."))
    arguments = ["benchmark", "speed", best, paths["paths.dev"], "--batches", "30", "--warmup", "1"]
    assert "words/s" in CliRunner().invoke(app, arguments).output


@pytest.mark.parametrize("max_epochs", [0, -1])
def test_a_stock_config_gives_a_fully_trained_best_model(factory, paths, tmp_path, max_epochs):
    config = init_config(lang="en", pipeline=[factory], optimize="efficiency", gpu=False)
    settings = {"training.max_epochs": max_epochs, "training.max_steps": 200}
    nlp = run_training(config, tmp_path, paths | settings)
    assert nlp.evaluate(read_sample_examples(nlp))["pos_acc"] > 0.97


@pytest.mark.parametrize("attrs", [["tag"], ["pos", "tag"]])
def test_score_is_the_mean_over_trained_attributes(factory, attrs, paths, tmp_path, capsys):
    overrides = paths | {f"components.{factory}.attrs": attrs}
    performance = run_training(get_config_path(factory), tmp_path, overrides).meta["performance"]
    accuracies = {key: value for key, value in performance.items() if key.endswith("_acc")}
    assert list(accuracies) == [f"{attr}_acc" for attr in attrs]
    output = capsys.readouterr().out
    assert f"{sum(accuracies.values()) / len(attrs):.2f}\n" in output and "MORPH" not in output


def test_each_component_declares_only_its_own_attributes(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, "first", config={"attrs": ["tag"]})
    nlp.add_pipe("ner")
    weights = nlp.config["training"]["score_weights"]
    assert {key: weight for key, weight in weights.items() if weight} == {
        "tag_acc": 0.5,
        "ents_f": 0.5,
    }
    nlp.add_pipe(factory, "second")
    summary = nlp.analyze_pipes()["summary"]
    assert [summary[name]["assigns"] for name in ("first", "second")] == [
        ["token.tag"],
        ["token.pos"],
    ]


@pytest.mark.parametrize("confidence", [False, True])
def test_loading_a_pipeline_loads_its_kernels(factory, confidence, tmp_path):
    load_trained_pipeline(factory, confidence=confidence)[0].to_disk(tmp_path)
    code = """
import sys, spacy
nlp = spacy.load(sys.argv[1])
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
nlp("They zorp a book. IT IS GOOD.")
print([path for path in opened if path.endswith((".nbi", ".nbc"))])
"""
    assert run_python(code, tmp_path) == "[]\n"


@pytest.mark.parametrize("frozen", [True, False])
def test_sourced_and_annotating_beside_a_neural_component(factory, paths, tmp_path, frozen):
    source, tagger = load_trained_pipeline(factory)
    source.to_disk(tmp_path / "source")
    config = init_config(lang="en", pipeline=["tagger"], optimize="efficiency", gpu=False)
    config["nlp"]["pipeline"].insert(0, factory)
    config["components"][factory] = {"source": str(tmp_path / "source")}
    config["training"] |= {
        "frozen_components": [factory] * frozen,
        "annotating_components": [factory],
        "max_steps": 2,
        "eval_frequency": 2,
    }
    nlp = run_training(config, tmp_path, paths | {"paths.train": paths["paths.dev"]})
    assert (nlp.get_pipe(factory).to_bytes() == tagger.to_bytes()) == frozen
    assert all(token.pos_ and token.tag_ for token in nlp("The dog barks."))


def test_init_labels_and_debug_config(factory, paths, tmp_path):
    settings = paths | {f"components.{factory}.attrs": ["pos", "morph"]}
    debug_config(get_config_path(factory), overrides=settings)
    spacy.util.load_config(get_config_path(factory), overrides=settings).to_disk(
        tmp_path / "joint.cfg"
    )
    result = CliRunner().invoke(app, ["init", "labels", str(tmp_path / "joint.cfg"), str(tmp_path)])
    assert result.exit_code == 0, result.output
    labels = srsly.read_json(tmp_path / f"{factory}.json")
    config = spacy.util.load_config(tmp_path / "joint.cfg")
    reader = {"@readers": "spacy.read_labels.v1", "path": str(tmp_path / f"{factory}.json")}
    config["initialize"]["components"][factory]["labels"] = reader
    nlp = run_training(config, tmp_path, {"paths.train": paths["paths.dev"]})
    assert nlp.get_pipe(factory).label_data[: len(labels)] == labels
    assert nlp.meta["performance"]["pos_acc"] > 0.95


def test_a_package_requires_the_plugin(factory, tmp_path):
    load_trained_pipeline(factory)[0].to_disk(tmp_path / "model")
    package(tmp_path / "model", tmp_path, name="sample", version="1.0.0", create_sdist=False)
    meta = srsly.read_json(tmp_path / "en_sample-1.0.0" / "meta.json")
    assert any(
        name.replace("_", "-").startswith("spacy-hmm-perceptron") for name in meta["requirements"]
    )


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_two_processes_give_the_same_tags_and_confidence(factory, method, tmp_path):
    load_trained_pipeline(factory, confidence=True)[0].to_disk(tmp_path)
    code = """
import multiprocessing, sys, spacy
multiprocessing.set_start_method(sys.argv[2])
nlp = spacy.load(sys.argv[1])
for n_process in (1, 2):
    docs = nlp.pipe(["They zorp a book.", "", "It rains"] * 3, n_process=n_process, batch_size=2)
    print([(token.pos_, round(token._.tag_confidence, 5)) for doc in docs for token in doc])
"""
    one, two = run_python(code, tmp_path, method).splitlines()
    assert one == two and "PRON" in one


def test_one_seed_gives_the_same_bytes_in_any_process(factory):
    code = f"""
import sys; sys.path.insert(0, {str(ROOT)!r})
from tests.pipeline.helpers import ALL_ATTRS, load_trained_pipeline
_, tagger = load_trained_pipeline({factory!r}, ALL_ATTRS)
print(__import__("hashlib").sha256(tagger.to_bytes()).hexdigest())
"""
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


def test_other_pipelines_do_not_import_numba():
    code = "import sys, spacy; spacy.blank('en')('Hi'); print('numba' in sys.modules)"
    assert run_python(code) == "False\n"


@pytest.mark.parametrize("name", ["pipeline", "perceptron", "hmm"])
def test_debug_data_passes_on_a_small_treebank(test_data_directory, name, capsys):
    treebank = str(test_data_directory / "treebanks" / "cs_cltt")
    overrides = {"nlp.lang": "cs", "paths.train": treebank, "paths.dev": treebank}
    debug_data(ROOT / "configs" / f"{name}.cfg", config_overrides=overrides, silent=False)
    assert "checks passed" in capsys.readouterr().out


def test_skipped_files_are_named_before_the_table_of_training(caplog, tmp_path):
    reader = create_corpus(shutil.copytree(SAMPLE, tmp_path / "corpus"), split="train")
    assert "Skipped (dev split)" in caplog.text
    caplog.clear()
    assert list(reader(spacy.blank("en"))) and not caplog.text
