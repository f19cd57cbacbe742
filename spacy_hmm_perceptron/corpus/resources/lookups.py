"""spaCy's lemma tables, from the package `spacy-lookups-data`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, cast

from spacy.language import Language
from spacy.util import get_lang_class, load_language_data

from ...errors import UserError

LOOKUPS = "lookups"  # The value of `dictionary` that selects these tables.
_PACKAGE = "spacy-lookups-data"
_LOOKUP_TABLE, _EXCEPTION_TABLE, _INDEX_TABLE = "lemma_lookup", "lemma_exc", "lemma_index"
_RULE_TABLE = "lemma_rules"
_CONTENT_WORD_TAGS = "adj", "noun", "verb"
FUNCTION_WORD_TAG = "function word"
_MAX_FUNCTION_WORD_LENGTH = 3  # Longer stop words are often content words.

type Row = tuple[str, str, str]


def read_lemma_tables(lang: str) -> Iterator[Row]:
    """The word, tag and lemma of each row in a language's tables. A missing value is ""."""
    tables_by_lang = _find_tables()
    if lang not in tables_by_lang:
        raise UserError(
            f"{_PACKAGE} has no lemma tables for the language {lang!r}; give a dictionary file, "
            f"or set the language (--lang) to one of {', '.join(sorted(tables_by_lang))}"
        )
    paths = tables_by_lang[lang]
    index = _load_table(paths.get(_INDEX_TABLE))
    rows: Iterable[Row] = _read_rows(paths, index)
    function_words: set[str] = set()
    if index.keys() >= set(_CONTENT_WORD_TAGS):
        function_words = _find_function_words(lang, rows := list(rows), set(index["verb"]))
    yield from ((word, FUNCTION_WORD_TAG, "") for word in sorted(function_words))
    for word, tag, lemma in rows:
        # A rare homograph, such as French `tu` from `taire`, would outweigh a function word.
        if not (word in function_words and tag in _CONTENT_WORD_TAGS):
            yield word, tag, lemma
        # The exceptions have French `ta` and `-tu`, and only as lemmas `ton` and `tu`.
        if lemma in function_words and tag not in ("", *_CONTENT_WORD_TAGS):
            yield lemma, tag, ""


def _find_function_words(lang: str, rows: Iterable[Row], verbs: set[str]) -> set[str]:
    """spaCy's short stop words, except content words: headwords, and forms of frequent lemmas."""
    stop_words = get_lang_class(lang).Defaults.stop_words
    readings = {
        (word, lemma)
        for word, tag, lemma in rows
        if word in stop_words and (tag in _CONTENT_WORD_TAGS or lemma in verbs)
    }
    form_counts = Counter(lemma for _, lemma in readings)
    content_words = {word for word, lemma in readings if not lemma or form_counts[lemma] > 1}
    short_words = {x for x in stop_words if len(x) <= _MAX_FUNCTION_WORD_LENGTH and x.isalpha()}
    return short_words - content_words


def _read_rows(paths: Mapping[str, Path], index: Mapping[str, list[str]]) -> Iterator[Row]:
    yield from ((word, tag, "") for tag, words in index.items() for word in words if word)
    for tag, lemmas_by_word in _load_table(paths.get(_EXCEPTION_TABLE)).items():
        yield from _iter_rows(lemmas_by_word, tag)
    rules = _load_table(paths.get(_RULE_TABLE))
    lemmas_by_tag = {tag: set(words) for tag, words in index.items() if tag in rules}
    for name in [name for name in paths if name.startswith(_LOOKUP_TABLE)]:
        # The name of a table for one part of speech ends in its tag.
        table_tag = name.removeprefix(_LOOKUP_TABLE).lstrip("_")
        for word, _, lemma in _iter_rows(_load_table(paths[name]), table_tag):
            # Otherwise a form has the tags of its lemma whose rules give that form.
            tags = [
                tag
                for tag, lemmas in lemmas_by_tag.items()
                if not table_tag and lemma in lemmas and _is_inflection(word, lemma, rules[tag])
            ]
            yield from ((word, tag, lemma) for tag in tags or [table_tag])


def _is_inflection(word: str, lemma: str, rules: list[list[str]]) -> bool:
    return any(word.endswith(old) and word.removesuffix(old) + new == lemma for old, new in rules)


def _load_table(path: Path | None) -> dict[str, Any]:
    return cast(dict, load_language_data(path)) if path else {}


def record_lookups_source(nlp: Language) -> None:
    """Add the package to the list `sources` of the pipeline's meta.json."""
    package = metadata.metadata(_PACKAGE)
    source = {
        "name": _PACKAGE,
        "version": package["Version"],
        "url": f"https://github.com/explosion/{_PACKAGE}",
        "license": package["License"],
    }
    others = [item for item in nlp.meta.get("sources") or () if item.get("name") != _PACKAGE]
    nlp.meta["sources"] = [*others, source]


def _find_tables() -> dict[str, dict[str, Any]]:
    """The path of each table by its name, for each language that has any."""
    try:
        entry_points = metadata.distribution(_PACKAGE).entry_points
    except metadata.PackageNotFoundError:
        raise UserError(
            f"the dictionary {LOOKUPS!r} needs the package {_PACKAGE}: "
            'pip install "spacy-hmm-perceptron[lookups]"'
        ) from None
    tables_by_lang: dict[str, dict[str, Any]] = {}
    for entry_point in entry_points.select(group="spacy_lookups"):
        paths = entry_point.load()
        if any(name.startswith((_LOOKUP_TABLE, _EXCEPTION_TABLE, _INDEX_TABLE)) for name in paths):
            tables_by_lang[entry_point.name] = paths
    return tables_by_lang


def _iter_rows(table: Mapping[str, str | list[str]], tag: str) -> Iterator[Row]:
    for word, lemmas in table.items():
        for lemma in [lemmas] if isinstance(lemmas, str) else lemmas:
            if word and lemma.strip():
                yield word, tag, lemma
