"""Joint labels, and the coarse tags and factors through which they share evidence."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...attributes import TAGGER_ATTRS
from ...errors import UserError
from ...serialization import State, read_field, read_string_list, validate_field

MAX_LABELS = 10_000

# Tags this long are taken to be positional, with a meaning for each character.
_POSITIONAL_LENGTH = 5
# Features beyond these count only towards the whole label.
_MAX_FEATURE_FACTORS = 40

type Label = tuple[str, ...]  # A value for each attribute, and "" where there is none.


class LabelSet:
    """The labels of a model. A label keeps its id when more are added."""

    def __init__(self, attrs: Sequence[str], values: Iterable[Label] = ()) -> None:
        self.attrs = tuple(attrs)
        self.values = tuple(values)
        if len(self.values) > MAX_LABELS:
            raise UserError(
                f"Found {len(self.values):,} different labels for {' + '.join(self.attrs)}, and "
                f"the limit is {MAX_LABELS:,}. Check that the column holds tags rather than "
                "words or lemmas, or train fewer attrs together."
            )
        self.label_to_id = {label: label_id for label_id, label in enumerate(self.values)}

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def from_state(cls, state: State) -> LabelSet:
        """Read and validate the fields "attrs" and "labels"."""
        attrs = read_string_list(state, "attrs")
        validate_field(attrs and attrs == [attr for attr in TAGGER_ATTRS if attr in attrs], "attrs")
        values = [
            tuple(read_string_list({"labels": label}, "labels", distinct=False))
            for label in read_field(state, "labels", list)
        ]
        validate_field(all(len(label) == len(attrs) and any(label) for label in values), "labels")
        validate_field(len(set(values)) == len(values), "labels")
        return cls(attrs, values)

    def with_labels(self, labels: Iterable[Label]) -> LabelSet:
        """This set, followed by those of `labels` that it lacks, sorted."""
        return LabelSet(self.attrs, [*self.values, *sorted(set(labels) - self.label_to_id.keys())])

    def with_observed_values(self, observed: Sequence[Label]) -> LabelSet:
        """Add the complete labels, and the incomplete ones that no fuller label agrees with."""
        labels = self
        for missing_count in range(len(self.attrs)):
            group = [label for label in observed if label.count("") == missing_count]
            labels = labels.with_labels(
                [label for label in group if not (missing_count and labels._has_match(label))]
            )
        return labels

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each label's values, joined by spaces."""
        return tuple(" ".join(filter(None, label)) for label in self.values)

    @cached_property
    def coarse_tag_names(self) -> tuple[str, ...]:
        """The parts of speech, or the nearest equivalent that the labels have."""
        return tuple(dict.fromkeys(map(self._get_coarse_tag, self.values)))

    @cached_property
    def coarse_tag_ids(self) -> NDArray[np.uint16]:
        """Each label's index into `coarse_tag_names`."""
        name_to_id = {name: tag_id for tag_id, name in enumerate(self.coarse_tag_names)}
        return np.array([name_to_id[self._get_coarse_tag(x)] for x in self.values], np.uint16)

    def _get_coarse_tag(self, label: Label) -> str:
        values = dict(zip(self.attrs, label, strict=True))
        if "pos" in values:
            return values["pos"]
        if "tag" in values:
            return _shorten_positional_tag(values["tag"])
        return "|".join(feature.partition("=")[0] for feature in values["morph"].split("|"))

    @cached_property
    def factors(self) -> list[list[str]]:
        """The factors of each label: its coarse tag first, and the whole label last."""
        return list(map(self._factorize_label, self.values))

    def _factorize_label(self, label: Label) -> list[str]:
        values, coarse_tag = dict(zip(self.attrs, label, strict=True)), self._get_coarse_tag(label)
        factors = [f"coarse:{coarse_tag}"]
        if self.attrs == ("pos",) or (self.attrs == ("tag",) and coarse_tag in label):
            return factors
        tag = values.get("tag", "")
        if len(tag) >= _POSITIONAL_LENGTH and "morph" not in values:
            factors += [f"tag[{i}]:{code}" for i, code in enumerate(tag[:20]) if i and code != "-"]
        elif tag and tag != coarse_tag:
            factors.append(f"tag:{_shorten_positional_tag(tag)}")
        if values.get("morph"):
            features = list(dict.fromkeys(values["morph"].split("|")))
            factors += [f"morph:{feature}" for feature in features[:_MAX_FEATURE_FACTORS]]
        return [*factors, "label:" + "\t".join(label)]

    @cached_property
    def _label_ids_by_value(self) -> list[dict[str, list[int]]]:
        columns: list[dict[str, list[int]]] = [{} for _ in self.attrs]
        for label_id, label in enumerate(self.values):
            for column, value in zip(columns, label, strict=True):
                column.setdefault(value, []).append(label_id)
        return columns

    def _get_value_mask(self, column: int, value: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), bool)
        mask[self._label_ids_by_value[column].get(value, [])] = True
        return mask

    def _get_value_masks(self, values: Label) -> list[NDArray[np.bool_]]:
        return [self._get_value_mask(column, value) for column, value in enumerate(values) if value]

    def _has_match(self, values: Label) -> bool:
        return bool(np.all(self._get_value_masks(values), axis=0).any())

    def get_name_mask(self, name: str) -> NDArray[np.bool_]:
        """A mask of the labels that have `name` as one of their values, or as their name."""
        mask = np.logical_or.reduce(self._get_value_masks((name,) * len(self.attrs)))
        return mask if mask.any() else np.array([name == other for other in self.names])

    def get_allowed_mask(self, preset: Label, names: Sequence[str]) -> NDArray[np.bool_]:
        """A mask of the labels that agree with the `preset` values and then with one of `names`.

        A condition that would leave no label is ignored.
        """
        conditions = self._get_value_masks(preset)
        if names:
            conditions.append(np.logical_or.reduce([self.get_name_mask(name) for name in names]))
        mask = np.ones(len(self), bool)
        for condition in conditions:
            if (mask & condition).any():
                mask &= condition
        return mask


def _shorten_positional_tag(tag: str) -> str:
    return tag[:2] if len(tag) >= _POSITIONAL_LENGTH else tag
