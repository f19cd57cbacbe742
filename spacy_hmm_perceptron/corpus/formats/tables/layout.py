"""What the columns of a tabular corpus hold: from `--columns`, from a header, or from the data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ....attributes import PREDICTED_ATTRS, UD_TAGS
from ....errors import UserError
from ...data.sentence import Sentence
from ...data.values import is_valid_feats
from ...errors import CorpusError, ReadStatistics

type ColumnNames = tuple[str, ...]

IGNORED_COLUMN = "_"
COLUMN_NAMES = ("word", *PREDICTED_ATTRS, "sent_id", IGNORED_COLUMN)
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
)
_COLUMN_BY_HEADING = frozendict(
    {heading: name for name, headings in _HEADINGS.items() for heading in headings.split()}
)
_HEADING_NOISE = re.compile(r"\(.*\)|[\W_]")
_MIN_UD_FRACTION = 0.95
_MIN_WORDS_TO_COMPARE = 20
_MAX_LEMMAS_TO_COMPARE = 500
_COLUMNS_HINT = "give --columns, such as --columns tag,word or --columns word,_,tag"


def parse_columns_option(text: str, names: Sequence[str] = COLUMN_NAMES) -> ColumnNames:
    """Split the value of `--columns`, which must name `word`, and none of `names` twice."""
    columns = tuple(name.strip().lower() for name in text.split(","))
    columns = tuple(name if name in names else get_column_name(name) or name for name in columns)
    used = [name for name in columns if name != IGNORED_COLUMN]
    if not set(columns).issubset(names) or "word" not in used or len(set(used)) < len(used):
        raise UserError(
            f"--columns must list word and any of {','.join(names[1:])}, each once, "
            f"but got {text!r}"
        )
    return columns


def get_column_name(heading: str) -> str | None:
    """The column that a heading such as `POS tag` or `Tokens` stands for."""
    heading = _HEADING_NOISE.sub("", heading.casefold())
    return _COLUMN_BY_HEADING.get(heading) or _COLUMN_BY_HEADING.get(heading.removesuffix("s"))


def parse_header(cells: Sequence[str]) -> ColumnNames | None:
    """The column names of a row that has known headings for the word and for another column."""
    names = [get_column_name(cell) for cell in cells]
    if "word" not in names:
        # `text` is the word only if no other column is: it may hold the sentence.
        names = [
            "word" if cell.strip().casefold() == "text" else name
            for cell, name in zip(cells, names, strict=True)
        ]
    if "word" not in names or set(names) <= {"word", None}:
        return None
    return tuple(
        name if name and name not in names[:index] else IGNORED_COLUMN
        for index, name in enumerate(names)
    )


def resembles_lemmas(words: Sequence[str], values: Sequence[str]) -> bool:
    """Whether `values` mostly begin as their words do, which tags do not."""
    matches = [
        word[:2].casefold() == value[:2].casefold()
        for word, value in islice(zip(words, values, strict=True), _MAX_LEMMAS_TO_COMPARE)
        if value and word[:1].isalpha()
    ]
    return 2 * sum(matches) > len(matches)


def interpret_tag_columns(
    sentences: Iterable[Sentence], statistics: ReadStatistics, *, is_explicit: bool
) -> Iterator[Sentence]:
    """Decide which attribute the tags of one file are, and validate its values.

    A file's only tag column always gives `tag`. It gives `pos` too if it holds UD tags.

    is_explicit: the names come from `--columns`. A column named `tag` is then only that, and the
        columns are not tested for being swapped.
    """
    sample, sentences = peek_sentences(sentences)
    names = {*sentence.columns for sentence in sample}.intersection(("pos", "tag"))
    only_name = names.pop() if len(names) == 1 else None
    has_ud_tags = False
    if only_name:
        tagged = [sentence for sentence in sample if only_name in sentence.columns]
        words = [*sentence.words for sentence in tagged]
        tags = [*sentence.columns[only_name] for sentence in tagged]
        if not is_explicit and (message := _find_misplaced_column(words, tags)):
            raise _make_error(tagged[0], 0, f"{message}; {_COLUMNS_HINT}")
        has_ud_tags = _are_ud_tags(tags) and not (is_explicit and only_name == "tag")
    for sentence in sentences:
        if only_name and (values := sentence.columns.pop(only_name, None)):
            sentence.columns["tag"] = values
            if has_ud_tags:
                sentence.columns["pos"] = values
        try:
            _validate_values(sentence)
        except CorpusError as error:
            statistics.handle_invalid_sentence(error)
        else:
            yield sentence


def peek_sentences(sentences: Iterable[Sentence]) -> tuple[list[Sentence], Iterator[Sentence]]:
    """The first sentences, up to `SAMPLE_WORD_COUNT` words, and an iterator over all."""
    sentences, sample, word_count = iter(sentences), [], 0
    for sentence in sentences:
        sample.append(sentence)
        word_count += len(sentence.words)
        if word_count >= SAMPLE_WORD_COUNT:
            break
    return sample, chain(sample, sentences)


def _are_ud_tags(values: Sequence[str]) -> bool:
    counts = Counter(filter(None, values))
    ud_count = sum(count for value, count in counts.items() if value.upper() in UD_TAGS)
    return ud_count > 0 and ud_count >= _MIN_UD_FRACTION * counts.total()


def _find_misplaced_column(words: list[str], tags: list[str]) -> str | None:
    word_count, tag_count = len(set(words)), len(set(tags))
    if (tag_count >= _MIN_WORDS_TO_COMPARE and tag_count > 2 * word_count) or (
        word_count > 1 and UD_TAGS.issuperset(words) and not _are_ud_tags(tags)
    ):
        return f"the columns look swapped: {tag_count:,} distinct tags for {word_count:,} words"
    if len(words) > 2 and all(word.isdigit() for word in words) and tag_count >= word_count:
        return "the word column holds only numbers"
    if tag_count >= _MIN_WORDS_TO_COMPARE and resembles_lemmas(words, tags):
        return "the tag column holds lemmas"
    return None


def _validate_values(sentence: Sentence) -> None:
    columns = sentence.columns
    if not UD_TAGS.issuperset(filter(None, columns.get("pos", ()))):
        for index, value in enumerate(columns["pos"]):
            if value and value.upper() not in UD_TAGS:
                message = (
                    f"{value!r:.60} is not a UD tag; correct it, or read this column as another "
                    "tag set with --columns, such as --columns word,tag"
                )
                raise _make_error(sentence, index, message)
        columns["pos"] = [value.upper() for value in columns["pos"]]
    for index, value in enumerate(columns.get("morph", ())):
        if value and not is_valid_feats(value):
            message = (
                f"malformed features {value!r:.60}: expected Name=Value|Name=Value; "
                "to ignore the column, name it _ in --columns"
            )
            raise _make_error(sentence, index, message)


def _make_error(sentence: Sentence, word_index: int, message: str) -> CorpusError:
    assert sentence.origin is not None
    position = f"word {word_index + 1} of the sentence: " if word_index else ""
    return CorpusError(*sentence.origin, position + message)
