"""The kinds of CoNLL-U line, and the messages for the invalid kinds.

The scanner gives each line a kind and a *detail*: for a range its number of words, and for an
invalid line the number that its message needs.
"""

from collections.abc import Sequence

from ...data.sentence import LONG_SENTENCE_MESSAGE

BLANK, COMMENT, WORD, RANGE, EMPTY_NODE = range(5)
INNER_COMMENT, WRONG_FIELD_COUNT, BAD_FIELD, BAD_ID, BAD_RANGE = range(-8, -3)
UNFINISHED_RANGE, NO_WORDS, TOO_LONG = range(-3, 0)


def format_line_error(kind: int, detail: int, row: Sequence[str], fields: Sequence[str]) -> str:
    """The message for an invalid line, whose cells are `row`, in a file with these `fields`."""
    if kind == INNER_COMMENT:
        return "comment inside a sentence; is a blank line missing before it?"
    if kind == WRONG_FIELD_COUNT:
        return f"expected the {len(fields)} tab-separated columns of CoNLL-U, found {len(row)}"
    if kind == BAD_FIELD:
        if not row[detail].strip():
            return f"{fields[detail]} is empty; write _ for a missing value"
        return f"{fields[detail]} {row[detail]!r:.60} begins or ends with a space"
    if kind == UNFINISHED_RANGE:
        return f"bad range: the sentence has no word {detail}"
    if kind == NO_WORDS:
        return "sentence with empty nodes but no words"
    if kind == TOO_LONG:
        return LONG_SENTENCE_MESSAGE
    word_id = row[fields.index("ID")]
    if kind == BAD_RANGE:
        return (
            f"bad range {word_id}: it must start at the next word, {detail}, "
            "cover two words or more, and overlap no other range"
        )
    if word_id == "1":
        return "id 1 inside a sentence; is a blank line missing?"
    return f"expected word id {detail}, found {word_id!r:.60}"
