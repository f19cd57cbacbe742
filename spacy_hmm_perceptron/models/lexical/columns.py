"""The columns of a matrix of lexical attributes: all that is known of a word type out of context.

Saved perceptron weights are indexed by these numbers, so changing one changes the model format.
"""

import numpy as np
from numpy.typing import NDArray

# Shape (type_count, COLUMN_COUNT or more), or one row of that. Zero is a missing attribute.
type LexicalAttributes = NDArray[np.uint64]

MAX_AFFIX_LENGTH = 8
CLASS_LEVEL_COUNT = 3

# The attributes that are combined across words come first, so that they share a cache line.
LOWER = 0
SHAPE = 1
SUFFIX_2 = 2
TOP_TAG = 3  # The most probable coarse tag.
AMBIGUITY_CLASS = 4  # The coarse tags above 10%.
CLASS = 5  # CLASS + level, from coarse to fine.
PAIRED_COLUMN_COUNT = CLASS + CLASS_LEVEL_COUNT

WORD = 8
ORTHOGRAPHIC_CLASS = 9
LENGTH = 10
FIRST_SEGMENT = 11  # Before the first hyphen or space.
LAST_SEGMENT = 12
SUFFIX = 13  # SUFFIX + k holds the last k + 1 characters.
PREFIX = SUFFIX + MAX_AFFIX_LENGTH

TOP_LABEL = PREFIX + MAX_AFFIX_LENGTH
RANKED_TAG = 30  # RANKED_TAG + rank holds a coarse tag and its binned probability.
RANK_COUNT = 3
FREQUENCY = 33
SUFFIX_LABEL = 34  # The next column holds the same for a capitalized word read as lower case.
PREFIX_TAG = 36
CLASS_TAG = 37
KNOWN_PREFIX_TAG = 38  # That of the longest known word with which this one begins.
KNOWN_SUFFIX_TAG = 39  # That of the longest known word with which it ends.
KNOWN_AFFIX_TAGS = 40
PREFIX_TAG_AND_SUFFIX_2 = 41
CASE_RANK = 42
OTHER_CASE_CLASS = 43

# From here on, the columns are a bag of features: their order has no meaning.
INFIX = 44  # The characters of a short word, or the last trigrams inside a longer one.
INFIX_COUNT = 8
SHORT_WORD_LENGTH = 4
# The tags of the word's dictionary entry, or of the longest entry that is a prefix of the word.
DICTIONARY_ENTRY = INFIX + INFIX_COUNT
DICTIONARY_ENTRY_AND_SUFFIX = 53
DICTIONARY_TAG = 54  # Those tags, one in each column.
DICTIONARY_TAG_COUNT = 4
STEM = DICTIONARY_TAG + DICTIONARY_TAG_COUNT  # From the training words that share the stem.
STEM_COUNT = 24
ROLE = STEM + STEM_COUNT  # Not a feature: which searches for distant words stop at this one.
COLUMN_COUNT = ROLE + 1  # Any further columns hold custom features.

# An attribute that names tags packs up to three small numbers, each plus one.
FIELD_BITS = 16

# The values of ORTHOGRAPHIC_CLASS.
LOWERCASE, CAPITALIZED, NUMERIC, SYMBOLIC, CASELESS = 1, 2, 3, 4, 5
