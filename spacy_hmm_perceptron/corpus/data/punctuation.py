"""Sentence boundaries from final punctuation, for words that have no other marks."""

import unicodedata

# The characters that spaCy's sentencizer takes to end a sentence.
SENTENCE_ENDS = frozenset(
    "!.?\u0589\u061f\u06d4\u0700\u0701\u0702\u07f9\u0964\u0965\u104a\u104b\u1362\u1367\u1368"
    "\u166e\u1735\u1736\u1803\u1809\u1944\u1945\u1aa8\u1aa9\u1aaa\u1aab\u1b5a\u1b5b\u1b5e\u1b5f"
    "\u1c3b\u1c3c\u1c7e\u1c7f\u203c\u203d\u2047\u2048\u2049\u2e2e\u2e3c\u3002\ua4ff\ua60e\ua60f"
    "\ua6f3\ua6f7\ua876\ua877\ua8ce\ua8cf\ua92f\ua9c8\ua9c9\uaa5d\uaa5e\uaa5f\uaaf0\uaaf1\uabeb"
    "\ufe52\ufe56\ufe57\uff01\uff0e\uff1f\uff61\U00010a56\U00010a57\U00011047\U00011048\U000110be"
    "\U000110bf\U000110c0\U000110c1\U00011141\U00011142\U00011143\U000111c5\U000111c6\U000111cd"
    "\U000111de\U000111df\U00011238\U00011239\U0001123b\U0001123c\U000112a9\U0001144b\U0001144c"
    "\U000115c2\U000115c3\U000115c9\U000115ca\U000115cb\U000115cc\U000115cd\U000115ce\U000115cf"
    "\U000115d0\U000115d1\U000115d2\U000115d3\U000115d4\U000115d5\U000115d6\U000115d7\U00011641"
    "\U00011642\U0001173c\U0001173d\U0001173e\U00011a42\U00011a43\U00011a9b\U00011a9c\U00011c41"
    "\U00011c42\U00016a6e\U00016a6f\U00016af5\U00016b37\U00016b38\U00016b44\U0001bc9f\U0001da88"
)


def is_sentence_final(word: str) -> bool:
    """Whether `word` is made of final punctuation, and is no ellipsis."""
    return SENTENCE_ENDS.issuperset(word) and not word.startswith("..")


class PunctuationSplitter:
    """Takes the words of a text in order."""

    def __init__(self) -> None:
        self._final_punctuation, self._is_quoted = "", False

    def is_start(self, word: str, follows_boundary: bool) -> bool:
        """Whether `word` starts a sentence. What closes the last one never does."""
        is_final, is_start = is_sentence_final(word), follows_boundary
        if self._final_punctuation and (is_final or _is_closing(word, self._is_quoted)):
            is_start = False
        elif self._final_punctuation:
            # `"Why?" she asked` is one sentence.
            continues = word == "," or (self._final_punctuation != "." and word.islower())
            is_start, self._final_punctuation = is_start or not continues, ""
        self._final_punctuation = word if is_final else self._final_punctuation
        self._is_quoted = (self._is_quoted and not is_start) != (word == '"')
        return is_start


def _is_closing(word: str, is_quoted: bool) -> bool:
    if word == '"':
        return is_quoted
    return word in ("''", "'") or (len(word) == 1 and unicodedata.category(word) in ("Pe", "Pf"))
