"""Writing Docs as CoNLL-U."""

from collections.abc import Iterable
from itertools import count, islice
from typing import TextIO

from spacy.tokens import Doc

from .data.batch import Document
from .data.string_ids import get_string_id, replace_table_if_full
from .formats.base import OutputBatch, WriteOptions
from .formats.conllu.writer import join_conllu_batches, render_conllu
from .spacy_docs.extraction import extract_batch


def write_conllu(docs: Iterable[Doc], file: TextIO) -> None:
    """Write each Doc as a CoNLL-U document. A Doc without sentence starts is one sentence.

    Whitespace tokens are not words: they go into the `SpacesAfter` of the word before.
    """
    strings, sent_ids = None, map(str, count(1))
    for doc in docs:
        batch, _ = extract_batch([doc], strings := replace_table_if_full(strings))
        if not len(batch):
            continue
        # UD forbids SpaceAfter=No at the end of a document.
        spaces = batch.get_spaces_after()
        spaces[-1] = spaces[-1] or get_string_id(strings, " ")
        rendered = OutputBatch(
            render_conllu(batch, WriteOptions(attrs=())),
            paragraphs=batch.paragraphs,
            documents={0: Document()},
            sent_ids=list(islice(sent_ids, batch.sentence_count)),
        )
        file.writelines(data.decode() for data in join_conllu_batches([rendered]))
