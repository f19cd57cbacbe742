"""Running `tag` with a stub tagger, so that tests of formats know every value."""

import contextlib
import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import spacy
from spacy.language import Language

from spacy_hmm_perceptron.corpus.data.string_ids import map_strings
from spacy_hmm_perceptron.corpus.formats import FORMATS
from spacy_hmm_perceptron.workflows.tag import run as tag


def get_pos(word):
    return "NOUN" if word.isalnum() else "PUNCT"


@Language.factory("stub_tagger")
class StubTagger:
    """Tags by `get_pos`, lemmatizes to lower case, and is less sure of longer words."""

    attrs = ("pos", "lemma")

    def __init__(self, nlp, name):
        pass

    def __call__(self, doc):
        raise AssertionError("a pipeline of components with annotate_columns needs no Docs")

    def annotate_columns(self, columns, strings, *, confidence=False):
        columns["pos"] = map_strings(strings, columns["orth"], get_pos)
        columns["lemma"] = map_strings(strings, columns["orth"], str.lower)
        if confidence:
            columns["confidence"] = 1 / np.array([len(strings[key]) for key in columns["orth"]])


NLP = spacy.blank("xx")
NLP.add_pipe("stub_tagger")


def tag_file(path, output_format="conllu", **settings):
    """Tag the file `path` into one next to it, and return the path of that."""
    output = path.with_name("output" + FORMATS[output_format].extensions[0])
    settings = tag.TagSettings(output_format=output_format, **settings)
    with patch.object(tag, "load_with_compile_jobs", return_value=NLP):
        tag.tag_files("stub", [path], settings, output=output)
    return output


def tag_content(directory, content, name, output_format="conllu", **settings):
    """The output for a file with this content. Its path is written as its name."""
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with contextlib.chdir(directory):
        return tag_file(Path(name), output_format, **settings).read_bytes().decode()


def tag_to_records(directory, content, name, **settings):
    """The JSON Lines output for a file with this content."""
    lines = tag_content(directory, content, name, "jsonl", **settings).split("\n")
    return list(map(json.loads, lines[:-1]))
