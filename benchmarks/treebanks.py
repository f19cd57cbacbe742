"""Universal Dependencies treebanks as gold words and as raw text, and scoring by `udeval`."""

import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from udtools import udeval

_WORD_LINE = re.compile(r"^(\d+)((?:\t[^\t\n]*){5})(?:\t[^\t\n]*){3}", re.MULTILINE)


class GoldSentence(NamedTuple):
    """Parallel CoNLL-U columns, with "_" where the treebank gives no value."""

    words: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]


def get_split_path(treebank: Path, split: str) -> Path:
    """The file of a treebank directory that holds the "train", "dev" or "test" split."""
    (path,) = treebank.glob(f"*-ud-{split}.conllu")
    return path


def _read_blocks(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").strip().split("\n\n")


@cache
def load_split(treebank: Path, split: str) -> list[GoldSentence]:
    """Multiword tokens are split into their words, and empty nodes are left out."""
    return parse_sentences(get_split_path(treebank, split))


def parse_sentences(path: Path) -> list[GoldSentence]:
    """The syntactic words of a CoNLL-U file."""
    rows = (
        [match[2].split("\t")[1:] for match in _WORD_LINE.finditer(x)] for x in _read_blocks(path)
    )
    return [GoldSentence(*map(list, zip(*words, strict=True))) for words in rows]


def has_spacing(treebank: Path) -> bool:
    """False for a treebank that does not record spaces, whose text is taken to have none."""
    return "# text" in get_split_path(treebank, "test").read_text(encoding="utf-8")


def build_raw_text(treebank: Path, split: str) -> str:
    """Tokens joined as SpaceAfter says, with a blank line at each paragraph and document."""
    parts, space = [], " " if has_spacing(treebank) else ""
    for block in _read_blocks(get_split_path(treebank, split)):
        if re.search(r"^# new(par|doc)", block, re.MULTILINE):
            parts.append("\n\n")
        range_end = 0
        for fields in (line.split("\t") for line in block.split("\n") if line[0] != "#"):
            first, _, last = fields[0].partition("-")
            if "." not in first and int(first) > range_end:
                parts += fields[1], "" if "SpaceAfter=No" in fields[9].split("|") else space
                range_end = int(last or 0)
    return "".join(parts).strip() + "\n"


def compute_udeval_scores(gold: Path, predicted_conllu: str) -> dict[str, float]:
    """F1 by metric. `udeval` needs trees, so each word depends on the first of its sentence."""

    def load_flat_trees(text: str) -> object:
        text = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", text)
        arcs = ("\t1\tdep\t_", "\t0\troot\t_")
        text = _WORD_LINE.sub(lambda match: match[1] + match[2] + arcs[match[1] == "1"], text)
        return udeval.load_conllu(io.StringIO(text), "", {})

    texts = gold.read_text(encoding="utf-8"), predicted_conllu
    scores = udeval.evaluate(*map(load_flat_trees, texts))
    return {name: score.f1 for name, score in scores.items()}


def compute_correct_mask(
    predicted: Sequence[Sequence[str]], sentences: Sequence[GoldSentence], column: str
) -> np.ndarray:
    """Whether each word has its gold value. spaCy and UD order features differently."""
    gold = [*getattr(sentence, column) for sentence in sentences]
    pairs = zip([*values for values in predicted], gold, strict=True)
    return np.array(
        [a == b or (column == "feats" and {*a.split("|")} == {*b.split("|")}) for a, b in pairs]
    )


def count_words(sentences: Sequence[GoldSentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)
