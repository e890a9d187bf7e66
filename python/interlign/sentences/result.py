"""The result of sentence alignment."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.store import Store
from interlign.io.files import StrPath
from interlign.io.tables.beads import Bead
from interlign.io.writers import display
from interlign.ragged import Ragged
from interlign.sentences.cleaning import Verdict
from interlign.sentences.corpus import SentenceCorpus
from interlign.sentences.model import COMPARABLE
from interlign.text.words import from_lines

# A bead. Each side's sentences run from first to last; blank lines between them are no part.
SPAN = np.dtype(
    [("pair", "i4"), ("first", "i4", 2), ("last", "i4", 2), ("score", "f4"), ("verdict", "u1")]
)

_UNSPACED = ("zh", "ja", "yue", "lzh")


class SentencePair(NamedTuple):
    source: Any
    """The id of the source document."""
    target: Any
    score: float
    source_text: str
    target_text: str
    source_sentences: tuple[int, ...]
    """Indices in the source document, from 0."""
    target_sentences: tuple[int, ...]


class DocumentPair(NamedTuple):
    source: Any
    target: Any
    mode: str
    """monotone or comparable."""
    source_sentences: list[str]
    target_sentences: list[str]
    beads: list[Bead]
    """In a monotone alignment they hold every sentence once: a gap has an empty side."""


class BatchText:
    """One side's sentences in a batch of document pairs. Only those asked for are decoded."""

    def __init__(self, text: Ragged, language: str) -> None:
        self._text, self._space = text.ids.tobytes(), "" if language in _UNSPACED else " "
        self._starts = np.append(0, np.flatnonzero(text.ids == ord("\n")) + 1)
        self.documents = np.searchsorted(self._starts, text.offsets)
        """Each one's first sentence, then the end."""

    @cached_property
    def sentences(self) -> list[str]:
        return from_lines(self._text)

    def joined(self, firsts: NDArray[np.integer], lasts: NDArray[np.integer]) -> list[str]:
        """The text of each run of sentences."""
        text, begins, ends = self._text, self._starts[firsts], self._starts[lasts + 1] - 1
        texts = [
            text[i:j].decode() for i, j in zip(begins.tolist(), ends.clip(0).tolist(), strict=True)
        ]
        for row in np.flatnonzero(lasts > firsts).tolist():
            texts[row] = self._space.join(filter(None, texts[row].split("\n")))
        return texts

    def of_spans(self, spans: NDArray[Any], side: int) -> list[str]:
        starts = self.documents[spans["pair"]]
        return self.joined(starts + spans["first"][:, side], starts + spans["last"][:, side])

    def indices(self, spans: NDArray[Any], side: int) -> list[tuple[int, ...]]:
        first, last = spans["first"][:, side], spans["last"][:, side]
        indices: list[tuple[int, ...]] = list(zip(first.tolist()))
        for row in np.flatnonzero(last > first).tolist():
            start = self.documents[spans["pair"][row]] + first[row]
            sizes = np.diff(self._starts[start : start + last[row] - first[row] + 2])
            indices[row] = tuple((np.flatnonzero(sizes > 1) + first[row]).tolist())
        return indices


class BeadBlock(NamedTuple):
    """Beads of a batch of document pairs, with each side's ids and text."""

    spans: NDArray[Any]
    ids: list[list[Any]]
    text: list[BatchText]

    def columns(self) -> list[Any]:
        """The first five fields of SentencePair."""
        pairs = self.spans["pair"].tolist()
        ids = (list(map(side.__getitem__, pairs)) for side in self.ids)
        texts = (text.of_spans(self.spans, side) for side, text in enumerate(self.text))
        return [*ids, self.spans["score"], *texts]

    def indices(self) -> list[list[tuple[int, ...]]]:
        return [text.indices(self.spans, side) for side, text in enumerate(self.text)]


class SentenceAlignment:
    """Iterating gives each SentencePair, in order of document pair and source sentence.

    The texts stay in temporary files until they are asked for, so a result may exceed memory.
    """

    def __init__(self, corpora: Sequence[SentenceCorpus], min_score: float) -> None:
        self.min_score = min_score
        self.languages = (corpora[0].language, corpora[1].language)
        self.tags = (corpora[0].tag, corpora[1].tag)
        """The languages as outputs name them: as they were given, and `und` for a weak guess."""
        self.modes: list[str] = []
        """For each document pair, monotone or comparable."""
        self.sentence_counts = (0, 0)
        self._ids, self._texts = [c.ids for c in corpora], [c.texts for c in corpora]
        self._batches: Store[dict[str, Any]] = Store(dict)
        self._verdicts = np.zeros(len(Verdict), np.int64)

    def _append(
        self, documents: NDArray[np.int64], spans: NDArray[Any], kinds: NDArray[np.uint8]
    ) -> None:
        self._batches.append({"source": documents[0], "target": documents[1], "spans": spans})
        self._verdicts += np.bincount(spans["verdict"], minlength=len(Verdict))
        self.modes += [
            "comparable" if kind == COMPARABLE else "monotone" for kind in kinds.tolist()
        ]

    def blocks(self, *, all_beads: bool = False) -> Iterator[BeadBlock]:
        """The sentence pairs in batches, for writers and the report."""
        for batch in self._batches:
            spans, documents = batch["spans"], (batch["source"], batch["target"])
            yield BeadBlock(
                spans if all_beads else spans[spans["verdict"] == Verdict.KEPT],
                [[self._ids[side][k] for k in documents[side].tolist()] for side in (0, 1)],
                [
                    BatchText(self._texts[side].take("text", documents[side]), self.languages[side])
                    for side in (0, 1)
                ],
            )

    def bead_column(self, name: str) -> NDArray[Any]:
        """A field of SPAN, for all beads in the order of `blocks`."""
        return np.concatenate(
            [np.zeros(0, SPAN)[name], *(b["spans"][name].copy() for b in self._batches)]
        )

    @property
    def left_out(self) -> dict[str, int]:
        """How many beads are no sentence pairs, for each reason."""
        return {v.name.lower(): int(self._verdicts[v]) for v in Verdict if v != Verdict.KEPT}

    @property
    def copies(self) -> int:
        """How many beads are untranslated copies, and so no sentence pairs."""
        return int(self._verdicts[Verdict.COPY])

    def __len__(self) -> int:
        return int(self._verdicts[Verdict.KEPT])

    def __repr__(self) -> str:
        return (
            f"<SentenceAlignment of {len(self):,} pairs from {len(self.modes):,} document pair(s)>"
        )

    def _repr_html_(self) -> str:
        rows = display.table(SentencePair._fields[:5], (pair[:5] for pair in self))
        return rows + display.caption(display.ROWS, len(self), "sentence pairs")

    def __iter__(self) -> Iterator[SentencePair]:
        for block in self.blocks():
            columns = block.columns()
            columns[2] = columns[2].astype(float).round(6).tolist()
            yield from map(SentencePair, *columns, *block.indices())

    @property
    def pairs(self) -> list[SentencePair]:
        """All the rows, in memory."""
        return list(self)

    def documents(self) -> Iterator[DocumentPair]:
        """Each document pair with its mode, sentences and beads."""
        modes = iter(self.modes)
        for block in self.blocks(all_beads=True):
            beads = list(zip(*block.indices(), strict=True))
            cuts = np.searchsorted(block.spans["pair"], np.arange(len(block.ids[0]) + 1)).tolist()
            sides = (
                [text.sentences[i:j] for i, j in pairwise(text.documents.tolist())]
                for text in block.text
            )
            for *ids, source, target, (i, j) in zip(
                *block.ids, *sides, pairwise(cuts), strict=True
            ):
                mode, own = next(modes), beads[i:j]
                if mode == "monotone":
                    own = _with_gaps(own, len(source), len(target))
                yield DocumentPair(ids[0], ids[1], mode, source, target, own)

    @property
    def beads(self) -> list[Bead] | list[list[Bead]]:
        """The beads of the one document pair, or a list of them for each of several."""
        beads = [pair.beads for pair in self.documents()]
        return beads[0] if len(beads) == 1 else beads

    def write(self, path: StrPath | None = None, *, format: str | None = None) -> None:
        """Write in a format of `interlign sentences`; by default as the extension says, or tsv."""
        from interlign.sentences.writers import write

        write(self, path, format)


def _with_gaps(beads: list[Bead], sources: int, targets: int) -> list[Bead]:
    complete: list[Bead] = []
    taken = [{index for bead in beads for index in bead[side]} for side in (0, 1)]
    beads = [*beads, ((sources,), (targets,))]
    # A target gap stands before the first bead after which no earlier target comes.
    ends = list(accumulate((target[0] for _, target in reversed(beads)), min))[::-1]
    i = j = 0
    for (source, target), end in zip(beads, ends, strict=True):
        complete += [((k,), ()) for k in range(i, source[0]) if k not in taken[0]]
        complete += [((), (k,)) for k in range(j, end) if k not in taken[1]]
        complete.append((source, target))
        i, j = source[0], end
    return complete[:-1]
