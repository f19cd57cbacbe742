"""Scores from raw text, against `udeval`."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from spacy_hmm_perceptron.corpus.data.sentence import MultiwordToken, Sentence
from spacy_hmm_perceptron.evaluation.segmentation import (
    build_paragraph_texts,
    compute_raw_text_scores,
)

VALUES = {
    "lemma": ["a", "b", ""],
    "pos": ["NOUN", "VERB"],
    "tag": ["N", "V"],
    "morph": ["_", "Typo=Yes", "Case=Nom"],
}


def draw_sentences(data, text):
    """A random division of `text` into sentences, tokens and words."""
    sentences = []
    while text:
        words, multiwords = [], []
        while text and (not words or data.draw(st.integers(0, 3))):
            length = data.draw(st.integers(1, 3))
            token, text = text[:length], text[length:]
            parts = data.draw(st.lists(st.sampled_from(["a", "b", "A", "ab"]), max_size=3))
            if len(parts) > 1:
                multiwords.append(MultiwordToken(len(words), len(words) + len(parts), token))
            words += parts if len(parts) > 1 else [token]
        columns = {
            attr: [data.draw(st.sampled_from(values)) for _ in words]
            for attr, values in VALUES.items()
        }
        sentences.append(Sentence(words, columns=columns, multiwords=multiwords))
    return sentences


def load_with_udeval(sentences):
    lines = []
    for sentence in sentences:
        for index, word in enumerate(sentence.words):
            for start, end, form in sentence.multiwords:
                if start == index:
                    lines.append(f"{start + 1}-{end}\t{form}" + "\t_" * 8)
            values = [sentence.columns[attr][index] or "_" for attr in VALUES]
            lines.append("\t".join([str(index + 1), word, *values, str(index), "dep", "_", "_"]))
        lines.append("")
    return udeval.load_conllu(io.StringIO("\n".join(lines) + "\n"), "memory", {})


@given(st.text("ab", min_size=1, max_size=20), st.data())
def test_scores_equal_udeval_for_any_two_segmentations(text, data):
    gold, predicted = draw_sentences(data, text), draw_sentences(data, text)
    expected = udeval.evaluate(load_with_udeval(gold), load_with_udeval(predicted))
    scores = compute_raw_text_scores(gold, predicted, list(VALUES))
    assert scores == pytest.approx({name: expected[name].f1 for name in scores}, abs=1e-12)
    assert {"Tokens", "Sentences", "Words"} <= set(scores)


def test_words_without_a_gold_tag_are_not_scored():
    gold = [Sentence(["a", "b"], columns={"pos": ["DET", ""]})]
    predicted = [Sentence(["a", "b"], columns={"pos": ["DET", "NOUN"]})]
    assert compute_raw_text_scores(gold, predicted, ["pos"])["UPOS"] == 1


def test_paragraph_texts_follow_spacing_and_paragraph_starts():
    sentences = [
        Sentence(["Go", "!"], ["", " "]),
        Sentence(["Now"], [" "]),
        Sentence(["好"], [""], starts_paragraph=True),
        Sentence(["吗"], [""]),
    ]
    assert build_paragraph_texts(sentences) == ["Go! Now", "好吗"]
