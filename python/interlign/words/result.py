"""The links of a bitext."""

import operator
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import overload

from interlign import _core
from interlign.corpus.store import Store
from interlign.io.files import StrPath, atomic_output
from interlign.io.tables.links import Link
from interlign.io.writers import display
from interlign.words.arrays import WordLinks
from interlign.words.bitext import Bitext
from interlign.words.model import WordModel
from interlign.words.pair import AlignedPair, aligned_pairs


class WordAlignment:
    """An AlignedPair for each sentence pair, in the input's order; index it or iterate over it."""

    def __init__(self, bitext: Bitext, links: Store[WordLinks], model: WordModel) -> None:
        self._bitext, self._links = bitext, links
        self.model = model

    def __len__(self) -> int:
        return self._bitext.size

    def __repr__(self) -> str:
        return f"<WordAlignment of {len(self):,} sentence pairs>"

    def _repr_html_(self) -> str:
        grids = "".join(display.link_grid(*pair) for pair in self[: display.GRIDS])
        return grids + display.caption(display.GRIDS, len(self), "sentence pairs")

    def __iter__(self) -> Iterator[AlignedPair]:
        for block, links in zip(self._bitext.blocks, self._links, strict=True):
            yield from aligned_pairs(self._bitext, block, links, range(block.size))

    @overload
    def __getitem__(self, index: int) -> AlignedPair: ...
    @overload
    def __getitem__(self, index: slice) -> list[AlignedPair]: ...
    def __getitem__(self, index: int | slice) -> AlignedPair | list[AlignedPair]:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        index = range(len(self))[operator.index(index)]
        number = bisect_right(self._bitext.starts, index) - 1
        place = index - self._bitext.starts[number]
        block, links = self._bitext.blocks[number], self._links[number]
        return next(aligned_pairs(self._bitext, block, links, range(place, place + 1)))

    @property
    def links(self) -> list[list[Link]]:
        """The links of every sentence pair."""
        sentences = []
        for links in self._links:
            pairs = list(zip(links.sources.tolist(), links.targets.tolist(), strict=True))
            sentences += [pairs[begin:end] for begin, end in pairwise(links.offsets.tolist())]
        return sentences

    def write(self, path: StrPath | None = None, *, link_scores: bool = False) -> None:
        """Write a Pharaoh line for each pair: `0-0 1-2`, or `0-0:0.998 1-2:0.731` with scores."""
        with atomic_output(path) as stream:
            for links in self._links:
                scores = links.values if link_scores else links.values[:0]
                stream.write(_core.words.pharaoh_lines(links, scores))
