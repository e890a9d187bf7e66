"""Documents in JSON Lines and JSON."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

import orjson

from interlign.errors import InputError
from interlign.io.collections.records import (
    ID_FIELDS,
    Record,
    RecordRun,
    Request,
    byte_lines,
    flattened,
    pick,
)
from interlign.io.collections.values import RecordFields, item_records
from interlign.io.files import InputFile
from interlign.io.tables.header import find_column

_BLOCK_BYTES = 1 << 16  # stays in the cache
_MOST_FIELDS = 20


def read_json_lines(file: InputFile, request: Request) -> Iterator[Record | RecordRun]:
    fields, rows_before = RecordFields(request), 0
    for first, block in file.blocks(_BLOCK_BYTES):
        if block.isspace():
            continue
        if fields.text is not None and (run := _regular_run(block, first, rows_before, fields)):
            rows_before += len(run.lines)
            yield run
            continue
        for number, line in enumerate(io.BytesIO(block), first):
            if line.isspace():
                continue
            rows_before += 1
            try:
                row = _parse_json(line[:-1], file, number)
            except InputError as error:
                cause = str(error).removeprefix(f"{file.name}, line {number}: ")
                request.reject(number, cause)
                continue
            if record := fields.record(number, rows_before, row):
                yield record
    fields.finish()


def _regular_run(
    block: bytes, first: int, rows_before: int, fields: RecordFields
) -> RecordRun | None:
    """None unless every line is strict JSON with the fields of the file's first record."""
    try:
        rows = list(map(orjson.loads, io.BytesIO(block)))
        if fields.is_nested:
            rows = list(map(flattened, rows))
        if len(set(map(len, rows))) > 1:
            return None
        names = list(rows[0])
        texts, ids, *extras = (
            [None] * len(rows) if name is None else list(map(itemgetter(name), rows))
            for name in (fields.text, fields.id, *pick(names, fields.extras(names)))
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if fields.id is None:
        if any("id" in row for row in rows):
            return None
        ids = list(range(rows_before + 1, rows_before + 1 + len(rows)))
    elif float in map(type, ids):  # orjson rounds integers of over 64 bits.
        return None
    values: list[Sequence[Any]] = list(zip(*extras, strict=True)) or [()] * len(rows)
    return RecordRun(list(range(first, first + len(rows))), ids, texts, values)


def _parse_json(content: bytes, file: InputFile, line: int, objects: type | None = None) -> Any:
    """As lenient as what Python writes: NaN, lone surrogates and integers of any size."""
    text = file.decode(content, line).removeprefix("\ufeff")
    try:
        return json.loads(text, strict=False, object_pairs_hook=objects)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = f"not valid JSON ({error.msg}: character {error.colno})"
    except RecursionError:
        cause = "the JSON is nested too deeply"
    except ValueError:
        cause = "a number has too many digits"
    raise InputError.at(file.name, line, cause)


def read_json(file: InputFile, request: Request) -> Iterator[Record | RecordRun]:
    """An array of objects or of texts, or an object {id: text}; else JSON Lines."""
    first_lines = list(islice((line for _, line in byte_lines(file) if line.strip()), 2))
    if len(first_lines) == 2 and all(re.match(rb"\s*\{.*\}\s*$", line) for line in first_lines):
        yield from read_json_lines(file, request)
        return
    content = file.read_blocks()
    whole = _parse_json(content, file, 1)
    if isinstance(whole, dict) and _is_record(whole, request):
        whole = [whole]
    if isinstance(whole, dict):
        if not all(isinstance(text, str | list | None) for text in whole.values()):
            request.columns(list(flattened(whole)))
        items = _parse_json(content, file, 1, list)  # A dict hides an id that stands twice.
        yield from item_records([key for key, _ in items], [text for _, text in items], request)
    elif isinstance(whole, list):
        fields, request.size = RecordFields(request), len(whole)
        for number, row in enumerate(whole, 1):
            if record := fields.record(number, number, {"text": row} if type(row) is str else row):
                yield record
        fields.finish()


def _is_record(whole: dict[str, Any], request: Request) -> bool:
    """Whether an object is one document. In {id: text}, an id may well be `contents` or `body`."""
    names = list(flattened(whole))
    if len(names) > _MOST_FIELDS or request.text_column(names) is None:
        return False
    return bool(request.text_field) or "text" in whole or find_column(names, ID_FIELDS) is not None
