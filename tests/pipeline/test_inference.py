"""Probabilities, alternatives, constraints and explanations."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from spacy.tokens import Doc, DocBin

from .helpers import (
    ALL_ATTRS,
    DEV,
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    make_examples,
    read_sample_examples,
)

TEXT = "They zorp that book"


def test_marginals_are_the_sums_over_all_alternatives(factory):
    nlp, tagger = load_trained_pipeline(factory)
    doc = nlp(TEXT)
    alternatives = tagger.nbest(doc, 100_000)
    assert len({tuple(labels) for labels, _ in alternatives}) == len(alternatives) > 20
    assert alternatives[0][0] == get_pos_tags(doc)
    assert all(first[1] >= second[1] for first, second in pairwise(alternatives))
    expected = np.zeros((len(doc), len(tagger.labels)))
    for labels, score in alternatives:
        expected[range(len(doc)), [tagger.labels.index(label) for label in labels]] += np.exp(score)
    assert expected.sum(axis=1) == pytest.approx(1)
    assert tagger.marginals(doc) == pytest.approx(expected, abs=1e-4)


def test_tagging_a_document_does_not_change_its_analysis(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    for preset in ("", "NOUN"):
        doc = Doc(nlp.vocab, TEXT.split(), pos=["", preset, "", ""])
        before = tagger.marginals(doc), tagger.nbest(doc, 3)
        nlp(nlp(doc))
        assert (tagger.marginals(doc) == before[0]).all()
        assert tagger.nbest(doc, 3) == before[1]


def test_nbest_takes_a_sentence(factory):
    nlp, tagger = load_trained_pipeline(factory)
    nlp.add_pipe("sentencizer", first=True)
    sentence = list(nlp(f"It rains. {TEXT}").sents)[1]
    expected = [(labels, pytest.approx(score)) for labels, score in tagger.nbest(nlp(TEXT), 4)]
    assert tagger.nbest(sentence, 4) == expected


@pytest.mark.parametrize("n", [0, 1.5, True])
def test_nbest_rejects_an_invalid_n(factory, n):
    nlp, tagger = load_trained_pipeline(factory)
    with pytest.raises(ValueError, match="1 or more"):
        tagger.nbest(nlp(TEXT), n)


@pytest.mark.parametrize("has_boundaries", [True, False])
def test_a_span_keeps_its_context(factory, has_boundaries):
    nlp, tagger = load_trained_pipeline(factory)
    if has_boundaries:
        nlp.add_pipe("sentencizer", first=True)
    doc = nlp("It rains. " * 9 + "They book the room and " * 12 + "leave. " + "We go. " * 9)
    expected = tagger.marginals(doc)
    for start in range(0, len(doc), 7):
        assert tagger.marginals(doc[start : start + 3]) == pytest.approx(
            expected[start : start + 3], abs=1e-5
        )
        for (label,), score in tagger.nbest(doc[start : start + 1], 2):
            assert np.exp(score) == pytest.approx(
                expected[start, tagger.labels.index(label)], abs=1e-4
            )


def test_analyzing_a_sentence_reads_only_its_surroundings(factory):
    nlp, tagger = load_trained_pipeline(factory)
    doc = nlp("They book the room. " * 2000)
    assert len(tagger._get_annotator().read_context(doc[5000:5005], False).tokens) < 30


def test_nbest_returns_n_paths_where_the_beam_misses_the_best(factory, monkeypatch):
    nlp, tagger = load_trained_pipeline(factory)
    monkeypatch.setattr(type(tagger._get_annotator().model), "beam_threshold", 0.0)
    doc = nlp(" ".join(example.text for example in read_sample_examples(nlp, DEV)))
    paths = tagger.nbest(doc, 4)
    assert len(paths) == 4 and paths[0][0] == get_pos_tags(doc)
    assert paths[1][1] > paths[0][1]


def test_tagging_again_keeps_the_confidence(factory):
    nlp, _ = load_trained_pipeline(factory, confidence=True)
    doc = nlp(Doc(nlp.vocab, TEXT.split(), pos=["PRON", "", "", ""]))
    expected = [token._.tag_confidence for token in doc]
    assert expected[0] == 1 and max(expected[1:]) < 1
    assert [token._.tag_confidence for token in nlp(doc)] == expected


def test_nbest_agrees_with_a_doc_whose_every_token_is_preset(factory):
    nlp, tagger = load_trained_pipeline(factory)
    tags = ["NOUN", "ADV", "VERB", "PRON"]
    doc = Doc(nlp.vocab, TEXT.split(), pos=tags)
    assert tagger.nbest(doc, 3) == tagger.nbest(nlp(doc), 3) == [(tags, pytest.approx(0, abs=1e-4))]


def test_explain_compares_with_a_given_label(factory):
    nlp, tagger = load_trained_pipeline(factory)
    doc = nlp("They zorp")
    scores = {tuple(labels): score for labels, score in tagger.nbest(doc, 1000)}
    explanation = tagger.explain(doc[1], label="ADJ")
    assert (explanation.label, explanation.runner_up) == (doc[1].pos_, "ADJ")
    expected = scores["PRON", doc[1].pos_] - scores["PRON", "ADJ"]
    assert explanation.margin == pytest.approx(expected, abs=1e-4)
    assert tagger.explain(doc[0], label="PUNCT").runner_up == "PUNCT"  # Not a candidate.
    for label, message in [("NOPE", "one of `labels`"), ("PRON", "must differ")]:
        with pytest.raises(ValueError, match=message):
            tagger.explain(doc[0], label=label)


def test_explanations_name_the_features_of_the_window():
    nlp, tagger = load_trained_pipeline("perceptron_tagger")
    names = dict(tagger.explain(nlp("They book the room")[1]).evidence).keys()
    assert {"lexical model", "top tag[-1]=PRON", "lower[+1]=the", "transition to DET"} <= names


def test_lexicon_entries_added_before_training_are_kept_and_checked(factory):
    nlp, tagger = create_pipeline(factory)
    tagger.add_lexicon({"zorp": ["NOPE"]})
    with pytest.raises(ValueError, match="'NOPE'"):
        nlp.initialize(lambda: read_sample_examples(nlp))
    tagger.add_lexicon({"zorp": ["INTJ"]})
    nlp.initialize(lambda: read_sample_examples(nlp))
    assert nlp("The zorp")[1].pos_ == "INTJ"


@pytest.mark.parametrize("order, seed", list(product([1, 2], range(8))))
def test_a_random_textbook_hmm_equals_brute_force(order, seed):
    random = np.random.default_rng(seed)
    tags = ["ADJ", "NOUN", "VERB"]
    corpus = [
        [(str(random.choice([*"abcd"])), str(tag)) for tag in random.choice(tags, 4)]
        for _ in range(8)
    ]
    nlp, tagger = create_pipeline("hmm_tagger", order=order, smoothing="add-one")
    texts = [" ".join(map("/".join, sentence)) for sentence in corpus]
    nlp.initialize(lambda: make_examples(nlp, *texts))

    def list_ngrams(sequence):
        padded = ["start"] * order + [*sequence, "stop"]
        return [tuple(padded[i : i + order + 1]) for i in range(len(sequence) + 1)]

    seen = Counter(
        gram for sentence in corpus for gram in list_ngrams([tag for _, tag in sentence])
    )
    histories = Counter(gram[:-1] for gram in seen.elements())
    emitted = Counter(pair for sentence in corpus for pair in sentence)
    totals = Counter(tag for _, tag in emitted.elements())
    words = [*map(str, random.choice([*"abcd"], 3)), "unknown"]
    n_words = len({word for word, _ in emitted}) + 1
    joint = {
        path: np.prod([(seen[gram] + 1) / (histories[gram[:-1]] + 4) for gram in list_ngrams(path)])
        * np.prod(
            [(emitted[w, t] + 1) / (totals[t] + n_words) for w, t in zip(words, path, strict=True)]
        )
        for path in product(tags, repeat=4)
    }
    doc = nlp(Doc(nlp.vocab, words))
    assert tagger.log_likelihood(doc) == pytest.approx(np.log(sum(joint.values())), abs=1e-4)
    assert joint[tuple(get_pos_tags(doc))] == pytest.approx(max(joint.values()))
    for tag in tags:
        constrained = nlp(Doc(nlp.vocab, words, pos=["", tag, "", ""]))
        best = max(probability for path, probability in joint.items() if path[1] == tag)
        assert joint[tuple(get_pos_tags(constrained))] == pytest.approx(best)


def test_likelihood_prefers_english_and_ignores_the_user_lexicon():
    nlp, tagger = load_trained_pipeline("hmm_tagger")
    fluent = tagger.log_likelihood(nlp("She read the book ."))
    assert tagger.log_likelihood(nlp(". the read book She")) < fluent < 0
    tagger.add_lexicon({"book": ["ADV"]})
    assert tagger.log_likelihood(nlp("She read the book .")) == fluent


def test_a_rule_makes_its_neighbors_adapt(factory):
    nlp, _ = load_trained_pipeline(factory)
    ruler = nlp.add_pipe("attribute_ruler", first=True)
    for given, expected in [("AUX", "VERB"), ("DET", "NOUN")]:
        ruler.clear()
        ruler.add([[{"ORTH": "zorp"}]], {"POS": given})
        assert get_pos_tags(nlp("They zorp book"))[1:] == [given, expected]


def test_a_preset_pos_narrows_the_joint_label(factory):
    nlp, _ = load_trained_pipeline(factory, ALL_ATTRS)
    doc = nlp(Doc(nlp.vocab, ["the", "book", "fell"], pos=["", "VERB", ""]))
    assert doc[1].tag_.startswith("VB")


def test_a_preset_that_the_model_never_saw_is_kept_and_harmless(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    doc = nlp(Doc(nlp.vocab, TEXT.split(), tags=["", "", "ODD", ""]))
    assert doc[2].tag_ == "ODD"
    assert get_pos_tags(doc) == get_pos_tags(nlp(TEXT))
    assert " ODD" in tagger.nbest(doc, 1)[0][0][2]


def test_a_user_lexicon_limits_words_and_is_saved(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    assert get_pos_tags(nlp("the zorp")) == ["DET", "NOUN"]
    tagger.add_lexicon({"zorp": ["ADV"], "the": ["UH"]})
    loaded, loaded_tagger = create_pipeline(factory, attrs=list(ALL_ATTRS))
    loaded_tagger.from_bytes(tagger.to_bytes())
    for pipeline in (nlp, loaded):
        assert get_pos_tags(pipeline("the zorp")) == ["INTJ", "ADV"]
    assert get_pos_tags(nlp(Doc(nlp.vocab, ["zorp"], pos=["NOUN"]))) == ["NOUN"]
    for entries, message in [
        ({"a": ["NOPE"]}, "'NOPE'"),
        ({"a": []}, "list of tags"),
        ([], "maps"),
    ]:
        with pytest.raises(ValueError, match=message):
            tagger.add_lexicon(entries)


def test_initialize_reads_a_lexicon_file(factory, tmp_path):
    nlp, _ = create_pipeline(factory)
    path = tmp_path / "lexicon.tsv"
    nlp.config["initialize"]["components"][factory] = {"lexicon": str(path)}
    path.write_bytes("\ufeffzorp\tADV\r\n\r\nthe\tINTJ\tSCONJ".encode())
    nlp.initialize(lambda: read_sample_examples(nlp))
    assert get_pos_tags(nlp("the zorp")) in (["INTJ", "ADV"], ["SCONJ", "ADV"])
    path.write_text("zorp\tADV\nblick NOUN\n")
    with pytest.raises(ValueError, match=r"lexicon.tsv:2: .*tab"):
        nlp.initialize(lambda: read_sample_examples(nlp))


def test_confidence_is_the_marginal_and_survives_docbin_and_joining(factory):
    nlp, tagger = load_trained_pipeline(factory, confidence=True)
    docs = list(nlp.pipe([TEXT, "", TEXT]))
    predicted = [tagger.labels.index(pos) for pos in get_pos_tags(docs[0])]
    expected = tagger.marginals(docs[0])[range(4), predicted].tolist()
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    joined = Doc.from_docs(list(DocBin().from_bytes(stored).get_docs(nlp.vocab)))
    assert [token._.tag_confidence for token in joined] == pytest.approx(expected * 2)
    assert not load_trained_pipeline(factory)[0](TEXT).user_data


@pytest.mark.parametrize("attrs", [("pos",), ALL_ATTRS])
def test_explanations_add_up_to_the_difference_between_sequences(factory, attrs):
    nlp, tagger = load_trained_pipeline(factory, attrs)
    doc = nlp("Zorping  that book-shelf")
    alternatives = tagger.nbest(doc, 20_000)
    (best, top), scores = alternatives[0], {tuple(labels): s for labels, s in alternatives}
    for token in (doc[0], doc[2], doc[3]):
        explanation = tagger.explain(token)
        assert explanation.label == best[token.i]
        other = (*best[: token.i], explanation.runner_up, *best[token.i + 1 :])
        assert explanation.margin == pytest.approx(top - scores[other], abs=1e-4)
        assert sum(weight for _, weight in explanation.evidence) == pytest.approx(
            explanation.margin
        )
        assert f"rather than {explanation.runner_up}" in str(explanation)


def test_every_word_has_a_runner_up_unless_it_is_limited(factory):
    nlp, tagger = load_trained_pipeline(factory)
    for example in read_sample_examples(nlp, DEV)[:5]:
        assert all(tagger.explain(token).runner_up for token in nlp(example.predicted))
    tagger.add_lexicon({"book": ["NOUN"]})
    assert "only label" in str(tagger.explain(nlp("a book")[1]))


def test_the_runner_up_is_of_another_part_of_speech(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    tokens = [*nlp(example.predicted) for example in read_sample_examples(nlp, DEV)[:3]]
    explanations = [x for x in map(tagger.explain, tokens) if x.runner_up]
    assert len(explanations) > 0.9 * len(tokens)
    assert all(x.label.split()[0] != x.runner_up.split()[0] for x in explanations)
