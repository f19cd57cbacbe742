"""Putting trained components of ours into another pipeline."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import UserError
from .loading import FACTORIES, LEMMATIZER_FACTORY, get_components_by_attr, load_tagging_pipeline

# What spaCy's own models set. Any other component is the user's, and stays.
_ATTRS_BY_FACTORY = frozendict(
    tagger={"tag"},
    morphologizer={"pos", "morph"},
    lemmatizer={"lemma"},
    trainable_lemmatizer={"lemma"},
)
# The rules that spaCy publishes with a pipeline end with one for this pattern.
_LAST_PUBLISHED_PATTERN = [[{"IS_SPACE": True}]]


def add_trained_components(nlp: Language, source: str | Path | Language) -> list[str]:
    """Add copies of the taggers and the lemmatizer of `source`, in place of `nlp`'s own.

    RETURNS: The names of the components that were removed.
    """
    if not isinstance(source, Language):
        source = load_tagging_pipeline(str(source), for_docs=True)
    if not (attrs := get_components_by_attr(source).keys()):
        raise UserError(f"source has none of the components {', '.join(FACTORIES)}")
    added: list[tuple[str, Any]] = [
        (name, pipe) for name, pipe in source.pipeline if _get_factory(source, name) in FACTORIES
    ]
    for _, pipe in added:
        pipe(Doc(source.vocab, ["a"]))  # Raises if it is not trained.
    copies = [(name, source.get_pipe_config(name), pipe.to_bytes()) for name, pipe in added]
    original_names = [*nlp.component_names]
    removed = [name for name in original_names if set() < _get_attrs(nlp, name) <= attrs]
    # A model that stays for its other attributes runs first, and is overwritten.
    overlapping = [x for x in original_names if _get_attrs(nlp, x) & attrs and x not in removed]
    if taken := {name for name, _ in added} & (set(original_names) - set(removed)):
        raise UserError(
            f"nlp has a component {min(taken)!r} that stays; rename it with rename_pipe"
        )
    index = _find_index(nlp, removed, overlapping)
    for name in original_names:
        if _get_factory(nlp, name) == "attribute_ruler":
            _remove_published_rules(nlp, name, attrs)
        elif name in removed:
            nlp.remove_pipe(name)
    for offset, (name, config, data) in enumerate(copies):
        settings = {**config, "overwrite": True} if overlapping else dict(config)
        position: Any = {"before": index + offset} if index + offset < len(nlp.components) else {}
        copy: Any = nlp.add_pipe(settings.pop("factory"), name, config=settings, **position)
        copy.from_bytes(data)
    return removed


def _get_factory(nlp: Language, name: str) -> str:
    return nlp.get_pipe_meta(name).factory


def _get_attrs(nlp: Language, name: str) -> set[str]:
    """The attributes that a component sets, if it is one of spaCy's models or of ours."""
    if (factory := _get_factory(nlp, name)) in FACTORIES:
        return set(nlp.get_pipe(name).attrs)  # type: ignore[attr-defined]
    return _ATTRS_BY_FACTORY.get(factory, set())


def _find_index(nlp: Language, removed: list[str], overlapping: list[str]) -> int:
    """The index for the new components once `removed` are gone: before any that may read them."""
    names = nlp.component_names
    readers = (
        "attribute_ruler",
        "entity_ruler",
        "span_ruler",
        "lemmatizer",
        LEMMATIZER_FACTORY,
    )
    followers = (
        index
        for index, name in enumerate(names)
        if name in removed or _get_factory(nlp, name) in readers
    )
    first = max([next(followers, len(names)), *(names.index(name) + 1 for name in overlapping)])
    return sum(name not in removed for name in names[:first])


def _remove_published_rules(nlp: Language, name: str, attrs: Collection[str]) -> None:
    """Stop the rules that came with one of spaCy's pipelines from setting `attrs`."""
    ruler: Any = nlp.get_pipe(name)
    patterns, path = ruler.patterns, Path(nlp.path or "", name, "patterns")
    saved = srsly.read_msgpack(path) if nlp.path and path.is_file() else patterns
    matches = [rule["patterns"] for rule in saved]
    if nlp.meta.get("author") != "Explosion" or _LAST_PUBLISHED_PATTERN not in matches:
        return
    published = saved[: matches.index(_LAST_PUBLISHED_PATTERN) + 1]
    ruler.clear()
    for rule in patterns:
        kept = {key: x for key, x in rule["attrs"].items() if str(key).lower() not in attrs}
        if not any(_is_part_of(rule, other) for other in published):
            ruler.add_patterns([rule])
        elif kept:
            ruler.add_patterns([rule | {"attrs": kept}])


def _is_part_of(rule: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether `rule` is `other`, perhaps without attributes that an earlier call removed."""
    has_same_target = all(rule.get(key, 0) == other.get(key, 0) for key in ("patterns", "index"))
    return has_same_target and rule["attrs"].items() <= other["attrs"].items()
