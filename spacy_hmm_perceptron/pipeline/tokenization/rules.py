"""spaCy's forms of the rules that correct a tokenizer: validating, saving and loading them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

from spacy.attrs import NORM, ORTH, intify_attr

from ...errors import UserError
from ...models.segmentation.segmenter import UserRules
from ...models.segmentation.tokens.special_cases import MAX_SPECIAL_CASE_BYTES
from ...models.segmentation.tokens.token_match import TokenMatch
from ...serialization import State, read_field, validate_field

# The ORTH, and perhaps the NORM, of each token. The keys are spaCy's ids or their names.
type TokenAttrs = Iterable[Mapping[Any, str]]

_PATTERN_METHODS = "match", "fullmatch", "search"


class SpecialCase(NamedTuple):
    """The tokens of a string. A norm of "" is the word's own."""

    words: tuple[str, ...]
    norms: tuple[str, ...]

    def to_attrs(self) -> list[dict[int, str]]:
        """The form that `parse_special_case` takes."""
        pairs = zip(self.words, self.norms, strict=True)
        return [{ORTH: word, NORM: norm} if norm else {ORTH: word} for word, norm in pairs]


class TokenizerRules(NamedTuple):
    """All that a user has added to a learned tokenizer."""

    special_cases: Mapping[str, SpecialCase] = frozendict()
    token_match: TokenMatch | None = None

    def to_user_rules(self) -> UserRules:
        """Without norms, and without whitespace, which needs no rule."""
        words = {text: case.words for text, case in self.special_cases.items() if text.strip()}
        return UserRules(words, self.token_match)

    def to_state(self) -> State:
        """The fields of the model file. As in spaCy, `token_match` is saved as its pattern."""
        state: State = {"special_cases": [*map(list, self.special_cases.values())]}
        if self.token_match is not None:
            pattern = getattr(self.token_match, "__self__", None)
            if not isinstance(pattern, re.Pattern):
                raise UserError(
                    f"token_match is {self.token_match!r}, which cannot be saved; "
                    "assign a method of a regular expression, such as re.compile(...).match"
                )
            state["token_match"] = [pattern.pattern, pattern.flags, self.token_match.__name__]
        return state


def decode_rules(state: State) -> TokenizerRules:
    """The inverse of `TokenizerRules.to_state`. A model that lacks the fields has no rules."""
    special_cases, token_match = {}, None
    try:
        for words, norms in state.get(key := "special_cases", ()):
            text = "".join(words)
            special_cases[text] = parse_special_case(text, SpecialCase(words, norms).to_attrs())
        if (key := "token_match") in state:
            pattern, flags, method = read_field(state, key, list)
            validate_field(method in _PATTERN_METHODS and isinstance(pattern, str), key)
            token_match = getattr(re.compile(pattern, flags & ~re.DEBUG), method)
    except TypeError, ValueError, OverflowError, RecursionError, re.PatternError:
        validate_field(False, key)
    return TokenizerRules(special_cases, token_match)


def parse_special_case(text: str, tokens: TokenAttrs) -> SpecialCase:
    """Validate the arguments of `add_special_case`."""
    # As in spaCy, a key that names no attribute is ignored. Some languages' exceptions have them.
    rows: list[dict[Any, str]] = [
        {intify_attr(key): value for key, value in token.items()} for token in tokens
    ]
    prefix = f"the special case {text!r:.80}"
    for row in rows:
        row.pop(None, None)
        if row.keys() - {ORTH, NORM} or not all(isinstance(x, str) for x in row.values()):
            raise UserError(f"{prefix} can set only the strings ORTH and NORM")
    words = tuple(row.get(ORTH, "") for row in rows)
    if "".join(words) != text or not all((text, *words)):
        raise UserError(f"{prefix} needs ORTH values that concatenate to it, not {words!r:.200}")
    if text.strip() and any(word != word.strip() for word in words):
        raise UserError(f"{prefix} has a token that starts or ends with whitespace")
    if len(text.encode()) > MAX_SPECIAL_CASE_BYTES:
        raise UserError(f"{prefix} is longer than {MAX_SPECIAL_CASE_BYTES} bytes")
    return SpecialCase(words, tuple(row.get(NORM, "") for row in rows))


def select_norm_exceptions(exceptions: Mapping[str, TokenAttrs] | None) -> dict[str, SpecialCase]:
    """A language's tokenizer exceptions that set a norm, and their clitics that have only one."""
    cases = {
        text: SpecialCase(*zip(*[(x[ORTH], x.get(NORM, "")) for x in tokens], strict=True))
        for text, tokens in (exceptions or {}).items()
        if any(NORM in token for token in tokens) and text.split() == [text]
    }
    norms_by_clitic: dict[str, set[str]] = {}
    for words, norms in cases.values():
        for word, norm in zip(words[1:], norms[1:], strict=True):
            if not word[0].isalnum():
                norms_by_clitic.setdefault(word, set()).add(norm)
    clitics = {word: tuple(norms) for word, norms in norms_by_clitic.items() if len(norms) == 1}
    return {word: SpecialCase((word,), norms) for word, norms in clitics.items()} | cases


class UnsupportedRule:
    """An attribute of spaCy's rule tokenizer that would be ignored if it could be assigned."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.message = (
            f"the learned tokenizer has no {name}. Use add_special_case or token_match, train it "
            "on corrected sentences, or keep spaCy's rules with `train --tokenizer spacy`"
        )

    def __get__(self, tokenizer: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(self.message)

    def __set__(self, tokenizer: object, value: object) -> NoReturn:
        raise UserError(self.message)
