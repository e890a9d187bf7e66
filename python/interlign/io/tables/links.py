"""Word links in the Pharaoh (`0-0 1?2`) and NAACL (`1 1 1 S`) formats."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.errors import InputError
from interlign.io.collections.bitext import BLOCK_PAIRS, TOKEN_CHARACTERS
from interlign.io.files import InputFile, StrPath, is_path

MAX_NAACL_SENTENCES = 1_000_000

Link = tuple[int, int]

_POSITIONS = 100_000  # Five digits.
_PHARAOH = re.compile(r"(\d{1,5})([-?pP])(\d{1,5})", re.ASCII)
_SCORE = re.compile(rb":(?<=\d:)[-+.\deE]++(?!\S)")  # as in `0-1:0.98`
_NAACL_LINK = rb"\d{1,9}+(?:[ \t]++\d{1,5}+){2}(?:[ \t]++[SPsp])?+(?:[ \t]++[.\d]++)?+"
_NAACL_START = re.compile(rb"(?m)^[ \t]*+%s[ \t]*+$" % _NAACL_LINK)
_NAACL_LINES = re.compile(rb"(?:[ \t]*+(?:%s[ \t]*+)?+\n)*+" % _NAACL_LINK)
_COMMENT = re.compile(rb"\n#[^\n]*+")


class Links(NamedTuple):
    """One sentence pair's links as 0-based (source, target). `possible` includes `sure`."""

    sure: set[Link]
    possible: set[Link]


class LinkTable(NamedTuple):
    """The links of `size` sentence pairs, each as one number. Sorted, and without repeats."""

    size: int
    keys: NDArray[np.int64]
    is_sure: NDArray[np.bool_]

    @property
    def sentences(self) -> NDArray[np.int64]:
        return self.keys // _POSITIONS**2

    def has_position_0(self) -> bool:
        return not np.all(np.divmod(self.keys % _POSITIONS**2, _POSITIONS))

    def lowered(self) -> "LinkTable":
        """From positions that count from 1."""
        return self._replace(keys=self.keys - _POSITIONS - 1)


def read_links(path: StrPath, *, encoding: str | None = None) -> list[Links]:
    return links_of(path, encoding)


def links_of(source: Any, encoding: str | None) -> list[Links]:
    """The links of each sentence pair, from whatever link_table takes."""
    table = link_table(source, encoding)
    ends = np.divmod(table.keys % _POSITIONS**2, _POSITIONS)
    links = list(zip(ends[0].tolist(), ends[1].tolist(), strict=True))
    offsets = np.searchsorted(table.sentences, np.arange(table.size + 1)).tolist()
    return [
        Links(set(compress(links[a:b], table.is_sure[a:b])), set(links[a:b]))
        for a, b in pairwise(offsets)
    ]


def link_table(source: Any, encoding: str | None, one_based: bool = False) -> LinkTable:
    """From a file in either format, a result, or a Pharaoh line or (i, j) links for each pair.

    `one_based` says that links count from 1, as those of NAACL files always do.
    """
    if not is_path(source):
        try:
            lines = map(_pharaoh_line, getattr(source, "links", source))
            table = _parse_pharaoh(iter(lambda: list(islice(lines, BLOCK_PAIRS)), []), "links")
        except (TypeError, LookupError):
            cause = "expected a Pharaoh line or (i, j) links for each sentence pair"
            raise InputError(cause) from None
    else:
        file = InputFile(source, encoding)
        if _NAACL_START.search(file.head().encode(errors="replace")):
            return _read_naacl(file)
        table = _parse_pharaoh(_line_blocks(file), file.name)
    if one_based and table.has_position_0():
        raise InputError("the gold has a position 0, so it does not count from 1; drop --one-based")
    return table.lowered() if one_based else table


def format_pharaoh(links: Iterable[Any], mark: str = "-") -> str:
    return " ".join([f"{link[0]}{mark}{link[1]}" for link in links])


def _pharaoh_line(sentence: Any) -> bytes:
    if isinstance(sentence, Links):
        sentence = f"{format_pharaoh(sentence.sure)} {format_pharaoh(sentence.possible, '?')}"
    if isinstance(sentence, str):
        return _SCORE.sub(b"", sentence.encode(errors="replace"))
    return format_pharaoh(sentence).encode(errors="replace")


def _line_blocks(file: InputFile) -> Iterator[list[bytes]]:
    for number, block in file.blocks():
        file.decode(block, number)
        yield _SCORE.sub(b"", block).split(b"\n")[:-1]


def _parse_pharaoh(blocks: Iterable[list[bytes]], name: str) -> LinkTable:
    """Each distinct link is parsed once."""
    size, parts = 0, [np.empty(0, np.int64)]
    known: dict[str, int] = {}
    for lines in blocks:
        strings, ids, offsets, _ = _core.text.split(lines, TOKEN_CHARACTERS)
        sentences = np.repeat(np.arange(size, size + len(lines)), np.diff(offsets))
        tokens = strings.decode().split("\n")[:-1]
        for token in filterfalse(known.__contains__, tokens):
            if not (match := _PHARAOH.fullmatch(token)):
                line = sentences[np.argmax(ids == tokens.index(token))] + 1
                cause = f"expected a link such as 0-1 or 0?1, not {token[:40]!r}"
                raise InputError.at(name, line, cause)
            known[token] = _code(0, int(match[1]), int(match[3]), match[2] != "-")
        codes = np.array([known[token] for token in tokens], np.int64)
        parts.append(codes.take(ids) + _code(sentences, 0, 0, False))
        size += len(lines)
    return _table(size, np.concatenate(parts))


def _read_naacl(file: InputFile) -> LinkTable:
    size, parts = 0, [np.empty(0, np.int64)]
    for first, block in file.blocks():
        block = _COMMENT.sub(b"\n", b"\n" + block)[1:]
        if rest := _NAACL_LINES.sub(b"", block, 1):
            line = first + block.count(b"\n") - rest.count(b"\n")
            raise InputError.at(file.name, line, "expected `sentence i j`, then S or P")
        strings, ids, offsets, _ = _core.text.split(block.split(b"\n"), TOKEN_CHARACTERS)
        tokens = strings.split()
        rows = np.flatnonzero(np.diff(offsets))
        starts = offsets[rows]
        numbers = np.array([int(t[:9]) if t.isdigit() else 0 for t in tokens], np.int64)
        sentence, source, target = (numbers[ids[starts + column]] for column in range(3))
        for row in np.flatnonzero((sentence < 1) | (sentence > MAX_NAACL_SENTENCES)):
            cause = f"sentences are numbered from 1 to {MAX_NAACL_SENTENCES:,}, not {sentence[row]}"
            raise InputError.at(file.name, first + rows[row], cause)
        marks = ids[np.minimum(starts + 3, offsets[rows + 1] - 1)]
        possible = np.array([t in (b"P", b"p") for t in tokens], bool)[marks]
        codes = _code(sentence - 1, source - 1, target - 1, possible)
        parts.append(codes[(source > 0) & (target > 0)])  # 0 is the null word
        size = max(size, int(sentence.max(initial=0)))
    return _table(size, np.concatenate(parts))


def _code(sentence: Any, source: Any, target: Any, possible: Any) -> Any:
    """The key, then a bit that sorts a sure link before the same link as a possible one."""
    return 2 * ((sentence * _POSITIONS + source) * _POSITIONS + target) + possible


def _table(size: int, codes: NDArray[np.int64]) -> LinkTable:
    codes.sort()
    is_sure, is_first = codes & 1 == 0, np.ones(len(codes), bool)
    codes >>= 1
    is_first[1:] = codes[1:] != codes[:-1]
    return LinkTable(size, codes[is_first], is_sure[is_first])
