"""Formatting a batch as UTF-8 by concatenating fragments, with no Python loop over words."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..data.batch import Batch, expand_ranges
from ..data.string_ids import Indices, Slices, StringIds, get_string_id
lazy from ...kernels.string_table import StringTable
lazy from . import kernels

# The first estimate of the output's size. Pages that are never written cost nothing.
_BYTES_PER_ROW = 128


class Numbers(NamedTuple):
    """Non-negative integers, to write in decimal."""

    values: Indices


# A constant, or an array with a value for each row.
type Fragment = str | StringIds | Numbers | Slices


class Rows:
    """Fragments to write for each word of a sentence, with `separator` between the rows.

    word_indices: the words that have a row, if not all.
    """

    def __init__(
        self, *fragments: Fragment, separator: str = "", word_indices: Indices | None = None
    ) -> None:
        self.fragments, self.separator, self.word_indices = fragments, separator, word_indices


class _Section(NamedTuple):
    fragments: Sequence[Fragment]
    separator: str
    row_offsets: Indices


def render_sentences(batch: Batch, *parts: Fragment | Rows) -> Slices:
    """For each sentence, concatenate `parts`. An array outside `Rows` has a value a sentence."""
    sections, offsets = [], batch.sentence_offsets
    for part in parts:
        if not isinstance(part, Rows):
            sections.append(_Section([part], "", np.arange(len(offsets))))
        elif part.word_indices is None:
            sections.append(_Section(part.fragments, part.separator, offsets))
        else:
            row_offsets = part.word_indices.searchsorted(offsets)
            sections.append(_Section(part.fragments, part.separator, row_offsets))
    return _render_sections(batch.strings, sections)


def render_rows(strings: StringTable, row_count: int, *fragments: Fragment) -> Slices:
    """For each of `row_count` rows, concatenate `fragments`."""
    return _render_sections(strings, [_Section(fragments, "", np.arange(row_count + 1))])


def join_ranges(
    strings: StringTable, ids: StringIds, starts: Indices, stops: Indices, separator: str = ""
) -> StringIds:
    """The id of `separator.join(ids[starts[i]:stops[i]])` for each i."""
    row_offsets = np.append(0, (stops - starts).cumsum())
    section = _Section([ids[expand_ranges(starts, stops)]], separator, row_offsets)
    return _render_sections(strings, [section]).intern(strings)


def join_fragments(separator: str, fragments: Iterable[Fragment]) -> list[Fragment]:
    """`fragments` with `separator` between them."""
    return [*(separator, fragment) for fragment in fragments][1:]


def _render_sections(strings: StringTable, sections: list[_Section]) -> Slices:
    template, source = _build_template(strings, sections)
    arrays = strings.reserve(0, kernels.PADDING)
    offsets = np.zeros(template.row_offsets.shape[1], np.int64)
    capacity = _BYTES_PER_ROW * (int(template.row_offsets.max()) + 1) + len(source)
    while True:
        output = np.empty(capacity, np.uint8)
        string_view, source_view, output_view = map(
            kernels.view_overlapping, (arrays.data, source, output)
        )
        if kernels.fill_template(
            template, arrays.offsets, string_view, source_view, output, output_view, offsets
        ):
            return Slices(output[: offsets[-1]].tobytes(), offsets[:-1], offsets[1:])
        capacity *= 4


class _TemplateBuilder:
    """Collects the fragments of a template, their values, and the data that slices index."""

    def __init__(self, strings: StringTable) -> None:
        self.strings = strings
        self.fragments: list[tuple[int, ...]] = []
        self.arrays: list[Indices] = []
        self.source = bytearray()
        self._source_offsets: dict[int, int] = {}

    def add_section(self, section: _Section) -> None:
        """Add the fragments, with each short constant as the suffix of the fragment before it."""
        pending: Fragment | None = None
        suffix = ""
        for fragment in [*section.fragments, None]:
            if isinstance(fragment, str):
                suffix += fragment
                continue
            separator = section.separator if fragment is None else ""
            is_short = len((suffix + separator).encode()) <= kernels.MAX_SUFFIX_BYTES
            if pending is not None and is_short:
                self._add_fragment(pending, section, suffix, separator)
            else:
                if pending is not None:
                    self._add_fragment(pending, section)
                if suffix or separator:
                    self._add_fragment(suffix, section, "", separator)
            pending, suffix = fragment, ""

    def _add_fragment(
        self, fragment: Fragment, section: _Section, suffix: str = "", separator: str = ""
    ) -> None:
        if isinstance(fragment, str):
            ids = np.array([get_string_id(self.strings, fragment)])
            fields = kernels.STRING, self._store(ids), 0, 0
        elif isinstance(fragment, Slices):
            if id(fragment.data) not in self._source_offsets:
                self._source_offsets[id(fragment.data)] = len(self.source)
                self.source += fragment.data
            base = self._source_offsets[id(fragment.data)]
            fields = (
                kernels.SLICE,
                self._store(fragment.starts + base),
                1,
                self._store(fragment.stops + base),
            )
        elif isinstance(fragment, Numbers):
            fields = kernels.NUMBER, self._store(fragment.values), 1, 0
        else:
            fields = kernels.STRING, self._store(fragment), 1, 0
        assert isinstance(fragment, str) or len(self.arrays[-1]) == section.row_offsets[-1]
        data = (suffix + separator).encode()
        words = struct.unpack("QQ", data.ljust(kernels.MAX_SUFFIX_BYTES))
        self.fragments.append((*fields, len(data), len(suffix.encode()), *words))

    def _store(self, values: np.ndarray) -> int:
        self.arrays.append(values.view(np.int64))
        return sum(map(len, self.arrays[:-1]))


def _build_template(
    strings: StringTable, sections: list[_Section]
) -> tuple[kernels.Template, bytearray]:
    """The kernel's template, and the data that its slices index."""
    builder, fragment_offsets = _TemplateBuilder(strings), [0]
    for section in sections:
        builder.add_section(section)
        fragment_offsets.append(len(builder.fragments))
    builder.source += bytes(kernels.PADDING)
    template = kernels.Template(
        np.array(builder.fragments, kernels.FRAGMENT),
        np.array(fragment_offsets, np.int64),
        np.stack([section.row_offsets for section in sections]),
        np.concatenate(builder.arrays),
    )
    return template, builder.source
