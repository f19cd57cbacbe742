import pickle
import unicodedata
from functools import cache

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.spacy_docs.multiword_records import (
    MultiwordRecord,
    Word,
    set_multiword,
)
from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.kernels.string_table import StringTable
from spacy_hmm_perceptron.serialization import CorruptModelError, serialize_state

from .helpers import DEV, create_pipeline, read_sample_examples

FACTORY = "perceptron_lemmatizer"


@cache
def train_on_sample():
    nlp, lemmatizer = create_pipeline(FACTORY)
    nlp.initialize(lambda: read_sample_examples(nlp))
    return lemmatizer.to_bytes()


def load_lemmatizer(**config):
    nlp, lemmatizer = create_pipeline(FACTORY, **config)
    return nlp, lemmatizer.from_bytes(train_on_sample())


def make_doc(nlp, sentence):
    """From a sentence like "dogs/NOUN/dog bark//bark loudly", with optional pos and lemma."""
    fields = [[*token.split("/"), "", ""][:3] for token in sentence.split(" ")]
    words, pos, lemmas = map(list, zip(*fields, strict=True))
    return Doc(nlp.vocab, words, pos=pos, lemmas=lemmas)


def make_examples(nlp, *sentences):
    docs = [make_doc(nlp, sentence) for sentence in sentences]
    return [Example(Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in docs]


def train_lemmatizer(*sentences, **options):
    nlp, lemmatizer = create_pipeline(FACTORY)
    lemmatizer.initialize(lambda: make_examples(nlp, *sentences), nlp=nlp, **options)
    return nlp, lemmatizer


def lemmatize(nlp, sentence):
    return " ".join(token.lemma_ for token in nlp(make_doc(nlp, sentence)))


def test_known_words_are_looked_up_by_form_and_pos():
    nlp, _ = load_lemmatizer()
    assert lemmatize(nlp, "leaves/NOUN leaves/VERB Went/VERB WERE/AUX") == "leaf leave go be"


def test_unknown_words_are_edited():
    nlp, _ = load_lemmatizer()
    sentence = "Wombats/NOUN barked/VERB climbing/VERB Tasmania/PROPN"
    assert lemmatize(nlp, sentence) == "wombat bark climb Tasmania"


def test_words_without_tags():
    nlp, _ = load_lemmatizer()
    assert lemmatize(nlp, "wombats went children jumped") == "wombat go child jump"


def test_tag_is_used_without_pos_and_ignored_if_from_another_tag_set():
    nlp, _ = load_lemmatizer()
    doc = nlp(Doc(nlp.vocab, ["leaves", "leaves", "went"], tags=["NNS", "VBZ", "verb-past"]))
    assert [token.lemma_ for token in doc] == ["leaf", "leave", "go"]


def test_prefixes_are_edited():
    stems = ("mach", "sag", "lach", "kauf", "frag", "hol", "lob", "wohn")
    nlp, _ = train_lemmatizer(*[f"ge{s}t/VERB/{s}en {s}t/VERB/{s}en" for s in stems])
    assert lemmatize(nlp, "gespielt/VERB spielt/VERB") == "spielen spielen"


def test_accuracy_and_score_weights_after_a_tagger():
    nlp = spacy.blank("en")
    nlp.add_pipe("perceptron_tagger")
    nlp.add_pipe(FACTORY)
    nlp.initialize(lambda: read_sample_examples(nlp))
    assert nlp.evaluate(read_sample_examples(nlp, DEV))["lemma_acc"] > 0.9
    assert nlp.config["training"]["score_weights"] == {"pos_acc": 0.5, "lemma_acc": 0.5}


@pytest.mark.parametrize(
    "word",
    [
        *("https://Example.org/Cats", "www.example.org/dogs", "Ann@Example.com", "@Cats"),
        *("1,200.50", "２０２４", "❤️", "👩‍👩‍👧", "Собаки", "ΣΚΎΛΟΙ", "किताबें", "\n\n", "Cats" * 20),
    ],
)
def test_addresses_numbers_emoji_and_unseen_scripts_are_unchanged(word):
    nlp, _ = load_lemmatizer()
    for pos in ("", "NOUN", "VERB"):
        assert nlp(Doc(nlp.vocab, [word], pos=[pos]))[0].lemma_ == word


def test_corpus_decides_the_lemmas_of_numbers_and_symbols():
    nlp, _ = train_lemmatizer("1,000/NUM/1000 «/PUNCT/« »/PUNCT/» ❤/SYM/❤")
    assert lemmatize(nlp, "1,000 « » “ ❤️") == "1000 « » “ ❤️"


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1) | st.text("seding", min_size=1)))
def test_no_lemma_is_empty(words):
    nlp = _get_shared_pipeline()
    assert all(token.lemma_ for token in nlp(Doc(nlp.vocab, words)))


@cache
def _get_shared_pipeline():
    return load_lemmatizer()[0]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_spelling_variants_get_one_lemma(form):
    nouns = " ".join(f"{noun}s/NOUN/{noun}" for noun in ("café", "thé", "pré", "clé", "dé"))
    nlp, _ = train_lemmatizer(f"été/AUX/être l'/DET/le {nouns}")
    sentence = unicodedata.normalize(form, "été/AUX l’/DET ca\u00adfés/NOUN dégradés/NOUN")
    assert lemmatize(nlp, sentence) == "être le café dégradé"


def test_turkish_capitals():
    nlp, _ = train_lemmatizer("ışıklar/NOUN/ışık işler/NOUN/iş")
    assert lemmatize(nlp, "IŞIKLAR/NOUN İşler/NOUN") == "ışık iş"


@pytest.mark.parametrize(("overwrite", "expected"), [(False, "X go"), (True, "child go")])
def test_overwrite(overwrite, expected):
    nlp, _ = load_lemmatizer(overwrite=overwrite)
    assert lemmatize(nlp, "children//X went") == expected


def test_multiword_tokens_are_learned_and_lemmatized():
    nlp, lemmatizer = create_pipeline(FACTORY)
    reference, doc = Doc(nlp.vocab, ["des"]), Doc(nlp.vocab, ["des"])
    set_multiword(
        reference, 0, MultiwordRecord(3, 1, 0, [Word("de", lemma_="de"), Word("les", lemma_="le")])
    )
    lemmatizer.initialize(lambda: [Example(doc.copy(), reference)])
    set_multiword(doc, 0, MultiwordRecord(3, 1, 0, [Word("de"), Word("les")]))
    assert [word.lemma_ for word in nlp(doc)[0]._.words] == ["de", "le"]
    assert doc[0].lemma_ == "de"


def test_columns_get_the_lemmas_of_docs():
    nlp, lemmatizer = load_lemmatizer()
    tokens = [*example.reference for example in read_sample_examples(nlp, DEV)]
    words, pos = [token.text for token in tokens], [token.pos_ for token in tokens]
    presets = ["preset", *[""] * (len(words) - 1)]
    strings = StringTable()
    columns = {"orth": words, "pos": pos, "lemma": presets}
    columns = {name: strings.add_all(values) for name, values in columns.items()}
    columns["sent_start"] = np.zeros(len(words), np.uint64)
    lemmatizer.annotate_columns(columns, strings)
    doc = nlp(Doc(nlp.vocab, words, pos=pos, lemmas=presets))
    assert [strings[key] for key in columns["lemma"].tolist()] == [token.lemma_ for token in doc]


def test_pipe_equals_single_calls_with_a_small_cache(monkeypatch):
    nlp, _ = load_lemmatizer()
    texts = ["", *(example.reference.text for example in read_sample_examples(nlp, DEV))]
    expected = [[token.lemma_ for token in nlp(text)] for text in texts]
    monkeypatch.setattr("spacy_hmm_perceptron.models.lemmatization.cache._MAX_CACHED_PAIRS", 20)
    assert [[token.lemma_ for token in doc] for doc in nlp.pipe(texts, batch_size=3)] == expected


def test_lemmas_outlive_memory_zones():
    nlp, _ = load_lemmatizer()
    for _ in range(2):
        with nlp.memory_zone():
            assert lemmatize(nlp, "wombats/NOUN") == "wombat"
        assert "wombat" not in nlp.vocab.strings
    assert lemmatize(nlp, "wombats/NOUN") == "wombat"


@pytest.mark.parametrize("pos", ["NOUN", ""])
def test_latest_annotation_wins(pos):
    nlp, lemmatizer = train_lemmatizer(*["data/NOUN/data"] * 20)
    for lemma in ("datum", "data", "datum"):
        assert nlp.update(make_examples(nlp, f"data/{pos}/{lemma}")) == {FACTORY: 1}
        lemmatizer.from_bytes(lemmatizer.to_bytes())
        assert lemmatize(nlp, "data/NOUN") == lemma


def test_update_with_a_known_reading_keeps_the_most_frequent_one():
    nlp, _ = train_lemmatizer(*["'s/AUX/be"] * 9, "'s/AUX/have", "saw/NOUN/saw")
    nlp.update(make_examples(nlp, "'s/AUX/have saw/VERB/see"))
    assert lemmatize(nlp, "'s/AUX saw/NOUN saw/VERB") == "be saw see"


def test_update_alone_trains_and_skips_words_without_lemmas():
    nlp, lemmatizer = create_pipeline(FACTORY)
    nlp.initialize()
    with pytest.raises(UserError, match="not trained"):
        nlp("mice")
    examples = make_examples(nlp, "mice/NOUN/mouse ran/VERB far/ADV/_")
    assert [nlp.update(batch)[FACTORY] for batch in (examples, examples)] == [1, 0]
    assert lemmatize(nlp, "mice") == "mouse"
    assert lemmatizer.training_lemma_counts(["mice", "ran", "far"]).tolist() == [1, 0, 0]


def test_bare_initialize_keeps_a_loaded_model():
    nlp, lemmatizer = load_lemmatizer()
    nlp.initialize()
    assert lemmatizer.to_bytes() == train_on_sample()


def test_initialize_reads_a_generator_once_and_rejects_data_without_lemmas():
    nlp, lemmatizer = create_pipeline(FACTORY)
    examples = iter(make_examples(nlp, "mice//mouse"))
    lemmatizer.initialize(lambda: examples)
    assert lemmatize(nlp, "mice") == "mouse"
    with pytest.raises(UserError, match="no examples"):
        lemmatizer.initialize(lambda: examples)
    with pytest.raises(UserError, match="no word in the training data has one"):
        train_lemmatizer("mice/NOUN")


def test_lexicon_overrides_the_model_and_is_saved():
    nlp, lemmatizer = load_lemmatizer()
    sentence = "geese/NOUN Geese/NOUN Geese/PROPN left/VERB left/ADJ"
    assert lemmatize(nlp, sentence).split()[0] != "goose"
    lemmatizer.add_lexicon({"geese": {"NOUN": "gander"}, "left": {"VERB": "depart"}})
    lemmatizer.add_lexicon({"geese": "goose"})
    lemmatizer.from_bytes(lemmatizer.to_bytes())
    assert lemmatize(nlp, sentence) == "goose goose Geese depart left"


@pytest.mark.parametrize("entries", [["mice"], {"mice": ""}, {"mice": ["a"]}, {"a": {"NOM": "b"}}])
def test_invalid_lexicon_is_rejected(entries):
    with pytest.raises(UserError, match="lexicon"):
        load_lemmatizer()[1].add_lexicon(entries)


def test_lexicon_from_before_training_and_from_a_file(tmp_path):
    path = tmp_path / "lexicon.csv"
    path.write_text("Word;Lemma;POS\r\nmice;mouse;\r\nsaw;see;VERB\r\n", encoding="utf-8-sig")
    nlp, lemmatizer = create_pipeline(FACTORY)
    lemmatizer.add_lexicon({"geese": "goose"})
    lemmatizer.initialize(lambda: make_examples(nlp, "saw/NOUN/saw"), lexicon=path)
    assert lemmatize(nlp, "geese mice saw/VERB saw/NOUN") == "goose mouse see saw"


def test_dictionary_gives_irregular_lemmas_in_its_own_tag_set(tmp_path):
    nlp, lemmatizer = create_pipeline(FACTORY)
    examples = read_sample_examples(nlp)
    tokens = [*example.reference for example in examples]
    rows = {
        f"{token.text}\t{token.pos_.lower()}.\t{token.lemma_}\n"
        for token in tokens
        if token.is_alpha
    }
    path = tmp_path / "dictionary.tsv"
    path.write_text(
        f"word\ttag\tlemma\ngeese\tnoun.\tgoose\nswam\tverb.\tswim\n{''.join(sorted(rows))}"
    )
    lemmatizer.initialize(lambda: examples, dictionary=path)
    lemmatizer.from_bytes(lemmatizer.to_bytes())
    assert lemmatize(nlp, "geese/NOUN swam/VERB wombats/NOUN") == "goose swim wombat"
    assert lemmatizer.training_lemma_counts(["geese"]).tolist() == [0]


def test_saved_pickled_and_sourced_pipelines(tmp_path):
    nlp, _ = load_lemmatizer()
    nlp.to_disk(tmp_path)
    sourcing = spacy.blank("en")
    sourcing.add_pipe(FACTORY, source=spacy.load(tmp_path))
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)), sourcing):
        assert lemmatize(copy, "wombats/NOUN went/VERB") == "wombat go"


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda state: state["corpus"]["forms"].pop(),
        lambda state: state["corpus"].update(labels=[]),
        lambda state: state["corpus"]["lemmas"].__setitem__(0, ""),
        lambda state: state["scripts"].__setitem__(5, "x" * 65),
        lambda state: state["scripts"].reverse(),
        lambda state: state["scripts"].pop(),
        lambda state: state.update(weights=b""),
        lambda state: state.update(user_lexicon={"mice": 1}),
        lambda state: state.pop("dictionary"),
    ],
)
def test_corrupt_state_is_rejected_and_leaves_the_model(corrupt):
    nlp, lemmatizer = load_lemmatizer()
    state = srsly.msgpack_loads(srsly.msgpack_loads(train_on_sample())["data"])
    corrupt(state)
    with pytest.raises(CorruptModelError):
        lemmatizer.from_bytes(serialize_state(FACTORY, state))
    assert lemmatize(nlp, "went") == "go"
