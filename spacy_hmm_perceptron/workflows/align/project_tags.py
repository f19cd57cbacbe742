"""`project-tags`: training data for a language that has only translations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched, count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ...atomic_write import open_output
from ...corpus.data.batch import make_batch
from ...corpus.data.sentence import Sentence
from ...corpus.data.string_ids import replace_table_if_full
from ...corpus.errors import CorpusError
from ...corpus.formats.base import OutputBatch, WriteOptions
from ...corpus.formats.conllu.writer import join_conllu_batches, render_conllu
from ...corpus.resources.parallel_text import SentenceLinks, read_links, validate_links
from ...errors import UserError
from ...pipeline.batch_annotation import BatchAnnotator
from ...pipeline.loading import get_components_by_attr, list_pipeline_files
from ..compile.run import load_with_compile_jobs
from ..console import create_progress_bar, print_message
from ..output_paths import check_output_file
from .run import align_with_progress, create_word_splitter, parse_languages, read_bitext
lazy from ...corpus.data.spacing import infer_spaces
lazy from ...models.alignment.bitext import Bitext, Side
lazy from ...models.alignment.links import Links, encode_links
lazy from ...models.alignment.projection import find_common_words, project_tag_ids

_SENTENCES_PER_BATCH = 2000


def write_projected_tags(
    model: str,
    source: Path,
    target: Path | None,
    output: Path,
    *,
    alignments_path: Path | None,
    is_one_based: bool,
    lang: str | None,
    encoding: str,
) -> None:
    """Tag the source side with `model`, and write the target side with the tags that carry over."""
    inputs = [path for path in (source, target, alignments_path) if path]
    check_output_file(output, [*inputs, *list_pipeline_files(model)])
    nlp = load_with_compile_jobs(model)
    # Morphological features seldom carry over to another language.
    attr = next(filter(get_components_by_attr(nlp).__contains__, ("pos", "tag")), None)
    if attr is None:
        raise UserError(f"{model} predicts neither pos nor tag, so it has nothing to project")
    tokenizers = None
    if lang:
        languages = parse_languages(lang if "," in lang else f"{nlp.lang},{lang}")
        tokenizers = list(map(create_word_splitter, languages))
    given_links = read_links(alignments_path, encoding, is_one_based) if alignments_path else []
    bitext = read_bitext(source, target, tokenizers, encoding)
    if alignments_path:
        links = _encode_given_links(alignments_path, given_links, bitext)
    else:
        links = align_with_progress(bitext, "hmm").links
    tag_names, source_tags = _tag_side(nlp, attr, bitext.source)
    target_tags = project_tag_ids(links, source_tags, bitext.target)
    if not (tagged_count := np.count_nonzero(target_tags)):
        raise UserError("no tag could be projected: the text has no reliably linked words")
    tags = np.array(tag_names, object)[target_tags]
    # "Commission" may be part of a name in English, where its translation is a plain noun.
    tags[(tags == "PROPN") & find_common_words(bitext.target)] = "NOUN"
    with open_output(output) as file:
        file.writelines(join_conllu_batches(_render_side(bitext.target, attr, tags)))
    print_message(f"Projected {attr} onto {tagged_count:,} of {len(target_tags):,} words")


def _encode_given_links(path: Path, sentences: Sequence[SentenceLinks], bitext: Bitext) -> Links:
    lengths = bitext.get_lengths()
    if len(sentences) != len(lengths):
        message = f"{len(sentences):,} lines of links, for {len(lengths):,} sentence pairs"
        raise CorpusError(path, None, message)
    validate_links(path, sentences, lengths)
    pairs = zip(sentences, lengths, strict=True)
    return encode_links(
        bitext.layout, [links.sure if all(length) else [] for links, length in pairs]
    )


def _batch_sentences(side: Side) -> Iterator[tuple[int, ...]]:
    """The indices of the sentences that have words."""
    indices = np.flatnonzero(np.diff(side.offsets)).tolist()
    return batched(indices, _SENTENCES_PER_BATCH, strict=False)


def _tag_side(nlp: Language, attr: str, side: Side) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct tags, of which the first is "", and the index of each token's tag."""
    tag_ids = defaultdict(count(1).__next__, {"": 0})
    annotator = BatchAnnotator(nlp)
    ids: list[int] = []
    with create_progress_bar("Tagging", total=len(side.offsets) - 1, unit=" sentences") as bar:
        for indices in _batch_sentences(side):
            for sentence in annotator.tag_sentences(map(side.get_sentence, indices)):
                tags = sentence.columns.get(attr) or [""] * len(sentence.words)
                ids += map(tag_ids.__getitem__, tags)
            bar.update(len(indices))
    return [*tag_ids], np.array(ids, np.int64)


def _render_side(side: Side, attr: str, tags: NDArray[np.object_]) -> Iterator[OutputBatch]:
    """Each sentence with its line number as its id, and with spaces as people would write them."""
    for indices in _batch_sentences(side):
        sentences = []
        for index in indices:
            words = side.get_sentence(index)
            spaces_after = [" " * has_space for has_space in infer_spaces(words)]
            values = tags[side.offsets[index] : side.offsets[index + 1]].tolist()
            sentences.append(Sentence(words, spaces_after, {attr: values}))
        text = render_conllu(make_batch(replace_table_if_full(), sentences), WriteOptions(attrs=()))
        yield OutputBatch(text, sent_ids=[str(index + 1) for index in indices])
