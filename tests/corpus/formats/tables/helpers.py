"""Helpers for the tests of tagged text, tables and workbooks."""

import xlsxwriter

from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.formats.tables.layout import parse_columns_option


def read_file(path, format=None, columns=None, **options):
    columns = columns and parse_columns_option(columns)
    return list(read_sentences(path, ReadOptions(format, columns=columns, **options)))


def get_tagged_words(sentences, attr="tag"):
    return [
        list(zip(sentence.words, sentence.columns[attr], strict=True)) for sentence in sentences
    ]


def write_sheets(path, *sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path
