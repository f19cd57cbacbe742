"""Run the benchmarks, and write their tables and plots into the docs."""

import argparse
import importlib
import tempfile
from pathlib import Path

from .report import publish_table
from .settings import Settings

PARTS = (
    *("whole_job", "languages", "spacy_pipeline", "commands", "gold_words", "typed_text"),
    *("small_data", "updates", "tokenizer", "lemmatizer", "formats", "alignment", "limits"),
    *("latency", "lookups"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds the treebanks")
    parser.add_argument("nltk_data", type=Path, help="the directory that holds NLTK's corpora/")
    parser.add_argument("cache", type=Path, help="a directory for the slow baselines' models")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--smoke-test", action="store_true", help="use little data; write no docs")
    arguments = parser.parse_args()
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as directory:
            paths = arguments.data, arguments.nltk_data, arguments.cache, Path(directory)
            settings = Settings(*(path.resolve() for path in paths), arguments.smoke_test)
            for table in importlib.import_module(f".{part}", __package__).build_tables(settings):
                publish_table(table, to_docs=not settings.smoke_test)


if __name__ == "__main__":
    main()
