"""Checks on the taggers' settings, each with an error that names the remedy."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.morphology import Morphology
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.vocab import Vocab

from ...attributes import EMPTY_MORPH, TAGGER_ATTRS
from ...errors import UserError
from ...models.data.labels import Label, LabelSet


def parse_attrs(name: str, attrs: Sequence[str]) -> tuple[str, ...]:
    """The attributes in their fixed order: pos, tag, morph."""
    known_attrs = tuple(attr for attr in TAGGER_ATTRS if attr in attrs)
    if not known_attrs or len(known_attrs) != len(attrs):
        raise UserError(
            f"'{name}': attrs must list one or more of 'pos', 'tag' and 'morph', each once, "
            f"not {attrs!r}."
        )
    return known_attrs


def validate_labels(labels: LabelSet) -> None:
    """Reject values that a token cannot hold, since `Doc.from_array` does not check them."""
    for label in labels.values:
        values = dict(zip(labels.attrs, label, strict=True))
        if values.get("pos", "") not in UNIVERSAL_TAGS:
            raise UserError(
                f"{values['pos']!r} is not a Universal Dependencies tag, so it cannot be a pos. "
                'Use attrs = ["tag"] for other tag sets.'
            )
        morph = values.get("morph") or EMPTY_MORPH
        features = [] if morph == EMPTY_MORPH else morph.split(Morphology.FEATURE_SEP)
        if any(feature.count(Morphology.FIELD_SEP) != 1 for feature in features):
            raise UserError(f"{morph!r} is not a morph: write it like 'Case=Nom|Number=Sing'.")


def parse_labels(vocab: Vocab, attrs: Sequence[str], label_data: Iterable[Any]) -> LabelSet:
    """Read what `label_data` gives: a string for each label, or a list with one for each attr."""
    values: list[Label] = []
    for item in label_data:
        label = (item,) if isinstance(item, str) else tuple(item)
        if len(label) != len(attrs) or not any(label) or not all(isinstance(v, str) for v in label):
            raise UserError(
                f"The label {item!r} does not fit attrs = {list(attrs)}. "
                "Run `spacy init labels` again, or leave labels out."
            )
        values.append(label)
    validate_labels(LabelSet(attrs, values))
    if attrs[-1] == "morph":
        sort_features = vocab.morphology.add
        values = [(*rest, morph and vocab.strings[sort_features(morph)]) for *rest, morph in values]
    return LabelSet(attrs).with_labels(values)


def parse_user_lexicon(entries: Mapping[str, Any]) -> dict[str, list[str]]:
    """User lexicon entries, each with a sorted list of tags."""
    if not isinstance(entries, Mapping):
        raise UserError('A lexicon maps words to lists of tags, like {"plugin": ["NOUN"]}.')
    lexicon = {}
    for word, tags in entries.items():
        names = list(tags) if isinstance(tags, list | tuple | set | frozenset) else [tags]
        has_tags = names and all(isinstance(name, str) and name for name in names)
        if not (isinstance(word, str) and word.strip() and has_tags):
            raise UserError(
                f"The lexicon entry {word!r}: {tags!r} needs a word and a list of tags."
            )
        lexicon[word] = sorted(set(names))
    return lexicon


def validate_lexicon_tags(lexicon: Mapping[str, Sequence[str]], labels: LabelSet) -> None:
    """Reject a user lexicon that has a tag which none of `labels` matches."""
    for name, word in {name: word for word, names in lexicon.items() for name in names}.items():
        if not labels.get_name_mask(name).any():
            raise UserError(
                f"The lexicon gives {word!r} the tag {name!r}, which the model has not "
                "learned. Use one of its `labels`, or a pos, tag or morph value in them."
            )
