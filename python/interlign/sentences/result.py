"""The result of sentence alignment, and its output formats."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign.io.files import StrPath, atomic_output
from interlign.io.spool import Records
from interlign.io.tables.beads import Bead, format_bead
from interlign.io.tables.delimited import as_cells
from interlign.io.writers import display
from interlign.io.writers.formats import output_format
from interlign.io.writers.tmx import write_tmx
from interlign.sentences.store import Store

FORMATS = ("tsv", "csv", "tmx", "bitext", "beads")
# Each side's sentences run from first to last; blank lines between them are no part.
# A span that is set aside is a bead of the alignment, but no sentence pair.
SPAN = np.dtype(
    [("pair", "i4"), ("first", "i4", 2), ("last", "i4", 2), ("score", "f4"), ("aside", "?")]
)

_UNSPACED = ("zh", "ja")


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


class Block:
    """The sentence pairs of a batch of document pairs."""

    def __init__(
        self, stores: Sequence[Store], documents: NDArray[np.int64], spans: NDArray[Any]
    ) -> None:
        self.stores, self.documents, self.spans = stores, documents, spans
        self.sentences = [store.sentences(d) for store, d in zip(stores, documents, strict=True)]
        counts = (store.sentence_counts(d) for store, d in zip(stores, documents, strict=True))
        self.starts = [np.append(0, np.cumsum(count)) for count in counts]

    def ids(self, side: int) -> list[Any]:
        return list(map(self.stores[side].ids.__getitem__, self.documents[side].tolist()))

    def for_each_span(self, values: list[Any]) -> list[Any]:
        return list(map(values.__getitem__, self.spans["pair"].tolist()))

    def _merged(self, side: int) -> Iterator[tuple[int, int, list[str]]]:
        """For each span of several sentences: its row, its first index and its sentences."""
        first, last = self.spans["first"][:, side], self.spans["last"][:, side]
        rows = np.flatnonzero(last > first)
        starts = self.starts[side][self.spans["pair"][rows]]
        for row, start, i, j in np.column_stack([rows, starts, first[rows], last[rows]]).tolist():
            yield row, i, self.sentences[side][start + i : start + j + 1]

    def texts(self, side: int) -> list[str]:
        firsts = self.starts[side][self.spans["pair"]] + self.spans["first"][:, side]
        texts = list(map(self.sentences[side].__getitem__, firsts.tolist()))
        space = "" if self.stores[side].language in _UNSPACED else " "
        for row, _, sentences in self._merged(side):
            texts[row] = space.join(filter(None, sentences))
        return texts

    def indices(self, side: int) -> list[tuple[int, ...]]:
        indices: list[tuple[int, ...]] = list(zip(self.spans["first"][:, side].tolist()))
        for row, first, sentences in self._merged(side):
            indices[row] = tuple(i for i, sentence in enumerate(sentences, first) if sentence)
        return indices


class SentenceAlignment:
    """Iterating gives each SentencePair, in order of document pair and source sentence.

    The texts stay in temporary files until they are asked for, so a result may exceed memory.
    """

    def __init__(self, stores: Sequence[Store], tags: Sequence[str] | None) -> None:
        self.languages = (stores[0].language, stores[1].language)
        self.copies = 0
        """How many beads are untranslated copies, and so no sentence pairs."""
        self.modes: list[str] = []
        """For each document pair, monotone or comparable."""
        self._stores = stores
        self._tags = tags or self.languages
        self._batches: list[NDArray[np.int64]] = []
        self._spans = Records()
        self._size = self._aside = 0

    def _append(
        self, documents: NDArray[np.int64], spans: NDArray[Any], monotone: NDArray[np.bool_]
    ) -> None:
        self._batches.append(documents)
        self._spans.extend(spans.tobytes(), [spans.nbytes])
        self._size += int(np.sum(~spans["aside"]))
        self._aside += int(np.sum(spans["aside"]))
        self.modes += ["monotone" if flag else "comparable" for flag in monotone.tolist()]

    def _blocks(self, all_beads: bool = False) -> Iterator[Block]:
        for number, documents in enumerate(self._batches):
            spans = np.frombuffer(self._spans.read([number]), SPAN)
            yield Block(self._stores, documents, spans if all_beads else spans[~spans["aside"]])

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return (
            f"<SentenceAlignment of {len(self):,} pairs from {len(self.modes):,} document pair(s)>"
        )

    def _repr_html_(self) -> str:
        rows = display.table(SentencePair._fields[:5], (pair[:5] for pair in self))
        return rows + display.caption(display.ROWS, len(self), "sentence pairs")

    def __iter__(self) -> Iterator[SentencePair]:
        for block in self._blocks():
            ids = (block.for_each_span(block.ids(side)) for side in (0, 1))
            scores = block.spans["score"].astype(float).round(6).tolist()
            yield from map(
                SentencePair, *ids, scores, *map(block.texts, (0, 1)), *map(block.indices, (0, 1))
            )

    @property
    def pairs(self) -> list[SentencePair]:
        """All the rows, in memory."""
        return list(self)

    def documents(self) -> Iterator[DocumentPair]:
        """Each document pair with its mode, sentences and beads."""
        modes = iter(self.modes)
        for block in self._blocks(all_beads=True):
            beads = list(zip(block.indices(0), block.indices(1), strict=True))
            cuts = np.searchsorted(block.spans["pair"], np.arange(len(block.starts[0]))).tolist()
            sides = (
                [sentences[i:j] for i, j in pairwise(starts.tolist())]
                for sentences, starts in zip(block.sentences, block.starts, strict=True)
            )
            for *ids, source, target, (i, j) in zip(
                block.ids(0), block.ids(1), *sides, pairwise(cuts), strict=True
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
        """Write tsv, csv, tmx, bitext or beads; by default as the extension says, or else tsv."""
        format = output_format(path, format, FORMATS)
        if format == "tmx":
            write_tmx(map(_columns, self._blocks()), self._tags, path)
            return
        chunks = {
            "tsv": self._table("\t", _text_cells),
            "csv": self._table(",", lambda texts: as_cells(texts, ",")),
            "bitext": self._bitext(),
            "beads": self._bead_lines(),
        }
        with atomic_output(path) as stream:
            stream.writelines(chunks[format])

    def _table(self, delimiter: str, cells: Callable[[list[str]], list[str]]) -> Iterator[str]:
        yield delimiter.join(SentencePair._fields[:5]) + "\n"
        for block in self._blocks():
            ids = (block.for_each_span(as_cells(block.ids(side), delimiter)) for side in (0, 1))
            texts = (cells(block.texts(side)) for side in (0, 1))
            rows = zip(*ids, _score_cells(block), *texts, strict=True)
            yield "\n".join([*map(delimiter.join, rows), ""])

    def _bitext(self) -> Iterator[str]:
        from interlign.sentences.tokens import bitext_lines

        return bitext_lines((block.texts(0), block.texts(1)) for block in self._blocks())

    def _bead_lines(self) -> Iterator[str]:
        for pair in self.documents():
            if len(self.modes) > 1:
                yield "# " + "\t".join(_on_one_line([str(pair.source), str(pair.target)])) + "\n"
            yield "".join(format_bead(*bead) + "\n" for bead in pair.beads)


_SCORE_CELLS = [f"{thousandths / 1000:.3f}" for thousandths in range(1001)]
_BREAKS = "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def _score_cells(block: Block) -> list[str]:
    thousandths = np.rint(block.spans["score"] * 1000).astype(int)
    return list(map(_SCORE_CELLS.__getitem__, thousandths.tolist()))


def _text_cells(texts: list[str]) -> list[str]:
    # Trimmed text on one line needs quoting only if it starts with a quote.
    return [as_cells([text])[0] if text[0] == '"' else text for text in _on_one_line(texts)]


def _columns(block: Block) -> list[list[Any]]:
    ids = (block.for_each_span(list(map(str, block.ids(side)))) for side in (0, 1))
    return [*ids, _score_cells(block), block.texts(0), block.texts(1)]


def _on_one_line(texts: list[str]) -> list[str]:
    for mark in filter("".join(texts).__contains__, _BREAKS):
        texts = [text.replace(mark, " ") for text in texts]
    return texts


def _with_gaps(beads: list[Bead], sources: int, targets: int) -> list[Bead]:
    complete: list[Bead] = []
    taken = [{index for bead in beads for index in bead[side]} for side in (0, 1)]
    i = j = 0
    for source, target in [*beads, ((sources,), (targets,))]:
        complete += [((k,), ()) for k in range(i, source[0]) if k not in taken[0]]
        complete += [((), (k,)) for k in range(j, target[0]) if k not in taken[1]]
        complete.append((source, target))
        i, j = source[0] + 1, target[0] + 1
    return complete[:-1]
