"""Special cases, `token_match` and norms."""

import pickle
import pkgutil
import re

import pytest
import spacy
import srsly
from spacy.attrs import NORM, ORTH

from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.pipeline.tokenization.rules import select_norm_exceptions
from spacy_hmm_perceptron.serialization import serialize_state

from ...helpers import run_cli
from .helpers import (
    create_pipeline,
    get_sentence_texts,
    get_token_texts,
    get_trained_bytes,
    get_word_texts,
    load_pipeline,
    tokenize_texts,
)


def add_cases(nlp, *cases):
    for case in cases:
        nlp.tokenizer.add_special_case(case.replace("|", ""), [{ORTH: x} for x in case.split("|")])


def tokenize_both_ways(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert get_word_texts(doc) == [row[0] for row in tokenize_texts(nlp.tokenizer, [text])]
    return "|".join(get_word_texts(doc))


@pytest.mark.parametrize(
    ("cases", "text", "expected"),
    [
        (["gim|me"], '("gimme!") Gimme gimmes', '(|"|gim|me|!|"|)|Gimme|gimmes'),
        (["didn't"], "We didn't go", "We|didn't|go"),
        (["a;b", "a;b;c"], "a;b;c, a;b;d", "a;b;c|,|a;b|;|d"),
        (["New York"], "New York New\n\nYork New", "New York|New|York|New"),
        (["é|té"], "un été", "un|é|té"),
        ([" ", "\n"], "a  b\n", "a|b"),
    ],
)
def test_special_cases_take_effect_at_once(cases, text, expected):
    nlp = load_pipeline("en")
    before = tokenize_both_ways(nlp, text)
    add_cases(nlp, *cases)
    assert tokenize_both_ways(nlp, text) == expected
    nlp.tokenizer.rules = {}
    assert tokenize_both_ways(nlp, text) == before


def test_a_special_case_overrules_an_expansion_and_a_sentence_boundary():
    nlp = load_pipeline("fr")
    add_cases(nlp, "du", "chat. Il")
    doc = nlp("Il parle du chat. Il va au marché.")
    assert get_word_texts(doc) == ["Il", "parle", "du", "chat. Il", "va", "à", "le", "marché", "."]
    assert len(get_sentence_texts(doc)) == 1


def test_a_special_case_holds_in_a_script_without_spaces():
    nlp = load_pipeline("zh")
    add_cases(nlp, "喜欢北|京")
    assert tokenize_both_ways(nlp, "我们喜欢北京。") == "我们|喜欢北|京|。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See (a;b;c), and a;b.", "See|(|a;b;c|)|,|and|a;b|."),
        ("We didn't, you don't", "We|didn't|,|you|do|n't"),
        ("x;y gim;me", "x;y|gim|;me"),
    ],
)
def test_token_match_keeps_strings_whole_unless_they_are_special_cases(text, expected):
    nlp = load_pipeline("en")
    add_cases(nlp, "gim|;me")
    nlp.tokenizer.token_match = re.compile(r"\w+(;\w+)+$|didn't$").match
    assert tokenize_both_ways(nlp, text) == expected
    assert tokenize_both_ways(nlp, "") == ""


def test_sentences_are_found_around_token_matches():
    nlp = load_pipeline("en")
    nlp.tokenizer.token_match = lambda text: text == "Yahoo!"
    doc = nlp("We left. I like Yahoo! very much. They came.")
    assert get_sentence_texts(doc) == ["We left.", "I like Yahoo! very much.", "They came."]
    with pytest.raises(UserError, match="cannot be saved"):
        nlp.to_bytes()


def test_rules_are_saved_and_hold_in_the_command(full_model, tmp_path):
    nlp = spacy.load(full_model)
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim", "NORM": "give"}, {"orth": "me"}])
    nlp.tokenizer.token_match = re.compile("a;B", re.IGNORECASE).fullmatch
    nlp.to_disk(tmp_path / "model")
    for loaded in spacy.load(tmp_path / "model"), pickle.loads(pickle.dumps(nlp)):
        assert loaded.tokenizer.rules == {"gimme": [{ORTH: "gim", NORM: "give"}, {ORTH: "me"}]}
        assert [token.norm_ for token in loaded("gimme A;b")] == ["give", "me", "a;b"]
    (tmp_path / "a.txt").write_text("gimme A;b")
    options = "--output-format", "tagged", "--columns", "word"
    assert run_cli("tag", tmp_path / "model", tmp_path / "a.txt", *options).stdout == "gim me A;b\n"


def test_every_rule_of_a_language_can_be_assigned():
    nlp = load_pipeline("en")
    nlp.tokenizer.rules = spacy.blank("en").tokenizer.rules
    assert get_token_texts(nlp("y'all gonna (ಠ_ಠ)")) == ["y'", "all", "gon", "na", "(ಠ_ಠ)"]


@pytest.mark.parametrize(
    ("text", "tokens", "message"),
    [
        ("ab", [{ORTH: "a"}], "concatenate"),
        ("ab", [{ORTH: "ab"}, {ORTH: ""}], "concatenate"),
        ("ab", [{ORTH: "ab", "LEMMA": "a"}], "only the strings ORTH and NORM"),
        ("a b", [{ORTH: "a "}, {ORTH: "b"}], "whitespace"),
        ("a" * 256, [{ORTH: "a" * 256}], "longer than 255 bytes"),
    ],
)
def test_an_invalid_special_case_is_refused(text, tokens, message):
    with pytest.raises(UserError, match=message):
        create_pipeline().tokenizer.add_special_case(text, tokens)


@pytest.mark.parametrize(
    "fields",
    [
        {"special_cases": [[["a", ""], ["", ""]]]},
        {"special_cases": [[["a"], []]]},
        {"special_cases": 3},
        {"token_match": ["(", 0, "match"]},
        {"token_match": ["a", 0, "__init__"]},
    ],
)
def test_invalid_saved_rules_are_refused(fields):
    state = srsly.msgpack_loads(srsly.msgpack_loads(get_trained_bytes("fr"))["data"]) | fields
    with pytest.raises(UserError, match=f"invalid field '{next(iter(fields))}'"):
        create_pipeline().tokenizer.from_bytes(serialize_state(state["factory"], state))


@pytest.mark.parametrize("name", ["prefix_search", "suffix_search", "infix_finditer", "url_match"])
def test_a_rule_that_would_be_ignored_cannot_be_assigned(name):
    with pytest.raises(UserError, match=f"has no {name}. Use add_special_case"):
        setattr(create_pipeline().tokenizer, name, re.compile("-").search)


def test_tokens_get_the_norms_of_the_language():
    nlp = create_pipeline("en")
    nlp.tokenizer.from_bytes(get_trained_bytes("en"))
    text = "We  didn't, and we can’t"
    expected = [token.norm_ for token in spacy.blank("en")(text)]
    assert expected[-2:] == ["can", "not"]
    assert [token.norm_ for token in nlp(text)] == expected
    add_cases(nlp, "can’t")
    assert nlp(text)[-1].norm_ == "can’t"


def test_an_assigned_tokenizer_fails_to_load_with_the_setting_to_change(tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer = load_pipeline("en").tokenizer
    nlp.to_disk(tmp_path / "learned")
    with pytest.raises(ValueError, match=r"\[nlp.tokenizer\], set @tokenizers = .spacy_hmm"):
        spacy.load(tmp_path / "learned")
    nlp = create_pipeline("en")
    nlp.tokenizer = spacy.blank("en").tokenizer
    nlp.to_disk(tmp_path / "rules")
    with pytest.raises(UserError, match=r"\[nlp.tokenizer\], set @tokenizers = .spacy.Tok"):
        spacy.load(tmp_path / "rules")


def test_the_exceptions_of_every_language_can_be_read():
    names = {module.name for module in pkgutil.iter_modules(spacy.lang.__path__) if module.ispkg}
    counts = [
        len(select_norm_exceptions(spacy.util.get_lang_class(name).Defaults.tokenizer_exceptions))
        for name in sorted(names)
    ]
    assert sum(map(bool, counts)) > 20
