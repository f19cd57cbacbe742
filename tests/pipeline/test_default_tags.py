"""The tags of mentions, emoticons, enclitics and the like that the training data lacks."""

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.resources.dictionary import DictionaryEntry
from spacy_hmm_perceptron.corpus.resources.lookups import FUNCTION_WORD_TAG

SENTENCES = [f"Ann/PROPN {verb}/VERB it/PRON" for verb in ("sees", "has", "eats", "buys")] * 5
ENCLITICS = [f"dit/VERB -{word}/PRON" for word in ("il", "on", "elle", "ils", "vous")]


def train_and_reload(factory, sentences, **resources):
    nlp = spacy.blank("xx")
    tagger, examples = nlp.add_pipe(factory), []
    for sentence in sentences:
        words, tags = zip(*(item.split("/") for item in sentence.split()), strict=True)
        doc = Doc(nlp.vocab, list(words), pos=list(tags))
        examples.append(Example(doc, doc))
    tagger.initialize(lambda: examples, nlp=nlp, **resources)
    tagger.from_bytes(tagger.to_bytes())
    return nlp


def tag_as_verb(nlp, word):
    """The tag of `word` in the position of a verb."""
    return nlp(Doc(nlp.vocab, ["Ann", word, "it"]))[1].pos_


def test_a_mention_is_a_name_unless_the_user_or_the_corpus_says_otherwise(factory):
    nlp = train_and_reload(factory, SENTENCES)
    assert [tag_as_verb(nlp, word) for word in ("@zorps", "zorps")] == ["PROPN", "VERB"]
    nlp.get_pipe(factory).add_lexicon({"@zorps": ["PRON"]})
    assert tag_as_verb(nlp, "@zorps") == "PRON"
    tweets = [f"Ann/PROPN @user{index}/SYM it/PRON" for index in range(30)]
    assert tag_as_verb(train_and_reload(factory, SENTENCES + tweets), "@user77") == "SYM"


@pytest.mark.parametrize(("enclitics", "expected"), [(ENCLITICS, "PRON"), ([], "VERB")])
def test_an_enclitic_is_a_pronoun_where_the_corpus_has_such(factory, enclitics, expected):
    assert tag_as_verb(train_and_reload(factory, SENTENCES + enclitics), "-ees") == expected


def test_a_function_word_of_the_dictionary_is_no_verb_unless_the_corpus_has_it(factory):
    dictionary = [DictionaryEntry(word, FUNCTION_WORD_TAG, "") for word in ("tes", "has")]
    nlp = train_and_reload(factory, SENTENCES, dictionary=dictionary)
    assert [tag_as_verb(nlp, word) for word in ("tes", "has")] == ["PRON", "VERB"]


@pytest.mark.parametrize("expected", ["DET", "PRON"])
def test_a_function_word_has_the_closed_class_that_the_dictionary_gives_it(factory, expected):
    dictionary = [DictionaryEntry("tes", x, "") for x in (FUNCTION_WORD_TAG, expected.lower())]
    nlp = train_and_reload(factory, [*SENTENCES, "the/DET end/NOUN"], dictionary=dictionary)
    assert tag_as_verb(nlp, "tes") == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("#zorps", "PROPN"),
        (":((((", "SYM"),
        (";-p", "SYM"),
        ("<33", "SYM"),
        ("&lt;3", "SYM"),
        ("😂", "SYM"),
        ("❤️❤️", "SYM"),
        ("👩🏽‍💻", "SYM"),
        ("&amp;", "CCONJ"),
        ("→", "SYM"),
    ],
)
def test_tokens_of_posts(factory, word, expected):
    nlp = train_and_reload(factory, [*SENTENCES, "5/NUM %/SYM &/CCONJ more/ADJ"])
    assert tag_as_verb(nlp, word) == expected


def test_a_corpus_can_tag_emoji_otherwise(factory):
    posts = [f"Ann/PROPN {emoji}/PUNCT it/PRON" for emoji in "😀😁😃😄😅"]
    nlp = train_and_reload(factory, [*SENTENCES, *posts, "5/NUM %/SYM"])
    assert tag_as_verb(nlp, "😂") == "PUNCT"


COMMON_WORDS = [
    *SENTENCES,
    *["The/DET Price/NOUN rose/VERB", "we/PRON miss/VERB you/PRON"] * 5,
    *["Miss/VERB you/PRON", "the/DET price/NOUN rose/VERB"] * 8,
]


def get_tags(nlp, text):
    return [token.pos_ for token in nlp(Doc(nlp.vocab, text.split()))]


@pytest.mark.parametrize("text", ["Mr. Price rose", "Mme Rose sees it", "sees Dr Price"])
def test_a_common_word_after_a_title_is_a_name(factory, text):
    tags = dict(
        zip(text.split(), get_tags(train_and_reload(factory, COMMON_WORDS), text), strict=True)
    )
    assert tags.get("Price", tags.get("Rose")) == "PROPN"


def test_a_title_that_is_also_a_verb_depends_on_the_next_word(factory):
    nlp = train_and_reload(factory, COMMON_WORDS[:-16])
    assert get_tags(nlp, "Miss Price rose")[0] in ("NOUN", "PROPN")
    assert get_tags(nlp, "we Miss You sees")[1:3] == ["VERB", "PRON"]
    assert get_tags(nlp, "we miss Ann") == ["PRON", "VERB", "PROPN"]


def test_the_corpus_and_the_user_overrule_a_title(factory):
    nlp = train_and_reload(factory, [*COMMON_WORDS, "Mr./PROPN Price/NOUN rose/VERB"])
    assert get_tags(nlp, "Mr. Price rose")[1] == "NOUN"
    nlp.get_pipe(factory).add_lexicon({"Rose": ["VERB"]})
    assert get_tags(nlp, "Mr. Rose it")[1] == "VERB"


def test_a_noun_of_the_dictionary_is_no_function_word_unless_the_corpus_has_it():
    sentences = [f"wh{x}at/DET dog/NOUN" for x in "abcdfg"] * 3 + ["wheat/NOUN grows/VERB"]
    dictionary = [DictionaryEntry(word, "noun", "") for word in ("whoat", "whaat", "wheat")]
    nlp = train_and_reload("perceptron_tagger", sentences, dictionary=dictionary)
    tags = [get_tags(nlp, f"{word} dog")[0] for word in ("whuat", "whaat", "whoat")]
    assert tags == ["DET", "DET", "NOUN"]
