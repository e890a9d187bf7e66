"""The links of one sentence pair."""

from collections.abc import Iterator
from typing import NamedTuple

from interlign.io.tables.links import Link, format_pharaoh
from interlign.io.writers import display
from interlign.words.arrays import WordLinks
from interlign.words.bitext import Bitext, PairBlock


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
    bitext: Bitext, block: PairBlock, links: WordLinks, indices: range
) -> Iterator[AlignedPair]:
    for index in indices:
        source, target = (
            bitext.strings(side, tokens[offsets[index] : offsets[index + 1]])
            for side, (offsets, tokens) in enumerate(map(block.side, (0, 1)))
        )
        own = slice(links.offsets[index], links.offsets[index + 1])
        pairs = zip(links.sources[own].tolist(), links.targets[own].tolist(), strict=True)
        yield AlignedPair(source, target, list(pairs), links.values[own].tolist())
