"""Inside spaCy: beside `en_core_web_sm`, and with special cases in the tokenizer."""

import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_hmm_perceptron.corpus.formats import read_sentences

from .processes import PLUGIN_COMMAND, measure_process
from .raw_text import read_paragraphs
from .report import Table, format_percentages, format_rate
from .settings import Settings
from .treebanks import get_split_path

_TURN_COUNT = 9
_SPECIAL_CASE_COUNT = 100


def measure_cpu_seconds(function: Callable[[str], object], texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        function(text)
    return time.process_time() - start


def compute_tag_accuracy(nlp: Language, paths: Sequence[Path]) -> float:
    """Penn Treebank tags, on the gold words of each sentence."""
    sentences = [*read_sentences(path) for path in paths]
    docs = nlp.pipe(Doc(nlp.vocab, [*sentence.words]) for sentence in sentences)
    pairs = zip([*doc for doc in docs], [*x.columns["tag"] for x in sentences], strict=True)
    return statistics.fmean(token.tag_ == tag for token, tag in pairs)


def measure_pipeline(nlp: Language, settings: Settings, texts: Sequence[str]) -> list[str]:
    corpora = settings.nltk_data / "corpora"
    lines = (corpora / "twitter_samples" / "positive_tweets.json").read_text("utf-8").splitlines()
    tweets = [json.loads(line)["text"] for line in lines[:1000]]
    nlp("Warming up, xqzt")
    tweet_seconds = measure_cpu_seconds(nlp, tweets) / len(tweets)
    start = time.process_time()
    rate = sum(map(len, nlp.pipe(texts))) / (time.process_time() - start)
    web_text = [get_split_path(settings.get_treebank("en_ewt"), "test")]
    news = sorted((corpora / "treebank" / "tagged").glob("*.pos"))[:100]
    accuracies = (compute_tag_accuracy(nlp, paths) for paths in (web_text, news))
    return [*format_percentages(accuracies), format_rate(rate), f"{1000 * tweet_seconds:.2f}"]


def measure_special_cases(model: Path, texts: Sequence[str]) -> float:
    """The tokenizer's time with the language's first contractions as rules, to that without."""
    plain, with_rules = (spacy.load(model).tokenizer for _ in range(2))
    rules = (item for item in spacy.blank("en").tokenizer.rules.items() if "'" in item[0][1:-1])
    with_rules.rules = dict(islice(rules, _SPECIAL_CASE_COUNT))
    ratios = [
        measure_cpu_seconds(with_rules, texts) / measure_cpu_seconds(plain, texts)
        for _ in range(_TURN_COUNT)
    ]
    return statistics.median(ratios)


def build_tables(settings: Settings) -> Iterator[Table]:
    model, treebank = settings.work_directory / "model", settings.get_treebank("en_ewt")
    measure_process(*PLUGIN_COMMAND, "train", treebank, "--attrs", "all", "--output", model)
    texts = [
        *islice(read_paragraphs(settings.nltk_data), 0, None, 500 if settings.smoke_test else 40)
    ]
    pipelines = {
        "**This plugin**": spacy.load(model),
        "`en_core_web_sm`": spacy.load("en_core_web_sm", exclude=["parser", "ner"]),
    }
    header = "", "Tags, web text", "Tags, news", "`nlp.pipe`, words/s", "One tweet, ms"
    rows = [(name, *measure_pipeline(nlp, settings, texts)) for name, nlp in pipelines.items()]
    yield Table("Beside spaCy's English pipeline", header, rows)
    row = _SPECIAL_CASE_COUNT, f"{measure_special_cases(model, texts):.2f}x"
    yield Table("The cost of special cases", ("Special cases", "Tokenizer's time"), [row])
