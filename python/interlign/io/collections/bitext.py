"""Sentence pairs from lines, parallel files, tables, TMX or Python values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import orjson

from interlign.errors import InputError
from interlign.io.files import InputFile, is_path
from interlign.io.tables.delimited import split_rows
from interlign.io.tables.parquet import is_parquet, parquet_file
from interlign.io.tables.tmx import is_tmx, read_tmx

SEPARATOR = "|||"
MAX_TOKENS = 2500
BLOCK_PAIRS = 8192
TEXT_COLUMNS = ("source_text", "target_text")

# Tokens end where str.split() ends them, so that links index the lists that users make with it.
TOKEN_CHARACTERS = np.array([not chr(code).isspace() for code in range(0x3002)], np.uint8)


class PairSource(NamedTuple):
    name: str
    batches: Iterator[bytes | list[Any]]
    """Lines of `source ||| target` in bytes, or a list of such lines or of (source, target)."""
    is_raw: bool = False
    """Whether the format is one of untokenised text."""
    languages: tuple[str, str] | None = None
    separator: str = f"` {SEPARATOR} `"


def open_pairs(
    bitext: Any, target: Any, encoding: str | None, languages: Sequence[str] | None, skip: bool
) -> PairSource:
    """With `skip`, a line that cannot be read is passed on for the caller to reject."""
    if target is not None:
        return _parallel((bitext, target), encoding, skip)
    if is_path(bitext):
        return _file(InputFile(bitext, encoding), languages, skip)
    name = "the bitext"
    if hasattr(bitext, "columns"):
        bitext = bitext.lazy().collect() if hasattr(bitext, "lazy") else bitext  # Polars
        names = list(getattr(bitext, "column_names", bitext.columns))
        has_texts = set(TEXT_COLUMNS) <= set(names)
        if not has_texts and len(names) != 2:
            raise InputError(f"{name}: expected two columns, or source_text and target_text")
        columns = (bitext[column] for column in (TEXT_COLUMNS if has_texts else names))
        lists = (c.to_pylist() if hasattr(c, "to_pylist") else c for c in columns)
        return PairSource(name, _batched(zip(*lists, strict=True)), has_texts)
    items = _iterate(bitext)
    first = list(islice(items, 1))
    if first and _texts_of(first[0]):
        return PairSource(name, _batched(map(_texts_of, chain(first, items))), True)
    return PairSource(name, _batched(chain(first, items)))


def _texts_of(row: Any) -> tuple[Any, Any] | None:
    """Of a row of `sentences`, which is an object or a mapping."""
    if hasattr(row, "source_text"):
        return row.source_text, row.target_text
    if isinstance(row, dict) and "source_text" in row:
        return row["source_text"], row.get("target_text")
    return None


def _file(file: InputFile, languages: Sequence[str] | None, skip: bool) -> PairSource:
    if is_parquet(file):
        return PairSource(file.name, _batched(_parquet_rows(file)), True)
    if is_tmx(file):
        declared, units = read_tmx(file, languages)
        return PairSource(file.name, _batched(units), True, declared)
    head = file.head()
    first = head.lstrip().partition("\n")[0]
    if first.startswith("{") and '"source_text"' in head and SEPARATOR not in first.split()[:2]:
        rows = (_json_row(line) for _, line in _lines(file, skip) if line.strip())
        return PairSource(file.name, _batched(rows), True)
    if SEPARATOR not in first and (match := re.search(r'source_text"?([\t,;])', first)):
        return PairSource(file.name, _batched(_table_rows(file, match[1], skip)), True)
    by_tabs = "\t" in head and SEPARATOR not in head

    def blocks() -> Iterator[bytes]:
        for number, block in file.blocks():
            if not skip:
                file.decode(block, number)
            yield block.replace(b"\t", f" {SEPARATOR} ".encode()) if by_tabs else block

    source = PairSource(file.name, blocks())
    return source._replace(separator="a tab") if by_tabs else source


def _lines(file: InputFile, skip: bool) -> Iterator[tuple[int, str]]:
    for number, block in file.blocks():
        text = block.decode(errors="surrogateescape") if skip else file.decode(block, number)
        yield from enumerate(text.split("\n")[:-1], number)


def _json_row(line: str) -> tuple[Any, Any] | None:
    try:
        return _texts_of(orjson.loads(line))
    except orjson.JSONDecodeError:
        return None


def _table_rows(file: InputFile, delimiter: str, skip: bool) -> Iterator[Any]:
    def reject(line: int, cause: str) -> None:
        raise InputError.at(file.name, line, cause)

    rows = (cells for _, cells in split_rows(_lines(file, skip), delimiter, reject))
    names = next(rows)
    _check_columns(file, names)
    source, target = map(names.index, TEXT_COLUMNS)
    return ((row[source], row[target]) if len(row) == len(names) else None for row in rows)


def _parquet_rows(file: InputFile) -> Iterator[Any]:
    with parquet_file(file) as table:
        _check_columns(file, table.schema_arrow.names)
        for batch in table.iter_batches(BLOCK_PAIRS, columns=list(TEXT_COLUMNS)):
            yield from zip(*(batch[name].to_pylist() for name in TEXT_COLUMNS), strict=True)


def _check_columns(file: InputFile, names: list[str]) -> None:
    if not set(TEXT_COLUMNS) <= set(names):
        raise InputError(f"{file.name}: expected the columns source_text and target_text")


def _parallel(given: tuple[Any, Any], encoding: str | None, skip: bool) -> PairSource:
    names, sides = ["the source", "the target"], []
    for side, own in enumerate(given):
        if is_path(own):
            file = InputFile(own, encoding)
            names[side], own = file.name, (line for _, line in _lines(file, skip))
        sides.append(_iterate(own))

    def pairs() -> Iterator[tuple[Any, ...]]:
        missing = object()
        for count, pair in enumerate(zip_longest(*sides, fillvalue=missing)):
            if pair[0] is missing or pair[1] is missing:
                short, long = names if pair[0] is missing else names[::-1]
                raise InputError(f"{short} ends after {count:,} sentences, but {long} goes on")
            yield pair

    return PairSource(" and ".join(names), _batched(pairs()))


def _iterate(sentences: Any) -> Iterator[Any]:
    if not isinstance(sentences, Iterable) or hasattr(sentences, "columns"):
        raise InputError(f"expected a path or a list of sentences, not {type(sentences).__name__}")
    return iter(sentences)


def _batched(items: Iterator[Any]) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(items, BLOCK_PAIRS)), [])
