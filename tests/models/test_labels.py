import pytest

from spacy_hmm_perceptron.models.data.labels import LabelSet


@pytest.mark.parametrize(
    "attrs, label, expected",
    [
        (["pos"], ("NOUN",), ["coarse:NOUN"]),
        (["tag"], ("NN-S3",), ["coarse:NN", "tag[1]:N", "tag[3]:S", "tag[4]:3", "label:NN-S3"]),
        (
            ["pos", "tag", "morph"],
            ("NOUN", "NNS", "A=b|C=d"),
            ["coarse:NOUN", "tag:NNS", "morph:A=b", "morph:C=d", "label:NOUN\tNNS\tA=b|C=d"],
        ),
    ],
)
def test_factors(attrs, label, expected):
    assert LabelSet(attrs, [label]).factors == [expected]


def test_a_partial_label_is_added_only_if_no_complete_one_agrees():
    observed = [("NOUN", ""), ("PUNCT", ""), ("NOUN", "NN"), ("", "")]
    labels = LabelSet(["pos", "tag"]).with_observed_values(observed)
    assert labels.values == (("NOUN", "NN"), ("PUNCT", ""))
