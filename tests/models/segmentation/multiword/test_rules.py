import pytest

from spacy_hmm_perceptron.models.segmentation.multiword.rules import MultiwordExample, induce_rules


def make_example(text):
    form, *words = text.split()
    return MultiwordExample(form, tuple(words), 0, True)


@pytest.mark.parametrize(
    ("examples", "form", "expected"),
    [
        (["don't do n't", "Isn't Is n't"], "COULDN’T", ["COULD", "N’T"]),
        (["dándole dando le", "tomándole tomando le"], "Mirándole", ["Mirando", "le"]),
        (["ובית ו בית", "וספר ו ספר"], "וגן", ["ו", "גן"]),
        (["evdeki evde ki", "sudaki suda ki"], "üst\u00adteki", ["üst\u00adte", "ki"]),
    ],
)
def test_a_rule_of_two_forms_applies_to_a_new_stem(examples, form, expected):
    induced = induce_rules(list(map(make_example, examples)), 100)
    assert induced.general_rule_ids == [1]
    assert induced.rules[1].apply(form) == expected


def test_a_rule_of_one_form_keeps_the_case_of_its_token():
    induced = induce_rules([make_example("au à le"), make_example("Au À le")], 100)
    assert induced.general_rule_ids == []
    (_, rule) = induced.rules
    assert [rule.apply(form) for form in ("au", "Au", "AU")] == [
        ["à", "le"],
        ["À", "le"],
        ["À", "LE"],
    ]
