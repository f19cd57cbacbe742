from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

from spacy_hmm_perceptron import align_words
from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.kernels.jit import compile_kernel
from spacy_hmm_perceptron.models.alignment import hmm
from spacy_hmm_perceptron.models.alignment.bitext import MAX_SENTENCE_LENGTH, encode_bitext
from spacy_hmm_perceptron.models.alignment.links import (
    Links,
    attach_function_words,
    encode_links,
    iter_sentence_links,
)
from spacy_hmm_perceptron.models.alignment.model1 import Model1
from spacy_hmm_perceptron.models.alignment.projection import find_common_words, project_tag_ids
from spacy_hmm_perceptron.models.alignment.spelling import compute_spelling_factors
from spacy_hmm_perceptron.models.alignment.translation import (
    POSTERIOR_SCALE,
    PSEUDO_COUNT,
    add_association_scores,
    build_type_index,
)


def split_pairs(*lines):
    return [tuple(side.split() for side in line.split("|")) for line in lines]


def make_random_pairs(seed, pair_count=30):
    rng = np.random.default_rng(seed)
    return [
        tuple(
            rng.choice(list(letters), rng.integers(1, 7)).tolist()
            for letters in ("abcde", "uvwxyz")
        )
        for _ in range(pair_count)
    ]


def iter_cells(pairs):
    """The pair index, source word and target word of each cell."""
    for index, pair in enumerate(pairs):
        for source, target in product(*pair):
            yield index, source, target


def enumerate_alignments(emissions, jumps):
    """The posteriors and expected jump counts, by summing over every alignment."""
    m, n = emissions.shape

    def split_weight(jump):
        parts = np.zeros(len(jumps))
        parts[hmm.FAR] = jumps[hmm.FAR] / n
        if abs(jump) <= hmm.MAX_JUMP:
            parts[hmm.MAX_JUMP + jump] = jumps[hmm.MAX_JUMP + jump]
        return parts

    weights = {jump: split_weight(jump) for jump in range(-n, n + 2)}
    posteriors, jump_counts, total = np.zeros((m, n)), np.zeros(len(jumps)), 0
    for alignment in product(range(n + 1), repeat=m):  # 0 is null.
        probability, index, counts = 1, 0, np.zeros(len(jumps))
        for j, word in enumerate(alignment):
            if word == 0:
                probability *= hmm.NULL_PROBABILITY
                continue
            parts = weights[word - index]
            normalizer = sum(weights[other - index].sum() for other in range(1, n + 1))
            probability *= (1 - hmm.NULL_PROBABILITY) * parts.sum() / normalizer
            probability *= emissions[j, word - 1]
            counts += parts / parts.sum()
            index = word
        probability *= weights[n + 1 - index].sum()
        total += probability
        jump_counts += probability * counts
        for j, word in enumerate(alignment):
            posteriors[j, word - 1] += probability * (word > 0)
    return posteriors / total, jump_counts / total


@compile_kernel
def compute_posteriors(trellis, n, m, jumps, jump_counts):
    hmm.run_forward_backward(trellis, n, m, jumps, jump_counts)


def test_forward_backward_equals_enumeration():
    rng, trellis = np.random.default_rng(0), hmm.allocate_trellis()
    for n, m in [(11, 3), (1, 1), (1, 4), (4, 1), (3, 5), (18, 2)]:
        emissions, jumps = rng.exponential(size=(m, n)) ** 3, rng.dirichlet(np.ones(hmm.FAR + 1))
        trellis.emissions[:m, :n], jump_counts = emissions, np.zeros(len(jumps))
        compute_posteriors(trellis, n, m, jumps, jump_counts)
        expected_posteriors, expected_counts = enumerate_alignments(emissions, jumps)
        np.testing.assert_allclose(trellis.posteriors[:m, :n], expected_posteriors)
        np.testing.assert_allclose(jump_counts, expected_counts)


@pytest.mark.parametrize("seed", range(3))
def test_model1_equals_the_textbook_and_its_likelihood_never_falls(seed):
    pairs = make_random_pairs(seed)
    model, table = Model1(encode_bitext(pairs)), defaultdict(lambda: 1 / 6)
    likelihoods = []
    for _ in range(12):
        counts, totals, likelihood = defaultdict(float), defaultdict(float), 0
        null_posteriors = []
        for source, target in pairs:
            for f in target:
                total = sum(table[e, f] for e in [None, *source])
                likelihood += np.log(total / (len(source) + 1))
                null_posteriors.append(table[None, f] / total)
                for e in [None, *source]:
                    counts[e, f] += table[e, f] / total
                    totals[e] += table[e, f] / total
        assert model.null_posteriors == pytest.approx(null_posteriors, rel=1e-4)
        likelihoods.append(likelihood)
        table = {(e, f): count / totals[e] for (e, f), count in counts.items()}
        model.run_iteration()
    assert all(previous < current for previous, current in pairwise(likelihoods))


def test_association_scores_leave_out_their_own_pair():
    pairs = make_random_pairs(0)
    bitext, cells = encode_bitext(pairs), list(iter_cells(pairs))
    posteriors = np.random.default_rng(0).integers(0, POSTERIOR_SCALE, len(cells), np.uint16)
    index = build_type_index(
        bitext.layout, bitext.source.assign_types(), bitext.target.assign_types()
    )
    scores = np.zeros(len(cells), np.float32)
    add_association_scores(index, posteriors, 1, scores)
    tokens = [*(source + target) for source, target in pairs]
    for (pair, e, f), score in zip(cells, scores, strict=True):
        is_counted = [other != pair and words == [e, f] for other, *words in cells]
        count = posteriors[is_counted].sum() / POSTERIOR_SCALE
        frequencies = (tokens.count(e) + PSEUDO_COUNT) * (tokens.count(f) + PSEUDO_COUNT)
        assert score == pytest.approx(count * len(tokens) / 2 / frequencies, rel=1e-5)


def test_spelling_factors():
    lines = ("Session|séssion", "nation|nación", "house|maison", "12|12", "on|one", "de|du")
    bitext = encode_bitext(split_pairs(*lines, f"{'ab' * 99}|{'ab' * 99}"))
    types = bitext.source.assign_types(), bitext.target.assign_types()
    assert compute_spelling_factors(bitext.layout, *types).tolist() == [51, 37, 1, 51, 1, 1, 51]


@pytest.mark.parametrize("model", ["hmm", "ibm1"])
def test_a_cipher_with_local_reordering_is_aligned(model):
    rng, pairs, expected = np.random.default_rng(0), [], []
    for _ in range(300):
        words = rng.choice(60, 6, replace=False)
        order = [0, 2, 1, 3, 4, 5] if rng.random() < 0.5 else [0, 1, 2, 3, 5, 4]
        pairs.append(([chr(0x4E00 + word) for word in words], [str(words[i]) for i in order]))
        expected.append(list(enumerate(order)))
    assert align_words(iter(pairs), model=model) == expected


@pytest.mark.parametrize("model", ["hmm", "ibm1"])
def test_empty_and_overlong_pairs_get_no_links(model):
    assert align_words([], model=model) == []
    assert align_words([([], ["a"])], model=model) == [[]]
    longest = [chr(0x4E00 + index) for index in range(MAX_SENTENCE_LENGTH)]
    pairs = [(["a"], []), (["a"], [*longest, "b"]), (longest, longest), (["Rome"], ["Roma"])]
    with pytest.warns(UserWarning, match=r"indices \[1\] have more than 500"):
        links = align_words(pairs, model=model)
    assert links[:2] == [[], []] and links[3] == [(0, 0)]
    assert [target for _, target in links[2]] == list(range(MAX_SENTENCE_LENGTH))


def test_invalid_arguments():
    with pytest.raises(UserError, match="two lists of words"):
        align_words([("the house", "la maison")])
    with pytest.raises(UserError, match="model must be"):
        align_words([], model="ibm2")


def test_function_words_without_a_counterpart_share_the_next_link():
    pairs = split_pairs(*[f"saw noun{i}|vit le nom{i}" for i in range(200)], "a noun0|le nom0")
    bitext = encode_bitext(pairs)
    links = encode_links(bitext.layout, [*[[(0, 0), (1, 2)]] * 200, [(1, 1)]])
    first, *_, last = iter_sentence_links(bitext.layout, attach_function_words(bitext, links))
    assert first == [(0, 0), (1, 1), (1, 2)]
    assert last == [(1, 1)]  # The unlinked "a" may be the counterpart.


def test_projection_takes_the_best_link_and_drops_doubtful_tags():
    target = encode_bitext(split_pairs("x|best weak tied same same same same")).target
    rows = [(0, 0, 0.4), (1, 0, 0.9), (0, 1, 0.1), (0, 2, 1), (1, 2, 1), (1, 6, 1)]
    rows += [(0, token, 1) for token in (3, 4, 5)]
    links = Links(*map(np.array, zip(*rows, strict=True)))
    assert project_tag_ids(links, np.array([1, 2]), target).tolist() == [2, 0, 0, 1, 1, 1, 0]


def test_common_words_are_found_only_in_cased_text():
    for text, expected in [("Conseil conseil Paris", [True, True, False]), ("paris", [False])]:
        assert (
            find_common_words(encode_bitext(split_pairs(f"x|{text}")).target).tolist() == expected
        )
