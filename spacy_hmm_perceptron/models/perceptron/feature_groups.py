"""The optional feature groups. A model keeps those that it was first trained with."""

from enum import StrEnum

from ...serialization import State, read_string_list, validate_field
from ..data.labels import LabelSet


class FeatureGroup(StrEnum):
    """The values are saved in model files."""

    DISTANT_WORDS = "distant_words"  # Pairs with words beyond the window, and of top labels.
    MORE_CANDIDATES = "more_candidates"
    STEMS = "stems"  # The labels of training words that share an infrequent word's stem.


def choose_feature_groups(labels: LabelSet) -> frozenset[FeatureGroup]:
    """The groups for a new model. Labels that have a single factor get none."""
    if all(len(factors) == 1 for factors in labels.factors):
        return frozenset()
    # The other two slow tagging, and gain little unless nouns have case.
    has_case = "pos" in labels.attrs and any(
        "NOUN" in label and "Case=" in label[-1] for label in labels.values
    )
    return frozenset(FeatureGroup if has_case else [FeatureGroup.STEMS])


def read_feature_groups(state: State) -> frozenset[FeatureGroup]:
    """The validated field "feature_groups". Formats 1 and 2 lack it, and have no groups."""
    names = read_string_list(state, "feature_groups") if "feature_groups" in state else []
    validate_field(set(names) <= set(FeatureGroup), "feature_groups")
    return frozenset(map(FeatureGroup, names))
