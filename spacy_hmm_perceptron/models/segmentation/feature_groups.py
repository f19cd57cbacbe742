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
    ESCAPED_HEARTS,  # `&lt;3` is one of those entities.
    ELISION_RULE,  # No sentence starts after a word such as `l'`.
) = _GROUPS = tuple(1 << bit for bit in range(11))
ALL_GROUPS = sum(_GROUPS)
TOKEN_KINDS = EMOTICONS, MENTIONS, HASHTAGS, FRACTIONS, LANGUAGE_NAMES, DOMAINS, ENTITIES
