"""Finding the words beyond a window that govern or agree with its center, without a parser.

A word's most probable part of speech gives it *roles*, and each search stops at one of those.
A *head* is any word that is not a modifier.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, i64
from ..data.sequences import BOUNDARY, MAX_CONTEXT_DISTANCE, TypeIds

_NOT_FOUND: Any = np.uint32(BOUNDARY)  # Of the dtype of TypeIds.
_HEAD, _VERB, _NOUN = 1, 2, 4
_MODIFIER_TAGS = frozenset({"ADJ", "ADV", "DET", "NUM", "PART"})
_ROLES = frozendict(VERB=_VERB, AUX=_VERB, NOUN=_NOUN, PROPN=_NOUN, PRON=_NOUN)
# In the order in which `find_distant_words` returns them.
DISTANT_WORD_NAMES = ("previous head", "next head", "nearest verb", "previous noun")


def compute_tag_roles(tag_names: Sequence[str]) -> NDArray[np.uint64]:
    """The role bits for each value of the TOP_TAG attribute. The last is the boundary's."""
    roles = [_ROLES.get(name, 0) | _HEAD * (name not in _MODIFIER_TAGS) for name in tag_names]
    return np.array([0, *roles, 0], np.uint64)


@compile_inline
def _find_role(
    roles: NDArray[np.uint64], type_ids: TypeIds, position: int, step: int, role: int
) -> tuple[int, int]:
    """The type of and distance to the nearest word with `role`, in the direction of `step`."""
    for distance in range(1, MAX_CONTEXT_DISTANCE + 1):
        type_id = type_ids[position + step * distance]
        if type_id == BOUNDARY:
            break
        if roles[type_id] & role:
            return type_id, distance
    return _NOT_FOUND, MAX_CONTEXT_DISTANCE + 1


@compile_inline
def find_distant_words(
    roles: NDArray[np.uint64], type_ids: TypeIds, position: int
) -> tuple[int, int, int, int]:
    """The types of the previous head, the next head, the nearest verb and the previous noun.

    roles: those of each word type. A word that is not found is the boundary.
    """
    left, right = i64(-1), i64(1)
    previous_verb, previous_distance = _find_role(roles, type_ids, position, left, i64(_VERB))
    next_verb, next_distance = _find_role(roles, type_ids, position, right, i64(_VERB))
    return (
        _find_role(roles, type_ids, position, left, i64(_HEAD))[0],
        _find_role(roles, type_ids, position, right, i64(_HEAD))[0],
        previous_verb if previous_distance <= next_distance else next_verb,
        _find_role(roles, type_ids, position, left, i64(_NOUN))[0],
    )


@compile_kernel
def list_distant_words(
    roles: NDArray[np.uint64], type_ids: TypeIds, position: int
) -> tuple[int, int, int, int]:
    """`find_distant_words`, for Python."""
    return find_distant_words(roles, type_ids, position)
