"""The `hmm_tagger` component."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...models.data.labels import LabelSet
from ...models.hmm.model import HMM, SMOOTHINGS
from ...models.hmm.tables import LabeledArray, compute_emission_table, compute_transition_table
from ...models.tagging.probabilities import compute_log_partition
from ...serialization import State
from ..component import validate_choice
from ..doc_arrays import read_span_words
from .component import SequenceTagger
from .validation import parse_attrs


class HMMTagger(SequenceTagger):
    """A hidden Markov model tagger."""

    factory = "hmm_tagger"

    def __init__(
        self,
        nlp: Language,
        name: str,
        attrs: Sequence[str],
        order: int,
        smoothing: str,
        **settings: Any,
    ) -> None:
        model = HMM(
            labels=LabelSet(parse_attrs(name, attrs)),
            order=validate_choice(name, "order", order, HMM.ORDERS),
            smoothing=validate_choice(name, "smoothing", smoothing, SMOOTHINGS),
        )
        super().__init__(nlp, name, model, **settings)

    def _restore_model(self, state: State) -> HMM:
        return HMM.from_state(state)

    def _get_model(self) -> HMM:
        model = self._get_annotator().model
        assert isinstance(model, HMM)
        return model

    def log_likelihood(self, doc: Doc | Span) -> float:
        """The natural log of the probability of the words alone, summed over their labelings."""
        model, strings = self._get_model(), doc.vocab.strings
        # The user lexicon constrains labels, and says nothing of how probable a word is.
        predictor = self._get_annotator().predictor.without_user_lexicon
        tokens = read_span_words(doc[:], ()).tokens
        sequence, positions, readings = predictor.encode_tokens(tokens, strings)
        is_word = positions > 0
        word_types = predictor.get_word_types(
            tokens[is_word], readings[positions[is_word]], strings
        )
        log_partition = compute_log_partition(model, model.build_lattice(sequence), 1.0)
        return log_partition + float(model.compute_log_word_probabilities(word_types.words).sum())

    def get_transition_probabilities(self) -> LabeledArray:
        """p(state | history), with an axis for each state of the history, and last the state."""
        return compute_transition_table(self._get_model())

    def get_emission_probabilities(self, words: Sequence[str] | None = None) -> LabeledArray:
        """p(word | state), by state and word, for `words` or by default the training words."""
        model = self._get_model()
        return compute_emission_table(model, model.lexicon.words if words is None else words)
