"""Writing Docs as CoNLL-U."""

from collections.abc import Iterable
from itertools import count, islice
from typing import TextIO

from spacy.tokens import Doc

from .batches import Document
from .extraction import extract_batch
from .formats.base import WriteOptions
from .formats.conllu.writer import enclose_conllu, render_conllu
from .rendering import RenderedBatch
from .string_ids import get_string_id, renew_string_table


def write_conllu(docs: Iterable[Doc], file: TextIO) -> None:
    """Write each Doc as a CoNLL-U document. A Doc without sentence starts is one sentence.

    Whitespace tokens are not words: they go into the `SpacesAfter` of the word before.
    """
    strings, sent_ids = None, map(str, count(1))
    for doc in docs:
        batch, _ = extract_batch([doc], strings := renew_string_table(strings))
        if not len(batch):
            continue
        # UD forbids SpaceAfter=No at the end of a document.
        spaces = batch.get_spaces_after()
        spaces[-1] = spaces[-1] or get_string_id(strings, " ")
        rendered = RenderedBatch(
            render_conllu(batch, WriteOptions(attrs=())),
            paragraphs=batch.paragraphs,
            documents={0: Document()},
            sent_ids=list(islice(sent_ids, batch.sentence_count)),
        )
        file.writelines(data.decode() for data in enclose_conllu([rendered]))
