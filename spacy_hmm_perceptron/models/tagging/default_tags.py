"""The tags of words whose kind leaves no doubt, though a treebank has few to learn from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html.entities import codepoint2name
from typing import NamedTuple, Self

import numpy as np

from ...serialization import State, read_field, read_string_list, validate_field
from ..data.casing import IN_NAME, Readings
from ..data.labels import LabelSet
from ..data.sequences import IS_POSSIBLE_NAME, IS_TITLE, NO_LABEL, EncodedCorpus
from ..lexical.lexicon import Lexicon
from ..text.titles import TITLES


class _WordKind(NamedTuple):
    pattern: str
    tags: tuple[str, ...]
    is_universal: bool = True  # Otherwise the corpus must show that such words have the tags.


_EMOJI = "\u2600-\u27bf\u2b50\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff"
_EMOJI_SEQUENCE = f"[{_EMOJI}][{_EMOJI}\u200d\U000e0020-\U000e007f]*"  # With joiners and tags.
# A word is of the first kind that it matches. The names are saved in model files.
_KINDS = {
    "mentions": _WordKind(r"@\w+", ("PROPN",)),
    "hashtags": _WordKind(r"#\d*[^\W\d]\w*", ("PROPN",)),
    "emoticons": _WordKind(
        rf"[:;=][-'^]*[][()/\\|*DPpOo3]+|(?:<|&lt;)3+|{_EMOJI_SEQUENCE}", ("SYM",)
    ),
    "enclitics": _WordKind(r"-[^\W\d_]{1,4}", ("PRON",), is_universal=False),
    "marks": _WordKind(r"[^\w\s]+", ("PUNCT", "SYM")),
}
_KIND_PATTERN = re.compile("|".join(f"(?P<{name}>{x.pattern})" for name, x in _KINDS.items()))
_CLOSED_TAGS = "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "SCONJ"
# In distinct training words of one kind. Fewer show no convention, and more teach the model.
_MIN_WORD_COUNT, _MAX_WORD_COUNT = 5, 100
_MIN_TAG_FRACTION = 0.6  # Of those words, that have a tag of their kind.


class DefaultTags(NamedTuple):
    """Universal Dependencies tags. A model of formats 1 to 3 has none.

    kinds: the keys of _KINDS whose words get a tag of their kind.
    tags_by_word: for function words and HTML's character references, in lower case.
    non_names: the words, in lower case, that are no name after a title. None turns that rule off,
        as in formats before 6.
    """

    kinds: frozenset[str] = frozenset()
    tags_by_word: Mapping[str, tuple[str, ...]] = frozendict()
    non_names: frozenset[str] | None = None

    @classmethod
    def from_function_words(cls, words: Iterable[str], entries: Iterable[tuple[str, str]]) -> Self:
        """Limit `words` to the closed classes that dictionary `entries` name, or else to any."""
        tags_by_word: dict[str, set[str]] = {word: set() for word in words}
        for word, tag in entries:
            if word in tags_by_word and tag.upper() in _CLOSED_TAGS:
                tags_by_word[word].add(tag.upper())
        sorted_tags = {x: tuple(sorted(tags or _CLOSED_TAGS)) for x, tags in tags_by_word.items()}
        return cls(tags_by_word=sorted_tags)

    def to_state(self) -> State:
        """The field in a model file."""
        words = dict(sorted(self.tags_by_word.items()))
        names = {} if self.non_names is None else {"non_names": sorted(self.non_names)}
        return {"default_tags": {"kinds": sorted(self.kinds), "words": words, **names}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of `to_state`, with validation."""
        if "default_tags" not in state:
            return cls()
        fields = read_field(state, "default_tags", dict)
        if "function_words" in fields:  # Format 4.
            kinds = [x for x in ("mentions", "enclitics") if read_field(fields, f"has_{x}", bool)]
            words = read_string_list(fields, "function_words")
            return cls(frozenset(kinds), dict.fromkeys(words, _CLOSED_TAGS))
        kinds, tags = read_string_list(fields, "kinds"), read_field(fields, "words", dict)
        validate_field(_KINDS.keys() >= set(kinds) and all(type(x) is str for x in tags), "kinds")
        return cls(
            frozenset(kinds),
            {word: tuple(read_string_list(tags, word)) for word in tags},
            frozenset(read_string_list(fields, "non_names")) if "non_names" in fields else None,
        )

    def fit(self, corpus: EncodedCorpus, lexicon: Lexicon, labels: LabelSet) -> DefaultTags:
        """Keep those defaults that the training data does not overrule.

        corpus: the part of it that is new. `lexicon` has all of it.
        """
        if "pos" not in labels.attrs:
            return DefaultTags()
        tags_by_kind: dict[str, list[str]] = {name: [] for name in _KINDS}
        tags_by_word = dict(self.tags_by_word)
        non_names = {*(self.non_names or ()), *_find_titled_non_names(corpus, labels)}
        top_labels = lexicon.find_top_labels(lexicon.entries.counts).tolist()
        for word, label in zip(lexicon.words, top_labels, strict=True):
            tag = labels.values[label][0]
            if tag in _CLOSED_TAGS and word.isalpha() and word.islower():
                non_names.add(word)
            if kind := _find_kind(word):
                tags_by_kind[kind].append(tag)
            if len(word) == 1 and not word.isalnum():
                for name in filter(None, (codepoint2name.get(ord(word)), f"#{ord(word)}")):
                    tags_by_word[f"&{name.lower()};"] = (tag,)
        kinds = (name for name, tags in tags_by_kind.items() if _is_default(_KINDS[name], tags))
        return DefaultTags(frozenset(kinds), tags_by_word, frozenset(non_names))

    def get_name_flags(self, word: str) -> int:
        """IS_TITLE, IS_POSSIBLE_NAME or 0, for a word that starts with a capital."""
        if self.non_names is None:
            return 0
        if word in TITLES:
            return IS_TITLE
        return 0 if word.isupper() or word.lower() in self.non_names else IS_POSSIBLE_NAME

    def find_tags(
        self, words: Sequence[str], readings: Readings, lexicon: Lexicon
    ) -> dict[int, tuple[str, ...]]:
        """The tags that some of `words` are limited to, by their indices."""
        tags_by_index = {
            index: self.tags_by_word[word.lower()]
            for index, word in enumerate(words)
            if word.lower() in self.tags_by_word and not word.isupper()
        }
        for index, word in enumerate(words):
            if not word[:1].isalnum() and (kind := _find_kind(word)) in self.kinds:
                tags_by_index[index] = _KINDS[kind].tags
        tags_by_index = {
            index: tags
            for index, tags in tags_by_index.items()
            if not lexicon.get_word_counts([words[index], words[index].lower()]).any()
        }
        for index in (readings == IN_NAME).nonzero()[0].tolist():
            if words[index] not in TITLES:
                tags_by_index[index] = ("PROPN",)
            elif not lexicon.get_word_counts([words[index]]).any():
                tags_by_index[index] = "NOUN", "PROPN"
        return tags_by_index


def _find_titled_non_names(corpus: EncodedCorpus, labels: LabelSet) -> set[str]:
    """The capitalized words, in lower case, that `corpus` has after a title with another tag."""
    is_title = np.array([word in TITLES for word in corpus.words])
    positions = np.flatnonzero(is_title[corpus.type_ids]) + 1
    return {
        word.lower()
        for type_id, label in zip(corpus.type_ids[positions], corpus.labels[positions], strict=True)
        if (word := corpus.words[type_id])[:1].isupper()
        and label != NO_LABEL
        and labels.values[label][0] != "PROPN"
    }


def _find_kind(word: str) -> str:
    """The key of _KINDS that `word` matches, or ""."""
    return ((match := _KIND_PATTERN.fullmatch(word)) and match.lastgroup) or ""


def _is_default(kind: _WordKind, tags: list[str]) -> bool:
    """Whether unknown words of a kind get its tags, if its training words have `tags`."""
    if len(tags) < _MIN_WORD_COUNT:
        return kind.is_universal
    match_count = sum(map(tags.count, kind.tags))
    return len(tags) < _MAX_WORD_COUNT and match_count >= _MIN_TAG_FRACTION * len(tags)
