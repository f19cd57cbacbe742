"""Dependency trees, given as CoNLL-U heads: from 1, with 0 for a root and None for missing."""

from collections.abc import Sequence

from .sentence import Sentence


def compute_depths(heads: Sequence[int | None]) -> list[int]:
    """Each word's distance from the top of its tree, counting from 1; -1 on or below a cycle."""
    # Slot 0 stands for whatever is above a root. Words on the current path hold -1.
    depths: list[int | None] = [0, *[None] * len(heads)]
    for word in range(1, len(depths)):
        path = []
        while (depth := depths[word]) is None:
            depths[word] = -1
            path.append(word)
            word = heads[word - 1] or 0
        while path and depth >= 0:
            depth += 1
            depths[path.pop()] = depth
    return [depth or 0 for depth in depths[1:]]


def get_doc_compatible_heads(sentence: Sentence) -> Sequence[int | None]:
    """The heads that a Doc can hold without moving the sentence's start.

    spaCy starts a sentence at the left edge of every root's tree, and takes a word with no
    relation to have no head. So only the root above the first word can stay a root, and a
    sentence whose first word leads to no root cannot be stored as parsed.
    """
    heads, relations = sentence.heads, sentence.columns.get("dep")
    if not heads or relations is None:
        return ()
    if heads.count(0) == 1 and None not in heads and "" not in relations:
        return heads
    heads = [head if relation else None for head, relation in zip(heads, relations, strict=True)]
    top = 0
    while head := heads[top]:
        top = head - 1
    if heads[top] is None:
        return ()
    return [0 if word == top else head or None for word, head in enumerate(heads)]
