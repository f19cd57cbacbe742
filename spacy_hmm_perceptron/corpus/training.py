"""`spacy_hmm_perceptron.Corpus.v1`: any supported corpus, straight from a training config."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import UserError
from .errors import CorpusError
from .files.discovery import Split, get_split
from .files.streams import ReadOptions, get_format_extension
from .formats.docbin import read_docs
from .formats.tables.layout import ColumnNames, parse_columns_option
from .reading import read_corpus_files, select_corpus_files
from .spacy_docs.arrays import read_array, write_array
from .spacy_docs.examples import copy_words, make_reference_docs, tokenize_reference

type Augmenter = Callable[[Language, Example], Iterable[Example]]

_TOKEN_ATTRS = ["NORM", "POS", "TAG", "MORPH", "LEMMA", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]
_logger = logging.getLogger("spacy_hmm_perceptron")


@cache
def _log_once(message: str) -> None:
    """`spacy train` creates each reader twice."""
    _logger.warning(message)


@dataclass(frozen=True)
class CorpusReader:
    """Streams Examples. `create_corpus` describes the settings."""

    path: Path
    split: Split | None
    gold_preproc: bool
    multiword: str | None
    format: str | None
    columns: ColumnNames | None
    encoding: str
    n_sents: int
    limit: int
    augmenter: Augmenter | None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for reference in islice(self._read_references(nlp), self.limit or None):
            predicted = (
                copy_words(reference) if self.gold_preproc else tokenize_reference(nlp, reference)
            )
            example = Example(predicted, reference)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]

    @cached_property
    def files(self) -> list[Path]:
        """The files to read. Those left out are logged once."""
        selection = select_corpus_files(
            [self.path], ReadOptions(self.format, self.encoding, self.columns), split=self.split
        )
        if self.split is None and self.path.is_dir():
            splits = {get_split(file, self.path) or Split.TRAIN for file in selection.files}
            if len(splits) > 1:
                message = 'holds several splits of a corpus; name one file, or set split = "train"'
                raise CorpusError(self.path, None, message)
        for line in selection.format_skipped_files():
            _log_once(line)
        return selection.files

    def _read_references(self, nlp: Language) -> Iterator[Doc]:
        options = ReadOptions(self.format, self.encoding, self.columns)
        named = (self.format or get_format_extension(file)[1:] for file in self.files)
        if all(name == "spacy" for name in named):
            # Stored Docs go through as they are, with their entities and categories.
            for file in self.files:
                for doc in read_docs(file, nlp.vocab):
                    yield from _split_doc(doc) if self.gold_preproc else [doc]
            return
        yield from make_reference_docs(
            nlp,
            read_corpus_files(self.files, options),
            1 if self.gold_preproc else self.n_sents,
            multiword=self.multiword or ("split" if self.gold_preproc else None),
        )


def _split_doc(doc: Doc) -> Iterator[Doc]:
    """A Doc for each sentence, in linear time, which `Span.as_doc` does not take."""
    words, spaces, starts = doc.to_array(["ORTH", "SPACY", "SENT_START"]).T
    values = read_array(doc, _TOKEN_ATTRS)
    for start, end in pairwise([0, *np.flatnonzero(starts[1:] == 1) + 1, len(doc)]):
        sentence = Doc(
            doc.vocab, words=words[start:end].tolist(), spaces=spaces[start:end].tolist()
        )
        sentence.cats = doc.cats
        yield write_array(sentence, _TOKEN_ATTRS, values[start:end])


@spacy.registry.readers("spacy_hmm_perceptron.Corpus.v1")
def create_corpus(
    path: Path | None,
    gold_preproc: bool = False,
    multiword: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    n_sents: int = 10,
    limit: int = 0,
    augmenter: Callable | None = None,
    split: str | None = None,
    columns: str | None = None,
) -> Callable[[Language], Iterable[Example]]:
    """Read an annotated corpus in any supported format as training or evaluation data.

    path: a file or a directory.
    gold_preproc: one Example for each sentence, with the gold words instead of the tokenizer's.
    multiword: "auto", "merge", "split" or "mixed". By default "split" with `gold_preproc`, for
        scores comparable with published ones. Otherwise a learned tokenizer gets multiword tokens
        with their words, and any other "mixed", so that one model tags both `du` and `de le`.
    format: needed only where the extension does not tell.
    n_sents: sentences in a Doc.
    limit: the number of Docs to read, or 0 for all.
    split: "train", "dev" or "test": the files to take from a directory that has several splits.
    columns: what the columns of a table hold, such as "word,pos,_".
    """
    if path is None:
        raise UserError("the corpus has no path; give --paths.train and --paths.dev")
    if limit < 0:
        raise UserError(f"limit must be 0 or more, not {limit}")
    if split not in (None, *Split):
        raise UserError(f"split must be one of {', '.join(Split)}, not {split!r}")
    reader = CorpusReader(
        Path(path),
        Split(split) if split else None,
        gold_preproc,
        multiword,
        format,
        parse_columns_option(columns) if columns else None,
        encoding,
        n_sents,
        limit,
        augmenter,
    )
    with suppress(UserError, OSError):  # Reading raises it again.
        _ = reader.files  # Logs before `spacy train` starts its table.
    return reader
