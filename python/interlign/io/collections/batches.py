"""Checked records, gathered into batches of columns."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from interlign.io.collections.records import METADATA, URL_FIELDS, RecordRun, Request, valid_unicode
from interlign.io.collections.urls import domain_of, host_of, is_url, resolved
from interlign.io.extract import Page
from interlign.io.files.inputs import MAX_DOCUMENT_BYTES, MIB
from interlign.io.tables.header import find_column

BATCH_CHARACTERS = 4_000_000
_CHARACTERS_PER_RECORD = 64  # bounds a batch of tiny documents
# Prose about HTML has tags in it too, but neither starts nor ends with a block.
_BLOCK = r"(?:html|head|body|article|section|div|p|h[1-6]|ul|ol|table|blockquote|figure)"
_HTML_START = re.compile(rf"(?i)\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|{_BLOCK}[\s>])")
_HTML_END = re.compile(rf"(?i)</{_BLOCK}>\s*+$")
_HTML_BREAK = re.compile(rf"(?i)</{_BLOCK}>|<br ?/?>|.<p>")
_INLINE = r"(?:a|b|i|u|em|strong|span|font|sub|sup)"
_INLINE_PAIR = re.compile(rf"(?i)<br ?/?>|<({_INLINE})(?: [^<>]*+)?>[^<]*+</\1>")
_NOT_A_TAG = re.compile(rf"(?i)<(?!/?(?:{_INLINE}|{_BLOCK}|br|img|li)(?:[ /][^<>]*+)?>)")


class Document(NamedTuple):
    id: Any
    text: str
    language: str | None = None
    url: str | None = None
    date: Any = None


@dataclass
class Batch:
    """Documents as columns. Where the source has no value, there is None."""

    ids: list[Any]
    texts: list[str]
    fields: dict[str, list[Any]]
    """The values of each field that was asked for, as the source has them."""
    lines: list[int]
    """1-based: the line in a text file, else the position. They go on from file to file."""
    prose: list[str]
    """The texts without code and navigation, for aligning sentences."""
    urls: list[str | None]
    """For a file of a folder that is no mirror of a site, its path."""
    languages: list[str | None]
    """As the source declares them: unchecked, and often wrong on untranslated pages."""
    dates: list[Any]
    alternates: list[tuple[tuple[str, str], ...]]
    """The language and the URL of each `hreflang` link."""
    progress: float = field(default=1, compare=False)
    """The share of the source that has been read, with this batch: from 0 to 1."""

    def __iter__(self) -> Iterator[Document]:
        return map(Document, self.ids, self.texts, self.languages, self.urls, self.dates)


class DistinctIds:
    """Gives an id that an earlier file of a collection has used the ending `#2`, `#3` and so on."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def __call__(self, ids: list[Any]) -> list[Any]:
        keys = set(map(str, ids))
        if len(keys) == len(ids) and self._taken.isdisjoint(keys):
            self._taken |= keys
            return ids
        distinct = []
        for key in ids:
            distinct.append(_unused(key, self._taken, self._repeats))
            self._taken.add(str(distinct[-1]))
        return distinct


class Batcher:
    """Checks records and gathers them into a batch, whose end depends on their content alone."""

    def __init__(self) -> None:
        self._run, self._size = RecordRun([], [], [], []), 0
        self._pages: dict[int, Page] = {}
        self._offset = self._last_line = 0

    def __len__(self) -> int:
        return len(self._run.ids)

    def start(self, request: Request, label: str) -> None:
        """The next records come from another source, which has been asked for its first."""
        self._request, self._offset = request, self._last_line
        self._label = label if request.id_name is None else ""
        self._ids_are_urls = find_column([request.id_name], URL_FIELDS) is not None
        # By the id as text: ids that print alike could not be told apart in the output.
        self._first_lines: dict[str, int] = {}
        self._fetched: set[int] = set()
        self._repeats: Counter[str] = Counter()

    def add(self, line: int, key: Any, text: Any, extras: Sequence[Any]) -> bool:
        """Add a record or reject it. True if the batch is now full."""
        request, page = self._request, None
        if self._label:
            key = f"{self._label}:{key}"
        try:
            key = key if type(key) is str and key else _checked_id(key)
            if request.wanted is not None and not request.wants(key):
                return False
            if type(text) is not str or "<" in text or len(text) > MAX_DOCUMENT_BYTES:
                text, page = _checked_text(text, request.is_html)
            if request.title_fields and extras:
                titles = extras[len(request.fields) + len(METADATA) :]
                text, page = _with_titles(titles, text, page)
        except ValueError as error:
            request.reject(line, str(error))
            return False
        name = key if type(key) is str else str(key)
        if self._ids_are_urls or ("://" in name and is_url(name)):
            # A URL may be fetched again. The same text is then the same document.
            if (fetch := hash((name, text))) in self._fetched:
                return False
            self._fetched.add(fetch)
            if name in self._first_lines:
                key = name = _unused(name, self._first_lines, self._repeats)
        if (first := self._first_lines.setdefault(name, line)) != line:
            request.reject(line, f"duplicate id {key!r}, first used on line {first}")
            return False
        lines, ids, texts, values = self._run
        if page:
            self._pages[len(ids)] = page
        self._last_line = line + self._offset
        lines.append(self._last_line)
        ids.append(key)
        texts.append(text)
        values.append(extras)
        self._size += len(text) + _CHARACTERS_PER_RECORD
        return self._size >= BATCH_CHARACTERS

    def add_whole(self, run: RecordRun) -> bool:
        """Add a run at once, if it fits the batch and no record of it needs a closer look."""
        request, kinds = self._request, set(map(type, run.ids))
        if request.title_fields or request.is_html or request.wanted is not None:
            return False
        if not kinds <= {str, int} or set(map(type, run.texts)) != {str} or "" in run.ids:
            return False
        keys = list(map(str, run.ids)) if int in kinds else run.ids
        size = self._size + sum(map(len, run.texts)) + _CHARACTERS_PER_RECORD * len(keys)
        if (
            self._label
            or self._ids_are_urls
            or "://" in "".join(keys)
            or size >= BATCH_CHARACTERS
            or any(_is_html(text) for text in run.texts if "<" in text)
            or list(map(self._first_lines.setdefault, keys, run.lines)) != run.lines
        ):
            return False
        self._run.lines.extend([n + self._offset for n in run.lines] if self._offset else run.lines)
        self._run.ids.extend(run.ids)
        self._run.texts.extend(run.texts)
        self._run.extras.extend(run.extras)
        self._size, self._last_line = size, self._run.lines[-1]
        return True

    def take(self) -> Batch:
        (lines, ids, texts, extras), pages, names = self._run, self._pages, self._request.fields
        self._run, self._size, self._pages = RecordRun([], [], [], []), 0, {}
        columns: list[list[Any]] = [
            [row[i] if row else None for row in extras] if any(extras) else [None] * len(ids)
            for i in range(len(names) + len(METADATA))
        ]
        urls, languages, dates = columns[len(names) :]
        if any(urls) or "://" in "".join(map(str, ids)):
            urls = [
                url if url and type(url) is str else key.partition("#")[0] if is_url(key) else None
                for url, key in zip(urls, ids, strict=True)
            ]
        languages = [value if type(value) is str and value else None for value in languages]
        fields = dict(zip(names, columns, strict=False))
        for name in fields.keys() & {"host", "domain"}:
            fields[name] = [
                _site(name, *values) for values in zip(fields[name], urls, ids, strict=True)
            ]
        batch = Batch(
            ids, texts, fields, lines, texts.copy(), urls, languages, dates, [()] * len(ids)
        )
        for row, page in pages.items():
            batch.prose[row], languages[row] = page.prose, languages[row] or page.language
            links = ((tag, resolved(urls[row], href)) for tag, href in page.alternates)
            batch.alternates[row] = tuple(links)
        return batch


def _site(field: str, value: Any, url: str | None, key: Any) -> Any:
    """A record's own `host` or `domain`, else that of its URL or its id."""
    host = host_of(value) or value or host_of(url) or host_of(key)
    return domain_of(host) if field == "domain" and isinstance(host, str) and "." in host else host


def _unused(key: Any, taken: Container[str], repeats: Counter[str]) -> Any:
    name = str(key)
    while str(key) in taken:
        repeats[name] += 1
        key = f"{name}#{repeats[name] + 1}"
    return key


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


def _is_html(text: str) -> bool:
    if start := _HTML_START.match(text):
        return "doctype" in start[0].lower() or bool(_HTML_BREAK.search(text))
    return bool(_HTML_END.search(text[-40:])) or _has_inline_tags(text)


def _has_inline_tags(text: str) -> bool:
    """As in feeds and comments. Any other `<` means that the text is no markup."""
    return bool(_INLINE_PAIR.search(text)) and not _NOT_A_TAG.search(text)


def _checked_text(text: Any, is_html: bool = False) -> tuple[str, Page | None]:
    if isinstance(text, Page):
        return text.text, text
    if not isinstance(text, str):
        if _is_missing(text):
            return "", None
        if not (isinstance(text, list) and all(isinstance(part, str) for part in text)):
            raise ValueError(f"the text is of type {type(text).__name__}, not a string")
        text = "\n".join(text)
    if len(text) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"the text is longer than the limit of {MAX_DOCUMENT_BYTES // MIB} MiB")
    if is_html or _is_html(text):
        from interlign.io.extract.html import html_page

        if not (is_html or _HTML_START.match(text) or _HTML_BREAK.search(text)):
            text = text.replace("\n", "<br>")  # Nothing else marks its paragraphs.
        return (page := html_page(text)).text, page
    return str(text), None


def _with_titles(titles: Sequence[Any], text: str, page: Page | None) -> tuple[str, Page | None]:
    heads = [_checked_text(valid_unicode(title))[0] for title in titles]
    text, prose = (
        "\n\n".join(filter(None, [*heads, body])) for body in (text, page and page.prose)
    )
    return text, page and page._replace(text=text, prose=prose)
