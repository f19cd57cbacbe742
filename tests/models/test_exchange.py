import math
import random
import tracemalloc
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_hmm_perceptron.models.clustering import bigrams as bigrams_module
from spacy_hmm_perceptron.models.clustering.bigrams import count_bigrams
from spacy_hmm_perceptron.models.clustering.exchange import (
    build_adjacency,
    compute_level_sizes,
    exchange_words,
    induce_classes,
    initialize_clustering,
)

BOUNDARY, LEFT_OUT = "<boundary>", "<left out>"
texts = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=12), min_size=1, max_size=12)


def count_text(sentences, min_count=1, max_words=1000):
    return count_bigrams(sentences, min_count=min_count, max_words=max_words)


def count_word_pairs(sentences, vocabulary):
    stream = [BOUNDARY]
    for sentence in filter(None, sentences):
        stream += [word if word in vocabulary else LEFT_OUT for word in sentence] + [BOUNDARY]
    return Counter(pairwise(stream))


def compute_log_likelihood(pairs, words, classes):
    """Straight from p(class | previous class) * p(word | class)."""
    class_of = {BOUNDARY: BOUNDARY, LEFT_OUT: LEFT_OUT, **dict(zip(words, classes, strict=False))}
    transitions, histories, emissions, totals = Counter(), Counter(), Counter(), Counter()
    for (previous, word), n in pairs.items():
        transitions[class_of[previous], class_of[word]] += n
        histories[class_of[previous]] += n
        emissions[word] += n
        totals[class_of[word]] += n
    return sum(
        n
        * math.log(transitions[class_of[previous], class_of[word]] / histories[class_of[previous]])
        + n * math.log(emissions[word] / totals[class_of[word]])
        for (previous, word), n in pairs.items()
    )


def generate_planted_text(seed, class_count=8, sentence_count=1500):
    """Words "3:7" of class 3, where each class is followed by one of two others."""
    rng = random.Random(seed)
    zipf = [1 / rank for rank in range(1, 13)]
    for _ in range(sentence_count):
        state, sentence = rng.randrange(class_count), []
        for _ in range(rng.randint(4, 14)):
            sentence.append(f"{state}:{rng.choices(range(12), zipf)[0]}")
            state = (state + rng.choice([1, 3])) % class_count
        yield sentence


@given(texts, st.integers(1, 3), st.integers(1, 9))
def test_bigram_counts_equal_a_plain_count(sentences, min_count, max_words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bigrams_module, "_MIN_BATCH_TOKENS", 5)
        bigrams = count_text(iter(sentences), min_count, max_words)
    frequencies = Counter(word for sentence in sentences for word in sentence)
    expected = [word for word, n in frequencies.most_common(max_words) if n >= min_count]
    assert bigrams.words == expected
    assert bigrams.token_count == frequencies.total()
    names, found = [*bigrams.words, BOUNDARY, LEFT_OUT], Counter()
    for first, second, n in zip(bigrams.first, bigrams.second, bigrams.counts, strict=True):
        found[names[first], names[second]] += n
    assert found == count_word_pairs(sentences, expected)


def test_counting_memory_does_not_follow_the_tokens(monkeypatch):
    monkeypatch.setattr(bigrams_module, "_MIN_BATCH_TOKENS", 2000)

    def measure_peak(sentence_count):
        tracemalloc.start()
        try:
            count_text(list("abcdefghij") for _ in range(sentence_count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure_peak(10_000) < 1.5 * measure_peak(1000)


@given(texts, st.integers(2, 4), st.integers(1, 2), st.sampled_from([1, 30_000]), st.integers(0, 9))
def test_each_exchange_is_the_best_and_never_lowers_the_likelihood(
    sentences, class_count, min_count, scale, seed
):
    bigrams = count_text(sentences, min_count)
    words = bigrams.words
    assume(words)
    # Scaling takes the counts past the table of n log n.
    bigrams = bigrams._replace(counts=bigrams.counts * scale)
    pairs = {pair: n * scale for pair, n in count_word_pairs(sentences, words).items()}
    start = np.random.default_rng(seed).integers(class_count, size=len(words))
    adjacency, clustering = (
        build_adjacency(bigrams),
        initialize_clustering(bigrams, start, class_count),
    )
    for word in [*range(len(words))] * 2:
        classes = clustering.classes.tolist()
        choices = [
            compute_log_likelihood(pairs, words, [*classes[:word], choice, *classes[word + 1 :]])
            for choice in range(class_count)
        ]
        before = choices[classes[word]]
        gain = exchange_words(adjacency, clustering, word, word + 1)
        after = compute_log_likelihood(pairs, words, clustering.classes.tolist())
        assert after >= before
        assert after == pytest.approx(max(choices), abs=1e-3)
        assert gain == pytest.approx(after - before, abs=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_planted_classes_are_recovered(seed):
    bigrams = count_text(generate_planted_text(seed))
    finest = induce_classes(bigrams, 8, seed=seed)[:, -1]
    matches = {(word[0], found) for word, found in zip(bigrams.words, finest, strict=True)}
    assert len(matches) == len(set(finest)) == 8


def test_a_seed_decides_the_classes():
    first, again, other = (
        induce_classes(count_text(generate_planted_text(0)), 32, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@given(texts, st.integers(2, 40))
def test_every_class_of_every_level_is_used(sentences, class_count):
    bigrams = count_text(sentences)
    assume(len(bigrams.words) >= 2)
    levels = induce_classes(bigrams, class_count)
    assert (levels.shape, levels.dtype) == ((len(bigrams.words), 3), np.int32)
    for level, size in zip(
        levels.T, compute_level_sizes(class_count, len(bigrams.words)), strict=True
    ):
        assert set(level) == set(range(size))


def test_level_sizes():
    assert compute_level_sizes(256, 10_000) == [32, 85, 256]
    assert compute_level_sizes(256, 20) == [2, 6, 20]


def test_one_word_is_too_few():
    with pytest.raises(ValueError, match="two or more words"):
        induce_classes(count_text([["a", "a"]]), 4)
