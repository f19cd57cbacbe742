import numpy as np
import pytest
import spacy
from spacy.attrs import POS
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from spacy_hmm_perceptron.models.tagging import trainer

from .helpers import (
    DEV,
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    make_examples,
    read_sample_examples,
)

TOY = ("I/PRON like/VERB green/ADJ eggs/NOUN", "Eat/VERB blue/ADJ ham/NOUN")


@pytest.mark.parametrize(
    "factory, config",
    [
        ("perceptron_tagger", {"order": 0}),
        ("perceptron_tagger", {"order": 1}),
        ("hmm_tagger", {"order": 1}),
        ("hmm_tagger", {"order": 2}),
        ("hmm_tagger", {"order": 1, "smoothing": "add-one"}),
        ("hmm_tagger", {"order": 2, "smoothing": "add-one"}),
    ],
)
def test_updates_alone_fit_a_toy_corpus(factory, config, tmp_path):
    nlp, tagger = create_pipeline(factory, **config)
    nlp.initialize()
    losses = [nlp.update(make_examples(nlp, *TOY))[factory] for _ in range(3)]
    assert losses == [7, 0, 0]
    assert tagger.labels == ("ADJ", "NOUN", "PRON", "VERB")
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert get_pos_tags(pipeline("I like blue eggs")) == ["PRON", "VERB", "ADJ", "NOUN"]


def test_a_one_shot_generator_is_rejected_by_the_component_that_finds_it_empty(factory):
    nlp, _ = create_pipeline(factory)
    nlp.add_pipe(factory, "second")
    examples = iter(make_examples(nlp, *TOY))
    with pytest.raises(ValueError, match="new generator each time"):
        nlp.initialize(lambda: examples)


def test_a_one_shot_generator_trains_one_component(factory):
    nlp, _ = create_pipeline(factory)
    examples = iter(make_examples(nlp, *TOY))
    nlp.initialize(lambda: examples)
    assert nlp("I like eggs")[2].pos_ == "NOUN"


def test_a_bare_initialize_keeps_a_trained_model(factory):
    nlp, tagger = load_trained_pipeline(factory)
    expected = tagger.to_bytes()
    nlp.initialize()
    assert tagger.to_bytes() == expected


def test_more_epochs_change_nothing_even_after_loading(factory):
    nlp, tagger = load_trained_pipeline(factory)
    before = tagger.to_bytes()
    for batch in minibatch(read_sample_examples(nlp)[::-1] * 2, 50):
        nlp.update(batch)
    assert tagger.update([]) == {factory: 0}
    assert tagger.to_bytes() == before


def test_a_stream_of_distinct_sentences_gives_the_model_of_the_whole_corpus(factory):
    nlp, tagger = create_pipeline(factory)
    examples = read_sample_examples(nlp)
    nlp.initialize(lambda: examples[:20])
    for batch in minibatch(examples, 60):
        nlp.update(batch)
        nlp("Tagging in between leaves training as it was.")
    assert tagger.to_bytes() == load_trained_pipeline(factory)[1].to_bytes()


def test_a_stream_longer_than_the_buffer_loses_no_words(factory, monkeypatch):
    monkeypatch.setattr(trainer, "_MAX_BUFFERED_TOKENS", 600)
    nlp, tagger = create_pipeline(factory)
    for batch in minibatch(read_sample_examples(nlp), 40):
        nlp.update(batch)
    words = [token.text for example in read_sample_examples(nlp) for token in example.reference]
    assert (
        tagger.training_tag_counts(words)
        == load_trained_pipeline(factory)[1].training_tag_counts(words)
    ).all()
    assert nlp.evaluate(read_sample_examples(nlp, DEV))["pos_acc"] > 0.8


def test_a_loaded_model_learns_new_words_and_labels(factory):
    nlp, tagger = load_trained_pipeline(factory, ("tag",))
    labels, before = tagger.labels, nlp.evaluate(read_sample_examples(nlp, DEV))["tag_acc"]
    new = [f"{who}/PRP saw/VBD the/DT zorb/ALIEN ./." for who in ("I", "We", "She", "They")]
    nlp.update(make_examples(nlp, *new, attr="tags"))
    assert tagger.labels == (*labels, "ALIEN")
    assert nlp("He found the zorb.")[3].tag_ == "ALIEN"
    assert nlp.evaluate(read_sample_examples(nlp, DEV))["tag_acc"] > before - 0.03


def test_a_missing_tag_is_not_a_label(factory):
    nlp, tagger = create_pipeline(factory)
    examples = make_examples(nlp, "I/ like/VERB eggs/NOUN", "I/PRON like/ ham/", "no/ tags/")
    nlp.initialize(lambda: examples)
    assert tagger.labels == ("NOUN", "PRON", "VERB")
    assert get_pos_tags(nlp("I like eggs")) == ["PRON", "VERB", "NOUN"]


def test_tokens_with_some_attributes_teach_those(factory):
    nlp, tagger = create_pipeline(factory, attrs=["pos", "tag"])
    docs = [
        Doc(nlp.vocab, ["dogs", "bark", "!"], pos=["NOUN", "VERB", "PUNCT"], tags=["N", "V", ""]),
        Doc(nlp.vocab, ["sleep", "cats"], pos=["VERB", "NOUN"]),
    ]
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    assert set(tagger.label_values) == {("NOUN", "N"), ("VERB", "V"), ("PUNCT", "")}
    assert [token.tag_ for token in nlp("sleep cats !")] == ["V", "N", ""]


@pytest.mark.parametrize(
    "word_count, is_update, expected", [(100, False, 1), (600, False, 0), (600, True, 1)]
)
def test_very_few_partly_annotated_words_are_imputed_only_in_updates(
    word_count, is_update, expected
):
    nlp, tagger = create_pipeline("hmm_tagger", attrs=["pos", "tag"])
    words = [f"word{index}" for index in range(word_count)]
    complete = Doc(nlp.vocab, words, pos=["NOUN"] * word_count, tags=["N"] * word_count)
    partial = Doc(nlp.vocab, ["cats"], pos=["NOUN"])
    examples = [Example(doc, doc) for doc in (complete, partial)]
    nlp.initialize(lambda: examples[: 1 if is_update else 2])
    if is_update:
        nlp.update(examples[1:])
    assert tagger.training_tag_counts(["cats"]).tolist() == [expected]


def test_empty_and_unannotated_features_differ(factory):
    nlp, tagger = create_pipeline(factory, attrs=["morph"])
    doc = Doc(nlp.vocab, ["dogs", "and", "so"])
    doc[0].set_morph("Number=Plur")
    doc[1].set_morph("")
    nlp.initialize(lambda: [Example(doc, doc)])
    assert tagger.training_tag_counts(["dogs", "and", "so"]).tolist() == [1, 1, 0]
    token = nlp("dogs and")[1]
    assert token.has_morph() and str(token.morph) == ""


def test_tokenization_that_differs_from_gold(factory):
    nlp, tagger = create_pipeline(factory)
    gold = Doc(
        nlp.vocab,
        ["New York", "is", "a", "b", "c", "d"],
        [True, True, False, True, False, False],
        pos=["PROPN", "AUX", "X", "X", "DET", "NOUN"],
    )
    nlp.initialize(lambda: [Example(nlp.make_doc("New York  is ab cd"), gold)])
    counts = tagger.training_tag_counts(["New York", "New", "York", "ab", "cd", " "])
    assert counts.tolist() == [1, 1, 1, 1, 0, 0]
    assert get_pos_tags(nlp("New York is ab")) == ["PROPN", "PROPN", "AUX", "X"]


def test_the_seed_changes_the_perceptron():
    nlp, tagger = create_pipeline("perceptron_tagger")
    nlp.config["training"]["seed"] = 1
    nlp.initialize(lambda: read_sample_examples(nlp))
    doc = nlp.make_doc("They book a run")
    assert (
        tagger.marginals(doc) != load_trained_pipeline("perceptron_tagger")[1].marginals(doc)
    ).any()


def test_data_without_the_attribute_is_refused(factory):
    nlp, _ = create_pipeline(factory, attrs=["pos", "tag"])
    with pytest.raises(ValueError, match=r"learn tag.*XPOS.*attrs"):
        nlp.initialize(lambda: make_examples(nlp, *TOY))


def test_values_that_are_not_universal_tags_are_refused_as_pos(factory):
    nlp, tagger = create_pipeline(factory)
    doc = nlp.make_doc("dog").from_array([POS], np.array([nlp.vocab.strings.add("NN")], "uint64"))
    with pytest.raises(ValueError, match=r'Universal Dependencies.*attrs = \["tag"\]'):
        nlp.initialize(lambda: [Example(doc, doc)])
    with pytest.raises(ValueError, match="'NN' is not a Universal"):
        tagger.initialize(lambda: make_examples(nlp, *TOY), labels=["NN"])


def test_near_unique_values_are_refused_with_their_count(factory):
    nlp, _ = create_pipeline(factory, attrs=["tag"])
    doc = Doc(nlp.vocab, ["w"] * 12_000, tags=[f"t{i}" for i in range(12_000)])
    with pytest.raises(ValueError, match="12,000 different labels"):
        nlp.initialize(lambda: [Example(doc, doc)])


def test_a_thousand_labels_are_learned(factory):
    random = np.random.default_rng(0)
    nlp, _ = create_pipeline(factory, attrs=["tag"])

    def make_example(numbers):
        words = ["w" + "".join(chr(97 + int(digit)) for digit in str(n)) for n in numbers]
        gold = Doc(nlp.vocab, words, tags=[f"T{n % 1000}" for n in numbers])
        return Example(Doc(nlp.vocab, words), gold)

    nlp.initialize(lambda: list(map(make_example, random.integers(1500, size=(900, 10)))))
    assert (
        nlp.evaluate(list(map(make_example, random.integers(1500, size=(50, 10)))))["tag_acc"]
        > 0.95
    )


def get_gazetteer_features(word):
    return ["listed"] if sum(map(ord, word)) % 2 else []


spacy.registry.misc.register("test.gazetteer", func=lambda: get_gazetteer_features)


def make_arbitrary_examples(nlp, seed):
    """Words that only the gazetteer can tell apart."""
    words = ["".join(word) for word in np.random.default_rng(seed).choice([*"abcdefgh"], (400, 12))]
    return make_examples(
        nlp, *(f"{word}/{'PROPN' if get_gazetteer_features(word) else 'NOUN'}" for word in words)
    )


def test_custom_features_are_learned_explained_and_required_on_loading(tmp_path):
    nlp, tagger = create_pipeline("perceptron_tagger", word_features={"@misc": "test.gazetteer"})
    nlp.initialize(lambda: make_arbitrary_examples(nlp, 0))
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.evaluate(make_arbitrary_examples(loaded, 1))["pos_acc"] > 0.95
    assert tagger.explain(nlp("abbbbbbbbbbb")[0]).evidence[0][0] == "custom feature=listed"
    with pytest.raises(ValueError, match="trained with word_features"):
        create_pipeline("perceptron_tagger")[1].from_bytes(tagger.to_bytes())


def test_word_classes_tag_unknown_words_and_are_saved(factory, tmp_path):
    nlp, tagger = create_pipeline(factory)
    train, test = make_arbitrary_examples(nlp, 0), make_arbitrary_examples(nlp, 1)
    words = [example.reference[0].text for example in train + test]
    classes = tmp_path / "classes.txt"
    classes.write_text("".join(f"{word}\t{len(get_gazetteer_features(word))}\n" for word in words))
    tagger.initialize(lambda: train, nlp=nlp, word_classes=classes)
    loaded, loaded_tagger = create_pipeline(factory)
    loaded_tagger.from_bytes(tagger.to_bytes())
    assert loaded.evaluate(make_arbitrary_examples(loaded, 1))["pos_acc"] > 0.95
    explanation = loaded_tagger.explain(loaded(words[-1])[0])
    assert explanation.label == test[-1].reference[0].pos_ and explanation.margin >= 0
