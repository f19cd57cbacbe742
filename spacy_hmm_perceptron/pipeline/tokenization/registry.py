"""The learned tokenizer's registered function, which imports Numba only to create one."""

from collections.abc import Callable

import spacy
from spacy.language import Language
from spacy.tokens import Doc

lazy from .learned import LearnedTokenizer

LEARNED_TOKENIZER = "spacy_hmm_perceptron.Tokenizer.v1"


@spacy.registry.tokenizers(LEARNED_TOKENIZER)
def create_learned_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    """A tokenizer that learns tokens, sentence starts and multiword tokens in `nlp.initialize`."""
    return _create_tokenizer


def _create_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    return LearnedTokenizer(nlp.vocab, nlp.Defaults.tokenizer_exceptions)
