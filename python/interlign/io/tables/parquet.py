"""Parquet, through the optional pyarrow."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from interlign.errors import InputError
from interlign.io.files import InputFile


def require_pyarrow() -> tuple[Any, Any]:
    try:
        return import_module("pyarrow"), import_module("pyarrow.parquet")
    except ImportError:
        raise InputError("Parquet needs the package pyarrow: pip install pyarrow") from None


def is_parquet(file: InputFile) -> bool:
    return next(file.chunks(5), b"") == b"PAR1\x15"


@contextmanager
def parquet_file(file: InputFile) -> Iterator[Any]:
    arrow, parquet = require_pyarrow()
    with file.raw() as raw:
        compressed = raw.read(4) != b"PAR1"
        try:
            source = arrow.BufferReader(file.read_bytes(1 << 32)) if compressed else raw
            table = parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            file.check_expansion(sum(g.total_byte_size for g in groups), raw.seek(0, os.SEEK_END))
            yield table
            file.check_unchanged()
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(f"{file.name}: not a whole Parquet file ({error})") from None
