"""Where the three classifiers keep their weights in one vector, and the weights they start from.

Each classifier has a region of hashed features. Before those come the transitions, and the
*rule features*, which state a conventional rule and start with a weight. They decide in an
untrained model, and where the training data has no similar case.
"""

import numpy as np

from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_inline
from ...kernels.simd import VECTOR_LENGTH
from ..learning.updates import UPDATE_SIZE
from ..learning.weights import (
    FeatureIndices,
    Weights,
    WeightVector,
    allocate_weight_vector,
    create_weights,
)

# The labels of a unit: its position in its token.
BEGIN, SINGLE, MIDDLE, END, BOUNDARY = range(5)
MAX_RULE_COUNT = 1 << 16

(
    SPLIT_RULE_FEATURE,
    JOIN_RULE_FEATURE,
    ABBREVIATION_RULE_FEATURE,
    START_RULE_FEATURE,
    CONTINUE_RULE_FEATURE,
) = range(0, 40, 8)
_TRANSITION_FEATURES = np.arange(40, 80, 8)
# Active where no final mark precedes. Its weights are zero in formats before 6.
UNMARKED_FEATURE = 80

# Each is the first index, and the mask that a hash passes through. A unit's row has four weights.
UNIT_REGION = 128, (1 << 22) - 4
SENTENCE_REGION = UNIT_REGION[0] + (1 << 22), (1 << 19) - 2
MULTIWORD_REGION = SENTENCE_REGION[0] + (1 << 19), (1 << 19) - 1
WEIGHT_COUNT = sum(MULTIWORD_REGION) + MAX_RULE_COUNT + VECTOR_LENGTH

_UNIT_RULE_WEIGHT = 25 * UPDATE_SIZE
_ABBREVIATION_RULE_WEIGHT = 150 * UPDATE_SIZE
_SENTENCE_RULE_WEIGHT = 20 * UPDATE_SIZE


def create_initial_vector(*, joins_abbreviations: bool = True) -> WeightVector:
    """The weights of an untrained model, in which an abbreviation may keep its period."""
    vector = allocate_weight_vector(WEIGHT_COUNT)
    vector[[SPLIT_RULE_FEATURE + BEGIN, SPLIT_RULE_FEATURE + SINGLE]] = _UNIT_RULE_WEIGHT
    vector[[JOIN_RULE_FEATURE + MIDDLE, JOIN_RULE_FEATURE + END]] = _UNIT_RULE_WEIGHT
    labels = [MIDDLE, END] if joins_abbreviations else [BEGIN, SINGLE]
    vector[np.add(ABBREVIATION_RULE_FEATURE, labels)] = _ABBREVIATION_RULE_WEIGHT
    vector[[START_RULE_FEATURE + 1, CONTINUE_RULE_FEATURE]] = _SENTENCE_RULE_WEIGHT
    return vector


def create_unit_weights(vector: WeightVector) -> Weights:
    """`vector` as the weights of the unit labels."""
    return create_weights(vector, [[label] for label in range(BOUNDARY + 1)], _TRANSITION_FEATURES)


@compile_inline
def write_features(
    keys: tuple[int, ...], salt: int, region: tuple[int, int], features: FeatureIndices, start: int
) -> int:
    """Hash each uint64 of `keys` with `salt` and its index, into `features` from `start`.

    RETURNS: The index after the last feature.
    """
    for index in range(len(keys)):
        feature = combine_hashes(keys[index], salt + index) >> np.uint64(8)
        features[start + index] = region[0] + (np.int64(feature) & region[1])
    return start + len(keys)
