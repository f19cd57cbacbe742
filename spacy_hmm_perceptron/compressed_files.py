"""Compression, chosen by a file's extension."""

import gzip
import lzma
import zlib
from collections.abc import Callable
from compression import bz2, zstd
from pathlib import Path
from typing import IO, Any, Literal

# What reading a corrupt stream raises. bz2 and gzip raise OSError.
DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_OPENERS: frozendict[str, Callable[[IO[bytes], Any], Any]] = frozendict(
    {
        ".gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=3, fileobj=file, mtime=0),
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zst": zstd.open,
    }
)


def is_compressed(path: Path) -> bool:
    """Whether the extension of `path` is that of a compressor."""
    return path.suffix.lower() in _OPENERS


def open_compressed(file: IO[bytes], path: Path, mode: Literal["rb", "wb"]) -> IO[bytes]:
    """Wrap `file` in the compressor that the extension of `path` names. Closing it keeps `file`."""
    return _OPENERS[path.suffix.lower()](file, mode)
