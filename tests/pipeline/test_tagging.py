from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.matcher import Matcher
from spacy.tokens import Doc

from spacy_hmm_perceptron.kernels.string_table import StringTable
from spacy_hmm_perceptron.models.tagging import word_type_cache

from .helpers import (
    ALL_ATTRS,
    DEV,
    FACTORIES,
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    read_sample_examples,
)


def read_dev_words(nlp):
    return [
        [token.text for token in example.reference] for example in read_sample_examples(nlp, DEV)
    ]


def test_unseen_sentences_are_mostly_right(factory):
    nlp, _ = load_trained_pipeline(factory, ALL_ATTRS)
    scores = nlp.evaluate(read_sample_examples(nlp, DEV))
    assert min(scores["pos_acc"], scores["tag_acc"], scores["morph_acc"]) > 0.78
    assert scores["morph_per_feat"]["Number"]["f"] > 0.7


def test_a_sentence_gets_the_same_tags_alone_in_a_batch_and_in_a_document(factory):
    nlp, tagger = load_trained_pipeline(factory)
    sentences = read_dev_words(nlp) * 2
    alone = [get_pos_tags(nlp(Doc(nlp.vocab, words))) for words in sentences]
    for batch_size in (1, 7, 1000):
        docs = nlp.pipe((Doc(nlp.vocab, words) for words in sentences), batch_size=batch_size)
        assert list(map(get_pos_tags, docs)) == alone
    starts = [i == 0 for words in sentences for i in range(len(words))]
    whole = Doc(nlp.vocab, [word for words in sentences for word in words], sent_starts=starts)
    tagger.set_annotations([whole], tagger.predict([whole]))
    assert [get_pos_tags(sentence) for sentence in whole.sents] == alone


def test_full_stops_divide_text_that_has_no_boundaries(factory):
    nlp, _ = load_trained_pipeline(factory)
    assert get_pos_tags(nlp("Book a table. " * 3)) == get_pos_tags(nlp("Book a table.")) * 3


@pytest.mark.parametrize(
    "text, sent_starts, expected_count",
    [
        ("We saw approx . ten", None, 1),
        ("Lee et al . met", None, 1),
        ("it rains . we go", None, 2),
        ("It rains . We go", None, 2),
        ("It rains . We go", [True, False, False, False, False], 1),
        ("It rains and we go", [True, False, True, False, False], 2),
    ],
)
def test_set_boundaries_win_over_the_punctuation_rule(factory, text, sent_starts, expected_count):
    nlp, tagger = load_trained_pipeline(factory)
    doc = Doc(nlp.vocab, text.split(), sent_starts=sent_starts)
    type_ids = tagger._get_annotator().read_context(doc, False).encoded.sequence.type_ids
    assert (type_ids == 0).sum() - 1 == expected_count


@pytest.mark.parametrize("lang, expected", [("ja", "DET"), ("ko", "DET"), ("en", "X")])
def test_tags_from_a_languages_tokenizer_are_replaced_by_default(factory, lang, expected):
    tokenizer = {"@tokenizers": "spacy_hmm_perceptron.DeferredTokenizer.v1"}
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
    nlp.add_pipe(factory).from_bytes(load_trained_pipeline(factory)[1].to_bytes())
    assert nlp(Doc(nlp.vocab, ["The", "train"], pos=["X", "X"]))[0].pos_ == expected


def test_columns_get_the_tags_of_docs(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS, confidence=True)
    words, strings = ["They", "zorp", "that", "book"], StringTable()
    doc = nlp(Doc(nlp.vocab, words, pos=["", "", "SCONJ", ""]))
    columns = {
        "orth": strings.add_all(words),
        "sent_start": np.array([1, 0, 0, 0], np.uint64),
        "pos": strings.add_all(["", "", "SCONJ", ""]),
    }
    tagger.annotate_columns(columns, strings, confidence=True)
    assert [strings[key] for key in columns["tag"].tolist()] == [token.tag_ for token in doc]
    assert columns["confidence"].tolist() == [token._.tag_confidence for token in doc]


def test_whitespace_is_space_and_leaves_its_neighbors_alone(factory):
    nlp, _ = load_trained_pipeline(factory, ALL_ATTRS)
    for words in read_dev_words(nlp):
        spaced = nlp(Doc(nlp.vocab, ["\n", *(part for word in words for part in (word, " \xa0"))]))
        assert {(token.pos_, token.tag_) for token in list(spaced)[::2]} == {("SPACE", "_SP")}
        assert get_pos_tags(spaced)[1::2] == get_pos_tags(nlp(Doc(nlp.vocab, words)))


def test_empty_and_unusual_documents_are_tagged(factory):
    nlp, tagger = load_trained_pipeline(factory)
    words = [[], [" "], ["x" * 200_000], ["👩‍👩‍👧", "İ", "\0", "\U0010ffff", "NOUN", "-"], []]
    docs = list(nlp.pipe(Doc(nlp.vocab, some) for some in words))
    assert all(token.pos_ for doc in docs for token in doc)
    for doc in docs:
        assert tagger.marginals(doc).shape == (len(doc), len(tagger.labels))
        assert tagger.nbest(doc, 2)[0][0] == get_pos_tags(doc) == get_pos_tags(nlp(doc))


@pytest.mark.parametrize("factory", FACTORIES)
def test_any_text_is_tagged_and_explained(factory):
    nlp, tagger = load_trained_pipeline(factory)

    @given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=1, max_size=5))
    def check(words):
        doc = nlp(Doc(nlp.vocab, words))
        assert [token.pos_ == "SPACE" for token in doc] == [word.isspace() for word in words]
        assert tagger.explain(doc[-1]).label == doc[-1].pos_

    check()


def test_a_very_long_document_without_boundaries(factory):
    nlp, _ = load_trained_pipeline(factory)
    tags = get_pos_tags(nlp(Doc(nlp.vocab, ["the", "dog", "and"] * 100_000)))
    assert tags[3:-3] == ["DET", "NOUN", "CCONJ"] * 99_998


def test_overwrite_decides_whether_presets_stay_and_other_attributes_are_untouched(factory):
    for overwrite, expected in [(False, "X"), (True, "DET")]:
        nlp, _ = load_trained_pipeline(factory, overwrite=overwrite)
        doc = Doc(nlp.vocab, ["The", "train"], pos=["X", ""], tags=["A", "B"], lemmas=["c", "d"])
        assert get_pos_tags(nlp(doc)) == [expected, "NOUN"]
        assert [(token.tag_, token.lemma_) for token in doc] == [("A", "c"), ("B", "d")]


def test_threads_agree_while_a_tiny_cache_overflows(factory, monkeypatch):
    nlp, _ = load_trained_pipeline(factory)
    texts = [f"The zorb{i} can blick{i % 50}ing a book." for i in range(400)]
    expected = [get_pos_tags(doc) for doc in nlp.pipe(texts)]
    monkeypatch.setattr(word_type_cache, "_MAX_TYPES", 24)
    nlp, tagger = load_trained_pipeline(factory)
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(map(get_pos_tags, pool.map(tagger, [nlp.make_doc(t) for t in texts]))) == expected
        )
    assert tagger._get_annotator().predictor._cache.capacity == 24
    assert list(map(get_pos_tags, nlp.pipe(texts))) == expected


def test_labels_outlast_a_memory_zone(factory):
    nlp, _ = load_trained_pipeline(factory, ALL_ATTRS)
    results = []
    for _ in range(2):
        with nlp.memory_zone():
            results.append([(t.tag_, str(t.morph)) for t in nlp("NN and DT blorped the dogs")])
    assert results[0] == results[1]
    assert results[0][-1] == ("NNS", "Number=Plur")


def test_documents_from_other_vocabularies_share_a_batch(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    docs = [spacy.blank("en")(f"The {word} left") for word in ("zorbs", "quuxes")]
    assert [doc[0].tag_ for doc in tagger.pipe([*docs, nlp.make_doc("The end")])] == ["DT"] * 3


def test_joint_values_are_consistent_and_serve_other_components(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    lookups = spacy.lookups.Lookups()
    lookups.add_table("lemma_rules", {"noun": [["s", ""]]})
    nlp.add_pipe("lemmatizer", config={"mode": "rule"}).lookups = lookups
    doc = nlp("She read the books.")
    assert {(t.pos_, t.tag_, str(t.morph) or "_") for t in doc} <= set(tagger.label_values)
    assert doc[3].lemma_ == "book"
    matcher = Matcher(nlp.vocab)
    plural = {"TAG": "NNS", "MORPH": {"IS_SUPERSET": ["Number=Plur"]}}
    matcher.add("phrase", [[{"POS": "DET"}, plural]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["the books"]
    with pytest.warns(UserWarning, match="W005"):
        assert ">NOUN<" in displacy.render(doc, style="dep")


def test_an_untrained_component_says_so_and_respects_the_error_handler(factory):
    nlp, _ = create_pipeline(factory)
    nlp.initialize()
    with pytest.raises(ValueError, match=r"not trained.*initialize"):
        nlp("Hello")
    failures = []
    nlp.set_error_handler(lambda name, pipe, docs, error: failures.append(name))
    assert list(nlp.pipe(["Hello"])) == []
    assert failures == [factory]


@pytest.mark.parametrize(
    "config, message",
    [
        ({"order": 3}, "order must be"),
        ({"order": -1}, "order must be"),
        ({"order": "1"}, "order"),
        ({"attrs": []}, "attrs must list"),
        ({"attrs": ["lemma"]}, "attrs must list"),
        ({"attrs": ["pos", "pos"]}, "attrs must list"),
        ({"smoothing": "none"}, "smoothing"),
    ],
)
def test_bad_settings(factory, config, message):
    with pytest.raises(ValueError, match=message):
        create_pipeline(factory, **config)
