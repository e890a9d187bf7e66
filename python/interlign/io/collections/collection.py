"""Collections of documents, streamed in batches from wherever they are."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from interlign.errors import InputError
from interlign.io.collections import folders, formats
from interlign.io.collections.crawls import warc2text_file
from interlign.io.collections.records import Record, Request, Run, id_like, valid_unicode
from interlign.io.collections.values import reader_for
from interlign.io.files import InputFile, is_path
from interlign.io.files.inputs import MAX_DOCUMENT_BYTES, MIB, codec_name

INPUT_FORMATS = (*formats.READERS, "folder")
BATCH_CHARACTERS = 4_000_000
_CHARACTERS_PER_RECORD = 64  # bounds a batch of tiny documents

_log = logging.getLogger("interlign")


@dataclass
class Batch:
    ids: list[Any]
    texts: list[str]
    fields: dict[str, list[Any]]
    """The values of each extra field as the source has them; None where it has none."""
    lines: list[int]
    """1-based: the line in a text file, else the position in the source."""
    progress: float = field(compare=False)
    """The share of the source that has been read, with this batch: from 0 to 1."""


class Collection:
    """One side's documents. It holds no text: every method reads the source again."""

    def __init__(
        self,
        name: str,
        read: Callable[[Request], Iterable[Record | Run]],
        request: Request,
        file: InputFile | None = None,
    ) -> None:
        self.name = name
        self.skipped = 0
        self._read, self._request, self._file = read, request, file
        self._ids_chosen = False

    def batches(self, *, need_ids: bool = True) -> Iterator[Batch]:
        request, items = self._start(need_ids)
        pending = _Pending(request)
        for item in items:
            if isinstance(item, Run) and pending.add_whole(item):
                continue
            for record in _records(item):
                if pending.add(*record):
                    yield self._batch(pending.take(), request)
        if not pending.first_lines:
            cause = f"; every record was bad, as in {request.first_error}" * bool(request.skipped)
            raise InputError(f"{self.name}: there are no documents{cause}")
        if request.skipped > self.skipped:
            message = "skipped %d bad record(s); the first was %s"
            _log.warning(message, request.skipped, request.first_error)
        self.skipped = request.skipped
        if pending.run.ids:
            yield self._batch(pending.take(), request)

    def texts(self, ids: Iterable[Any], length: int | None = None) -> dict[Any, str]:
        """The texts, up to `length`, of the ids that exist. The id 7 may be asked for as "7"."""
        wanted = {str(key): key for key in ids}
        found: dict[Any, str] = {}
        for batch in self.batches() if wanted else ():
            for key, text in zip(map(str, batch.ids), batch.texts, strict=True):
                if key in wanted:
                    found[wanted[key]] = text[:length]
            if len(found) == len(wanted):
                break
        return found

    def _start(self, need_ids: bool = True) -> tuple[Request, Iterator[Record | Run]]:
        request = self._request.for_one_pass(self.name)
        items = iter(self._read(request))
        first = list(islice(items, 1))  # By now the reader has seen the fields' names.
        if need_ids and request.unused and not self._ids_chosen:
            self._request.id_field, self._ids_chosen = self._plain_id(request.unused), True
            if self._request.id_field:
                return self._start()
        return request, chain(first, items)

    def _plain_id(self, names: Sequence[object]) -> str | None:
        """The one field named like an id, if a pass over the whole source bears that out.

        A sample would not do: ids cannot change once a batch is out, and a late repeat in a
        `site_id` must not cost a document.
        """
        fields, cause = id_like(names), ""
        if len(fields) == 1:
            request = replace(self._request, name=self.name, id_field=fields[0])
            seen = {"", "None", "nan"}
            for line, key, _, _ in chain.from_iterable(map(_records, self._read(request))):
                if str(key) in seen or isinstance(key, bool | list | dict):
                    cause = f", as {fields[0]!r} repeats or has no id on line {line}"
                    break
                seen.add(str(key))
            else:
                _log.info("%s: the ids are those of %r", self.name, fields[0])
                return fields[0]
        message = "%s: the ids are row numbers%s; to use a field, name it with --id-field"
        _log.warning(message, self.name, cause)
        return None

    def _batch(self, run: Run, request: Request) -> Batch:
        fields = {name: [row[i] for row in run.extras] for i, name in enumerate(request.fields)}
        if "host" in fields:
            hosts = zip(fields["host"], run.ids, strict=True)
            fields["host"] = [_host(value) or value or _host(key) for value, key in hosts]
        if request.size:
            progress = run.lines[-1] / request.size
        else:
            progress = self._file.share_read if self._file else 1
        return Batch(run.ids, run.texts, fields, run.lines, progress)


class _Pending:
    """Checks records and gathers them into a batch, whose end depends on their content alone."""

    def __init__(self, request: Request) -> None:
        self.run, self._size = Run([], [], [], []), 0
        # By the id as text: ids that print alike could not be told apart in the output.
        self.first_lines: dict[str, int] = {}
        self._request = request

    def add(self, line: int, key: Any, text: Any, extras: Sequence[Any]) -> bool:
        """Add a record or reject it. True if the batch is now full."""
        titles = extras[len(self._request.fields) :]
        plain = type(key) is str and key and type(text) is str and not titles
        if not plain or len(text) > MAX_DOCUMENT_BYTES:
            try:
                key, text = _checked_id(key), _checked_text(text)
                if titles:
                    parts = [*map(_checked_text, map(valid_unicode, titles)), text]
                    text = _checked_text("\n\n".join(filter(None, parts)))
            except ValueError as error:
                self._request.reject(line, str(error))
                return False
        first = self.first_lines.setdefault(key if plain else str(key), line)
        if first != line:
            self._request.reject(line, f"duplicate id {key!r}, first used on line {first}")
            return False
        lines, ids, texts, values = self.run
        lines.append(line)
        ids.append(key)
        texts.append(text)
        values.append(extras)
        self._size += len(text) + _CHARACTERS_PER_RECORD
        return self._size >= BATCH_CHARACTERS

    def add_whole(self, run: Run) -> bool:
        """Add a run at once, if it fits the batch and no record of it needs a closer look."""
        if self._request.title_fields:
            return False
        kinds = set(map(type, run.ids))
        if not kinds <= {str, int} or set(map(type, run.texts)) != {str} or "" in run.ids:
            return False
        size = self._size + sum(map(len, run.texts)) + _CHARACTERS_PER_RECORD * len(run.ids)
        keys = map(str, run.ids) if int in kinds else run.ids
        if (
            size >= BATCH_CHARACTERS
            or list(map(self.first_lines.setdefault, keys, run.lines)) != run.lines
        ):
            return False
        self.run.lines.extend(run.lines)
        self.run.ids.extend(run.ids)
        self.run.texts.extend(run.texts)
        self.run.extras.extend(run.extras)
        self._size = size
        return True

    def take(self) -> Run:
        run, self.run, self._size = self.run, Run([], [], [], []), 0
        return run


def open_collection(
    source: Any,
    *,
    name: str,
    input_format: str | None = None,
    id_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
    encoding: str | None = None,
    on_error: str = "stop",
    fields: Sequence[str] = (),
    language: str | None = None,
) -> Collection:
    """Open a path, a list of texts, a mapping {id: text}, or a pandas or Arrow table.

    `name` stands in messages for a source that has no path. `language` picks one side of a
    `.lett` file. Several text fields are joined as paragraphs. docs/formats.md describes the
    formats and the fields.
    """
    if isinstance(source, Collection):
        return source
    if on_error not in ("stop", "skip"):
        raise InputError(f"on_error must be stop or skip, not {on_error!r}")
    if input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"the input format must be one of {', '.join(INPUT_FORMATS)}")
    *titles, body = [text_field] if isinstance(text_field, str) else text_field or [""]
    request = Request(id_field, body, tuple(fields), language, on_error == "skip", tuple(titles))
    if not is_path(source):
        return Collection(name, reader_for(source, name), request)
    if str(source) not in ("", "-") and Path(source).is_dir():
        text_file = warc2text_file(Path(source))
        if text_file and input_format in (None, "warc2text"):
            source = text_file
        elif input_format in (None, "folder", "html", "markdown"):
            folder = folders.Folder(os.fspath(source), codec_name(encoding), input_format)
            return Collection(os.fspath(source), folder.records, request)
        else:
            raise InputError(f"{source}: this is a folder, not a {input_format} file")
    file = InputFile(source, encoding)
    if input_format == "folder":
        raise InputError(f"{file.name}: this is not a folder")
    reader = formats.READERS[input_format or formats.detect_format(file, request)]
    return Collection(file.name, partial(reader, file), request, file)


def _records(item: Record | Run) -> Iterable[Record]:
    return zip(*item, strict=True) if isinstance(item, Run) else (item,)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _checked_id(key: Any) -> Any:
    if type(key) is int:
        return key
    if _is_missing(key) or (isinstance(key, str) and not key):
        raise ValueError("the id is empty")
    if isinstance(key, bool | list | dict):
        raise ValueError(f"the id is a {type(key).__name__}, not a string or a number")
    if isinstance(key, Integral) or (isinstance(key, float) and key.is_integer()):
        return int(key)
    return str(key) if isinstance(key, str) else key


def _checked_text(text: Any) -> str:
    if not isinstance(text, str):
        if _is_missing(text):
            return ""
        if not (isinstance(text, list) and all(isinstance(part, str) for part in text)):
            raise ValueError(f"the text is of type {type(text).__name__}, not a string")
        text = "\n".join(text)
    if len(text) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"the text is longer than the limit of {MAX_DOCUMENT_BYTES // MIB} MiB")
    return str(text)


def _host(url: object) -> str | None:
    if not isinstance(url, str) or "/" not in url:
        return None
    try:
        if "//" in url:
            host = urlsplit(url).hostname
        else:  # as in a mirrored site: example.org/page.html
            host = urlsplit("//" + url).hostname if "." in url.partition("/")[0] else None
    except ValueError:
        return None
    return host.removeprefix("www.") if host else None
