"""The optional feature groups. A model keeps those that it was first trained with."""

from enum import StrEnum

from ...serialization import State, read_string_list, validate_field
from ..data.labels import LabelSet


class FeatureGroup(StrEnum):
    """The values are saved in model files."""

    DISTANT_WORDS = "distant_words"  # Pairs with words beyond the window, and of top labels.
    LISTED_NOUNS = "listed_nouns"  # A noun of the dictionary is no function word.
    MORE_CANDIDATES = "more_candidates"
    SMOOTHING = "smoothing"  # Trusts the few labels of a rare word less.
    STEMS = "stems"  # The labels of training words that share an infrequent word's stem.
    WIDE_BEAM = "wide_beam"  # Keeps a label that a rare word lacked, until its context is scored.


def choose_feature_groups(labels: LabelSet, has_dictionary: bool) -> frozenset[FeatureGroup]:
    """The groups for a new model."""
    groups = {FeatureGroup.LISTED_NOUNS} if has_dictionary and "pos" in labels.attrs else set()
    if all(len(factors) == 1 for factors in labels.factors):
        return frozenset(groups)
    # Each group but the stems slows tagging, and gains only where nouns have case, or lack it.
    has_case = "pos" in labels.attrs and any(
        "NOUN" in label and "Case=" in label[-1] for label in labels.values
    )
    if has_case:
        groups |= {FeatureGroup.DISTANT_WORDS, FeatureGroup.MORE_CANDIDATES}
    else:
        groups |= {FeatureGroup.SMOOTHING, FeatureGroup.WIDE_BEAM}
    return frozenset({FeatureGroup.STEMS, *groups})


def read_feature_groups(state: State) -> frozenset[FeatureGroup]:
    """The validated field "feature_groups". Formats 1 and 2 lack it, and have no groups."""
    names = read_string_list(state, "feature_groups") if "feature_groups" in state else []
    validate_field(set(names) <= set(FeatureGroup), "feature_groups")
    return frozenset(map(FeatureGroup, names))
