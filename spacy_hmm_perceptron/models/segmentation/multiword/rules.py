"""Rules that give the syntactic words of a multiword token, and their induction from examples.

A rule keeps a *stem* of the token and replaces what surrounds it: `don't` has the stem `do`, and
the rule turns the suffix `n't` into a word. A rule that several forms show applies to any token
with its affixes; another applies only to its own form.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise, takewhile
from operator import eq
from typing import NamedTuple

from ...text.normalization import normalize_word
from ..unicode.graphemes import split_graphemes

MAX_WORD_COUNT = 16


class MultiwordExample(NamedTuple):
    """A token of the training data, and its words."""

    form: str
    words: tuple[str, ...]
    main_index: int  # The word whose annotation a token that stays whole gets.
    is_range: bool  # False if the corpus has the words as separate tokens.


class Rule(NamedTuple):
    """How to make the words of a token that starts with `prefix` and ends with `suffix`."""

    prefix: str
    suffix: str
    words: tuple[str, ...]  # The stem goes in front of `words[stem_index]`.
    stem_index: int  # -1 if the rule replaces the whole token.
    is_concatenation: bool  # Whether the words are slices of the token.
    is_range: bool
    main_index: int

    def apply(self, form: str) -> list[str]:
        """The words of `form`, in its spelling and letter case."""
        graphemes = split_graphemes(form)
        stem_start = len(split_graphemes(self.prefix))
        stem_stop = len(graphemes) - len(split_graphemes(self.suffix))
        if self.is_concatenation:
            lengths = [len(split_graphemes(word)) for word in self.words]
            lengths[self.stem_index] = stem_stop - stem_start
            bounds = pairwise(accumulate(lengths, initial=0))
            return ["".join(graphemes[start:stop]) for start, stop in bounds]
        words = [
            word.upper() if form.isupper() and len(graphemes) > 1 else word for word in self.words
        ]
        if self.stem_index >= 0:
            words[self.stem_index] = (
                "".join(graphemes[stem_start:stem_stop]) + words[self.stem_index]
            )
        if form[0].isupper():
            words[0] = words[0][0].upper() + words[0][1:]
        return words


NO_RULE = Rule("", "", ("",), 0, True, False, 0)


def _fold_graphemes(text: str) -> list[str]:
    return [normalize_word(grapheme).lower() for grapheme in split_graphemes(text)]


def _list_rules(example: MultiwordExample) -> Iterator[Rule]:
    """The rules that explain an example, the preferred one first."""
    form, words = _fold_graphemes(example.form), list(map(_fold_graphemes, example.words))
    texts = tuple(map("".join, words))
    if form == [*word for word in words]:
        bounds = list(pairwise(accumulate(map(len, words), initial=0)))
        for index, (start, stop) in enumerate(bounds):
            template = (*texts[:index], "", *texts[index + 1 :])
            prefix, suffix = "".join(form[:start]), "".join(form[stop:])
            yield Rule(prefix, suffix, template, index, True, example.is_range, 0)
    elif example.is_range:
        yield Rule("", "", texts, -1, False, True, example.main_index)
        for index, word in enumerate(words):
            # The first word may share only its beginning with the token: dámelo = da + me + lo.
            starts = [0] if index == 0 else range(1, len(form) - len(word) + 1)
            for start in starts:
                length = sum(takewhile(bool, map(eq, form[start:], word, strict=False)))
                if length == len(word) or (length and index == 0):
                    template = (*texts[:index], "".join(word[length:]), *texts[index + 1 :])
                    prefix, suffix = "".join(form[:start]), "".join(form[start + length :])
                    if prefix or suffix:
                        yield Rule(prefix, suffix, template, index, False, True, example.main_index)


class InducedRules(NamedTuple):
    """The result of `induce_rules`."""

    rules: list[Rule]  # The first is NO_RULE.
    rule_ids: dict[MultiwordExample, int]  # Lacks the examples that no rule explains.
    general_rule_ids: list[int]  # The rules that apply to any token with their affixes.


def induce_rules(
    examples: Sequence[MultiwordExample],
    max_rule_count: int,
    typos: Collection[MultiwordExample] = (),
) -> InducedRules:
    """Give each example the rule that explains the most distinct forms.

    typos: the examples that are misspelled. A rule that mostly has those is not general.
    """
    options = {
        example: rules
        for example, _ in Counter(examples).most_common()
        if len(example.words) <= MAX_WORD_COUNT and (rules := list(_list_rules(example)))
    }
    forms = {example: normalize_word(example.form).lower() for example in options}
    pairs = {*((rule, forms[example]) for rule in rules) for example, rules in options.items()}
    form_counts = Counter(rule for rule, _ in pairs)
    selected = {
        example: max(rules, key=form_counts.__getitem__) for example, rules in options.items()
    }
    rules = list(dict.fromkeys([NO_RULE, *selected.values()]))[:max_rule_count]
    votes: Counter[Rule] = Counter()
    for example, rule in selected.items():
        votes[rule] += -1 if example in typos else 1
    ids = {rule: rule_id for rule_id, rule in enumerate(rules)}
    return InducedRules(
        rules,
        {example: ids[rule] for example, rule in selected.items() if rule in ids},
        [ids[x] for x in rules if form_counts[x] > 1 and x.stem_index >= 0 and votes[x] > 0],
    )
