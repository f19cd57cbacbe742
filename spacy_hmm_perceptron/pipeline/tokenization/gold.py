"""Reference Docs, and spaCy's data on their language, as the tokenizer's training data."""

import sys
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.tokens import Doc

from ...corpus.data.corrections import TYPO_FEATURE
from ...corpus.data.spacing import infer_spaces, is_space_required
from ...corpus.spacy_docs.arrays import read_array
from ...corpus.spacy_docs.building import PARAGRAPH_BREAK, STARTS_PARAGRAPH_KEY
from ...corpus.spacy_docs.multiword_records import find_multiwords, get_words
from ...models.segmentation.multiword.rules import MultiwordExample
from ...models.segmentation.training.fitting import LanguageHints
from ...models.segmentation.training.gold_text import MULTIWORD_TAG, GoldTokens
from ...models.segmentation.unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR, SPACE_SEPARATOR

_SCRIPT_SAMPLE_SIZE = 8


def read_language_hints(nlp: Language | None) -> LanguageHints:
    """The abbreviations of spaCy's rules, and its stop words."""
    if nlp is None:
        return LanguageHints()
    defaults = nlp.Defaults
    exceptions = defaults.tokenizer_exceptions or {}
    abbreviations = [form[:-1] for form in exceptions if len(form) > 2 and form.endswith(".")]
    return LanguageHints(abbreviations, defaults.stop_words)


def read_gold_tokens(docs: Iterable[Doc]) -> GoldTokens:
    """The tokens of `docs`. A Doc starts a paragraph, unless its `user_data` says otherwise.

    If each paragraph would then be a single sentence, the Docs are joined.
    """
    gold, final_separators, whitespace = GoldTokens(), {}, PARAGRAPH_BREAK
    for doc in docs:
        if doc.user_data.get(STARTS_PARAGRAPH_KEY, True):
            whitespace = PARAGRAPH_BREAK
        whitespace = _append_doc(gold, doc, whitespace)
        # A Doc's last token often lacks its space, so the script decides.
        has_space = not gold.forms or infer_spaces(gold.forms[-_SCRIPT_SAMPLE_SIZE:])[-1]
        final_separators[len(gold.forms)] = SPACE_SEPARATOR if has_space else NO_SEPARATOR
    # Otherwise no sentence boundary would be left to learn from.
    has_boundaries = sum(gold.sentence_starts) > gold.separators.count(PARAGRAPH_SEPARATOR)
    if not has_boundaries and sum(gold.sentence_starts) <= len(final_separators):
        for index, separator in list(final_separators.items())[:-1]:
            gold.separators[index] = separator if index else PARAGRAPH_SEPARATOR
    for index in np.flatnonzero(gold.sentence_starts).tolist():
        if not gold.separators[index] and is_space_required(*gold.forms[index - 1 : index + 1]):
            gold.separators[index] = SPACE_SEPARATOR
    return gold


def _append_doc(gold: GoldTokens, doc: Doc, whitespace: str) -> str:
    """whitespace: what precedes `doc`. Returns what follows its last word."""
    array = read_array(doc, ["ORTH", "SPACY", "SENT_START", "POS", "TAG", "MORPH"])
    orths, spaces, starts, pos_ids, tag_ids, morph_ids = array.T.tolist()
    strings = doc.vocab.strings
    words = [sys.intern(strings[orth]) for orth in orths]
    tags = [POS_NAMES[pos] or strings[tag] for pos, tag in zip(pos_ids, tag_ids, strict=True)]
    bounds = [0, *(np.flatnonzero(array[1:, 2] == 1) + 1).tolist(), len(doc)]
    records = {multiword.token_index: multiword.record for multiword in find_multiwords(doc)}
    if doc.has_unknown_spaces:
        spaces = [*infer_spaces(words[start:stop]) for start, stop in pairwise(bounds)]
    typo_ids = {key for key in set(morph_ids) if TYPO_FEATURE in strings[key]}
    starts_sentence, range_start, range_stop = True, 0, 0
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
            if morph_ids[index] in typo_ids:
                gold.typos.add(len(gold.forms) - 1)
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
    return whitespace


def _get_separator(whitespace: str) -> int:
    if not whitespace:
        return NO_SEPARATOR
    return PARAGRAPH_SEPARATOR if whitespace.count("\n") > 1 else SPACE_SEPARATOR
