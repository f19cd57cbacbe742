"""Tokens that the input marks, such as TEI's `<w>`, among those that a tokenizer finds."""

from collections.abc import Sequence

import numpy as np

from ...corpus.data.batch import Batch, Multiwords, intern_values
from ...corpus.data.punctuation import PunctuationSplitter
from ...corpus.data.string_ids import Indices, get_strings
from ...corpus.formats.base import TokenSpans


def blank_out_tokens(texts: Sequence[str], token_spans: TokenSpans) -> Sequence[str]:
    """The texts, with spaces in place of the given tokens."""
    blanked = list(texts)
    for index, spans in token_spans.items():
        characters = list(texts[index])
        for start, stop in spans:
            characters[start:stop] = " " * (stop - start)
        blanked[index] = "".join(characters)
    return blanked


def insert_tokens(
    batch: Batch, text_indices: Indices, texts: Sequence[str], token_spans: TokenSpans
) -> tuple[Batch, Indices]:
    """Add the given tokens to the words of `blank_out_tokens`. Also returns each word's text.

    Final punctuation divides the sentences of a text that has any.
    """
    assert batch.offsets is not None
    strings = batch.strings
    rows = [(index, *span) for index, spans in token_spans.items() for span in spans]
    given = np.array(rows, np.int64).T
    positions = np.concatenate([np.vstack([text_indices, batch.offsets]), given], axis=1)
    order = np.lexsort((positions[1], positions[0]))
    text_indices, starts, stops = positions[:, order]
    forms = intern_values(strings, [texts[index][start:stop] for index, start, stop in rows])
    orth, is_start, spaces = (
        np.concatenate([values, forms])[order]
        for values in (batch.columns["orth"], batch.columns["sent_start"], batch.get_spaces_after())
    )
    words, gaps = get_strings(strings, orth), []
    affected = np.flatnonzero(np.isin(text_indices, list(token_spans)))
    next_starts = np.append(starts[1:], 0).tolist()
    is_first = (np.diff(text_indices, prepend=-1) > 0).tolist()
    for word, index, stop in zip(
        affected.tolist(), text_indices[affected].tolist(), stops[affected].tolist(), strict=True
    ):
        if is_first[word]:
            splitter = PunctuationSplitter()
        is_start[word] = splitter.is_start(words[word], is_first[word])
        # The words of an expansion all have their token's offsets.
        gaps.append(texts[index][stop : next_starts[word]] if next_starts[word] >= stop else " ")
    spaces[affected] = intern_values(strings, gaps)
    new_indices, (first_words, last_words, token_forms) = order.argsort(), batch.multiwords
    multiwords = Multiwords(new_indices[first_words], new_indices[last_words - 1] + 1, token_forms)
    columns = {"orth": orth, "sent_start": is_start}
    return Batch(
        strings, columns, spaces, multiwords, offsets=np.stack([starts, stops])
    ), text_indices
