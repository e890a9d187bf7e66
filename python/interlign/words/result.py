"""The links of a bitext."""

import operator
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, overload

from interlign import _core
from interlign.io.collections.bitext import Bitext, Block
from interlign.io.files import StrPath, atomic_output
from interlign.io.spool import Spool
from interlign.io.tables.links import Link, format_pharaoh
from interlign.io.writers import display
from interlign.words.arrays import Edges

if TYPE_CHECKING:
    from interlign.words.model import WordModel


class AlignedPair(NamedTuple):
    """Two sentences' tokens, their 0-based (source, target) links, and each link's probability."""

    source: list[str]
    target: list[str]
    links: list[Link]
    probabilities: list[float]

    def __str__(self) -> str:
        return format_pharaoh(self.links)

    def _repr_html_(self) -> str:
        return display.link_grid(*self)


def aligned_pairs(
    bitext: Bitext, block: Block, links: Edges, indices: range
) -> Iterator[AlignedPair]:
    for index in indices:
        source, target = (
            bitext.strings(side, tokens[offsets[index] : offsets[index + 1]])
            for side, (offsets, tokens) in enumerate(map(block.side, (0, 1)))
        )
        own = slice(links.offsets[index], links.offsets[index + 1])
        pairs = zip(links.sources[own].tolist(), links.targets[own].tolist(), strict=True)
        yield AlignedPair(source, target, list(pairs), links.values[own].tolist())


class WordAlignment:
    """An AlignedPair for each sentence pair, in the input's order; index it or iterate over it."""

    def __init__(self, bitext: Bitext, links: Spool[Edges], model: "WordModel") -> None:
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
