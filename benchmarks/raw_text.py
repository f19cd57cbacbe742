"""About 8M words of English, from seven of NLTK's corpora."""

import re
from collections.abc import Iterator
from pathlib import Path

# Each corpus's files, and what ends a paragraph in them: two of the corpora wrap their lines.
CORPORA = {
    "reuters/t*/*": r"\n {4,}|\n\s*\n",
    "gutenberg/*.txt": r"\n\s*\n",
    "webtext/*.txt": r"\n",
    "movie_reviews/*/*.txt": r"\n",
    "abc/*.txt": r"\n",
    "state_union/*.txt": r"\n",
    "europarl_raw/english/*.en": r"\n",
}
# A program that runs a pipeline on the lines of a file, or of each file in a directory.
PIPE_TEXTS = """
import pathlib, sys, spacy
nlp, source = spacy.load(sys.argv[1]), pathlib.Path(sys.argv[2])
def read_lines():
    for path in sorted(source.iterdir()) if source.is_dir() else [source]:
        with path.open(encoding="utf-8") as lines:
            yield from (line.strip() for line in lines if not line.isspace())
for doc in nlp.pipe(read_lines()):
    pass
"""


def read_paragraphs(nltk_data: Path) -> Iterator[str]:
    for pattern, paragraph_end in CORPORA.items():
        paths = sorted((nltk_data / "corpora").glob(pattern))
        if not paths:
            raise FileNotFoundError(f"{nltk_data} has no corpora/{pattern}")
        for path in paths:
            # A dozen files hold a few characters in older encodings.
            text = path.read_text(encoding="utf-8", errors="replace")
            for paragraph in re.split(paragraph_end, text):
                yield " ".join(paragraph.split())
