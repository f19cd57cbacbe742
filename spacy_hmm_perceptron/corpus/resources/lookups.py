"""spaCy's lemma tables, from the package `spacy-lookups-data`."""

from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import Any, cast

from spacy.language import Language
from spacy.util import load_language_data

from ...errors import UserError

LOOKUPS = "lookups"  # The value of `dictionary` that selects these tables.
_PACKAGE = "spacy-lookups-data"
_LOOKUP_TABLE, _EXCEPTION_TABLE, _INDEX_TABLE = "lemma_lookup", "lemma_exc", "lemma_index"


def read_lemma_tables(lang: str) -> Iterator[tuple[str, str, str]]:
    """The word, tag and lemma of each row in a language's tables. A missing value is ""."""
    tables_by_lang = _find_tables()
    if lang not in tables_by_lang:
        raise UserError(
            f"{_PACKAGE} has no lemma tables for the language {lang!r}; give a dictionary file, "
            f"or set the language (--lang) to one of {', '.join(sorted(tables_by_lang))}"
        )
    for name, path in tables_by_lang[lang].items():
        table = cast(dict, load_language_data(path))
        if name == _INDEX_TABLE:
            yield from ((word, tag, "") for tag, words in table.items() for word in words if word)
        elif name == _EXCEPTION_TABLE:
            for tag, lemmas_by_word in table.items():
                yield from _iter_rows(lemmas_by_word, tag)
        else:  # The name of a table for one part of speech ends in its tag.
            yield from _iter_rows(table, name.removeprefix(_LOOKUP_TABLE).lstrip("_"))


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
        for name, path in entry_point.load().items():
            if name.startswith((_LOOKUP_TABLE, _EXCEPTION_TABLE, _INDEX_TABLE)):
                tables_by_lang.setdefault(entry_point.name, {})[name] = path
    return tables_by_lang


def _iter_rows(table: Mapping[str, str | list[str]], tag: str) -> Iterator[tuple[str, str, str]]:
    for word, lemmas in table.items():
        for lemma in [lemmas] if isinstance(lemmas, str) else lemmas:
            if word and lemma.strip():
                yield word, tag, lemma
