"""Reference Docs as the tokenizer's training data."""

import sys
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.tokens import Doc

from ...corpus.data.spacing import infer_spaces
from ...corpus.spacy_docs.arrays import read_array
from ...corpus.spacy_docs.multiword_records import find_multiwords, get_words
from ...models.segmentation.multiword.rules import MultiwordExample
from ...models.segmentation.training.gold_text import MULTIWORD_TAG, GoldTokens
from ...models.segmentation.unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR, SPACE_SEPARATOR


def read_gold_tokens(docs: Iterable[Doc]) -> GoldTokens:
    """The tokens of `docs`, each of which starts a paragraph unless all are single sentences."""
    gold, final_separators = GoldTokens(), {}
    for doc in docs:
        final_separator = _append_doc(gold, doc)
        final_separators[len(gold.forms)] = final_separator
    # Otherwise no sentence boundary would be left to learn from.
    if sum(gold.sentence_starts) <= len(final_separators):
        for index, separator in list(final_separators.items())[:-1]:
            gold.separators[index] = separator if index else PARAGRAPH_SEPARATOR
    return gold


def _append_doc(gold: GoldTokens, doc: Doc) -> int:
    """Returns the separator that would separate `doc` from a following sentence."""
    array = read_array(doc, ["ORTH", "SPACY", "SENT_START", "POS", "TAG"])
    orths, spaces, starts, pos_ids, tag_ids = array.T.tolist()
    strings = doc.vocab.strings
    words = [sys.intern(strings[orth]) for orth in orths]
    tags = [POS_NAMES[pos] or strings[tag] for pos, tag in zip(pos_ids, tag_ids, strict=True)]
    bounds = [0, *(np.flatnonzero(array[1:, 2] == 1) + 1).tolist(), len(doc)]
    records = {multiword.token_index: multiword.record for multiword in find_multiwords(doc)}
    if doc.has_unknown_spaces:
        spaces = [*infer_spaces(words[start:stop]) for start, stop in pairwise(bounds)]
    whitespace, starts_sentence, range_start, range_stop = "\n\n", False, 0, 0
    for index, word in enumerate(words):
        starts_sentence |= starts[index] == 1
        if form := word.strip():
            separator = (
                NO_SEPARATOR
                if index < range_stop
                else _get_separator(whitespace + " " * word[0].isspace())
            )
            if (record := records.get(index)) and not record.words:
                range_start, range_stop = len(gold.forms), index + record.token_count
            gold.append(form, separator, starts_sentence, tags[index])
            if record and record.words:
                parts = get_words(doc[index])
                texts = tuple(part.text for part in parts)
                example = MultiwordExample(form, texts, record.main_index, True)
                gold.multiwords[len(gold.forms) - 1] = example, [p.pos_ or p.tag_ for p in parts]
                gold.tags[-1] = MULTIWORD_TAG
            if index + 1 == range_stop:
                gold.merge_last(len(gold.forms) - range_start, is_range=True)
            whitespace, starts_sentence = " " * word[-1].isspace(), False
        else:
            whitespace += word
        whitespace += " " * spaces[index]
    # A Doc's last token often lacks its space, so the script decides.
    return SPACE_SEPARATOR if not words or infer_spaces(words[bounds[-2] :])[-1] else NO_SEPARATOR


def _get_separator(whitespace: str) -> int:
    if not whitespace:
        return NO_SEPARATOR
    return PARAGRAPH_SEPARATOR if whitespace.count("\n") > 1 else SPACE_SEPARATOR
