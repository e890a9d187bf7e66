"""What a file's name tells."""

import os
from typing import TypeGuard

StrPath = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".gz", ".xz", ".bz2", ".zst")
# Results under these names may be written into an input folder, as they have no field of text.
DATA_SUFFIXES = frozenset({".tsv", ".csv", ".json", ".jsonl", ".parquet", ".tmx"})


def is_path(value: object) -> TypeGuard[StrPath]:
    return isinstance(value, str | os.PathLike)


def format_suffix(path: StrPath) -> str:
    """The extension that tells the format: `.jsonl` for `News.JSONL.gz`."""
    name = os.fspath(path).lower()
    if name.endswith(COMPRESSED_SUFFIXES):
        name = name.rpartition(".")[0]
    _, dot, suffix = name.rpartition(".")
    return "" if not dot or "/" in suffix or os.sep in suffix else dot + suffix
