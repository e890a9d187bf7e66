"""Tokenised sentence pairs, read once and kept as blocks of numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.corpus.store import Store
from interlign.errors import InputError
from interlign.io.collections.bitext import BLOCK_PAIRS, MAX_TOKENS, SEPARATOR, TOKEN_CHARACTERS
from interlign.io.files import InputFile, is_path

_SENTENCE_OUTPUT = re.compile(r"source\ttarget\tscore\t.*source_text|(<\?xml[^>]*>[^|]*?)?<tmx\b")


class PairBlock(NamedTuple):
    """Sentence k of a side is its tokens[offsets[k] : offsets[k + 1]]."""

    source_offsets: NDArray[np.int64]
    source_tokens: NDArray[np.int32]
    target_offsets: NDArray[np.int64]
    target_tokens: NDArray[np.int32]

    @property
    def size(self) -> int:
        return len(self.source_offsets) - 1

    def side(self, side: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        if side == 0:
            return self.source_offsets, self.source_tokens
        return self.target_offsets, self.target_tokens

    def lengths(self, side: int) -> NDArray[np.int64]:
        offsets = self.side(side)[0]
        return offsets[1:] - offsets[:-1]

    def has_both_sides(self) -> NDArray[np.bool_]:
        return (self.lengths(0) > 0) & (self.lengths(1) > 0)

    def select(self, keep: NDArray[np.bool_]) -> "PairBlock":
        if keep.all():
            return self
        source, target = self.lengths(0), self.lengths(1)
        return PairBlock(
            offsets_of(source[keep]),
            self.source_tokens[np.repeat(keep, source)],
            offsets_of(target[keep]),
            self.target_tokens[np.repeat(keep, target)],
        )


def offsets_of(lengths: Any) -> NDArray[np.int64]:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def join_blocks(blocks: Sequence[PairBlock]) -> PairBlock:
    arrays: list[Any] = []
    for side in (0, 1):
        arrays.append(offsets_of(np.concatenate([block.lengths(side) for block in blocks])))
        arrays.append(np.concatenate([block.side(side)[1] for block in blocks]))
    return PairBlock(*arrays)


class Bitext:
    """Sentence pairs from any of these:

    - a path (or `-`) with lines of `source ||| target`, or of `source TAB target`;
    - such lines, or (source, target) pairs, whose sentences are strings or lists of tokens;
    - with `target`, two paths or lists of sentences that are parallel.

    A token is a number in its side's `strings`, which may be shared with another bitext.
    """

    def __init__(
        self,
        bitext: Any,
        target: Any = None,
        *,
        encoding: str | None = None,
        max_tokens: int = MAX_TOKENS,
        share: "Bitext | None" = None,
    ) -> None:
        self._tables: list[_core.text.StringTable] = (
            share._tables if share else [_core.text.StringTable(), _core.text.StringTable()]
        )
        self.name = "the bitext"
        self.size = 0
        self.blocks = Store(PairBlock)
        self.starts: list[int] = []  # The number of each block's first pair.
        if target is not None:
            blocks = self._from_pairs(self._zip(bitext, target, encoding))
        elif is_path(bitext):
            blocks = self._from_file(InputFile(bitext, encoding))
        else:
            blocks = self._from_pairs(_iterate(bitext))
        for block in blocks:
            lengths = np.maximum(block.lengths(0), block.lengths(1))
            if lengths.max() > max_tokens:
                cause = (
                    f"a sentence of {lengths.max():,} tokens is over the limit of {max_tokens:,}"
                )
                raise self._error(int(lengths.argmax()), f"{cause}; split it")
            self.blocks.append(block)
            self.starts.append(self.size)
            self.size += block.size

    def strings(self, side: int, tokens: NDArray[np.int32] | None = None) -> list[str]:
        """The strings of `tokens`; by default, every distinct one."""
        table = self._tables[side]
        if tokens is None:
            tokens = np.arange(len(table), dtype=np.int32)
        return table.select(tokens).decode().split("\n")[:-1]

    def _error(self, index_in_block: int, cause: str) -> InputError:
        return InputError.at(self.name, self.size + index_in_block + 1, cause)

    def _from_file(self, file: InputFile) -> Iterator[PairBlock]:
        self.name = file.name
        if _SENTENCE_OUTPUT.match(file.head()):
            raise InputError(
                f"{file.name}: expected tokenised lines of `source {SEPARATOR} target`, not TMX or "
                "a table of pairs; write them with `interlign sentences --format bitext`"
            )
        mark, by_tabs = SEPARATOR.encode(), None
        for number, text in file.blocks():
            file.decode(text, number)
            if by_tabs is None and text.strip():
                by_tabs = mark not in text and b"\t" in text
            if by_tabs:
                text = text.replace(b"\t", b" " + mark + b" ")
            yield self._from_lines(
                text.split(b"\n")[:-1], "a tab" if by_tabs else f"` {SEPARATOR} `"
            )

    def _from_lines(self, lines: list[bytes], separator_name: str) -> PairBlock:
        strings, ids, offsets, _ = _core.text.split(lines, TOKEN_CHARACTERS)
        distinct = _core.text.StringTable()
        distinct.add(strings)
        marks = np.flatnonzero(ids == distinct.find(f"{SEPARATOR}\n".encode())[0])
        lengths = np.diff(offsets)
        found = np.diff(np.searchsorted(marks, offsets))
        if (wrong := np.flatnonzero(found != (lengths > 0))).size:
            cause = f"expected {separator_name} once between source and target"
            raise self._error(int(wrong[0]), f"{cause}, but found it {found[wrong[0]]} times")
        cuts = offsets[:-1].copy()
        cuts[lengths > 0] = marks
        place = np.arange(len(ids)) - np.repeat(cuts, lengths)
        sides = (place < 0, cuts - offsets[:-1]), (place > 0, np.maximum(offsets[1:] - cuts - 1, 0))
        arrays: list[Any] = []
        for table, (on_side, side_lengths) in zip(self._tables, sides, strict=True):
            local = ids[on_side]
            used = np.flatnonzero(np.bincount(local))
            numbers = np.zeros(len(distinct), np.int32)
            numbers[used] = table.add(distinct.select(used))
            arrays += [offsets_of(side_lengths), numbers[local]]
        return PairBlock(*arrays)

    def _zip(self, source: Any, target: Any, encoding: str | None) -> Iterator[tuple[Any, Any]]:
        names, sides = ["the source", "the target"], []
        for side, given in enumerate((source, target)):
            if is_path(given):
                file = InputFile(given, encoding)
                names[side], given = file.name, (line for _, line in file.lines())
            sides.append(_iterate(given))
        self.name = " and ".join(names)
        missing = object()
        for count, pair in enumerate(zip_longest(*sides, fillvalue=missing)):
            if pair[0] is missing or pair[1] is missing:
                short, long = names if pair[0] is missing else names[::-1]
                raise InputError(f"{short} ends after {count:,} sentences, but {long} goes on")
            yield pair[0], pair[1]

    def _from_pairs(self, items: Iterator[Any]) -> Iterator[PairBlock]:
        while batch := list(islice(items, BLOCK_PAIRS)):
            pairs = [self._tokens_of(index, item) for index, item in enumerate(batch)]
            arrays: list[Any] = []
            for table, sentences in zip(self._tables, zip(*pairs, strict=True), strict=True):
                offsets = offsets_of(list(map(len, sentences)))
                try:
                    lines = "\n".join([*chain.from_iterable(sentences), ""]).encode()
                except (TypeError, UnicodeError):
                    raise InputError(f"{self.name}: every token must be a valid string") from None
                if lines.count(b"\n") != offsets[-1]:
                    raise InputError(f"{self.name}: a token cannot hold a line break")
                arrays += [offsets, table.add(lines)]
            yield PairBlock(*arrays)

    def _tokens_of(self, index: int, item: Any) -> list[list[str]]:
        if isinstance(item, str):
            tokens = item.split() or [SEPARATOR]
            if tokens.count(SEPARATOR) != 1:
                raise self._error(index, f"expected ` {SEPARATOR} ` once between source and target")
            cut = tokens.index(SEPARATOR)
            return [tokens[:cut], tokens[cut + 1 :]]
        try:
            source, target = (s.split() if isinstance(s, str) else list(s) for s in item)
        except (TypeError, ValueError):
            raise self._error(index, "expected a source and a target sentence") from None
        return [source, target]


def _iterate(sentences: Any) -> Iterator[Any]:
    if not isinstance(sentences, Iterable) or hasattr(sentences, "columns"):
        raise InputError(f"expected a path or a list of sentences, not {type(sentences).__name__}")
    return iter(sentences)
