"""A stemmer as data, so that a saved model gives the same terms with any version of Snowball.

As in LemmaGen (Juršič et al. 2010), the longest known ending of a word picks its edit. The rules
are exact on the words that they were fitted to. Endings are kept as hashes.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray

from interlign.text.words import code_points, from_lines, to_lines

_LONGEST_PREFIX = 6


@dataclass
class AffixTrie:
    """The nodes whose class differs from their parent's, by hash. The root's class is 0."""

    hashes: NDArray[np.uint64]
    classes: NDArray[np.int32]
    from_end: bool

    @classmethod
    def fit(cls, words: Sequence[str], wanted: NDArray[np.int32], from_end: bool) -> "AffixTrie":
        hashes, classes = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
        current, count = np.zeros(len(words), np.int32), wanted.max(initial=0) + 1
        for rows, affixes in _affixes(words, from_end):
            if (current == wanted).all():
                break
            nodes, node = np.unique(affixes, return_inverse=True)
            keys, votes = np.unique(node * count + wanted[rows], return_counts=True)
            keys = keys[np.lexsort((-votes, keys // count))]
            majority = (keys[np.diff(keys // count, prepend=-1) > 0] % count).astype(np.int32)
            changed = np.unique(node[majority[node] != current[rows]])
            hashes.append(nodes[changed])
            classes.append(majority[changed])
            current[rows] = majority[node]
        order = np.argsort(joined := np.concatenate(hashes))
        return cls(joined[order], np.concatenate(classes)[order], from_end)

    def __call__(self, words: Sequence[str]) -> list[int]:
        found = np.zeros(len(words), np.int32)
        for rows, affixes in _affixes(words, self.from_end) if len(self.hashes) else ():
            places = np.searchsorted(self.hashes, affixes) % len(self.hashes)
            known = self.hashes[places] == affixes
            found[rows[known]] = self.classes[places[known]]
        return list(found.tolist())


def _affixes(
    words: Sequence[str], from_end: bool
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint64]]]:
    """For each length, the words that are so long, edge included, and their affix's FNV hash."""
    points = code_points("\n".join(["", *words, ""]))
    edges, step = np.flatnonzero(points == ord("\n")), -1 if from_end else 1
    rows, places = np.arange(len(words)), edges[1:] if from_end else edges[:-1]
    hashes = np.full(len(words), 0xCBF29CE484222325, np.uint64)
    while len(rows):
        places = places + step
        hashes = (hashes ^ points[places]) * np.uint64(0x100000001B3)
        yield rows, hashes
        inside = points[places] != ord("\n")
        rows, places, hashes = rows[inside], places[inside], hashes[inside]


@dataclass
class StemRules:
    accented: str
    """The letters that lose their accents."""
    prefixes: AffixTrie
    """The class is the number of letters to drop."""
    suffixes: AffixTrie
    cuts: list[int]
    endings: list[str]
    """For each class of suffixes, the letters to drop and what replaces them."""

    @classmethod
    def fit(cls, lines: bytes, stem_lines: bytes) -> "StemRules":
        before, after = Counter(lines.decode()), Counter(stem_lines.decode())
        accented = "".join(sorted(c for c in before if _plain(c) != c and after[c] < before[c] / 9))
        words, stems = from_lines(lines), from_lines(stem_lines)
        edits, starts, classes = {(0, ""): 0}, [], []
        for word, stem in zip(_without(accented, lines), stems, strict=True):
            start, shared = 0, len(stem)
            if not word.startswith(stem):
                lengths = [_shared(word[k:], stem) for k in range(_LONGEST_PREFIX)]
                start = lengths.index(shared := max(lengths))
            starts.append(start)
            edit = len(word) - start - shared, stem[shared:]
            classes.append(edits.setdefault(edit, len(edits)))
        return cls(
            accented,
            AffixTrie.fit(words, np.array(starts, np.int32), from_end=False),
            AffixTrie.fit(words, np.array(classes, np.int32), from_end=True),
            [cut for cut, _ in edits],
            [ending for _, ending in edits],
        )

    def __call__(self, lines: bytes) -> bytes:
        words, cuts, endings = from_lines(lines), self.cuts, self.endings
        edits = _without(self.accented, lines), self.prefixes(words), self.suffixes(words)
        return to_lines(
            word[start : max(len(word) - cuts[edit], 0)] + endings[edit] or word
            for word, start, edit in zip(*edits, strict=True)
        )


def _shared(first: str, second: str) -> int:
    """The length of the common prefix."""
    return sum(takewhile(bool, map(eq, first, second)))


def _plain(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def _without(accented: str, lines: bytes) -> list[str]:
    for letter in accented:
        lines = lines.replace(letter.encode(), _plain(letter).encode())
    return from_lines(lines)
