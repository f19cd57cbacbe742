"""The spaces of a sentence whose corpus records none."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Han, kana and their punctuation; then Thai, Lao, Tibetan, Myanmar and Khmer.
_CJK = "\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_CJK_CHARACTER = re.compile(f"[{_CJK}]")
_UNSPACED_CHARACTER = re.compile(f"[{_CJK}\u0e00-\u109f\u1780-\u17ff]")
_SPACE_DELIMITED_CHARACTER = re.compile("[\u0e00-\u0eff]")
_ATTACHES_LEFT = re.compile(
    r"[.,;:!?…)\]}%”»،؛؟।॥]+|''|['’](s|d|m|ll|re|ve|t)|n['’]t|-[^\W\d].*", re.IGNORECASE
)
_ATTACHES_RIGHT = re.compile(r"[(\[{$£¿¡“„‘«`]+|(\w|\w*qu|\w*ll|un)['’]", re.IGNORECASE)


def infer_spaces(words: Sequence[str]) -> list[bool]:
    """Whether a space follows each word of one sentence, as people would write it.

    Scripts such as Chinese have no spaces. Others have them, except inside quotes and brackets,
    before punctuation and around clitics such as `n't` and `l'`.
    """
    if not words:
        return []
    text = "".join(words)
    if 4 * len(_UNSPACED_CHARACTER.findall(text)) > len(text):
        spaces = [_is_spaced(left[-1]) and _is_spaced(right[0]) for left, right in pairwise(words)]
        return [*spaces, not _CJK_CHARACTER.search(text)]
    spaces = [True] * len(words)
    open_quotes: set[str] = set()
    for index, word in enumerate(words):
        if word.isalpha():
            continue
        if word in ('"', "'", "’"):
            has_partner = word in words[index + 1 : index + 100]
            is_opening = word not in open_quotes and (has_partner or index == 0)
            (open_quotes.add if is_opening else open_quotes.discard)(word)
            attaches_left, attaches_right = not is_opening, is_opening
        else:
            attaches_left = bool(_ATTACHES_LEFT.fullmatch(word))
            attaches_right = bool(_ATTACHES_RIGHT.fullmatch(word))
        spaces[index] = not attaches_right
        spaces[index - 1] &= not attaches_left
    return [*spaces[:-1], True]


def is_space_required(last_word: str, first_word: str) -> bool:
    """Whether only a space would show the boundary of two sentences, as in Thai or Lao.

    A treebank may record none there, since it has each sentence as a text of its own.
    """
    return bool(_SPACE_DELIMITED_CHARACTER.search(last_word + first_word))


def _is_spaced(character: str) -> bool:
    """Whether `character` is a letter of a script that is written with spaces."""
    return unicodedata.category(character) in ("Ll", "Lu") and not _CJK_CHARACTER.match(character)
