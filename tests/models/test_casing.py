import pytest

from spacy_hmm_perceptron.models.data.casing import find_caseless_positions

from .helpers import fit_hmm, make_corpus


@pytest.mark.parametrize(
    "sentence, expected",
    [
        ("They met us in the US .", ""),
        ("She joined IBM , HP", ""),
        ("Ann Lee", ""),
        ("I met Ann Lee in New York", ""),
        ("THEY MET US !", "THEY MET US"),
        ("They Met Ann in the US Embassy Garden", "They Met Ann Embassy Garden"),
        ("It was late and THEY MET US again", "THEY MET US"),
        ("they met ann", "they met ann"),
        ("我 买 DVD 和 CD", ""),
    ],
)
def test_caseless_words(sentence, expected):
    model = fit_hmm("we/P met/V us/P they/P")
    corpus, _ = make_corpus(" ".join(f"{word}/" for word in sentence.split()))
    mask = find_caseless_positions(corpus.type_ids, model.compute_flags(corpus.words))
    assert [corpus.words[type_id] for type_id in corpus.type_ids[mask]] == expected.split()
