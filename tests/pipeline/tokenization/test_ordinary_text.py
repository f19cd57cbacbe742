"""What the tokenizer does with text that is unlike its treebank."""

import json
import random
import re

import pytest
import spacy
from spacy.matcher import PhraseMatcher

from spacy_hmm_perceptron.corpus.data.sentence import MultiwordToken, Sentence
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.training import create_corpus
from spacy_hmm_perceptron.evaluation.segmentation import build_paragraph_texts

from .helpers import (
    SAMPLE_TRAIN,
    create_pipeline,
    get_sentence_texts,
    get_token_texts,
    load_pipeline,
    parse_corpus,
    train_pipeline,
)


@pytest.fixture(scope="module")
def treebanks(test_data_directory):
    """A function from a treebank's name to its tokenizer and its dev sentences."""
    cache = {}

    def load_treebank(name):
        if name not in cache:
            (directory,) = test_data_directory.glob(f"*treebanks/{name}")
            train, dev = (
                [*read_sentences(path) for path in sorted(directory.glob(f"*-{split}*.conllu*"))]
                for split in ("train", "dev")
            )
            cache[name] = train_pipeline(train, name[:2]), dev
        return cache[name]

    return load_treebank


@pytest.mark.parametrize(
    "expected",
    [
        "fun|:-)) :D <3 ^_^ ;p >:( (:",
        "(|@a_b1|, #topic|!",
        "1/2|, C++|, C#|)",
        "&gt;|&gt; you &amp; me|&#39;",
        "you &lt;3|&lt;33 &lt;|30",
        "lemonde.fr|, bbc.co.uk/news|. my-site.info|?",
    ],
)
@pytest.mark.parametrize("name", ["en", "fr", "zh"])
def test_conventional_tokens_stay_whole(name, expected):
    tokens = get_token_texts(load_pipeline(name)(expected.replace("|", "")))
    assert tokens == re.split("[| ]", expected)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("note:(a)", ":("),
        ("1:3", ":3"),
        ("1/2/2020", "1/2"),
        ("3.5/10", "5/10"),
        ("a:pq", ":p"),
        ("AT&T;", "&T;"),
    ],
)
def test_parts_of_other_tokens_are_not_conventional(text, part):
    assert part not in get_token_texts(load_pipeline("en")(text))


def test_a_corpus_that_splits_a_kind_of_token_overrules_the_convention():
    nlp = train_pipeline(parse_corpus("Add 1|/|2 cup|.\nAsk @|ann or @|bob|.") * 10)
    assert get_token_texts(nlp("1/2 @ann :-)")) == ["1", "/", "2", "@", "ann", ":-)"]


def test_a_run_of_one_mark_can_be_split():
    nlp = train_pipeline(parse_corpus("Nie wiem|.|.|.\nTo jest dom|.") * 20)
    assert get_token_texts(nlp("To jest...")) == ["To", "jest", ".", ".", "."]


def test_a_typo_teaches_no_split_to_a_word():
    def make_typo(*words):
        columns = {"morph": ["_", "Typo=Yes", "_"]}
        multiwords = [MultiwordToken(0, 2, "".join(words))]
        return Sentence([*words, "here"], ["", " ", " "], columns, multiwords=multiwords)

    typos = [make_typo("It", "s"), make_typo("Do", "nt")] * 9 + [make_typo("Ham", "s")]
    nlp = train_pipeline(typos + parse_corpus("We like its tail|."))
    assert get_token_texts(nlp("Its here Dont here Hams")) == [
        "Its",
        "here",
        "Do",
        "nt",
        "here",
        "Hams",
    ]


@pytest.mark.parametrize(
    "expected",
    [
        "Li et al. (2011) agree.|We met Prof. Ng and Mrs. The.",
        "1.4.8. The editor",
        "He left!--|Then we came.",
        "See Notes.pdf now @ann #news @bob",
    ],
)
def test_no_reader_would_start_a_sentence_elsewhere(expected):
    assert get_sentence_texts(load_pipeline("en")(expected.replace("|", " "))) == expected.split(
        "|"
    )


def test_thai_sentences_are_joined_with_a_space():
    words = [["เขา", "กิน", "ข้าว"], ["ฉัน", "ชอบ", "แมว"]]
    sentences = [Sentence(x, [""] * 3) for x in random.Random(0).choices(words, k=60)]
    (text,) = build_paragraph_texts(sentences)
    assert len(text.split()) == 60
    assert get_sentence_texts(train_pipeline(sentences)(text)) == text.split()
    assert build_paragraph_texts(parse_corpus("北京|。\n上海|。")) == ["北京。上海。"]


def test_the_size_of_the_training_docs_does_not_matter():
    def train(sentence_count):
        nlp = create_pipeline()
        nlp.initialize(lambda: create_corpus(SAMPLE_TRAIN, n_sents=sentence_count)(nlp))
        return nlp.tokenizer.to_bytes()

    assert train(2) == train(100)


def test_french_clitics_that_the_treebank_lacks(treebanks):
    expected = "Où vas|-tu ? Je t’|aime|. Il pense qu' il vient au rendez-vous"
    doc = treebanks("fr_sequoia")[0](expected.replace("|", ""))
    assert get_token_texts(doc) == re.split("[| ]", expected)


@pytest.mark.parametrize(
    "expected",
    [
        "Donne|-le|à|ton|frère|sur-le-champ",
        "Donne|-le|-moi|ici",
        "Mets|-la|ici",
        "Où|demanda|-t-il|à|Bar-le-Duc",
        "Non|cria|-t-elle|encore",
        "C '|est|l '|eau|qu '|il|boit",
        "Il|dit|'|oui|'|à|'|la|'|dame",
        "Dis|-leur|tout",
        "Un|fourre-tout|et|un|essuie-tout",
        "Le|risque-tout|a|quatre-vingt-un|ans",
        "Qu'|as|-tu|fait",
        "Il|voit|l'|entre-bande",
        "C'|est|aujourd' hui|qu'|il|voit|quelqu' un",
        "Aujourd ' hui|l '|eau|manque",
    ],
)
def test_french_pronouns_after_a_hyphen_and_spaced_apostrophes(treebanks, expected):
    text = re.sub(r"\|(?!-)", " ", expected).replace("|", "")
    assert get_token_texts(treebanks("fr_sequoia")[0](text)) == expected.split("|")


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_linking_consonant_is_split_with_any_seed(test_data_directory, seed):
    path = test_data_directory / "treebanks/fr_sequoia/fr_sequoia-ud-train.conllu"
    nlp = train_pipeline(list(read_sentences(path)), "fr", seed=seed)
    tokens = get_token_texts(nlp("demanda-t-il, va-t-on"))
    assert tokens == ["demanda", "-t-il", ",", "va", "-t-on"]


@pytest.mark.parametrize(
    "text",
    [
        "Le coût de l' Union européenne est élevé.",
        "L' Europe est une communauté de droit.",
        "Je me réjouis que l ' Irlande ait répondu.",
        "Il parle d’ Amsterdam et de l’ OLAF.",
    ],
)
def test_no_sentence_starts_after_an_elision(treebanks, text):
    assert get_sentence_texts(treebanks("fr_sequoia")[0](text)) == [text]


def test_english_text(treebanks):
    nlp = treebanks("en_ewt")[0]
    assert len(nlp("Its hams and wits were well")) == 6
    expected = ["We met in the U.S.", "The U.S. Army left."]
    assert get_sentence_texts(nlp(" ".join(expected))) == expected


def count_matches(nlp, pairs):
    count = 0
    for name, text in pairs:
        matcher = PhraseMatcher(nlp.vocab)
        matcher.add("name", [nlp.make_doc(name)])
        count += bool(matcher(nlp.make_doc(text)))
    return count


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia"])
def test_names_in_a_treebank_match_as_often_as_with_spacy(treebanks, name):
    (nlp, sentences), pairs = treebanks(name), []
    for sentence in sentences:
        flags = "".join("P" if pos == "PROPN" else "-" for pos in sentence.columns["pos"])
        for match in re.finditer("PP+", flags):
            span = slice(*match.span())
            text = Sentence(sentence.words[span], sentence.spaces_after[span]).text
            pairs += [(text, sentence.text)] * (text in sentence.text)
    assert count_matches(nlp, pairs) >= count_matches(spacy.blank(name[:2]), pairs) > 50


def test_names_that_end_in_an_abbreviation_match(treebanks):
    names = ["Acme Inc.", "U.S.A.", "Acme Corp.", "Smith & Co.", "Al King Jr.", "Jo Li, Ph.D."]
    frames = ["We met the {} staff.", "They wrote to {}", "{} Sales rose.", "Ask {} (if you can)."]
    pairs = [(name, frame.format(name)) for name in names for frame in frames]
    assert count_matches(treebanks("en_ewt")[0], pairs) == len(pairs)


def get_whole_fraction(nlp, texts, pattern):
    results = []
    for text in texts:
        spans = {(token.idx, token.idx + len(token)) for token in nlp(text)}
        results += (match.span() in spans for match in re.finditer(pattern, text))
    assert len(results) > 500
    return sum(results) / len(results)


def test_tweets_and_elisions(treebanks, corpora_directory):
    lines = (corpora_directory / "twitter_samples/positive_tweets.json").read_text().splitlines()
    tweets = [json.loads(line)["text"] for line in lines[:2000]]
    for pattern in r"(?<![\w/])[:;]-?(\)+|\(+|D|P|p)(?!\w)", r"(?<!\w)@\w+":
        assert get_whole_fraction(treebanks("en_ewt")[0], tweets, pattern) > 0.98
    lines = (corpora_directory / "europarl_raw/french/ep-00-01-17.fr").read_text().splitlines()
    elision = r"(?i)\b([cdjlmnst]|qu|jusqu|lorsqu|puisqu)['’]"
    assert get_whole_fraction(treebanks("fr_sequoia")[0], lines, elision) > 0.98


def test_edited_news_rarely_starts_a_sentence_after_a_word(treebanks, corpora_directory):
    nlp, _ = treebanks("en_ewt")
    paragraphs = (corpora_directory / "abc/rural.txt").read_text("latin-1").splitlines()
    sentences = [*doc.sents for doc in nlp.pipe(paragraphs)]
    false_starts = [x for x in sentences if x.start and x[0].nbor(-1).is_alpha]
    assert len(false_starts) < len(sentences) / 1000
