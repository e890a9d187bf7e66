"""The named arrays that cross to the core; cpp/bindings/words.cpp reads them by name."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign.ragged import Ragged
from interlign.words.bitext import PairBlock, offsets_of

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Offsets = NDArray[np.int64]
Flags = NDArray[np.bool_]
Forms = NDArray[np.uint8]


class BlockSide(NamedTuple):
    """One side of a block, with a row of `forms` for each distinct token."""

    offsets: Offsets
    tokens: Integers
    forms: Forms


def texts_of(block: PairBlock, forms: list[Forms]) -> list[BlockSide]:
    return [BlockSide(*block.side(side), forms[side]) for side in (0, 1)]


class SparseTable(NamedTuple):
    """A number for some pairs of a source and a target term, as compressed sparse rows."""

    values: Floats
    columns: Integers
    offsets: Offsets
    width: int

    def rows(self) -> Integers:
        return owners(self.offsets)

    def select(self, keep: Flags) -> "SparseTable":
        offsets = offsets_of(keep)[self.offsets]
        return SparseTable(self.values[keep], self.columns[keep], offsets, self.width)


class WordLinks(NamedTuple):
    """Links in row-major order, each with a value or a row of them, by sentence pair."""

    offsets: Offsets
    sources: Integers
    targets: Integers
    values: Floats

    def select(self, keep: Flags) -> "WordLinks":
        offsets = offsets_of(keep)[self.offsets]
        return WordLinks(offsets, self.sources[keep], self.targets[keep], self.values[keep])

    def of_pairs(self, pairs: NDArray[np.integer]) -> "WordLinks":
        found = Ragged(np.arange(len(self.values), dtype=np.int32), self.offsets).select(pairs)
        return WordLinks(
            found.offsets, self.sources[found.ids], self.targets[found.ids], self.values[found.ids]
        )

    def tokens(self, texts: list[BlockSide]) -> tuple[Offsets, Offsets]:
        """Where each link's two tokens are among all those of their side."""
        sentences = owners(self.offsets)
        source, target = (text.offsets[sentences] for text in texts)
        return source + self.sources, target + self.targets

    def words(self, texts: list[BlockSide]) -> tuple[Integers, Integers]:
        source, target = self.tokens(texts)
        return words_of(texts[0])[source], words_of(texts[1])[target]


def owners(offsets: Offsets) -> Integers:
    """For each item, the number of the run that it is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def words_of(text: BlockSide) -> Integers:
    """The word of each token: the first term of its Form (cpp/words/bitext.hpp)."""
    return text.forms.view(np.int32)[:, 4][text.tokens]


def form_keys(forms: Forms) -> NDArray[np.int64]:
    """Rows of each Form's word, the hash of its consonants, and its first gloss."""
    fields = forms.view(np.uint32).astype(np.int64)
    return np.stack([fields[:, 4], fields[:, 8], fields[:, 16] & 0xFFFFFF])


def checked(array: Any, *shape: int | None) -> Floats:
    """An array from a file, if it is finite and of this shape, in which None is any size."""
    values = np.ascontiguousarray(array, np.float32)
    sizes = zip(shape, values.shape, strict=True)
    if any(want not in (None, size) for want, size in sizes) or not np.isfinite(values).all():
        raise ValueError(shape)
    return values
