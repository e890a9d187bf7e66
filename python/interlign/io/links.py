"""Word links in the Pharaoh (`0-0 1?2`) and NAACL (`1 1 1 S`) formats."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.errors import InputError
from interlign.io.bitext import BLOCK_PAIRS, TOKEN_CHARACTERS
from interlign.io.files import InputFile, StrPath, is_path

MAX_NAACL_SENTENCES = 1_000_000

Link = tuple[int, int]

_POSITIONS = 100_000  # Five digits.
_PHARAOH = re.compile(r"(\d{1,5})([-?pP])(\d{1,5})", re.ASCII)
_SCORE = re.compile(rb":(?<=\d:)[-+.\deE]++(?!\S)")  # as in `0-1:0.98`
_NAACL = re.compile(r"(\d{1,9})\s+(\d{1,5})\s+(\d{1,5})(?:\s+([SPsp]))?(?:\s+[.\d]+)?", re.ASCII)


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


def link_table(source: Any, encoding: str | None) -> LinkTable:
    """From a file in either format, a result, or a Pharaoh line or (i, j) links for each pair."""
    if not is_path(source):
        try:
            lines = map(_pharaoh_line, getattr(source, "links", source))
            return _parse_pharaoh(iter(lambda: list(islice(lines, BLOCK_PAIRS)), []), "links")
        except (TypeError, LookupError):
            cause = "expected a Pharaoh line or (i, j) links for each sentence pair"
            raise InputError(cause) from None
    file = InputFile(source, encoding)
    if any(_NAACL.fullmatch(line.strip()) for line in file.head().split("\n", 20)[:20]):
        return _read_naacl(file)
    return _parse_pharaoh(_line_blocks(file), file.name)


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
            known[token] = _code(0, int(match[1]), int(match[3]), match[2] == "-")
        codes = np.array([known[token] for token in tokens], np.int64)
        parts.append(codes.take(ids) + sentences * _code(1, 0, 0, True))
        size += len(lines)
    return _table(size, np.concatenate(parts))


def _read_naacl(file: InputFile) -> LinkTable:
    size, codes = 0, []
    for number, line in file.lines():
        if not line.strip() or line.startswith("#"):
            continue
        match = _NAACL.fullmatch(line.strip())
        if not match:
            raise InputError.at(file.name, number, "expected `sentence i j`, then S or P")
        sentence, source, target = map(int, match.group(1, 2, 3))
        if not 1 <= sentence <= MAX_NAACL_SENTENCES:
            cause = f"sentences are numbered from 1 to {MAX_NAACL_SENTENCES:,}, not {sentence}"
            raise InputError.at(file.name, number, cause)
        size = max(size, sentence)
        if source and target:  # 0 is the null word
            codes.append(_code(sentence - 1, source - 1, target - 1, match[4] not in ("P", "p")))
    return _table(size, np.array(codes, np.int64))


def _code(sentence: int, source: int, target: int, sure: bool) -> int:
    """The key, then a bit that sorts a sure link before the same link as a possible one."""
    return 2 * ((sentence * _POSITIONS + source) * _POSITIONS + target) + (not sure)


def _table(size: int, codes: NDArray[np.int64]) -> LinkTable:
    codes.sort()
    is_sure, is_first = codes & 1 == 0, np.ones(len(codes), bool)
    codes >>= 1
    is_first[1:] = codes[1:] != codes[:-1]
    return LinkTable(size, codes[is_first], is_sure[is_first])
