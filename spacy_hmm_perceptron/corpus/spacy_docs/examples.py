"""Training Docs from gold sentences, for a learned or a rule-based tokenizer."""

from collections.abc import Callable, Collection, Iterable, Iterator
from operator import add

from spacy.language import Language
from spacy.tokens import Doc

from ..data.corrections import remove_corrected_lemmas
from ..data.sentence import COLUMNS, Sentence
from .building import group_sentences, make_doc
from .multiword_modes import resolve_multiwords


def has_learned_tokenizer(nlp: Language) -> bool:
    """Whether the tokenizer of `nlp` learns tokens, sentences and multiword tokens from gold."""
    return getattr(nlp.tokenizer, "expands_multiwords", False)


def get_usable_tokenizer(nlp: Language) -> Callable[[str], Doc] | None:
    """The tokenizer of `nlp`, or None if it stands in for one whose package is missing."""
    return None if getattr(nlp.tokenizer, "is_deferred", False) else nlp.tokenizer


def make_reference_docs(
    nlp: Language,
    sentences: Iterable[Sentence],
    max_sentences: int,
    *,
    multiword: str | None = None,
    columns: Collection[str] = COLUMNS,
) -> Iterator[Doc]:
    """Gold Docs of up to `max_sentences` sentences, which never cross a document.

    A word that the corpus corrects has no lemma.

    multiword: a mode of `resolve_multiwords`. By default a learned tokenizer gets multiword tokens
        with their words, and any other gets "mixed".
    """
    is_learned, sentences = has_learned_tokenizer(nlp), map(remove_corrected_lemmas, sentences)
    if multiword or not is_learned:
        tokenizer = None if is_learned else get_usable_tokenizer(nlp)
        sentences = resolve_multiwords(sentences, multiword or "mixed", tokenizer)
    for group in group_sentences(sentences, max_sentences):
        yield make_doc(nlp.vocab, group, columns, paragraph_breaks=is_learned)


def copy_words(reference: Doc) -> Doc:
    """A Doc with the tokens of `reference`, and no annotation."""
    words, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    return Doc(reference.vocab, words=words, spaces=spaces)


def tokenize_reference(nlp: Language, reference: Doc) -> Doc:
    """The text of `reference` as `nlp` tokenizes it, or its gold tokens if it has no known text."""
    tokenizer = get_usable_tokenizer(nlp)
    if reference.has_unknown_spaces or tokenizer is None:
        return copy_words(reference)
    # `Doc.text` would create a Token for each word.
    words, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    strings = map(nlp.vocab.strings.__getitem__, words)
    return tokenizer("".join(map(add, strings, map(("", " ").__getitem__, spaces), strict=True)))
