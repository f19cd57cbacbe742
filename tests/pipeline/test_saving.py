import copy
import gc
import hashlib
import os
import pickle

import numpy as np
import pytest
import srsly

from .helpers import ALL_ATTRS, FACTORIES, create_pipeline, get_pos_tags, load_trained_pipeline

TEXT = "They zorp that book."


def serialize_with_checksum(state):
    data = srsly.msgpack_dumps(state)
    return srsly.msgpack_dumps(
        {"format": state["format"], "sha256": hashlib.sha256(data).digest(), "data": data}
    )


def test_bytes_and_pickles_keep_the_model(factory):
    nlp, tagger = load_trained_pipeline(factory, ALL_ATTRS)
    for other in (pickle.loads(pickle.dumps(nlp)), copy.deepcopy(nlp)):
        assert other.get_pipe(factory).to_bytes() == tagger.to_bytes()
        assert other(TEXT).to_json() == nlp(TEXT).to_json()


def test_an_untrained_component_saves_and_loads(factory):
    _, tagger = create_pipeline(factory)
    assert tagger.from_bytes(tagger.to_bytes()).labels == ()


def test_truncated_and_flipped_models_are_refused(factory):
    nlp, tagger = load_trained_pipeline(factory)
    saved, expected = tagger.to_bytes(), get_pos_tags(nlp(TEXT))
    # All of the envelope, and a sample of the data inside its checksum.
    offsets = [*range(70), *np.random.default_rng(0).integers(len(saved), size=30), len(saved) - 1]
    for offset in offsets:
        flips = (bytes([saved[offset] ^ 1 << bit]) for bit in range(8))
        for corrupt in (saved[:offset], *(saved[:offset] + b + saved[offset + 1 :] for b in flips)):
            with pytest.raises(ValueError, match="Cannot load"):
                tagger.from_bytes(corrupt)
    assert gc.isenabled()
    assert get_pos_tags(nlp(TEXT)) == expected


def test_a_newer_format_and_the_other_tagger_are_named(factory):
    _, tagger = load_trained_pipeline(factory)
    envelope = srsly.msgpack_loads(tagger.to_bytes())
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        tagger.from_bytes(srsly.msgpack_dumps(envelope | {"format": 99}))
    (other,) = set(FACTORIES) - {factory}
    with pytest.raises(ValueError, match=f"saved by '{other}'"):
        tagger.from_bytes(load_trained_pipeline(other)[1].to_bytes())


def test_wrong_fields_under_a_right_checksum_are_refused_or_safe(factory):
    nlp, tagger = load_trained_pipeline(factory)
    state = srsly.msgpack_loads(srsly.msgpack_loads(tagger.to_bytes())["data"])
    refused = set()
    for key, value in state["model"].items():
        wrong = [None, -1, 1e300, "x", [], [[]], [["x"]], b"\xff" * 8]
        if isinstance(value, bytes | list):
            wrong += [value[:-8], value * 2, value[::-1]]
        for replacement in wrong:
            try:
                tagger.from_bytes(
                    serialize_with_checksum(state | {"model": state["model"] | {key: replacement}})
                )
            except ValueError as error:
                assert "Cannot load" in str(error)
                refused.add(key)
            else:
                assert all(get_pos_tags(nlp(TEXT)))
    assert refused == set(state["model"])


def test_an_interrupted_save_leaves_the_earlier_file(factory, tmp_path, monkeypatch):
    _, tagger = load_trained_pipeline(factory)
    tagger.to_disk(tmp_path)
    before = tagger.to_bytes()
    tagger.add_lexicon({"zorp": ["ADV"]})

    def write_half(path, data):
        with open(path, "wb") as file:
            file.write(data[: len(data) // 2])
        raise KeyboardInterrupt

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        tagger.to_disk(tmp_path)
    assert os.listdir(tmp_path) == ["model.msgpack"]
    assert tagger.from_disk(tmp_path).to_bytes() == before


def test_a_missing_file_is_named(factory, tmp_path):
    with pytest.raises(ValueError, match=r"model\.msgpack is missing"):
        create_pipeline(factory)[1].from_disk(tmp_path)


def test_the_saved_words_do_not_spell_the_training_text(factory):
    state = srsly.msgpack_loads(
        srsly.msgpack_loads(load_trained_pipeline(factory)[1].to_bytes())["data"]
    )
    assert state["model"]["words"] == sorted(state["model"]["words"])
