"""Lemmas that a user fixes, whatever the model says."""

from collections.abc import Mapping
from typing import Any

from ...errors import UserError
from ..text.code_points import fold_case
from ..text.normalization import normalize_word, normalize_words
from .words import POS, TAG, LabeledWords

# From a normalized word to its lemma for each pos or tag. The key "" stands for any label.
type LemmaOverrides = dict[str, dict[str, str]]


def parse_user_lexicon(entries: Any) -> LemmaOverrides:
    """Validate a mapping from each word to a lemma, or to a mapping from tags to lemmas."""
    if not isinstance(entries, Mapping):
        raise UserError('A lexicon maps words to lemmas, such as {"mice": "mouse"}.')
    lexicon: LemmaOverrides = {}
    for word, value in entries.items():
        lemmas = value if isinstance(value, Mapping) else {"": value}
        is_valid = lemmas and all(isinstance(tag, str) for tag in lemmas)
        if not (
            is_valid and all(isinstance(s, str) and s.strip() for s in [word, *lemmas.values()])
        ):
            raise UserError(
                f"The lexicon entry {word!r}: {value!r} needs a word and either a lemma "
                'or a lemma for each tag, such as "saw": {"VERB": "see"}.'
            )
        lexicon.setdefault(normalize_word(word), {}).update(lemmas)
    return lexicon


def merge_user_lexicons(previous: LemmaOverrides, later: LemmaOverrides) -> LemmaOverrides:
    """Both lexicons. A later lemma replaces those for its tag, or all if it has no tag."""
    return previous | {
        word: lemmas if "" in lemmas else previous.get(word, {}) | lemmas
        for word, lemmas in later.items()
    }


def apply_user_lexicon(
    lexicon: LemmaOverrides, words: LabeledWords, lemmas: list[str], has_dotless_i: bool
) -> None:
    """Replace the model's `lemmas` for the words that `lexicon` lists."""
    forms = normalize_words(words.forms)
    for index, (form, folded) in enumerate(
        zip(forms, fold_case(forms, has_dotless_i), strict=True)
    ):
        # If the model's lemma is in lower case, the word's capitals are only those of its context.
        for key in (folded, form) if lemmas[index].islower() else (form,):
            if listed := lexicon.get(key):
                label = words.labels[words.label_ids[index]]
                tags = [tag for tag in (label[TAG], label[POS]) if tag and tag in listed]
                lemmas[index] = listed[tags[0]] if tags else listed.get("", lemmas[index])
