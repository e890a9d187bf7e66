"""What the readers of documents share: the request they serve and the records they give."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from interlign.errors import InputError
from interlign.io.files.inputs import InputFile, undecodable
from interlign.io.tables.header import column_key, find_column

# The line, the id, the text or a Page, and the extra fields' values: all of them, or none.
Record = tuple[int, Any, Any, Sequence[Any]]

URL_FIELDS = ("url", "u", "uri", "link", "warc_headers.warc-target-uri")
ID_FIELDS = ("id", "doc_id", "document_id", *URL_FIELDS)
TEXT_FIELDS = ("text", "content", "contents", "body", "p", "html")
METADATA = {
    "url": (*URL_FIELDS, "metadata.url", "meta.url"),
    "language": ("language", "lang", "metadata.language", "metadata.identification.label"),
    "date": ("date", "warc_headers.warc-date", "metadata.date"),
}
# The names under which a field is found. A host or a domain is otherwise that of the URL.
_SPELLINGS = {**METADATA, "host": ("host",), "domain": ("domain", "host")}
_MAX_DEPTH = 4
_REPEAT_MARKS = re.compile(r"(?:#\d++){1,4}$")
_NAME_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SURROGATES = re.compile("[\ud800-\udfff]")


class LeftOut(NamedTuple):
    id: str
    cause: str


class NoTextField(InputError):
    @property
    def cause(self) -> str:
        return str(self)[str(self).index("there is no field") :]


class RecordRun(NamedTuple):
    """Several records as columns, which spares a loop over them."""

    lines: list[int]
    ids: list[Any]
    texts: list[Any]
    extras: list[Sequence[Any]]


class Columns(NamedTuple):
    """Positions among a source's fields; None for one that is not there."""

    id: int | None
    text: int
    extras: list[int | None]


@dataclass
class Request:
    """What to read from a source, and what one pass over it has met."""

    id_field: str | None
    text_field: str | None
    fields: tuple[str, ...]
    language: str | None
    skip: bool
    title_fields: tuple[str, ...] = ()  # Go before the text. Readers give them as the last extras.
    name: str = ""
    wanted: frozenset[str] | None = None  # Readers may pass over other ids.
    id_name: object = None  # What the ids are; None for row numbers.
    is_html: bool = False
    unused: Sequence[object] = ()  # The fields beside the text, in a source that has no id field.
    size: int = 0  # The number of records, where the reader knows it in advance.
    share_read: Callable[[], float] = float  # Otherwise, how far it has come.
    left_out: list[LeftOut] = field(default_factory=list)
    skipped: int = 0
    first_error: str = ""

    def for_one_pass(self, name: str) -> "Request":
        return replace(self, name=name, left_out=[])

    def wants(self, key: object) -> bool:
        return self.wanted is None or first_id(str(key)) in self.wanted

    def leave_out(self, key: str, cause: str) -> None:
        self.left_out.append(LeftOut(key, cause))

    def reject(self, line: int, cause: str) -> None:
        self.reject_error(InputError.at(self.name, line, cause), f"{self.name}:{line}", cause)

    def reject_error(self, error: InputError, key: str, cause: str) -> None:
        if not self.skip:
            raise error
        self.leave_out(valid_unicode(key), cause)
        self.skipped += 1
        self.first_error = self.first_error or str(error)

    @property
    def text_names(self) -> Sequence[str]:
        return [self.text_field] if self.text_field else TEXT_FIELDS

    def text_column(self, names: Sequence[object]) -> int | None:
        return find_column(names, self.text_names)

    def columns(self, names: Sequence[object]) -> Columns:
        """Find the wanted fields, or say which one is missing."""
        text = self.text_column(names)
        if text is None:
            raise NoTextField(f"{self.name}: {self.no_text_field(names)}")
        key = find_column(names, [self.id_field] if self.id_field else ID_FIELDS)
        if key is None and self.id_field:
            raise InputError(f"{self.name}: {no_field(self.id_field, names)}")
        titles = [find_column(names, [field]) for field in self.title_fields]
        if None in titles:
            missing = self.title_fields[titles.index(None)]
            raise InputError(f"{self.name}: {no_field(missing, names)}")
        if key is None:
            self.unused = [n for i, n in enumerate(names) if n != "" and i not in (text, *titles)]
        self.id_name = None if key is None else names[key]
        self.is_html = column_key(names[text]).endswith("html")
        return Columns(key, text, self.extra_columns(names))

    def extra_columns(self, names: Sequence[object], advice: str = "") -> list[int | None]:
        """As find_extras, but the fields that were asked for must be there."""
        extras = self.find_extras(names)
        for position, name in enumerate(self.fields):
            if not (extras and extras[position] is not None) and name not in ("host", "domain"):
                raise InputError(f"{self.name}: {no_field(name, names)}{advice}")
        return extras

    def find_extras(self, names: Sequence[object]) -> list[int | None]:
        """The places of `fields`, METADATA and `title_fields`; empty if none of them is there."""
        wanted = [_SPELLINGS.get(name, [name]) for name in (*self.fields, *METADATA)]
        extras = [find_column(names, w) for w in (*wanted, *([t] for t in self.title_fields))]
        return extras if set(extras) != {None} else []

    def no_text_field(self, names: Sequence[object]) -> str:
        advice = "" if self.text_field else "; name the text's field with --text-field"
        return no_field(self.text_field or "text", names) + advice


def first_id(key: str) -> str:
    """An id without the `#2` that a repeat gets."""
    return _REPEAT_MARKS.sub("", key) if "#" in key else key


def flattened(row: Mapping[Any, Any], depth: int = _MAX_DEPTH) -> Mapping[Any, Any]:
    """With each nested field under a name such as `metadata.url`."""
    if not depth or dict not in map(type, row.values()):
        return row
    flat = dict(row)
    for name, value in row.items():
        if type(value) is dict:
            flat |= {f"{name}.{key}": v for key, v in flattened(value, depth - 1).items()}
    return flat


def byte_lines(file: InputFile, blank: bool = False) -> Iterator[tuple[int, bytes]]:
    """Lines with their line feeds, undecoded, so that one bad line can be skipped."""
    blocks = (block for block in file.blocks() if blank or not block[1].isspace())
    return chain.from_iterable(enumerate(io.BytesIO(block), first) for first, block in blocks)


def text_lines(file: InputFile, request: Request) -> Iterator[tuple[int, str]]:
    for number, line in byte_lines(file):
        try:
            yield number, line[:-1].decode()
        except UnicodeDecodeError:
            request.reject(number, undecodable(file.encoding))


def id_like(names: Sequence[object]) -> list[str]:
    """The names that have "id" as a word, as `Article ID`, `site_id` and `articleId` do."""
    return [name for name in map(str, names) if "id" in map(str.lower, _NAME_WORD.findall(name))]


def no_field(field: str, names: Sequence[object]) -> str:
    listed = ", ".join(repr(name)[:40] for name in names[:12])
    return f"there is no field {field!r}" + (f", only {listed}" if listed else "")


def pick(values: Sequence[Any], columns: Sequence[int | None]) -> list[Any]:
    return [None if column is None else values[column] for column in columns]


def valid_unicode(value: Any) -> Any:
    """A string with U+FFFD for each lone surrogate, which UTF-8 cannot hold; others unchanged."""
    if isinstance(value, list):
        return [valid_unicode(item) if isinstance(item, str) else item for item in value]
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode("utf-16")
        except UnicodeEncodeError:
            return _SURROGATES.sub("\ufffd", value)
    return value
