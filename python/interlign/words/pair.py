"""The links of one sentence pair."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from interlign.errors import InputError
from interlign.io.tables.links import Link, format_pharaoh
from interlign.io.writers import display
from interlign.text.tokens import Span, token_spans
from interlign.words.arrays import WordLinks
from interlign.words.bitext import Bitext
from interlign.words.projection import project_tokens


class _Fields(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[Link]
    probabilities: list[float]


class AlignedPair(_Fields):
    """Two sentences' tokens, their 0-based (source, target) links, and each link's probability.

    A text is the string that was given, or else the tokens joined by spaces.
    """

    _texts: tuple[str, ...] = ()

    @property
    def source_text(self) -> str:
        return self._texts[0] if self._texts else " ".join(self.source)

    @property
    def target_text(self) -> str:
        return self._texts[1] if self._texts else " ".join(self.target)

    @property
    def source_spans(self) -> list[Span]:
        """The start and end of each token in source_text, in characters."""
        return token_spans(self.source_text, self.source)

    @property
    def target_spans(self) -> list[Span]:
        return token_spans(self.target_text, self.target)

    def project(
        self, start: int, end: int, side: Literal["source", "target"] = "source"
    ) -> Span | None:
        """The span of the other text that translates this side's text[start:end], if any does."""
        if side not in ("source", "target"):
            raise InputError(f"side must be source or target, not {side!r}")
        order = 1 if side == "source" else -1
        if not 0 <= start <= end <= (size := len((self.source_text, self.target_text)[::order][0])):
            raise InputError(f"the span {start}:{end} is outside the {side}'s {size} characters")
        here, across = (self.source_spans, self.target_spans)[::order]
        inside = [k for k, span in enumerate(here) if max(span[0], start) < min(span[1], end)]
        scored = zip(self.links, self.probabilities, strict=True)
        links = [(i, j, p) if order == 1 else (j, i, p) for (i, j), p in scored]
        tokens = (self.source, self.target)[::order]
        found = inside and project_tokens(links, range(inside[0], inside[-1] + 1), *tokens)
        return (across[found[0]][0], across[found[1]][1]) if found else None

    def __str__(self) -> str:
        return format_pharaoh(self.links)

    def _repr_html_(self) -> str:
        return display.link_grid(*self)


def aligned_pairs(
    bitext: Bitext, number: int, links: WordLinks, indices: range | None = None
) -> Iterator[AlignedPair]:
    """These pairs of block `number`, or all of them."""
    block, texts = bitext.blocks[number], bitext.texts[number] if bitext.texts else {}
    for index in range(block.size) if indices is None else indices:
        source, target = (
            bitext.strings(side, tokens[offsets[index] : offsets[index + 1]])
            for side, (offsets, tokens) in enumerate(map(block.side, (0, 1)))
        )
        own = slice(links.offsets[index], links.offsets[index + 1])
        ends = zip(links.sources[own].tolist(), links.targets[own].tolist(), strict=True)
        pair = AlignedPair(source, target, list(ends), links.values[own].tolist())
        if texts:
            a, b, c = texts["offsets"][2 * index : 2 * index + 3]
            pair._texts = tuple(
                str(part, "utf-8") for part in (texts["bytes"][a:b], texts["bytes"][b:c])
            )
        yield pair
