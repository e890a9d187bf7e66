"""Sentence pairs as a tokenised bitext, which word aligners read."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from interlign.io.collections.bitext import MAX_TOKENS
from interlign.text.words import MARK, SEPARATOR, UNSPACED, character_kinds, code_points

_SPACE, _LINE_END = 6, 7
# Unspaced characters join into words in rounds, each of which may double a word's length.
# A round has a least strength. Letters, as in Thai, go together more loosely than ideographs.
_STRENGTHS_OF_IDEOGRAPHS, _STRENGTHS_OF_LETTERS = (0.2, 0.35), (0.03, 0.1, 0.35)
_FIRST_IDEOGRAPH = 0x2E80
_LEAST_COUNT = 3

_log = logging.getLogger("interlign")


def bitext_lines(blocks: Iterable[tuple[list[str], list[str]]]) -> Iterator[str]:
    """`source ||| target`. A bar is a token of its own, so the text never holds the separator."""
    tokenisers = Tokeniser(), Tokeniser()
    too_long = 0
    for source, target in blocks:
        pairs = list(zip(tokenisers[0](source), tokenisers[1](target), strict=True))
        lines = list(map(" ||| ".join, pairs))
        if max(map(len, lines), default=0) > MAX_TOKENS:
            fits = (max(a.count(" "), b.count(" ")) < MAX_TOKENS for a, b in pairs)
            lines = [line for line, fit in zip(lines, fits, strict=True) if fit]
            too_long += len(pairs) - len(lines)
        yield "\n".join([*lines, ""])
    if too_long:
        _log.warning("the bitext leaves out %d pair(s) of over %d tokens", too_long, MAX_TOKENS)


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = character_kinds().copy()
    kinds[[code for code in range(0x3001) if code < 32 or chr(code).isspace()]] = _SPACE
    kinds[[0x200B, 0x200E, 0x200F, 0xFEFF]] = _SPACE
    kinds[ord("\n")] = _LINE_END
    return kinds


class Tokeniser:
    """Puts one space between tokens: runs of letters or digits, and single other characters.

    In scripts without spaces, characters that go together far more than by chance make a word.
    Which do is learned from the first text that has any, and kept, so that words stay alike.
    """

    def __init__(self) -> None:
        self._strengths: tuple[float, ...] = ()
        self._joins: list[tuple[NDArray[np.uint64], NDArray[np.float64]]] = []

    def __call__(self, sentences: list[str]) -> list[str]:
        points = code_points("\n".join(["", *sentences, ""]))
        kinds = _kinds().take(points, mode="clip")
        marks = np.flatnonzero(kinds == MARK)
        if len(marks):  # A mark is of the kind of the character that it is on.
            runs = np.diff(marks, prepend=-1) > 1
            bases = kinds[marks[runs] - 1][np.cumsum(runs) - 1]
            kinds[marks] = np.where(bases >= _SPACE, SEPARATOR, bases)
        starts = (kinds != np.roll(kinds, 1)) | (kinds == SEPARATOR) | (kinds == UNSPACED)
        starts[marks] &= kinds[marks - 1] >= _SPACE
        self._join_unspaced(points, kinds, starts)

        kept = kinds != _SPACE
        points, starts = points[kept], starts[kept]
        ends = points == ord("\n")
        spaced = np.insert(points, np.flatnonzero(starts & ~ends & ~np.roll(ends, 1)), ord(" "))
        return spaced.tobytes().decode("utf-32-le").split("\n")[1:-1]

    def _join_unspaced(
        self, points: NDArray[np.uint32], kinds: NDArray[np.uint8], starts: NDArray[np.bool_]
    ) -> None:
        places = np.flatnonzero(kinds == UNSPACED)
        if not len(places):
            return
        firsts = np.flatnonzero(starts[places])
        pieces = np.add.reduceat(_hash(points[places].astype(np.uint64)), firsts)
        places = places[firsts]
        if not self._joins:
            letters = np.median(points[places]) < _FIRST_IDEOGRAPH
            self._strengths = _STRENGTHS_OF_LETTERS if letters else _STRENGTHS_OF_IDEOGRAPHS
        for number, least in enumerate(self._strengths):
            touching = kinds[places[1:] - 1] == UNSPACED
            pairs = _hash(pieces[:-1]) + pieces[1:]
            if number == len(self._joins):
                self._joins.append(_associations(pieces, pairs, touching, least))
            known, strengths = self._joins[number]
            found = np.searchsorted(known, pairs)
            strength = np.pad(strengths[found] * (touching & (known[found] == pairs)), 1)
            joined = np.flatnonzero(
                (strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:])
            )
            starts[places[joined + 1]] = False
            pieces[joined] = pairs[joined]
            pieces, places = np.delete(pieces, joined + 1), np.delete(places, joined + 1)


def _hash(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (values ^ (values >> 29)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)


def _associations(
    pieces: NDArray[np.uint64], pairs: NDArray[np.uint64], touching: NDArray[np.bool_], least: float
) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """The pairs worth joining, sorted and closed by a sentinel, with the strength of each."""
    _, piece, piece_counts = np.unique(pieces, return_inverse=True, return_counts=True)
    keys, first, counts = np.unique(pairs[touching], return_index=True, return_counts=True)
    left = np.flatnonzero(touching)[first]
    strength = counts / np.sqrt(piece_counts[piece[left]] * piece_counts[piece[left + 1]])
    strong = (counts >= _LEAST_COUNT) & (strength >= least)
    return np.append(keys[strong], ~np.uint64(0)), np.append(strength[strong], 0)
