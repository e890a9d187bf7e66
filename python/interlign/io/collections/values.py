"""Documents from Python values: lists, mappings, and the tables of pandas, Polars and Arrow."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from functools import partial
from itertools import count, repeat
from typing import Any

from interlign.errors import InputError
from interlign.io.collections.records import (
    ID_FIELDS,
    Columns,
    Record,
    Request,
    flattened,
    pick,
    valid_unicode,
)
from interlign.io.tables.header import find_column

ROWS_AT_ONCE = 512


def reader_for(source: Any, name: str, request: Request) -> Callable[[Request], Iterable[Record]]:
    """Tables are known by their methods, so that no library of theirs is imported.

    Whatever can be edited is copied, though not its strings, so that every pass reads the same.
    """
    if hasattr(source, "collect_schema"):  # Polars
        source = source.lazy().collect().to_dict(as_series=False)
        return partial(_dictionaries, _rows(source))
    if hasattr(source, "with_format") and hasattr(source, "info"):  # Hugging Face
        source = source.with_format("arrow")[:] if hasattr(source, "num_rows") else list(source)
    if hasattr(source, "iloc"):
        frame = source.copy() if source.ndim == 2 else source.to_frame("text").copy()
        return partial(_data_frame, _with_nested_columns(frame))
    if hasattr(source, "schema") and hasattr(source, "slice"):
        return partial(_arrow_table, source)
    if hasattr(source, "to_pylist"):
        source = source.to_pylist()
    if isinstance(source, Mapping):
        if _are_columns(source, request):
            if len(set(map(len, source.values()))) > 1:
                raise InputError(f"{name}: the columns differ in length")
            return partial(_dictionaries, _rows(source))
        return partial(item_records, list(source), _copied(source.values()))
    if isinstance(source, bytes | set | frozenset) or not isinstance(source, Iterable):
        raise InputError(
            f"{name}: expected a path, a list of texts, a mapping of ids to texts or a table, "
            f"not {type(source).__name__}"
        )
    items = _copied(source)
    if items and isinstance(items[0], Mapping):
        return partial(_dictionaries, items)
    return partial(item_records, range(len(items)), items)


def _copied(items: Iterable[Any]) -> list[Any]:
    def copy(item: Any) -> Any:
        if hasattr(item, "_asdict"):
            return item._asdict()
        if isinstance(item, Mapping):
            return {k: v.copy() if type(v) is list else v for k, v in flattened(item).items()}
        return item.copy() if type(item) is list else item

    return [item if type(item) is str else copy(item) for item in items]


def _are_columns(source: Mapping[Any, Any], request: Request) -> bool:
    """Otherwise the mapping gives each id its text, which may be a list of paragraphs."""
    if not all(isinstance(v, Sized) and not isinstance(v, str | Mapping) for v in source.values()):
        return False
    names = (*request.text_names, *ID_FIELDS, *filter(None, [request.id_field]))
    return find_column(list(source), names) is not None


def _rows(columns: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    lists = (getattr(c, "to_pylist", getattr(c, "tolist", c.__iter__))() for c in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def item_records(ids: Iterable[Any], texts: Collection[Any], request: Request) -> Iterator[Record]:
    request.extra_columns([])
    request.size, request.id_name = len(texts), "key"
    return zip(count(1), map(valid_unicode, ids), map(valid_unicode, texts), repeat(()))


def _dictionaries(rows: Collection[Any], request: Request) -> Iterator[Record]:
    fields, request.size = RecordFields(request), len(rows)
    for index, row in enumerate(rows):
        if record := fields.record(index + 1, index, row):
            yield record
    fields.finish()


class RecordFields:
    """Takes records from mappings. The first one with a text settles the fields' names."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.text: Any = None
        self.id: Any = None
        self.is_nested = False
        self._names: list[Any] = []
        self._extras: list[int | None] = []
        self._without_text: list[tuple[int, list[Any]]] = []

    def extras(self, names: list[Any]) -> list[int | None]:
        if names != self._names:
            self._names, self._extras = names, self._request.find_extras(names)
        return self._extras

    def record(self, line: int, default_id: int, row: Any) -> Record | None:
        request = self._request
        if not isinstance(row, Mapping):
            request.reject(line, f"expected an object with fields, not {type(row).__name__}")
            return None
        names = list(flat := flattened(row))
        self.is_nested |= flat is not row
        if self.text is None:
            if request.text_column(names) is None and request.skip:
                self._without_text.append((line, names[:12]))
                return None
            columns = request.columns(names)
            self.id, self.text = pick(names, [columns.id, columns.text])
            for earlier, fields in self._without_text:
                request.reject(earlier, request.no_text_field(fields))
        if self.text not in flat:
            request.reject(line, f"there is no {self.text!r}")
            return None
        if self.id is None and "id" in flat:
            raise InputError.at(request.name, line, "this record has an id, but the first has none")
        key = default_id if self.id is None else flat.get(self.id)
        extras = valid_unicode(pick(list(flat.values()), self.extras(names)))
        return line, valid_unicode(key), valid_unicode(flat[self.text]), extras

    def finish(self) -> None:
        """If no record had a text, it is the source that is at fault, not its records."""
        if self.text is None and self._without_text:
            self._request.columns(self._without_text[0][1])


def _with_nested_columns(frame: Any) -> Any:
    for position, name in enumerate(list(frame.columns)):
        if len(frame) and type(frame.iat[0, position]) is dict:
            rows = [flattened({name: cell}) for cell in frame.iloc[:, position]]
            for field in list(rows[0])[1:]:
                frame[field] = [row.get(field) for row in rows]
    return frame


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
    names = arrow_names(table.schema)
    return arrow_records(parts, names, request.columns(list(map(".".join, names))), 0)


def arrow_names(fields: Iterable[Any]) -> list[tuple[str, ...]]:
    """The path of each column, and of each field of a struct."""
    names: list[tuple[str, ...]] = []
    for field in fields:
        inner = arrow_names(field.type) if str(field.type).startswith("struct") else []
        names += [(field.name, *path) for path in ((), *inner)]
    return names


def arrow_records(
    parts: Iterable[Any], names: Sequence[tuple[str, ...]], columns: Columns, first_id: int
) -> Iterator[Record]:
    def values(part: Any, column: int) -> Any:
        cells = part.column(names[column][0])
        for name in names[column][1:]:
            cells = cells.flatten()[cells.type.get_field_index(name)]
        return cells.to_pylist()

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
