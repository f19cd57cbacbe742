"""The tags of unknown words whose kind leaves no doubt, though a treebank has few to learn from."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

from ...serialization import State, read_field, read_string_list
from ..data.labels import LabelSet
from ..lexical.lexicon import Lexicon

_MENTION, _ENCLITIC = re.compile(r"@\w+"), re.compile(r"-[^\W\d_]{1,4}")
_CLOSED_TAGS = "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "SCONJ"
# In distinct words. A model learns the tags of so many mentions by itself.
_MAX_MENTION_COUNT, _MIN_ENCLITIC_COUNT = 20, 5
_MIN_ENCLITIC_FRACTION = 0.6  # Of them, that are pronouns.


class DefaultTags(NamedTuple):
    """Universal Dependencies tags. A model of formats 1 to 3 has none.

    has_mentions: `@name` is a proper noun.
    has_enclitics: a short word after a hyphen, such as `-le`, is a pronoun.
    function_words: in lower case. They are no nouns, verbs or adjectives.
    """

    has_mentions: bool = False
    has_enclitics: bool = False
    function_words: frozenset[str] = frozenset()

    def to_state(self) -> State:
        """The field in a model file."""
        return {"default_tags": self._asdict() | {"function_words": sorted(self.function_words)}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of `to_state`, with validation."""
        fields = read_field(cls().to_state() | state, "default_tags", dict)
        return cls(
            read_field(fields, "has_mentions", bool),
            read_field(fields, "has_enclitics", bool),
            frozenset(read_string_list(fields, "function_words")),
        )

    def fit(self, lexicon: Lexicon, labels: LabelSet) -> DefaultTags:
        """Keep those defaults that the training words do not overrule."""
        if "pos" not in labels.attrs:
            return DefaultTags()
        top_labels = lexicon.find_top_labels(lexicon.entries.counts).tolist()
        enclitic_tags = Counter(
            labels.values[label][0]
            for word, label in zip(lexicon.words, top_labels, strict=True)
            if _ENCLITIC.fullmatch(word)
        )
        return DefaultTags(
            sum(map(bool, map(_MENTION.fullmatch, lexicon.words))) < _MAX_MENTION_COUNT,
            enclitic_tags["PRON"]
            >= max(_MIN_ENCLITIC_COUNT, _MIN_ENCLITIC_FRACTION * enclitic_tags.total()),
            self.function_words,
        )

    def find_tags(self, words: Sequence[str], lexicon: Lexicon) -> dict[int, tuple[str, ...]]:
        """The tags that some of the unknown `words` are limited to, by their indices."""
        indices = [index for index, word in enumerate(words) if word[:1] in "@-"]
        if self.function_words:
            indices += [i for i, word in enumerate(words) if word.lower() in self.function_words]
        return {
            index: tags
            for index in indices
            if (tags := self._get_tags(words[index]))
            and not lexicon.get_word_counts([words[index], words[index].lower()]).any()
        }

    def _get_tags(self, word: str) -> tuple[str, ...]:
        if self.has_mentions and _MENTION.fullmatch(word):
            return ("PROPN",)
        if self.has_enclitics and _ENCLITIC.fullmatch(word):
            return ("PRON",)
        return _CLOSED_TAGS if word.lower() in self.function_words and not word.isupper() else ()
