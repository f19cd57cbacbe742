"""Each reader and writer at two sizes: time that is linear, and memory that is flat."""

import json
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.formats import FORMATS, OUTPUT_FORMATS, read_sentences
from spacy_hmm_perceptron.workflows.tag.run import TagSettings, tag_files

from .processes import PLUGIN_COMMAND, measure_process
from .report import Table
from .settings import Settings

# How often the treebank is repeated, for each size.
_COPY_COUNTS = (1, 4)
_FORMAT_SENTENCE: frozendict[str, Callable[[Sentence], str]] = frozendict(
    text=lambda sentence: "\n\n" * sentence.starts_paragraph + sentence.text + " ",
    lines=lambda sentence: sentence.text + "\n",
    tokens=lambda sentence: " ".join(sentence.words) + "\n",
    xml=lambda sentence: f"<p>{escape(sentence.text)}</p>\n",
    jsonl=lambda sentence: json.dumps({"text": sentence.text}) + "\n",
    tsv=lambda sentence: (
        "".join(map("{}\t{}\n".format, sentence.words, sentence.columns["pos"], strict=True)) + "\n"
    ),
)


def _write_input(path: Path, format: str, sentences: list[Sentence]) -> None:
    content = "".join(map(_FORMAT_SENTENCE[format], sentences))
    path.write_text(f"<corpus>{content}</corpus>" if format == "xml" else content, encoding="utf-8")


def _run_tag(
    model: Path, source: str, input_format: str, output_format: str, directory: Path
) -> None:
    settings = TagSettings(input_format, output_format=output_format)
    name = f"{'written' if input_format == 'text' else 'discarded'}-{output_format}"
    tag_files(str(model), [directory / source], settings, output=directory / name)


def _read_corpus(source: str, format: str, directory: Path) -> None:
    path = directory / source
    for file in sorted(path.glob("*.spacy")) if path.is_dir() else [path]:
        for _ in read_sentences(file, ReadOptions(format)):
            pass


def _time_operation(operation: Callable[[Path], None], warm_up: Path, directory: Path) -> list[str]:
    operation(warm_up)
    start = time.process_time()
    operation(directory)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return [f"{time.process_time() - start:.2f}", f"{megabytes:.0f}"]


def _list_operations(model: Path) -> Iterator[tuple[str, Callable[[Path], None]]]:
    """The writers come first, since the readers take their output."""
    for name in OUTPUT_FORMATS:
        yield f"`tag` text to {name}", partial(_run_tag, model, "input-text", "text", name)
    for name, row in FORMATS.items():
        if row.read_chunks and name != "text":
            source = f"input-{name}" if name in _FORMAT_SENTENCE else f"written-{name}"
            yield f"`tag` {name} to conllu", partial(_run_tag, model, source, name, "conllu")
    for name in (*OUTPUT_FORMATS, "tsv"):
        source = "input-tsv" if name == "tsv" else f"written-{name}"
        yield f"Read a corpus in {name}", partial(_read_corpus, source, name)


def build_tables(settings: Settings) -> Iterator[Table]:
    """Run each operation in a process of its own, on copies of the English training split."""
    split = "dev" if settings.smoke_test else "train"
    treebank = settings.get_treebank("en_ewt") / f"en_ewt-ud-{split}.conllu"
    model = settings.work_directory / "formats-model"
    measure_process(*PLUGIN_COMMAND, "train", treebank, "--output", model)
    sentences = list(read_sentences(treebank))[: 200 if settings.smoke_test else None]
    corpora = [sentences[:100], *(sentences * count for count in _COPY_COUNTS)]
    directories = [settings.work_directory / f"formats-{index}" for index in range(len(corpora))]
    for directory, corpus in zip(directories, corpora, strict=True):
        directory.mkdir()
        for name in _FORMAT_SENTENCE:
            _write_input(directory / f"input-{name}", name, corpus)

    # A process from the fork server inherits the imports, but not this process's peak memory.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    warm_up, *measured = directories
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        rows = [
            [
                title,
                *[
                    *pool.submit(_time_operation, operation, warm_up, path).result()
                    for path in measured
                ],
            ]
            for title, operation in _list_operations(model)
        ]
    word_counts = [sum(len(sentence.words) for sentence in corpus) for corpus in corpora[1:]]
    header = [*(f"{count:,} words, CPU s", "Peak MB") for count in word_counts]
    yield Table("Readers and writers", ["Operation", *header], rows)
