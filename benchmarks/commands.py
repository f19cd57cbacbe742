"""The speed and memory of whole `tag` and `train` processes."""

import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from .baselines.cached import UDPipe
from .processes import PLUGIN_COMMAND, measure_interleaved, measure_process, train_model
from .raw_text import PIPE_TEXTS, read_paragraphs
from .report import Table, format_rate
from .settings import Settings
from .treebanks import build_raw_text

_REFERENCE = '`spacy.blank("en").pipe`: tokens only'
_ROUND_COUNT = 3
_UDPIPE_CHARACTERS = 250_000


def count_conllu_words(text: str) -> int:
    return sum(line.partition("\t")[0].isdigit() for line in text.split("\n"))


def count_tagged_words(model: Path, source: Path) -> int:
    """Tag `source` into a CoNLL-U file beside it, which also caches the kernels."""
    measure_process(
        *PLUGIN_COMMAND, "tag", model, source, "--output", output := source.with_suffix(".conllu")
    )
    with output.open(encoding="utf-8") as lines:
        return sum(map(count_conllu_words, lines))


def measure_english(
    settings: Settings, text: Path, joint_model: Path
) -> Iterator[Sequence[object]]:
    model = train_model(settings, "en_ewt", "pos")
    word_count, tag = count_tagged_words(model, text), (*PLUGIN_COMMAND, "tag", model)
    commands = {
        _REFERENCE: (sys.executable, "-c", PIPE_TEXTS, "blank:en", text),
        "`spacy.load(model).pipe`: tokens and UPOS": (
            sys.executable,
            "-c",
            PIPE_TEXTS,
            model,
            text,
        ),
        "`tag`, text to CoNLL-U": (*tag, text),
        "`tag`, CoNLL-U to CoNLL-U": (*tag, text.with_suffix(".conllu")),
        "`tag --jobs 2`, text to CoNLL-U": (*tag, text, "--jobs", 2),
        "`tag`, all attributes, text to CoNLL-U": (*PLUGIN_COMMAND, "tag", joint_model, text),
        "`tag`, all attributes, CoNLL-U to CoNLL-U": (
            *PLUGIN_COMMAND,
            "tag",
            joint_model,
            text.with_suffix(".conllu"),
        ),
        **{
            f"`tag`, text to `{name}`": (*tag, text, "--output-format", name)
            for name in ("vertical", "jsonl", "tagged")
        },
    }
    costs = measure_interleaved(commands, 1 if settings.smoke_test else _ROUND_COUNT)
    for name, cost in costs.items():
        ratio = f"{costs[_REFERENCE].seconds / cost.seconds:.1f}x"
        yield (
            name,
            f"{cost.seconds:.1f}",
            format_rate(word_count / cost.seconds),
            ratio,
            f"{cost.megabytes:.0f}",
        )
    speed = measure_udpipe(settings, "en_ewt", text)
    ratio = f"{speed * costs[_REFERENCE].seconds / word_count:.2f}x"
    yield "UDPipe 1, all attributes, on a sample", "-", format_rate(speed), ratio, "-"


def measure_udpipe(settings: Settings, name: str, text: Path) -> float:
    """Words a second, on samples from all over the text, and without starting up."""
    udpipe = UDPipe(settings.baseline_directory, settings.get_treebank(name))
    content = text.read_text(encoding="utf-8")
    starts, length = range(0, len(content), len(content) // 50), _UDPIPE_CHARACTERS // 50
    sample = "\n\n".join(content[start : start + length] for start in starts)
    start = time.perf_counter()
    return count_conllu_words(udpipe.process_text(sample)) / (time.perf_counter() - start)


def compare_with_udpipe(settings: Settings, name: str, text: Path) -> Sequence[object]:
    word_count = count_tagged_words(model := train_model(settings, name, "all"), text)
    speed = word_count / measure_process(*PLUGIN_COMMAND, "tag", model, text).seconds
    udpipe_speed = measure_udpipe(settings, name, text)
    rates = map(format_rate, (speed, udpipe_speed))
    return name, f"{word_count:,}", *rates, f"{speed / udpipe_speed:.0f}x"


def write_other_texts(settings: Settings) -> dict[str, Path]:
    """French and Chinese text that does not repeat, from NLTK's corpora and the treebanks."""
    corpora = settings.nltk_data / "corpora"
    french = [path.read_text("utf-8") for path in sorted(corpora.glob("europarl_raw/french/*.fr"))]
    french.append(
        "\n".join(
            (corpora / "comtrans" / "alignment-en-fr.txt").read_text("latin-1").split("\n")[1::3]
        )
    )
    chinese = [
        build_raw_text(settings.get_treebank("zh_gsd"), split) for split in ("train", "dev", "test")
    ]
    parsed = (corpora / "sinica_treebank" / "parsed").read_text("utf-8")
    chinese.append("".join(x for x in parsed if not x.isascii() or x == "\n"))
    paths = {}
    for name, texts in (("fr_sequoia", french), ("zh_gsd", chinese)):
        paths[name] = settings.work_directory / f"{name}.txt"
        paths[name].write_text("\n\n".join(texts), encoding="utf-8")
    return paths


def measure_large_training(settings: Settings, conllu: Path) -> Iterator[Sequence[object]]:
    """Train on the first million words of the model-labelled English."""
    corpus, word_count = conllu.with_name("million.conllu"), 0
    with conllu.open(encoding="utf-8") as lines, corpus.open("w", encoding="utf-8") as file:
        for line in lines:
            file.write(line)
            word_count += count_conllu_words(line)
            if word_count >= 1_000_000 and line == "\n":
                break
    options = "--lang", "en", "--attrs", "pos", "--output", settings.work_directory / "large"
    cost = measure_process(*PLUGIN_COMMAND, "train", corpus, *options)
    yield f"{word_count:,}", f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"


def build_tables(settings: Settings) -> Iterator[Table]:
    text = settings.work_directory / "english.txt"
    paragraphs = islice(
        filter(None, read_paragraphs(settings.nltk_data)), 5000 if settings.smoke_test else None
    )
    text.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    rows = [compare_with_udpipe(settings, *item) for item in write_other_texts(settings).items()]
    header = ("Model", "Words", "`tag`, words/s", "UDPipe 1, words/s", "Ratio")
    yield Table("Raw text to all attributes", header, rows)
    header = ("Process", "Seconds", "Words/s", "Relative speed", "Peak MB")
    yield Table(
        "Tagging 8M words of English",
        header,
        measure_english(settings, text, train_model(settings, "en_ewt", "all")),
    )
    rows = measure_large_training(settings, text.with_suffix(".conllu"))
    yield Table("Training on a million words", ("Words", "Seconds", "Peak MB"), rows)
