"""Documents from Python values: lists, mappings, and pandas or Arrow tables."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import count, repeat
from typing import Any

from interlign.errors import InputError
from interlign.io.collections.records import Columns, Record, Request, pick, valid_unicode

ROWS_AT_ONCE = 512


def reader_for(source: Any, name: str) -> Callable[[Request], Iterable[Record]]:
    """Tables are known by their methods, so that neither pandas nor pyarrow is imported."""
    if hasattr(source, "to_arrow"):  # Polars
        source = source.to_arrow()
    if hasattr(source, "iloc"):
        return partial(_data_frame, source if source.ndim == 2 else source.to_frame("text"))
    if hasattr(source, "schema") and hasattr(source, "slice"):
        return partial(_arrow_table, source)
    if hasattr(source, "to_pylist"):
        source = source.to_pylist()
    if isinstance(source, Mapping):
        return partial(item_records, source.keys(), source.values())
    if isinstance(source, bytes | set | frozenset) or not isinstance(source, Iterable):
        raise InputError(
            f"{name}: expected a path, a list of texts, a mapping of ids to texts or a table, "
            f"not {type(source).__name__}"
        )
    texts = source if isinstance(source, list | tuple) else list(source)
    if texts and isinstance(texts[0], Mapping):
        return partial(_dictionaries, texts)
    return partial(item_records, range(len(texts)), texts)


def item_records(ids: Iterable[Any], texts: Collection[Any], request: Request) -> Iterator[Record]:
    extras, request.size = request.extra_columns([]), len(texts)
    return zip(count(1), map(valid_unicode, ids), map(valid_unicode, texts), repeat(extras))


def _dictionaries(rows: Collection[Any], request: Request) -> Iterator[Record]:
    fields, request.size = RecordFields(request), len(rows)
    for index, row in enumerate(rows):
        if record := fields.record(index + 1, index, row):
            yield record


class RecordFields:
    """Takes records from mappings. The first one with a text settles the fields' names."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.text: Any = None
        self.id: Any = None
        self.extras: list[Any] = []

    def record(self, line: int, default_id: int, row: Any) -> Record | None:
        request = self._request
        if not isinstance(row, Mapping):
            request.reject(line, f"expected an object with fields, not {type(row).__name__}")
            return None
        names = list(row)
        if self.text is None and request.text_column(names) is not None:
            columns = request.columns(names)
            self.id, self.text, *self.extras = pick(
                names, [columns.id, columns.text, *columns.extras]
            )
        if self.text not in row:
            cause = request.no_text_field(names)
            request.reject(line, cause if self.text is None else f"there is no {self.text!r}")
            return None
        if self.id is None and "id" in row:
            raise InputError.at(request.name, line, "this record has an id, but the first has none")
        key = default_id if self.id is None else row.get(self.id)
        places = [request.extra_column(field, names) for field in request.extra_fields]
        extras = pick(list(row.values()), places)
        return line, valid_unicode(key), valid_unicode(row[self.text]), extras


def _data_frame(frame: Any, request: Request) -> Iterator[Record]:
    if request.id_field and request.id_field in frame.index.names:
        frame = frame.reset_index()
    columns, request.size = request.columns(list(frame.columns)), len(frame)
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        request.unused = ()  # The index holds ids, not row numbers.

    def values(part: Any, column: int) -> list[Any]:
        cells = part.iloc[:, column].to_numpy(dtype=object, na_value=None)
        return list(map(valid_unicode, cells))

    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE]
        yield from _records(partial(values, part), columns, start, part.index.tolist())


def _arrow_table(table: Any, request: Request) -> Iterator[Record]:
    request.size = len(table)
    parts = (table.slice(start, ROWS_AT_ONCE) for start in range(0, len(table), ROWS_AT_ONCE))
    return arrow_records(parts, table.schema.names, request.columns(table.schema.names), 0)


def arrow_records(
    parts: Iterable[Any], names: list[str], columns: Columns, first_id: int
) -> Iterator[Record]:
    def values(part: Any, column: int) -> Any:
        return part.column(names[column]).to_pylist()

    start = 0
    for part in parts:
        yield from _records(partial(values, part), columns, start, count(start + first_id))
        start += len(part)


def _records(
    values: Callable[[int], list[Any]], columns: Columns, start: int, default_ids: Iterable[Any]
) -> Iterator[Record]:
    ids = default_ids if columns.id is None else values(columns.id)
    extras = [repeat(None) if column is None else values(column) for column in columns.extras]
    rows = zip(*extras, strict=False) if extras else repeat(())
    return zip(count(start + 1), ids, values(columns.text), rows)
