"""Where users wait: the first run, one short text, many small files, and training by cores."""

import shutil
import statistics
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from spacy_hmm_perceptron.corpus.formats import read_sentences

from .processes import PLUGIN_COMMAND, measure_interleaved, measure_process, train_model
from .raw_text import PIPE_TEXTS, read_paragraphs
from .report import ROOT, Table
from .settings import Settings

# Arguments: a pipeline, "text" or "doc", a file of sentences, and one for the seconds of a call.
TIME_CALLS = """
import sys, time, pathlib, spacy
nlp, lines = spacy.load(sys.argv[1]), pathlib.Path(sys.argv[3]).read_text("utf-8").splitlines()
nlp("Warming up, xqzt")
inputs = lines
if sys.argv[2] == "doc":
    list(nlp.pipe(lines))
    inputs = [spacy.tokens.Doc(nlp.vocab, line.split()) for line in lines * 10]
    list(nlp.pipe(doc.copy() for doc in inputs[: len(lines)]))
start = time.process_time()
for item in inputs:
    nlp(item)
pathlib.Path(sys.argv[4]).write_text(str((time.process_time() - start) / len(inputs)))
"""
ONE_CORE = "env", "PYTHON_CPU_COUNT=1"
TRAINED_TREEBANKS = "en_ewt", "tr_imst", "pl_lfg", "de_gsd"
_SMALL_FILE_COUNT, _LINE_WIDTH = 10_000, 70
_ROUND_COUNT = 3


def write_sentences(treebank: Path, path: Path, *, is_tokenized: bool = False) -> Path:
    """The test split, with a line for each sentence."""
    (source,) = treebank.glob("*-test.conllu*")
    texts = (" ".join(x.words if is_tokenized else x.text.split()) for x in read_sentences(source))
    path.write_text("\n".join(texts), encoding="utf-8")
    return path


def write_finnish(settings: Settings) -> Path:
    sources = sorted((settings.nltk_data / "corpora").glob("europarl_raw/finnish/*.fi"))
    lines = [*source.read_text("utf-8").splitlines() for source in sources]
    (path := settings.work_directory / "finnish.txt").write_text("\n\n".join(lines), "utf-8")
    return path


def write_small_files(settings: Settings) -> Path:
    """A file for each of the first English paragraphs that have a word, with wrapped lines."""
    (directory := settings.work_directory / "small").mkdir()
    paragraphs = (x for x in read_paragraphs(settings.nltk_data) if any(map(str.isalpha, x)))
    for index, text in enumerate(
        islice(paragraphs, 100 if settings.smoke_test else _SMALL_FILE_COUNT)
    ):
        (directory / f"{index}.txt").write_text(textwrap.fill(text, _LINE_WIDTH) + "\n", "utf-8")
    return directory


def measure_calls(models: Sequence[object], kind: str, sentences: Path) -> list[float]:
    """Each pipeline's median microseconds for a call, in processes that take turns."""
    result, rounds = sentences.with_suffix(".seconds"), []
    for model in [*models] * _ROUND_COUNT:
        measure_process(sys.executable, "-c", TIME_CALLS, model, kind, sentences, result)
        rounds.append(1e6 * float(result.read_text()))
    return [statistics.median(rounds[index :: len(models)]) for index in range(len(models))]


def measure_short_texts(settings: Settings, models: dict[str, Path]) -> Iterator[Sequence[object]]:
    path = settings.work_directory / "sentences.txt"
    for name, model in models.items():
        write_sentences(settings.get_treebank(name), path)
        own, blank = measure_calls([model, f"blank:{name[:2]}"], "text", path)
        yield f"`nlp(text)`, unseen, `{name}`", f"{own:.0f}", f"{blank:.0f}", f"{own / blank:.1f}x"
    write_sentences(settings.get_treebank("en_ewt"), path, is_tokenized=True)
    (own,) = measure_calls([train_model(settings, "en_ewt", "pos")], "doc", path)
    yield "`nlp(doc)`, cached words, UPOS, `en_ewt`", f"{own:.1f}", "-", "-"


def measure_files(settings: Settings, models: dict[str, Path]) -> Iterator[Sequence[object]]:
    (sentence := settings.work_directory / "sentence.txt").write_text("The dog barks.")
    inputs = {
        "One sentence": ("en_ewt", sentence),
        "10,000 files of one paragraph": ("en_ewt", write_small_files(settings)),
        "Finnish Europarl": ("fi_tdt", write_finnish(settings)),
    }
    for title, (name, path) in inputs.items():
        commands = {
            "own": (*PLUGIN_COMMAND, "tag", models[name], path),
            "blank": (sys.executable, "-c", PIPE_TEXTS, f"blank:{name[:2]}", path),
        }
        own, blank = measure_interleaved(commands, _ROUND_COUNT).values()
        ratio = f"{own.seconds / blank.seconds:.1f}x"
        yield title, f"{own.seconds:.1f}", f"{blank.seconds:.1f}", ratio, f"{own.megabytes:.0f}"


def measure_first_runs(settings: Settings, model: Path) -> Iterator[Sequence[object]]:
    work = settings.work_directory
    commands = {
        "`tag`, one sentence": ("tag", model, work / "sentence.txt"),
        "`train sample --attrs all`": (
            "train",
            ROOT / "sample",
            "--attrs",
            "all",
            "-o",
            work / "m",
        ),
        "`compile`": ("compile",),
    }
    for title, arguments in commands.items():
        shutil.rmtree(cache := work / "kernels", ignore_errors=True)
        command = "env", f"NUMBA_CACHE_DIR={cache}", *PLUGIN_COMMAND, *arguments
        yield title, *(f"{measure_process(*command).seconds:.1f}" for _ in range(2))


def measure_training(settings: Settings) -> Iterator[Sequence[object]]:
    options = "--attrs", "all", "--output", settings.work_directory / "trained"
    for name in TRAINED_TREEBANKS[: 1 if settings.smoke_test else None]:
        command = *PLUGIN_COMMAND, "train", settings.get_treebank(name), *options
        one, every = measure_process(*ONE_CORE, *command), measure_process(*command)
        ratio = f"{every.seconds / one.seconds:.2f}"
        yield f"`{name}`", f"{one.seconds:.1f}", f"{one.megabytes:.0f}", ratio


def build_tables(settings: Settings) -> Iterator[Table]:
    models = {name: train_model(settings, name, "all") for name in ("en_ewt", "fi_tdt")}
    header = "Call", "Microseconds", "spaCy's tokenizer alone", "Ratio"
    yield Table("One short text", header, list(measure_short_texts(settings, models)))
    header = "Input of `tag`", "Seconds", "spaCy's tokenizer alone", "Ratio", "Peak MB"
    yield Table("Short inputs and rich morphology", header, list(measure_files(settings, models)))
    header = "Command", "First run, s", "Second run, s"
    yield Table("With an empty cache", header, list(measure_first_runs(settings, models["en_ewt"])))
    header = "Treebank", "One core, s", "Peak MB", "Two cores, as a fraction"
    yield Table("Training on one core", header, list(measure_training(settings)))
