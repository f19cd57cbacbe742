"""What the lemmatizer generalizes to unknown words, and what it does not."""

import os
import random
from itertools import product
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.training import create_corpus
from spacy_hmm_perceptron.serialization import CorruptModelError, serialize_state

from .test_lemmatizer import FACTORY, lemmatize, train_lemmatizer

STEMS = ["".join(letters) for letters in product("bdklmt", "aiou", "nprs", "aeo")]
random.Random(0).shuffle(STEMS)


def get_state(lemmatizer):
    return srsly.msgpack_loads(srsly.msgpack_loads(lemmatizer.to_bytes())["data"])


def test_compound_boundaries_are_restored_after_saving():
    compounds = [f"{a}{b}ssa/NOUN/{a}#{b}" for a, b in product(STEMS[:12], STEMS[12:24])]
    nlp, lemmatizer = train_lemmatizer(*compounds, *[f"{x}ssa/NOUN/{x}" for x in STEMS[:60]])
    lemmatizer.from_bytes(lemmatizer.to_bytes())
    pairs = list(product(STEMS[:3], STEMS[30:33]))  # No compound has these second parts.
    sentence = " ".join(f"{a}{b}ssa/NOUN" for a, b in pairs)
    assert lemmatize(nlp, sentence) == " ".join(f"{a}#{b}" for a, b in pairs)
    assert lemmatize(nlp, f"{STEMS[70]}ssa/NOUN") == STEMS[70]


def test_vowel_marks_of_a_known_lemma_are_looked_up():
    roots = ["".join(letters) for letters in product("كدرس", "تخعم", "بلف")]
    verbs = [f"{root}/VERB/{root[0]}\u064e{root[1]}\u064e{root[2]}" for root in roots]
    plurals = [f"{verb[:3]}وا{verb[3:]}" for verb in verbs[1:]]
    verbs[0] = "كتب/VERB/كتب\u064e"
    nlp, _ = train_lemmatizer(*verbs, *plurals)
    assert lemmatize(nlp, "كتبوا/VERB") == "كتب\u064e"


def test_spelling_variant_gets_the_known_lemma():
    lemmas = {f"{stem}lit": f"{stem[::-1]}ven" for stem in STEMS[:80]}
    variants = {form: f"{form[:2]}h{form[2:]}" for form in lemmas}
    forms, entries = list(lemmas), [f"{form}/VERB/{lemma}" for form, lemma in lemmas.items()]
    nlp, _ = train_lemmatizer(*entries, *[f"{variants[x]}/VERB/{lemmas[x]}" for x in forms[5:]])
    for form in forms[:5]:
        assert lemmatize(nlp, f"{variants[form]}/VERB") == lemmas[form]


def test_typo_in_a_reference_doc_teaches_no_lemma():
    nlp, lemmatizer = train_lemmatizer("walked/VERB/walk")
    doc = Doc(nlp.vocab, ["leaned"], pos=["VERB"], lemmas=["learn"], morphs=["Typo=Yes"])
    nlp.update([Example(doc, doc)])
    assert lemmatizer.training_lemma_counts(["leaned"]).tolist() == [0]


def test_dictionary_in_the_layout_of_format_2_is_read():
    nlp, lemmatizer = train_lemmatizer("cats/NOUN/cat", dictionary=[("geese", "n", "goose")])
    expected = get_state(lemmatizer)
    table = {"forms": ["geese"], "labels": ["n", "", ""], "lemmas": ["goose"]}
    table |= {"label_ids": bytes(4), "counts": bytes(8)}
    lemmatizer.from_bytes(serialize_state(FACTORY, expected | {"dictionary": table}))
    assert get_state(lemmatizer) == expected
    assert lemmatize(nlp, "cats/NOUN") == "cat"


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda state: state.update(feature_groups=["unknown"]),
        lambda state: state.update(mark_sequences=["#" * length for length in range(1, 40)]),
        lambda state: state["dictionary"].update(lemmas=[]),
        lambda state: state["dictionary"].update(tags=[]),
        lambda state: state["dictionary"].update(form_hashes=b""),
        lambda state: state["dictionary"].update(headword_tags=b""),
    ],
)
def test_corrupt_feature_group_marks_or_dictionary_is_rejected(corrupt):
    _, lemmatizer = train_lemmatizer("cats/NOUN/cat", dictionary=[("geese", "n", "goose")])
    corrupt(state := get_state(lemmatizer))
    with pytest.raises(CorruptModelError):
        lemmatizer.from_bytes(serialize_state(FACTORY, state))


def train_on_treebank(name):
    directory = Path(os.environ.get("TAGGER_TEST_DATA", "")) / "treebanks" / name
    if not directory.is_dir():
        pytest.skip(f"TAGGER_TEST_DATA has no treebanks/{name}")
    nlp = spacy.blank("xx")
    corpus = create_corpus(directory, gold_preproc=True, split="train")
    nlp.add_pipe(FACTORY).initialize(lambda: corpus(nlp), nlp=nlp)
    return nlp


def test_english_words_outside_the_treebank():
    nlp = train_on_treebank("en_ewt")

    def lemmatize_verbs(words, tag):
        doc = Doc(nlp.vocab, words, pos=["VERB"] * len(words), tags=[tag] * len(words))
        return [token.lemma_ for token in nlp(doc)]

    regular = ["leaned", "nodded", "growled", "quarrelled", "pitied", "emptied"]
    assert lemmatize_verbs(regular, "VBD") == ["lean", "nod", "growl", "quarrel", "pity", "empty"]
    assert lemmatize_verbs(["entertaining", "prophesying"], "VBG") == ["entertain", "prophesy"]
    for lemma in lemmatize_verbs(["flung", "fled", "sped", "wrung"], "VBD"):
        assert set(lemma) & set("aeiou")
    assert lemmatize(nlp, "Amanda/PROPN Daniel/PROPN") == "Amanda Daniel"


def test_irregular_french_edit_is_not_applied_to_a_word_that_rhymes():
    nlp = train_on_treebank("fr_sequoia")
    morph = "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin"
    doc = nlp(Doc(nlp.vocab, ["bois"], pos=["VERB"], morphs=[morph]))
    assert doc[0].lemma_ in ("boire", "boir", "bois")


def test_a_part_of_speech_without_marks_gets_none():
    pairs = list(product(STEMS[:15], STEMS[15:30]))
    compounds = [f"{a}{b}ssa/NOUN/{a}#{b}" for a, b in pairs]
    names = [f"{a}{b}/PROPN/{a}{b}" for a, b in product(STEMS[40:55], STEMS[55:70])]
    nlp, _ = train_lemmatizer(*compounds, *names)
    word = STEMS[0] + STEMS[1]
    assert lemmatize(nlp, f"{word}ssa/NOUN {word}/PROPN") == f"{STEMS[0]}#{STEMS[1]} {word}"
