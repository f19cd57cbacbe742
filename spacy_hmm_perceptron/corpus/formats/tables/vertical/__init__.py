"""Vertical text, as CWB and Sketch Engine read it: a token or a structure tag on each line."""

from ...base import Format
from .layout import detect_vertical
from .reader import read_vertical, read_vertical_chunks
from .writer import join_vertical_batches, render_vertical

FORMATS = (
    Format(
        "vertical",
        (".vrt", ".vert"),
        "one token a line, with structure tags",
        read_sentences=read_vertical,
        read_chunks=read_vertical_chunks,
        detect=detect_vertical,
        render=render_vertical,
        join_batches=join_vertical_batches,
        writes_tokens=True,
        copies_markup=True,
    ),
)
