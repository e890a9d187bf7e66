"""Sentence pairs, read once and kept as blocks of numbers."""

import logging
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.corpus.store import Store
from interlign.errors import InputError
from interlign.io.collections.bitext import MAX_TOKENS, SEPARATOR, TOKEN_CHARACTERS, open_pairs
from interlign.text.tokens import has_unspaced, tokenise

_SEPARATOR = re.compile(rf"(?<!\S){re.escape(SEPARATOR)}(?!\S)")
_SENTENCE_ENDS = "\u3002\uff01\uff1f"
_NAME = re.compile(r"\w{1,8}([\u00b7\u30fb]\w{1,8})+")
_SAMPLE = 40  # Pairs of a block that show its languages, and whether it is cut into words.

log = logging.getLogger("interlign")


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

    def fingerprints(self) -> NDArray[np.uint64]:
        """A hash of each pair: the sum of SplitMix64 over its tokens with their places."""
        total = np.zeros(self.size, np.uint64)
        for side, (offsets, tokens) in enumerate(map(self.side, (0, 1))):
            places = np.arange(len(tokens)) - np.repeat(offsets[:-1], self.lengths(side))
            mixed = (((2 * places + side + 1) << 32) + tokens).view(np.uint64)
            for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
                mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
            total += np.diff(np.append(np.uint64(0), np.cumsum(mixed))[offsets])
        return total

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
    """Sentence pairs from whatever open_pairs takes. A sentence is a string or a list of tokens.

    A token is a number in its side's `strings`, which may be shared with another bitext.
    """

    def __init__(
        self,
        bitext: Any,
        target: Any = None,
        *,
        encoding: str | None = None,
        max_tokens: int = MAX_TOKENS,
        raw: bool = False,
        skip: bool = False,
        languages: Sequence[str] | None = None,
        keep_texts: bool = False,
        share: "Bitext | None" = None,
    ) -> None:
        self._tables: list[_core.text.StringTable] = (
            share._tables if share else [_core.text.StringTable(), _core.text.StringTable()]
        )
        source = open_pairs(bitext, target, encoding, languages, skip)
        self.name, self.languages, self._separator = source.name, source.languages, source.separator
        self._raw, self._skip, self._max_tokens = raw or source.is_raw, skip, max_tokens
        self.size, self._skipped, self._first_error = 0, 0, ""
        self.blocks = Store(PairBlock)
        self.starts: list[int] = []  # The number of each block's first pair.
        # For each block, the UTF-8 of its sentences as given, source and target in turn.
        self.texts: Store[dict[str, Any]] = Store(dict)
        self.samples: tuple[list[str], list[str]] = [], []
        for batch in source.batches:
            has_texts = keep_texts or self._raw or not isinstance(batch, bytes)
            block = None if has_texts or not isinstance(batch, bytes) else self._from_lines(batch)
            if block is None:
                block = self._from_items(batch, has_texts)
            self._sample(block, isinstance(batch, bytes) or any(map(_has_string, batch[:_SAMPLE])))
            self.blocks.append(block)
            self.starts.append(self.size)
            self.size += block.size
        if self._skipped:
            log.warning(f"Skipped {self._skipped:,} bad lines; the first: {self._first_error}")

    def strings(self, side: int, tokens: NDArray[np.int32] | None = None) -> list[str]:
        """The strings of `tokens`; by default, every distinct one."""
        table = self._tables[side]
        if tokens is None:
            tokens = np.arange(len(table), dtype=np.int32)
        return table.select(tokens).decode().split("\n")[:-1]

    def _sample(self, block: PairBlock, is_split: bool) -> None:
        """Keep a few sentences. Those that were split at spaces must have spaces between words."""
        for side, (offsets, tokens) in enumerate(map(block.side, (0, 1))):
            rows = range(0, block.size, block.size // _SAMPLE + 1)
            texts = [
                " ".join(self.strings(side, tokens[offsets[k] : offsets[k + 1]])) for k in rows
            ]
            if len(self.starts) < _SAMPLE:
                self.samples[side].extend(texts)
            if is_split and not self._raw and (example := _unsegmented(" ".join(texts))):
                raise InputError(
                    f"{self.name}: the {('source', 'target')[side]} is not split into words, "
                    f"as in {example[:20]!r}; add --raw (raw=True) to tokenise it"
                )

    def _from_lines(self, text: bytes) -> PairBlock | None:
        """The quick way for tokenised lines. None if any of them is bad."""
        if self._skip and text.decode(errors="ignore").encode() != text:
            return None
        lines = text.split(b"\n")[:-1]
        strings, ids, offsets, _ = _core.text.split(lines, TOKEN_CHARACTERS)
        distinct = _core.text.StringTable()
        distinct.add(strings)
        marks = np.flatnonzero(ids == distinct.find(f"{SEPARATOR}\n".encode())[0])
        lengths = np.diff(offsets)
        found = np.diff(np.searchsorted(marks, offsets))
        if (found != (lengths > 0)).any():
            return None
        cuts = offsets[:-1].copy()
        cuts[lengths > 0] = marks
        place = np.arange(len(ids)) - np.repeat(cuts, lengths)
        sides = (place < 0, cuts - offsets[:-1]), (place > 0, np.maximum(offsets[1:] - cuts - 1, 0))
        if max(side_lengths.max() for _, side_lengths in sides) > self._max_tokens:
            return None
        arrays: list[Any] = []
        for table, (on_side, side_lengths) in zip(self._tables, sides, strict=True):
            local = ids[on_side]
            used = np.flatnonzero(np.bincount(local))
            numbers = np.zeros(len(distinct), np.int32)
            numbers[used] = table.add(distinct.select(used))
            arrays += [offsets_of(side_lengths), numbers[local]]
        return PairBlock(*arrays)

    def _from_items(self, batch: bytes | list[Any], keep_texts: bool) -> PairBlock:
        if isinstance(batch, bytes):
            batch = batch.decode(errors="surrogateescape").split("\n")[:-1]
        sentences: list[tuple[bytes, bytes, int]] = []
        for line, item in enumerate(batch, self.size + 1):
            try:
                sentences += list(map(self._sentence, self._sides(item)))
            except InputError as cause:
                error = InputError.at(self.name, line, str(cause))
                if not self._skip:
                    raise error from None
                self._skipped, self._first_error = (
                    self._skipped + 1,
                    self._first_error or str(error),
                )
                sentences += [(b"", b"", 0)] * 2
        texts, lines, lengths = zip(*sentences, strict=True)
        if keep_texts:
            content = np.frombuffer(b"".join(texts), np.uint8)
            self.texts.append({"bytes": content, "offsets": offsets_of(list(map(len, texts)))})
        arrays: list[Any] = []
        for side, table in enumerate(self._tables):
            arrays += [offsets_of(lengths[side::2]), table.add(b"".join(lines[side::2]))]
        return PairBlock(*arrays)

    def _sides(self, item: Any) -> Sequence[Any]:
        if isinstance(item, str):
            sides = _SEPARATOR.split(item if item.strip() else SEPARATOR)
            if len(sides) != 2:
                cause = f"expected {self._separator} once between source and target"
                raise InputError(f"{cause}, but found it {len(sides) - 1} times")
            return [sides[0].removesuffix(" "), sides[1].removeprefix(" ").rstrip("\r\n")]
        try:
            source, target = (s if isinstance(s, str) else list(s) for s in item)
        except (TypeError, ValueError):
            raise InputError("expected a source and a target sentence") from None
        if isinstance(item, dict):
            raise InputError("expected the keys source_text and target_text")
        return source, target

    def _sentence(self, given: str | list[str]) -> tuple[bytes, bytes, int]:
        """Its text, its tokens as lines, and their number."""
        try:
            text = (given if isinstance(given, str) else " ".join(given)).encode()
        except (TypeError, UnicodeError):
            raise InputError("the text is not valid Unicode, or a token is no string") from None
        if isinstance(given, str):
            given = tokenise(given) if self._raw else given.split()
        elif b"\n" in text:
            raise InputError("a token cannot hold a line break")
        if len(given) > self._max_tokens:
            cause = f"a sentence of {len(given):,} tokens is over the limit of {self._max_tokens:,}"
            raise InputError(f"{cause}; split it")
        return text, "\n".join([*given, ""]).encode(), len(given)


def _unsegmented(text: str) -> str | None:
    """An example, if a good part of the text has runs of several words between its spaces.

    Segmenters disagree, so a run may have two. ICU cuts foreign names into many, and long ones
    are known by the dots between their parts.
    """
    runs = list(filter(has_unspaced, text.split())) if has_unspaced(text) else []
    runs = [run for run in runs if not _NAME.fullmatch(run)]
    if sum(map(len, runs)) <= len(text) / 6:
        return None
    words = [len(tokenise(run)) + 2 * (run[-1] in _SENTENCE_ENDS) for run in runs]
    is_usual = 3 * sum(count > 2 for count in words) >= len(runs)
    return max(runs, key=len) if is_usual and sum(words) > 2 * len(runs) + 1 else None


def _has_string(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, Sequence) and str in map(type, item))
