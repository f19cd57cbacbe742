import pytest

from spacy_hmm_perceptron.corpus.data.spacing import infer_spaces


@pytest.mark.parametrize(
    "text",
    [
        "He said|, ``|I do|n't know|''|. ",
        'The boys|\' dog (|a pug|) cost $|5|, "|or 10|%|"|! ',
        "'|Yes|'|, it|'s John|'s|. ",
        "L'|homme dit|-il qu'|elle part|? ",
        "我们|在|2008|年|用|Mac OS|工作|.|",
        "ฉัน|กิน|ข้าว ",
    ],
)
def test_spaces_are_those_that_people_write(text):
    words = text.replace("|", " ").split()
    spaces = infer_spaces(words)
    assert "".join(word + "| "[space] for word, space in zip(words, spaces, strict=True)) == text


def test_no_words_have_no_spaces():
    assert infer_spaces([]) == []
