"""Models saved in each released format, trained on part of the sample, must keep their meaning."""

import gzip

import numpy as np
import pytest
import srsly

from spacy_hmm_perceptron.serialization import FORMAT_VERSION

from .helpers import create_pipeline
from .released_models import (
    FIRST_VERSIONS,
    MODELS,
    RELEASED,
    annotate_raw_text,
    compute_outputs,
    create_whole_pipeline,
)


@pytest.mark.parametrize("version", [1])
def test_a_released_model_gives_what_it_gave_when_saved(factory, version):
    nlp, tagger = create_pipeline(factory, confidence=True)
    tagger.from_bytes(gzip.decompress((RELEASED / f"{factory}-{version}.msgpack.gz").read_bytes()))
    outputs = srsly.read_json(RELEASED / "outputs.json")
    labels, confidence = zip(*outputs[f"{factory}-{version}"], strict=True)
    doc = nlp(outputs["text"])
    assert tagger.nbest(doc, 1)[0][0] == list(labels)
    assert [token._.tag_confidence for token in doc] == pytest.approx(confidence, abs=0.005)


@pytest.mark.parametrize(
    ("name", "version"),
    [
        *((name, x) for x in range(FIRST_VERSIONS.get(name, 1), FORMAT_VERSION + 1))
        for name in MODELS
    ],
)
def test_released_model_keeps_predictions_and_marginals(name, version):
    factory, config, _ = MODELS[name]
    nlp, tagger = create_pipeline(factory, **config)
    tagger.from_bytes(gzip.decompress((RELEASED / f"{name}-{version}.msgpack.gz").read_bytes()))
    expected = np.load(RELEASED / f"{name}-{version}.npz")
    labels, marginals = compute_outputs(nlp, tagger, version)
    assert len(labels) > 2000
    np.testing.assert_array_equal(labels, expected["labels"])
    np.testing.assert_allclose(marginals, expected["marginals"], atol=1e-3)


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_released_tokenizer_and_lemmatizer_keep_their_output(version):
    nlp, parts = create_whole_pipeline()
    for name, part in parts.items():
        path = RELEASED / f"pipeline-{name}-{version}.msgpack.gz"
        part.from_bytes(gzip.decompress(path.read_bytes()))
    assert annotate_raw_text(nlp) == srsly.read_json(RELEASED / f"pipeline-{version}.json")
