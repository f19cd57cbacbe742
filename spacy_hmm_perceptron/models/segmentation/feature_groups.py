"""The optional parts of a tokenizer. A model records those that it was trained with.

Each is one bit, which saved models depend on.
"""

(
    WIDE_CONTEXT,  # Sentence features of affixes, and of the words further from a boundary.
    READER_RULES,  # Abbreviations before a bracket or at the end of a text, and closing dashes.
    # The kinds of token that `tokens/conventional.py` keeps whole.
    EMOTICONS,
    MENTIONS,
    HASHTAGS,
    FRACTIONS,
    LANGUAGE_NAMES,
    DOMAINS,
    ENTITIES,
) = _GROUPS = tuple(1 << bit for bit in range(9))
ALL_GROUPS = sum(_GROUPS)
TOKEN_KINDS = EMOTICONS, MENTIONS, HASHTAGS, FRACTIONS, LANGUAGE_NAMES, DOMAINS, ENTITIES
