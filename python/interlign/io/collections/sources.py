"""From what a user names to the parts of a collection, each of which can be read alone."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from interlign.errors import InputError
from interlign.io.collections import formats
from interlign.io.collections.crawls import sidecar, warc2text_file
from interlign.io.collections.folders import Entry, read_files, walk
from interlign.io.collections.records import NoTextField, Record, RecordRun, Request, valid_unicode
from interlign.io.collections.values import reader_for
from interlign.io.extract.formats import SUFFIX_FORMATS
from interlign.io.files import InputFile, format_suffix, is_path
from interlign.io.files.inputs import codec_name, stamp_of
from interlign.io.files.signatures import other_format

_FILES_PER_PART = 512
_BYTES_PER_PART = 16 << 20
_CRAWL_NAME = re.compile(r"(?:\.warc|\.wet|\.lett|/wiki_\d+)(?:\.(?:gz|xz|bz2|zst))?$", re.I)
_ABOUT_THE_DATA = re.compile(r"(?i)(?:^|/)(?:readme|licen[sc]e|citation|_success)[^/]*$")
_WARC2TEXT_NAME = re.compile(r"(?:plain_)?text(?:\.\w+)?")
# A list of what to leave out, as documents come under any name: `12.en`, `page.php?id=3`.
_PROGRAM_SUFFIXES = frozenset(
    """js mjs cjs jsx ts tsx css scss sass less map py sh bat yml yaml toml ini cfg conf lock log
    bak swp""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[Request], Iterable[Record | RecordRun]]
    files: tuple[str, ...] = ()
    """The absolute paths that it reads; none for Python values and pipes."""
    size: int = 0
    label: str = ""
    """For one file of several: what its row numbers follow, where they are the ids."""
    is_list: bool = False
    """Whether it only names files that are left out, and reads nothing."""


def find_sources(
    source: Any, name: str, request: Request, format: str | None, encoding: str | None
) -> tuple[str, list[Source]]:
    """A collection's name and its parts."""
    finder = _Finder(request, format, codec_name(encoding))
    if is_path(source):
        return "standard input" if source == "-" else os.fspath(source), finder.path(source, False)
    if not (paths := path_list(source)):
        return name, [Source(name, reader_for(source, name, request))]
    name = paths[0] + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
    return name, [part for path in paths for part in finder.path(path, len(paths) > 1)]


def path_list(source: object) -> list[str]:
    """The paths in a list of them. Strings are texts, unless all of them name data files."""

    def names_data(item: object) -> bool:
        if not isinstance(item, str) or len(item) > 4096:
            return isinstance(item, os.PathLike)
        is_data = format_suffix(item) in formats.SUFFIX_FORMATS or _CRAWL_NAME.search(item)
        return bool(is_data) and (os.path.isfile(item) or bool(matches(item)))  # noqa: PTH113

    is_list = isinstance(source, list | tuple) and all(map(names_data, source))
    return list(dict.fromkeys(map(os.fspath, source))) if is_list else []  # type: ignore[call-overload]


def matches(pattern: str) -> list[str]:
    """The files that a pattern such as `shards/**/*.parquet` names, if it is no path itself."""
    if os.path.lexists(pattern) or not re.search(r"[*?[]", pattern):
        return []
    return sorted(filter(os.path.isfile, glob.iglob(pattern, recursive=True)))  # noqa: PTH207


def holds_documents(path: str, request: Request, encoding: str | None = None) -> bool:
    """Whether a table has a field for the text, as earlier results and metadata do not."""
    try:
        next(iter(formats.read_file(InputFile(path, encoding), None, request.for_one_pass(path))))
    except (InputError, StopIteration):
        return False
    return True


def is_shard(path: str) -> bool:
    """Whether a file exists and is something else than a table of our own results."""
    if format_suffix(path) == ".tmx" or not os.path.isfile(path) or not os.path.getsize(path):  # noqa: PTH113, PTH202
        return False
    if holds_documents(path, Request(None, "", (), None, False)):
        return True
    own = (Request(None, field, (), None, False) for field in ("source", "side"))
    is_json_or_parquet = format_suffix(path) in (".jsonl", ".parquet")
    return is_json_or_parquet and not any(holds_documents(path, request) for request in own)


@dataclass
class _Finder:
    request: Request
    format: str | None
    encoding: str

    def path(self, path: Any, one_of_several: bool) -> list[Source]:
        name = os.fspath(path)
        label = name * one_of_several
        if found := matches(name):
            absolute = map(os.path.abspath, found)
            stamps = (stamp_of(Path(file).stat()) for file in found)
            return self._folder(list(map(Entry, found, absolute, stamps)), "")
        if name not in ("", "-") and Path(name).is_dir():
            if self.format in (None, "warc2text") and (text_file := warc2text_file(Path(name))):
                return [self._file(InputFile(text_file, self.encoding), label, self.format)]
            entries = walk(name, label and label.rstrip("/") + "/")
            return self._folder(entries, "" if label else Path(name).absolute().name)
        file = InputFile(name, self.encoding)
        if self.format == "folder":
            raise InputError(f"{file.name}: this is not a folder")
        return [self._file(file, label, self.format or formats.detect_format(file, self.request))]

    def _file(self, file: InputFile, label: str, format: str | None) -> Source:
        beside = sidecar(file) if format in (None, "warc2text") else None
        files = tuple(str(each.path) for each in (file, beside) if each and not file.is_pipe)
        read = partial(formats.read_file, file, format, beside=beside)
        return Source(file.name, read, files, file.size, valid_unicode(label))

    def _folder(self, entries: list[Entry], site: str) -> list[Source]:
        """Crawls are always read. Tables are shards if they outweigh the other files."""
        crawls, tables, documents, left_out = self._sorted(entries)
        format = self.format if self.format in formats.COLLECTION_FORMATS else None
        loose = documents
        if crawls or tables or format:
            loose = [entry for entry in documents if not _ABOUT_THE_DATA.search(entry.id)]
        if format:
            tables, loose = sorted(tables + loose), []
        if not loose or (
            _bytes(tables) > _bytes(loose)
            and any(holds_documents(table.path, self.request, self.encoding) for table in tables)
        ):
            shards, loose = sorted(crawls + tables), []
        else:
            shards = crawls
            left_out += [(table, "a data file among documents") for table in tables]
        if shards:
            others = set(documents).difference(loose, shards)
            left_out += [(entry, "a file beside the shards") for entry in others]
            documents = loose

        sources = [self._shard(shard, format) for shard in shards]
        forced = self.format if self.format in SUFFIX_FORMATS.values() else None
        for run in _runs(documents):
            read = partial(read_files, run, forced, self.encoding, site)
            sources.append(Source(run[0].path, read, tuple(e.path for e in run), _bytes(run)))
        if left_out:
            causes = sorted((valid_unicode(entry.id), cause) for entry, cause in left_out)
            sources.append(Source(causes[0][0], partial(_leave_out, causes), is_list=True))
        return sources

    def _sorted(
        self, entries: list[Entry]
    ) -> tuple[list[Entry], list[Entry], list[Entry], list[tuple[Entry, str]]]:
        """Crawls, tables, possible documents, and the rest with their causes: by name alone."""
        crawls, tables, documents, left_out = [], [], [], []
        texts = {
            folder: str(text_file)
            for folder, name in (
                os.path.split(entry.path) for entry in entries if "text" in entry.id
            )
            if _WARC2TEXT_NAME.fullmatch(name) and (text_file := warc2text_file(Path(folder)))
        }
        for entry in entries:
            if entry.id.endswith((".txt", ".html")) and not texts:
                documents.append(entry)
                continue
            suffix = format_suffix(entry.id).partition("?")[0]
            if texts and (text_file_name := texts.get(os.path.dirname(entry.path))):  # noqa: PTH120
                crawls += [entry] * (entry.path == text_file_name)
            elif _CRAWL_NAME.search(entry.path[-20:]):
                crawls.append(entry)
            elif suffix in formats.SUFFIX_FORMATS:
                tables.append(entry)
            elif suffix[1:] in _PROGRAM_SUFFIXES:
                left_out.append((entry, f"a script, a style or a program's file ({suffix})"))
            elif self.format not in ("html", "markdown") and (what := other_format(suffix)):
                left_out.append((entry, what))
            else:
                documents.append(entry)
        return crawls, tables, documents, left_out

    def _shard(self, entry: Entry, format: str | None) -> Source:
        source = self._file(InputFile(entry.path, self.encoding), entry.id, format)
        read = partial(_unless_without_text, source.read, source.label)
        return Source(source.name, read, source.files, source.size, source.label)


def _unless_without_text(
    read: Callable[[Request], Iterable[Record | RecordRun]], key: str, request: Request
) -> Iterator[Record | RecordRun]:
    """A table without the text's field is metadata or an earlier result."""
    try:
        yield from read(request)
    except NoTextField as error:
        request.leave_out(key, error.cause)


def _leave_out(causes: list[tuple[str, str]], request: Request) -> list[Record]:
    for key, cause in causes:
        request.leave_out(key, cause)
    return []


def _bytes(entries: Sequence[Entry]) -> int:
    return sum(entry.stamp[0] for entry in entries)


def _runs(entries: list[Entry]) -> Iterator[list[Entry]]:
    start = size = 0
    for end, entry in enumerate(entries, 1):
        size += entry.stamp[0]
        if size >= _BYTES_PER_PART or end - start == _FILES_PER_PART or end == len(entries):
            yield entries[start:end]
            start, size = end, 0
