"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

from functools import partial

from ..base import Format
from .reader import detect_conllu, read_conllu, read_conllu_chunks
from .writer import join_conllu_batches, render_conllu

FORMATS = (
    Format(
        "conllu",
        (".conllu", ".conll", ".conllup"),
        "CoNLL-U or CoNLL-U Plus",
        read_sentences=read_conllu,
        read_chunks=read_conllu_chunks,
        detect=detect_conllu,
        render=render_conllu,
        join_batches=join_conllu_batches,
        copies_conllu=True,
        has_fixed_columns=True,
    ),
    Format("conllx", (".conllx",), "CoNLL-X", read_sentences=partial(read_conllu, conllx=True)),
)
