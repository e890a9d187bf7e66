"""The links of a bitext."""

import operator
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import overload

import orjson

from interlign import _core
from interlign.corpus.store import Store
from interlign.errors import InputError
from interlign.io.files import StrPath, atomic_output, format_suffix
from interlign.io.tables.links import Link
from interlign.io.writers import display
from interlign.words.arrays import WordLinks
from interlign.words.bitext import Bitext, PairBlock
from interlign.words.model import WordModel
from interlign.words.pair import AlignedPair, aligned_pairs


class WordAlignment:
    """An AlignedPair for each sentence pair, in the input's order; index it or iterate over it."""

    def __init__(self, bitext: Bitext, links: Store[WordLinks], model: WordModel) -> None:
        self.bitext, self._links = bitext, links
        self.model = model

    def __len__(self) -> int:
        return self.bitext.size

    def __repr__(self) -> str:
        return f"<WordAlignment of {len(self):,} sentence pairs>"

    def _repr_html_(self) -> str:
        grids = "".join(display.link_grid(*pair) for pair in self[: display.GRIDS])
        return grids + display.caption(display.GRIDS, len(self), "sentence pairs")

    def __iter__(self) -> Iterator[AlignedPair]:
        for number, links in enumerate(self._links):
            yield from aligned_pairs(self.bitext, number, links)

    def blocks(self) -> Iterator[tuple[PairBlock, WordLinks]]:
        return zip(self.bitext.blocks, self._links, strict=True)

    @overload
    def __getitem__(self, index: int) -> AlignedPair: ...
    @overload
    def __getitem__(self, index: slice) -> list[AlignedPair]: ...
    def __getitem__(self, index: int | slice) -> AlignedPair | list[AlignedPair]:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        index = range(len(self))[operator.index(index)]
        number = bisect_right(self.bitext.starts, index) - 1
        place = index - self.bitext.starts[number]
        return next(
            aligned_pairs(self.bitext, number, self._links[number], range(place, place + 1))
        )

    @property
    def links(self) -> list[list[Link]]:
        """The links of every sentence pair."""
        sentences = []
        for links in self._links:
            pairs = list(zip(links.sources.tolist(), links.targets.tolist(), strict=True))
            sentences += [pairs[begin:end] for begin, end in pairwise(links.offsets.tolist())]
        return sentences

    def write(
        self, path: StrPath | None = None, *, link_scores: bool = False, format: str | None = None
    ) -> None:
        """Write a line for each pair, in `format`, or else as the extension says.

        pharaoh is `0-0 1-2`, or `0-0:0.998 1-2:0.731` with scores. jsonl has the texts, their
        tokens' spans, the links and their scores.
        """
        is_jsonl = links_format(path, format) == "jsonl"
        with atomic_output(path) as stream:
            if is_jsonl:
                stream.writelines(map(_json_line, self))
                return
            for links in self._links:
                scores = links.values if link_scores else links.values[:0]
                stream.write(_core.words.pharaoh_lines(links, scores))


def links_format(path: StrPath | None, format: str | None) -> str:
    if format not in (None, "pharaoh", "jsonl"):
        raise InputError(f"format must be one of pharaoh, jsonl, not {format!r}")
    return format or ("jsonl" if format_suffix(path or "-") in (".jsonl", ".ndjson") else "pharaoh")


def _json_line(pair: AlignedPair) -> str:
    row = {
        "source": pair.source_text,
        "target": pair.target_text,
        "source_spans": pair.source_spans,
        "target_spans": pair.target_spans,
        "links": pair.links,
        "scores": [round(p, 3) for p in pair.probabilities],
    }
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE).decode()
