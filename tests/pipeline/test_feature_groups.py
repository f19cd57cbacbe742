"""The perceptron's optional features: what they learn, and which models have them."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest
import srsly
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.models.data.sequences import MAX_CONTEXT_DISTANCE
from spacy_hmm_perceptron.models.perceptron.model import Perceptron
from spacy_hmm_perceptron.models.tagging.model import WordTypes

from ..models.helpers import make_corpus
from .helpers import ALL_ATTRS, DEV, create_pipeline, load_trained_pipeline, read_sample_examples
from .test_saving import serialize_with_checksum


def train_tagger(sentences):
    """sentences: lists of (word, pos, morph)."""
    nlp, tagger = create_pipeline("perceptron_tagger", attrs=["pos", "morph"])
    columns = (map(list, zip(*sentence, strict=True)) for sentence in sentences)
    docs = [Doc(nlp.vocab, words, pos=pos, morphs=morphs) for words, pos, morphs in columns]
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp, tagger


def read_state(tagger):
    return srsly.msgpack_loads(srsly.msgpack_loads(tagger.to_bytes())["data"])


def restore_model(tagger):
    return Perceptron.from_state(read_state(tagger)["model"], None)


def get_term_names(model, words, label_name):
    """The terms of the score of a label at the last of `words`."""
    window = [""] * (MAX_CONTEXT_DISTANCE + 1 - len(words)) + words + [""] * MAX_CONTEXT_DISTANCE
    state = model.labels.names.index(label_name)
    return model.compute_score_contributions(WordTypes.from_words(window), state).keys()


@cache
def train_on_stems():
    """Each stem has a random gender. The first 40 never occur with the ending -om."""
    rng = np.random.default_rng(0)
    # Stems differ only after their longest prefix feature.
    stems = ["prefixed" + "".join(letters) for letters in product("bdgkl", repeat=4)]
    genders = dict(zip(rng.permutation(stems), rng.choice(["Fem", "Masc"], 300), strict=False))
    sentences = [
        [(f"{stem}xxxxxx{ending}", "NOUN", f"Case={case}|Gender={gender}")]
        for ending, case, start in (("a", "Nom", 0), ("om", "Ins", 40))
        for stem, gender in list(genders.items())[start:]
    ]
    return *train_tagger(sentences), dict(list(genders.items())[:40])


def test_an_unknown_word_takes_the_gender_of_a_known_form_of_its_stem():
    nlp, _, genders = train_on_stems()
    predicted = [str(nlp(f"{stem}xxxxxxom")[0].morph) for stem in genders]
    assert predicted == [f"Case=Ins|Gender={gender}" for gender in genders.values()]


def test_stem_features_are_named_and_tell_a_form_from_related_ones():
    _, tagger, genders = train_on_stems()
    model, (stem, gender) = restore_model(tagger), next(iter(genders.items()))
    names = get_term_names(model, [f"{stem}xxxxxxom"], model.labels.names[0])
    assert {f"same stem=Gender={gender}", f"same stem=NOUN ({stem}xxxxxx-)"} <= names
    names = get_term_names(model, [f"{stem}xxxxxxa"], model.labels.names[0])
    assert f"same stem=Gender={gender} (this form)" in names
    assert f"same stem=Gender={gender}" not in names


@cache
def train_on_prepositions():
    """A preposition decides the case of a noun that follows three or four adverbs."""
    return train_tagger(
        [(preposition, "ADP", "")]
        + [(adverb, "ADV", "") for adverb in adverbs]
        + [("house", "NOUN", f"Case={case}")]
        for count in (3, 4)
        for adverbs in product(["very", "quite", "so"], repeat=count)
        for preposition, case in (("with", "Dat"), ("for", "Acc"))
    )


@pytest.mark.parametrize("preposition, expected", [("with", "Case=Dat"), ("for", "Case=Acc")])
def test_a_distant_preposition_decides_case(preposition, expected):
    nlp, _ = train_on_prepositions()
    assert str(nlp(f"{preposition} so very so quite very so house")[-1].morph) == expected


@pytest.mark.parametrize(
    "distance, expected", [(MAX_CONTEXT_DISTANCE, "with"), (MAX_CONTEXT_DISTANCE + 1, "<boundary>")]
)
def test_distant_words_are_named_up_to_the_maximum_distance(distance, expected):
    model = restore_model(train_on_prepositions()[1])
    words = ["with", *["so"] * (distance - 1), "house"]
    window = WordTypes.from_words(words + [""] * distance)
    names = model.compute_score_contributions(window, 0)
    assert f"lower[previous head]={expected} & top tag=NOUN" in names


def test_score_contributions_add_up_to_lattice_scores():
    _, tagger = load_trained_pipeline("perceptron_tagger", ALL_ATTRS)
    model, padding = restore_model(tagger), [""] * MAX_CONTEXT_DISTANCE
    text = "Yesterday the very old and rather tired walkers slowly booked some really cheap rooms"
    corpus, _ = make_corpus(" ".join(f"{word}/" for word in text.split()))
    lattice, words = model.build_lattice(model.encode_corpus(corpus)), text.split()
    ambiguous = np.flatnonzero(np.diff(lattice.offsets) > 1)
    assert len(ambiguous) > 10
    for position in ambiguous:
        window = (padding + words + padding)[position - 1 :][: 2 * MAX_CONTEXT_DISTANCE + 1]
        candidate = lattice.offsets[position]
        terms = model.compute_score_contributions(
            WordTypes.from_words(window), int(lattice.states[candidate])
        )
        assert sum(terms.values()) == lattice.scores[candidate]


@pytest.mark.parametrize(
    "attrs, expected",
    [
        (("pos",), []),
        (("morph",), ["smoothing", "stems", "wide_beam"]),
        (ALL_ATTRS, ["smoothing", "stems", "wide_beam"]),
    ],
)
def test_a_model_records_the_groups_that_suit_its_labels(attrs, expected):
    _, tagger = load_trained_pipeline("perceptron_tagger", attrs)
    assert read_state(tagger)["model"]["feature_groups"] == expected


def test_nouns_with_case_get_every_group():
    groups = read_state(train_on_prepositions()[1])["model"]["feature_groups"]
    assert groups == ["distant_words", "more_candidates", "stems"]


def test_more_candidates_are_kept_only_with_their_group():
    corpus, labels = make_corpus(*(f"w{index}/tag{index:03}" for index in range(60)))
    state = Perceptron(labels=labels, order=1).fit(corpus, 0).to_state()
    state = srsly.msgpack_loads(srsly.msgpack_dumps(state))
    for groups, expected in (([], 32), (["more_candidates"], 48)):
        model = Perceptron.from_state(state | {"feature_groups": groups}, None)
        candidates = model.encode_word_types(WordTypes.from_words(["unknown"])).candidates
        assert candidates.counts.tolist() == [expected]


def test_a_model_saved_without_groups_gains_none_from_updates():
    nlp, tagger = load_trained_pipeline("perceptron_tagger", ALL_ATTRS)
    state = read_state(tagger)
    del state["model"]["feature_groups"]
    tagger.from_bytes(serialize_with_checksum(state))
    nlp.update(read_sample_examples(nlp, DEV))
    updated = read_state(tagger)["model"]
    assert updated["weights"] != state["model"]["weights"]
    assert updated["feature_groups"] == []


def test_an_unknown_group_is_refused():
    _, tagger = load_trained_pipeline("perceptron_tagger")
    state = read_state(tagger)
    state["model"]["feature_groups"] = ["parse_trees"]
    with pytest.raises(ValueError, match="feature_groups"):
        tagger.from_bytes(serialize_with_checksum(state))


def test_explanations_include_distant_words():
    nlp, tagger = train_on_prepositions()
    doc = nlp("with so very so quite house")
    scores = {tuple(labels): score for labels, score in tagger.nbest(doc, 100_000)}
    best, explanation = next(iter(scores)), tagger.explain(doc[-1])
    expected = scores[best] - scores[*best[:-1], explanation.runner_up]
    assert explanation.margin == pytest.approx(expected, abs=1e-4)
    assert dict(explanation.evidence)["lower[previous head]=with & top tag=NOUN"] > 0


def test_a_capitalized_common_word_amid_a_sentence_can_be_a_name():
    words = ["".join(letters) for letters in product("bdgklm", "aeiou", "nrst", "aeiou")]
    random.Random(0).shuffle(words)
    nouns, names = words[::2], [word.title() for word in words[1::2]]
    saw = [("we", "PRON", "Case=Nom"), ("saw", "VERB", "Tense=Past")]
    sentences = [[*saw, (noun, "NOUN", "Number=Sing")] * 2 for noun in nouns]
    sentences += [[(noun.title(), "NOUN", "Number=Sing"), saw[1]] for noun in nouns]
    sentences += [[*saw, (name, "PROPN", "Number=Sing")] for name in names]
    nlp, _ = train_tagger(random.Random(0).sample(sentences, len(sentences)))
    tags = [nlp(f"we saw {noun.title()}")[2].pos_ for noun in nouns]
    assert tags.count("PROPN") > 0.9 * len(tags)
