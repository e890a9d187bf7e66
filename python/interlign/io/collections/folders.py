"""Documents that are files of their own, and the files of a folder."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple, TypeGuard

from interlign.errors import InputError
from interlign.io.collections.records import Record, RecordRun, Request, valid_unicode
from interlign.io.collections.urls import mirrored_url
from interlign.io.extract import Page, document_format, extract
from interlign.io.extract.formats import BINARY_FORMATS, SUFFIX_FORMATS, plain_text
from interlign.io.files import InputFile, format_suffix
from interlign.io.files.inputs import Stamp, changed, compression, stamp_of
from interlign.io.files.signatures import binary_format, other_format

_TEXT_SUFFIXES = {".txt", ".text", *SUFFIX_FORMATS}
_FILES_PER_RUN = 128
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class Entry(NamedTuple):
    id: str
    path: str
    stamp: Stamp


class NotADocument(InputError):
    """A file that a folder may hold without being at fault."""


def walk(root: str, prefix: str = "") -> list[Entry]:
    """The visible files at any depth, sorted by their ids: `prefix` and the relative path."""
    root = os.path.join(os.path.abspath(root), "")  # noqa: PTH100, PTH118 (Path is slow)
    found, waiting, visited = [], [""], set()
    links: list[str] = []  # Links to folders are followed last, and to each folder once.
    try:
        while waiting or links:
            folder = (waiting or links).pop()
            if (real := os.path.realpath(root + folder)) in visited:
                continue
            visited.add(real)
            with os.scandir(root + folder) as entries:
                for entry in entries:
                    name = folder + entry.name
                    if entry.name.startswith((".", "~$", "__MACOSX")) or name[-1] == "~":
                        continue
                    if entry.is_file():
                        found.append(Entry(prefix + name, entry.path, stamp_of(entry.stat())))
                    elif entry.is_dir():
                        (links if entry.is_symlink() else waiting).append(name + "/")
            links.sort(reverse=True)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return sorted(found, key=itemgetter(0))


def read_files(
    entries: Sequence[Entry], format: str | None, encoding: str, site: str, request: Request
) -> Iterator[Record | RecordRun]:
    """A document for each file. `site` is the folder's own name, which may be that of a host."""
    records = _records(entries, format, encoding, site, request)
    while some := list(islice(records, _FILES_PER_RUN)):
        yield RecordRun(*map(list, zip(*some, strict=True)))


def _records(
    entries: Sequence[Entry], format: str | None, encoding: str, site: str, request: Request
) -> Iterator[Record]:
    extras, position = request.extra_columns(["url"]), 0
    request.id_name, request.size = "path", len(entries)
    last_folder = base = None
    is_plain = format is None and encoding == "utf-8"
    for entry in entries:
        key = valid_unicode(entry.id)
        if request.wanted and not request.wants(key):
            continue
        content = _content(entry)
        try:
            if is_plain and key.endswith(".txt") and _is_whole_text(content, entry):
                page: Page | str = plain_text(content, encoding)
            else:
                page = _page(entry, content, format, encoding)
        except NotADocument as error:
            request.leave_out(key, str(error))
        except InputError as error:
            request.reject_error(InputError(f"{entry.path}: {error}"), key, str(error))
        else:
            position += 1
            folder, slash, name = key.rpartition("/")
            if folder != last_folder:
                last_folder = folder
                base = mirrored_url(folder + slash) or mirrored_url(f"{site}/{folder}{slash}")
            values = [None if column is None else base + name if base else key for column in extras]
            yield position, key, page, values


def _content(entry: Entry) -> bytes | OSError:
    """The stored bytes, or just their start. Never those of a file that has been edited."""
    size = entry.stamp[0]
    try:
        descriptor = os.open(entry.path, _READ_FLAGS)  # open() costs twice as much
        try:
            content = os.read(descriptor, size if size < 1 << 20 else 2048)
            if stamp_of(os.fstat(descriptor)) == entry.stamp:
                return content
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        pass
    except OSError as error:
        return error
    raise changed(entry.path)


def _is_whole_text(content: bytes | OSError, entry: Entry) -> TypeGuard[bytes]:
    """The usual case, for which `_page` would find nothing more to do."""
    return (
        type(content) is bytes
        and len(content) == entry.stamp[0]
        and b"<" not in content
        and not (compression(content) or binary_format(content) or document_format("", content))
    )


def _page(entry: Entry, content: bytes | OSError, format: str | None, encoding: str) -> Page | str:
    if isinstance(content, OSError):
        raise InputError(content.strerror)
    suffix = format_suffix(entry.id).partition("?")[0]
    file = InputFile(entry.path) if compression(content) or len(content) < entry.stamp[0] else None
    start = next(file.chunks(2048), b"") if file else content[:2048]
    found = document_format(suffix, start)
    if found not in BINARY_FORMATS:
        if what := binary_format(start) if found or format else other_format(suffix, start):
            raise NotADocument(what.partition(";")[0])
        if suffix not in _TEXT_SUFFIXES and 0 in start[:1024] and "utf-16" not in encoding:
            raise NotADocument("a binary file")
    if file:
        content = file.read_bytes()
    if found not in BINARY_FORMATS:
        if format or found or b"<" in content:  # A bare string would be searched for tags.
            return extract(content, format or found, encoding)
        return plain_text(content, encoding)
    try:
        return extract(content, found)
    except InputError as error:
        raise NotADocument(str(error)) from None
