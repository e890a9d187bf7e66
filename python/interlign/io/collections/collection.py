"""Collections of documents, streamed in batches from wherever they are."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from interlign.errors import InputError
from interlign.io.collections.batches import Batch, Batcher, DistinctIds, Document
from interlign.io.collections.formats import READERS
from interlign.io.collections.records import LeftOut, Record, RecordRun, Request, first_id, id_like
from interlign.io.collections.sources import Source, find_sources
from interlign.io.files.inputs import codec_name

INPUT_FORMATS = (*READERS, "folder")

_log = logging.getLogger("interlign")


class Collection:
    """Documents from one or more sources. It holds no text: every method reads them again."""

    def __init__(
        self, name: str, sources: list[Source], request: Request, settings: str, whole: bool = True
    ) -> None:
        self.name = name
        self.settings = settings
        """The reading options as text. With the files' content, they determine the documents."""
        self.left_out: list[LeftOut] = []
        """The files, pages and bad records that the last full pass gave no document for."""
        self.skipped = 0
        """How many of those are bad records, skipped under `on_error="skip"`."""
        self.first_error = ""
        self._sources, self._request, self._whole = sources, request, whole
        self._id_fields: dict[str, str | None] = {}

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self.batches())

    @property
    def files(self) -> list[str]:
        return [path for source in self._sources for path in source.files]

    @property
    def stored_bytes(self) -> int | None:
        return sum(source.size for source in self._sources) or None

    def parts(self) -> list["Collection"]:
        """Collections that workers can read on their own; none for Python values or a pipe.

        Their batches in order are the whole's, once DistinctIds has seen the ids and each part's
        lines are raised by the last line so far. A part may be empty, and logs nothing.
        """
        if not all(source.files or source.is_list for source in self._sources):
            return []
        return [
            Collection(source.name, [source], self._request, self.settings, False)
            for source in self._sources
        ]

    def batches(self, *, need_ids: bool = True) -> Iterator[Batch]:
        requests: list[Request] = []
        is_empty = True
        for batch in self._pass(self._request, need_ids, requests):
            is_empty = False
            yield batch
        self.note_left_out(requests, is_empty)

    def note_left_out(self, parts: Sequence["Collection | Request"], is_empty: bool) -> None:
        """Take over what the parts left out and tell of it once. No document at all is an error."""
        left_out = [entry for part in parts for entry in part.left_out]
        is_news, self.left_out = left_out != self.left_out, left_out
        self.skipped = sum(part.skipped for part in parts)
        self.first_error = next((part.first_error for part in parts if part.skipped), "")
        if not self._whole:
            return
        example = "{}: {}".format(*left_out[0]) if left_out else ""
        if is_empty:
            cause = f"; everything was left out, as {example}" * bool(left_out)
            if self.skipped:
                cause = f"; every record was bad, as in {self.first_error}"
            raise InputError(f"{self.name}: there are no documents{cause}")
        if is_news and self.skipped:
            _log.warning(
                "skipped %d bad record(s); the first was %s", self.skipped, self.first_error
            )
        elif is_news:
            unread = (f"{key}: {cause}" for key, cause in left_out if "pip install" in cause)
            level, example = (
                (logging.WARNING, e) if (e := next(unread, "")) else (logging.INFO, example)
            )
            message = "%s: left out %d file(s) or page(s), such as %s"
            _log.log(level, message, self.name, len(left_out), example)

    def texts(self, ids: Iterable[Any], length: int | None = None) -> dict[Any, str]:
        """The texts, up to `length`, of the ids that exist. The id 7 may be asked for as "7"."""
        wanted = {str(key): key for key in ids}
        found: dict[Any, str] = {}
        for batch in self.select(wanted):
            for key, text in zip(map(str, batch.ids), batch.texts, strict=True):
                if key in wanted:
                    found[wanted[key]] = text[:length]
            if len(found) == len(wanted):
                break
        return found

    def select(self, ids: Iterable[Any]) -> Iterator[Batch]:
        """Batches with these documents and their repeats. Other pages are not even parsed."""
        wanted = frozenset(first_id(str(key)) for key in ids)
        return self._pass(replace(self._request, wanted=wanted), True, []) if wanted else iter(())

    def _pass(self, request: Request, need_ids: bool, requests: list[Request]) -> Iterator[Batch]:
        batcher, done, total = Batcher(), 0, self.stored_bytes
        distinct = DistinctIds() if len(self._sources) > 1 else list

        def taken(share: float) -> Batch:
            batch = batcher.take()
            batch.ids, batch.progress = distinct(batch.ids), share
            return batch

        for source in self._sources:
            own, items = self._start(source, request, need_ids)
            requests.append(own)
            batcher.start(own, source.label)
            for item in items:
                if isinstance(item, RecordRun) and batcher.add_whole(item):
                    continue
                for record in _records(item):
                    if batcher.add(*record):
                        share = record[0] / own.size if own.size else own.share_read()
                        yield taken((done + share * source.size) / total if total else share)
            done += source.size
        if len(batcher):
            yield taken(1)

    def _start(
        self, source: Source, request: Request, need_ids: bool
    ) -> tuple[Request, Iterator[Record | RecordRun]]:
        own = request.for_one_pass(source.name)
        own.id_field = self._id_fields.get(source.name) or own.id_field
        items = iter(source.read(own))
        first = list(islice(items, 1))  # By now the reader has seen the fields' names.
        if need_ids and own.unused and source.name not in self._id_fields:
            self._id_fields[source.name] = self._plain_id(source, own.unused)
            if self._id_fields[source.name]:
                return self._start(source, request, need_ids)
        return own, chain(first, items)

    def _plain_id(self, source: Source, names: Sequence[object]) -> str | None:
        """The one field named like an id, if a pass over the whole source bears that out.

        A sample would not do: ids cannot change once a batch is out, and a late repeat in a
        `site_id` must not cost a document.
        """
        fields, cause, is_first = id_like(names), "", not self._id_fields
        if len(fields) == 1:
            request = replace(self._request.for_one_pass(source.name), id_field=fields[0])
            seen = {"", "None", "nan"}
            for line, key, _, _ in chain.from_iterable(map(_records, source.read(request))):
                if str(key) in seen or isinstance(key, bool | list | dict):
                    cause = f", as {fields[0]!r} repeats or has no id on line {line}"
                    break
                seen.add(str(key))
            else:
                if is_first:
                    _log.info("%s: the ids are those of %r", source.name, fields[0])
                return fields[0]
        if is_first:
            message = "%s: the ids are row numbers%s; to use a field, name it with --id-field"
            _log.warning(message, source.name, cause)
        return None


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
    """Open a path, a pattern, a list of paths or of texts, a mapping {id: text}, or a table.

    `name` stands in messages for a source that has no path. `language` picks one side of a
    `.lett` file, or with `*` all. Several text fields are joined as paragraphs. docs/formats.md
    describes the formats and the fields.
    """
    if isinstance(source, Collection):
        return source
    if on_error not in ("stop", "skip"):
        raise InputError(f"on_error must be stop or skip, not {on_error!r}")
    if input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"the input format must be one of {', '.join(INPUT_FORMATS)}")
    *titles, body = [text_field] if isinstance(text_field, str) else text_field or [""]
    options = id_field, body, tuple(fields), language, on_error == "skip", tuple(titles)
    request = Request(*options)
    name, sources = find_sources(source, name, request, input_format, encoding)
    if language is None and len(sources) > 1:
        request.language = "*"
    return Collection(name, sources, request, repr((*options, input_format, codec_name(encoding))))


def _records(item: Record | RecordRun) -> Iterable[Record]:
    return zip(*item, strict=True) if isinstance(item, RecordRun) else (item,)
