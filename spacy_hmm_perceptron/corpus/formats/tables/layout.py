"""What the columns of a tabular corpus hold: from `--columns`, from a header, or from the data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, filterfalse, islice
from typing import Any, NamedTuple

from ....attributes import PREDICTED_ATTRS, UD_TAGS
from ....errors import UserError
from ...data.punctuation import is_sentence_final
from ...data.sentence import Sentence
from ...data.values import VALUE_CHECKS, is_valid_feats, normalize_pos
from ...errors import CorpusError, ReadStatistics
from .joined import expand_tokens_to_words, split_joined_values

type ColumnNames = tuple[str, ...]

IGNORED_COLUMN = "_"
ID_COLUMNS = ("doc_id", "sent_id", "word_id")
COLUMN_NAMES = ("word", "token", *PREDICTED_ATTRS, *ID_COLUMNS, IGNORED_COLUMN)
# Decisions about a file are made from this many words at its start.
SAMPLE_WORD_COUNT = 2000
_HEADINGS = frozendict(
    word="word wordform token form orth surface surfaceform wort mot palabra palavra parola",
    pos="pos postag upos upostag cpostag universalpos partofspeech wordclass category wortart",
    tag="tag xpos xpostag label",
    morph="morph morphology feat feature morphfeature",
    lemma="lemma lemmata lemme lema headword baseform",
    sent_id="sent sentence sentid sentenceid sentno sentenceno sentnum sentencenum sentencenumber "
    "sentidx sentenceidx sentenceindex",
    word_id="wordid wordno wordnumber wordindex tokenid tokenno tokennumber tokenindex",
    doc_id="doc docid document documentid",
)
_COLUMN_BY_HEADING = frozendict(
    {heading: name for name, headings in _HEADINGS.items() for heading in headings.split()}
)
_HEADING_NOISE = re.compile(r"\(.*\)|[\W_]")
MISSING_VALUES = frozenset({"", "_", "<unknown>", "__UNDEF__"})
VALUE_HINT = "; correct it, or name the column tag or _ in --columns, such as --columns word,tag"
_PROBABILITY = re.compile(r"[01]\.\d+(\|[01]\.\d+)*")
_CHUNK_LABEL = re.compile(r"O|[BIES]-.+")
_MAX_HEADING_LENGTH = 200
_MAX_WORD_LENGTH, _MAX_ABBREVIATION_LENGTH = 30, 4
_MIN_UD_FRACTION, _MIN_FEATS_FRACTION = 0.95, 0.9
_MIN_WORDS_TO_COMPARE = 20
_MAX_LEMMAS_TO_COMPARE = 500
COLUMNS_HINT = "give --columns, such as --columns tag,word or --columns word,_,tag"


def parse_columns_option(text: str, names: Sequence[str] = COLUMN_NAMES) -> ColumnNames:
    """Split the value of `--columns`, which must name `word`, and none of `names` twice."""
    columns = tuple(name.strip().lower() for name in text.split(","))
    columns = tuple(name if name in names else get_column_name(name) or name for name in columns)
    used = [name for name in columns if name != IGNORED_COLUMN]
    if (
        not set(columns).issubset(names)
        or {"word", "token"}.isdisjoint(used)
        or len(set(used)) < len(used)
    ):
        raise UserError(
            f"--columns must list word or token, and any of {','.join(names[2:])}, each once, "
            f"but got {text!r}"
        )
    return columns


def ensure_word_column(columns: ColumnNames) -> ColumnNames:
    """Without a column of words, that of tokens serves as one."""
    return columns if "word" in columns else tuple("word" if x == "token" else x for x in columns)


def get_column_name(heading: str) -> str | None:
    """The column that a heading such as `POS tag` or `Tokens` stands for."""
    return _look_up_heading(heading) if len(heading) <= _MAX_HEADING_LENGTH else None


@lru_cache(maxsize=1 << 14)
def _look_up_heading(heading: str) -> str | None:
    heading = _HEADING_NOISE.sub("", heading.casefold())
    return _COLUMN_BY_HEADING.get(heading) or _COLUMN_BY_HEADING.get(heading.removesuffix("s"))


def is_own_header(cells: Sequence[str]) -> bool:
    """Whether `cells` start as the header that `tag` writes, whose rest are users' fields."""
    return list(cells[:2]) == ["sent_id", "word_id"]


def parse_header(cells: Sequence[str]) -> ColumnNames | None:
    """The column names of a row that has known headings for the word and for another column.

    A name may occur twice.
    """
    names = list(map(get_column_name, cells))
    if len(cells) < 2 or not any(names):
        return None
    headings = [_HEADING_NOISE.sub("", cell.casefold()) for cell in cells]
    if is_own_header(cells):
        own = (*PREDICTED_ATTRS, "word", "token", "upos", "xpos", "doc", "docid")
        names[2:] = [
            name if x in own else None for x, name in zip(headings[2:], names[2:], strict=True)
        ]
    if names.count("word") == 2 and {"token", "word"}.issubset(headings):
        names[headings.index("token")] = "token"
    if "word" not in names and "text" in headings:
        # A label or a category beside a text is that of the whole text.
        names = [
            None if x in ("label", "category") else name
            for x, name in zip(headings, names, strict=True)
        ]
        if any(name in PREDICTED_ATTRS for name in names):
            names[headings.index("text")] = "word"
    if "word" not in names or set(names) <= {"word", None}:
        return None
    return tuple(name or IGNORED_COLUMN for name in names)


def resembles_texts(values: Iterable[str]) -> bool:
    """Whether most values have several words, or are as long as a sentence without spaces."""
    matches = [
        " " in value
        or len(value) > _MAX_WORD_LENGTH
        or (len(value) > _MAX_ABBREVIATION_LENGTH and is_sentence_final(value[-1]))
        for value in values
        if value
    ]
    return 2 * sum(matches) > len(matches)


def resembles_tags(words: Sequence[str], values: Sequence[str]) -> bool:
    """Whether `values` are UD tags, are in capitals where the words are not, or repeat more."""
    is_upper_case = "".join(values).isupper() and not "".join(words).isupper()
    repeats = len(values) > 2 and len(set(values)) < len(set(words))
    return " " not in "".join(values) and (is_upper_case or repeats or are_ud_tags(values))


def _get_initials(word: str) -> str:
    """The first two letters, without marks such as the vowels that only Arabic lemmas have."""
    letters = filterfalse(unicodedata.combining, unicodedata.normalize("NFD", word[:4].casefold()))
    return "".join(letters)[:2]


def resembles_lemmas(words: Sequence[str], values: Sequence[str]) -> bool:
    """Whether `values` mostly begin as their words do, which tags do not."""
    matches = [
        _get_initials(word) == _get_initials(value)
        or (word[0].lower() == value[0] and len(value) > _MAX_ABBREVIATION_LENGTH)
        for word, value in islice(zip(words, values, strict=True), _MAX_LEMMAS_TO_COMPARE)
        if value and word[:1].isalpha()
    ]
    return 2 * sum(matches) > len(matches)


def infer_columns(rows: Sequence[Sequence[str]]) -> ColumnNames:
    """Name each column of a table without a header by its values. The word is first.

    A name may occur twice.
    """
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return ("word",)
    width = max(widths, key=lambda width: (widths[width], width))
    words, *columns = zip(*(row for row in rows if len(row) == width), strict=True)
    names = ["word"]
    for index, cells in enumerate(columns):
        values = [cell for cell in cells if cell not in MISSING_VALUES]
        is_chunk_label = index > 0 and all(map(_CHUNK_LABEL.fullmatch, values))
        if not values or is_chunk_label or all(map(_PROBABILITY.fullmatch, values)):
            candidates: tuple[str, ...] = () if values or width > 2 else ("tag",)
        elif are_ud_tags(values):
            candidates = ("pos", "tag")
        elif width > 2 and sum(map(is_valid_feats, values)) > _MIN_FEATS_FRACTION * len(values):
            candidates = ("morph",)
        elif width > 2 and resembles_lemmas(words, list(map(clear_placeholder, cells))):
            candidates = ("lemma",)
        else:
            # Lemmas need not resemble their words in a few lines, but they follow the tag.
            is_lemma = len(words) < _MIN_WORDS_TO_COMPARE and "".join(values).islower()
            candidates = ("tag", "lemma") if is_lemma and index == width - 2 == 1 else ("tag",)
        unused = (name for name in candidates if name not in names)
        names.append(next(unused, candidates[0] if candidates else IGNORED_COLUMN))
    return tuple(names)


def clear_placeholder(value: str) -> str:
    """The empty string for a missing value."""
    return "" if value in MISSING_VALUES else value


class OnlyTagColumn(NamedTuple):
    """A file's only tag column, if `name` is one. It gives `tag`, and `pos` if it has UD tags."""

    name: str = ""
    has_ud_tags: bool = False

    def assign_attrs(self, columns: dict[str, Any]) -> None:
        """Move the values of this column to their attributes."""
        if self.name in columns:
            columns["tag"] = columns.pop(self.name)
            if self.has_ud_tags:
                columns["pos"] = columns["tag"]


def find_only_tag_column(
    sample: list[Sentence], *, is_explicit: bool, reads_tags: bool = True
) -> OnlyTagColumn:
    """is_explicit: the names come from `--columns`. A column named `tag` is then only that, and the
    columns are not tested for being swapped.
    """
    names = {*sentence.columns for sentence in sample}.intersection(("pos", "tag"))
    if len(names) != 1:
        return OnlyTagColumn()
    name = names.pop()
    tagged = [sentence for sentence in sample if name in sentence.columns]
    words = [*sentence.words for sentence in tagged]
    tags = [*sentence.columns[name] for sentence in tagged]
    if not is_explicit and (message := _find_misplaced_column(words, tags, reads_tags)):
        raise _make_error(tagged[0], 0, f"{message}; {COLUMNS_HINT}")
    return OnlyTagColumn(name, are_ud_tags(tags) and not (is_explicit and name == "tag"))


def interpret_tag_columns(
    sentences: Iterable[Sentence], statistics: ReadStatistics, *, is_explicit: bool
) -> Iterator[Sentence]:
    """Decide which attribute the tags of one file are, and validate its values."""
    sample, sentences = peek_sentences(sentences)
    tag_column = find_only_tag_column(sample, is_explicit=is_explicit)
    for sentence in sentences:
        tag_column.assign_attrs(sentence.columns)
        sentence.is_tag_copied = tag_column.has_ud_tags
        try:
            _validate_values(split_joined_values(sentence))
        except CorpusError as error:
            statistics.handle_invalid_sentence(error)
        else:
            yield expand_tokens_to_words(sentence)


def peek_sentences(sentences: Iterable[Sentence]) -> tuple[list[Sentence], Iterator[Sentence]]:
    """The first sentences, up to `SAMPLE_WORD_COUNT` words, and an iterator over all."""
    sentences, sample, word_count = iter(sentences), [], 0
    for sentence in sentences:
        sample.append(sentence)
        word_count += len(sentence.words)
        if word_count >= SAMPLE_WORD_COUNT:
            break
    return sample, chain(sample, sentences)


def are_ud_tags(values: Sequence[str]) -> bool:
    """Whether nearly all values are UD tags, alone or joined."""
    counts = Counter(filter(None, values))
    ud_count = sum(n for value, n in counts.items() if UD_TAGS.issuperset(value.upper().split("|")))
    return ud_count > 0 and ud_count >= _MIN_UD_FRACTION * counts.total()


def _find_misplaced_column(words: list[str], tags: list[str], reads_tags: bool) -> str | None:
    word_count, tag_count = len(set(words)), len(set(tags))
    if (tag_count >= _MIN_WORDS_TO_COMPARE and tag_count > 2 * word_count) or (
        word_count > 1 and UD_TAGS.issuperset(words) and not are_ud_tags(tags)
    ):
        return f"the columns look swapped: {tag_count:,} distinct tags for {word_count:,} words"
    if reads_tags and tag_count >= _MIN_WORDS_TO_COMPARE and resembles_lemmas(words, tags):
        return "the tag column holds lemmas"
    return None


def _validate_values(sentence: Sentence) -> None:
    columns = sentence.columns
    if not UD_TAGS.issuperset(columns.get("pos", ())):
        columns["pos"] = list(map(normalize_pos, columns["pos"]))
    for name, (is_invalid, message) in VALUE_CHECKS.items():
        if invalid := set(filter(is_invalid, set(columns.get(name, ())))):
            index = min(map(columns[name].index, invalid))
            raise _make_error(sentence, index, message.format(columns[name][index]) + VALUE_HINT)


def _make_error(sentence: Sentence, word_index: int, message: str) -> CorpusError:
    assert sentence.origin is not None
    position = f"word {word_index + 1} of the sentence: " if word_index else ""
    return CorpusError(*sentence.origin, position + message)
