"""What the tokenizer learns from a corpus."""

from dataclasses import replace
from statistics import mean

import pytest
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.multiword_records import find_multiwords
from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.evaluation.predictions import predict_from_raw_text
from spacy_hmm_perceptron.evaluation.segmentation import compute_raw_text_scores

from .helpers import (
    CHINESE,
    FRENCH,
    create_pipeline,
    get_sentence_texts,
    get_token_texts,
    get_trained_bytes,
    get_word_texts,
    load_pipeline,
    parse_corpus,
    tokenize_texts,
    train_pipeline,
)


def test_a_contraction_stays_one_token_with_its_words():
    doc = load_pipeline("fr")("Elle parle du marché. Au marché, l'homme a payé 3 000 euros.")
    assert get_token_texts(doc)[2::3] == ["du", "Au", "l'", "payé", "."]
    assert [word.text for word in doc[2]._.words] == ["de", "le"]
    assert [word.text for word in doc[5]._.words] == ["À", "le"]
    assert doc[-3].text == "3 000"
    assert [len(sentence) for sentence in doc.sents] == [5, 10]


def test_neighbors_decide_whether_a_form_is_a_contraction():
    nlp = load_pipeline("fr")
    assert get_word_texts(nlp("Il mange des poires"))[2:] == ["des", "poires"]
    assert get_word_texts(nlp("Le prix des vacances"))[2:] == ["de", "les", "vacances"]


def test_parts_that_concatenate_are_tokens_in_a_range():
    corpus = """
    We don't=do+n't know|.
    He didn't=did+n't go|.
    It isn't=is+n't here|.
    They could see it|.
    """
    nlp = train_pipeline(parse_corpus(corpus) * 10)
    doc = nlp("Café couldn’t go.")
    assert get_token_texts(doc) == ["Café", "could", "n’t", "go", "."]
    assert [(x.offset, x.record.token_count) for x in find_multiwords(doc)] == [(5, 2)]
    assert tokenize_texts(nlp.tokenizer, ["Café couldn’t"])[1:] == [
        ("could", 0, "could", 2),
        ("n’t", 0, "n’t", 0),
    ]


def test_the_words_of_a_contraction_point_at_the_whole_token():
    assert tokenize_texts(load_pipeline("fr").tokenizer, ["", "Du chat"]) == [
        ("De", 1, "Du", 2),
        ("le", 0, "Du", 0),
        ("chat", 0, "chat", 0),
    ]


def test_a_prefix_rule_applies_to_a_new_stem():
    corpus = "\n".join(f"ra {noun} ve{noun}=ve+{noun}|." for noun in ("bayt", "gan", "sefer", "or"))
    nlp = train_pipeline(parse_corpus(corpus) * 5)
    assert get_token_texts(nlp("ra gan veyam.")) == ["ra", "gan", "ve", "yam", "."]


@pytest.mark.parametrize("records_spaces", [True, False])
def test_chinese_is_segmented(records_spaces):
    sentences = parse_corpus(CHINESE) * 10
    if not records_spaces:
        sentences = [replace(sentence, spaces_after=None) for sentence in sentences]
    doc = train_pipeline(sentences)("老师喜欢上海。“我们在北京学习中文。”")
    assert [[token.text for token in sentence] for sentence in doc.sents] == [
        ["老师", "喜欢", "上海", "。"],
        ["“", "我们", "在", "北京", "学习", "中文", "。", "”"],
    ]


def test_a_quote_never_joins_a_chinese_character():
    nlp = train_pipeline(parse_corpus('他|"者|在|"什|。') * 10)
    assert get_token_texts(nlp("他”者“什"))[1::2] == ["”", "“"]


def test_clitics_are_learned_from_a_corpus_without_spacing_or_ranges():
    corpus = "We do n't know .\nIt is n't John 's .\nThey did n't go , he said .\nShe could go ."
    sentences = [replace(sentence, spaces_after=None) for sentence in parse_corpus(corpus)]
    doc = train_pipeline(sentences * 10)("We couldn't go, Ann's dog said.")
    assert "|".join(get_token_texts(doc)) == "We|could|n't|go|,|Ann|'s|dog|said|."
    assert not find_multiwords(doc)


@pytest.mark.parametrize("space", [" ", "\u00a0", "\n", " \r\n"])
def test_a_word_can_contain_a_space_or_a_line_break(space):
    doc = load_pipeline("vi")(f"Tôi thích học{space}sinh.")
    assert get_token_texts(doc) == ["Tôi", "thích", f"học{space}sinh", "."]


@pytest.mark.parametrize("separator", ["\t", "  ", "\n\n"])
def test_a_word_contains_no_wider_separator(separator):
    assert get_token_texts(load_pipeline("vi")(f"học{separator}sinh")) == ["học", "sinh"]


@pytest.mark.parametrize("sentences_per_doc", [1, 100])
def test_sentence_boundaries_follow_the_corpus(sentences_per_doc):
    corpus = "il pleut ;\nelle dort ! puis elle part ;\non mange ;"
    nlp = train_pipeline(parse_corpus(corpus) * 10, sentences_per_doc=sentences_per_doc)
    doc = nlp("on dort ; il mange ! puis il part ;")
    assert get_sentence_texts(doc) == ["on dort ;", "il mange ! puis il part ;"]


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [("See vol. 2 now|.", ["approx.", "ten"]), ("See vol|. 2 now|.", ["approx", ".", "ten"])],
)
def test_an_unseen_abbreviation_follows_the_corpus_convention(corpus, expected):
    doc = train_pipeline(parse_corpus(corpus) * 5)("See approx. ten")
    assert get_token_texts(doc)[1:] == expected
    assert len(list(doc.sents)) == 1


def test_training_is_deterministic():
    nlp = train_pipeline(parse_corpus(FRENCH) * 10)
    assert nlp.tokenizer.to_bytes() == get_trained_bytes("fr")


@pytest.mark.parametrize("corpus", ["a", "!", "a b", "a|!"])
def test_a_minimal_corpus_gives_a_working_tokenizer(corpus):
    doc = train_pipeline(parse_corpus(corpus))("It works, too. Good.")
    assert get_token_texts(doc) == ["It", "works", ",", "too", ".", "Good", "."]


def test_an_untrained_tokenizer_follows_general_rules():
    nlp = create_pipeline()
    nlp.initialize()
    doc = nlp("Dr. Lee's e-mail (3.5 kB) came. Read it!")
    assert "|".join(get_token_texts(doc)) == "Dr.|Lee's|e-mail|(|3.5|kB|)|came|.|Read|it|!"
    assert len(list(doc.sents)) == 2


def test_a_bare_initialize_keeps_a_loaded_model():
    nlp = load_pipeline("fr")
    nlp.initialize()
    assert nlp.tokenizer.to_bytes() == get_trained_bytes("fr")


def test_no_examples_is_an_error():
    with pytest.raises(UserError, match="'tokenizer': get_examples returned no examples"):
        create_pipeline().tokenizer.initialize(list)


def test_whitespace_in_reference_docs_is_no_token():
    nlp = create_pipeline()
    docs = [Doc(nlp.vocab, words, [False] * len(words)) for words in ([], ["\n"], [" ", "a ", "b"])]
    nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs])
    assert get_token_texts(nlp("a b")) == ["a", "b"]


@pytest.mark.parametrize(
    ("treebank", "sentence_count", "minimums"),
    [
        ("en_ewt", None, {"Words": 0.99, "Sentences": 0.88}),
        ("zh_gsd", None, {"Words": 0.94, "Sentences": 0.98}),
        ("vi_vtb", None, {"Words": 0.92, "Sentences": 0.97}),
        ("fr_sequoia", 300, {"Tokens": 0.99}),
    ],
)
def test_accuracy_on_treebanks(test_data_directory, treebank, sentence_count, minimums):
    train, test = (
        list(
            read_sentences(
                test_data_directory / f"treebanks/{treebank}/{treebank}-ud-{split}.conllu"
            )
        )
        for split in ("train", "test")
    )
    # The seed alone moves Sentences on en_ewt by up to a point.
    pipelines = (train_pipeline(train[:sentence_count], seed=seed) for seed in range(3))
    runs = [compute_raw_text_scores(test, predict_from_raw_text(nlp, test)) for nlp in pipelines]
    scores = {name: mean(run[name] for run in runs) for name in minimums}
    assert {name: scores[name] for name in minimums if scores[name] < minimums[name]} == {}
