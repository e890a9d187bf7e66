"""What align() returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, overload

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.corpus.ids import Ids
from interlign.corpus.shuffle import Shuffled
from interlign.corpus.texts import texts_in_order
from interlign.documents.edges import DocIds, Edges
from interlign.documents.explanation import Support
from interlign.documents.model import DocumentModel
from interlign.documents.summary import Summary
from interlign.errors import InputError
from interlign.io.collections import Collection
from interlign.io.dictionaries import Dictionary
from interlign.io.files import StrPath
from interlign.io.writers import display
from interlign.io.writers.pairs import pair_format, write_pairs, write_unmatched


class Pair(NamedTuple):
    source: Any
    target: Any
    score: float


class RankedPair(NamedTuple):
    source: Any
    target: Any
    score: float
    rank: int


@dataclass(repr=False, eq=False)
class Pairs:
    """Pairs as columns, best first. Iterating gives rows; `pairs["score"]` gives a column."""

    source: list[Any]
    target: list[Any]
    score: NDArray[np.float64]
    rank: NDArray[np.int64] | None = None

    @property
    def columns(self) -> dict[str, Any]:
        """By name, as pandas.DataFrame and pyarrow.table take them."""
        return {name: column for name, column in vars(self).items() if column is not None}

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Pair | RankedPair]:
        if self.rank is None:
            return map(Pair, self.source, self.target, self.score.tolist())
        return map(RankedPair, self.source, self.target, self.score.tolist(), self.rank.tolist())

    @overload
    def __getitem__(self, key: int) -> Pair | RankedPair: ...
    @overload
    def __getitem__(self, key: slice) -> "Pairs": ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        if isinstance(key, slice):
            return Pairs(*(column[key] for column in self.columns.values()))
        row = range(len(self))[key]
        return next(iter(self[row : row + 1]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pairs) and list(self) == list(other)

    def __repr__(self) -> str:
        return (
            f"Pairs({len(self):,} rows: {', '.join(map(str, self[:3]))}{', ...' * (len(self) > 3)})"
        )

    def _repr_html_(self) -> str:
        rows = display.table(list(self.columns), self[: display.ROWS])
        return rows + display.caption(display.ROWS, len(self), "pairs")


class Run(Protocol):
    """What a result can ask of the run that made it."""

    @property
    def corpora(self) -> Sequence[Corpus | Shuffled]: ...
    def model(self) -> DocumentModel: ...
    def dictionary(self) -> Dictionary: ...
    def explain(self, rows: DocIds, cols: DocIds) -> list[list[Support]]: ...


@dataclass(repr=False, eq=False)
class Result:
    summary: Summary
    all_scores: NDArray[np.float64]
    """Those of the pairs, and of the pairs that the minimum score turned away."""
    _edges: Edges
    _ranks: NDArray[np.int64] | None
    _run: Run

    # The lists of ids are made on first use, so a run that only writes its pairs has none.
    @cached_property
    def pairs(self) -> Pairs:
        source, target = map(list, self._ids(self._edges.rows, self._edges.cols))
        return Pairs(source, target, self._edges.scores, self._ranks)

    @cached_property
    def unmatched_source(self) -> list[Any]:
        return list(self._unmatched()[0])

    @cached_property
    def unmatched_target(self) -> list[Any]:
        return list(self._unmatched()[1])

    def __repr__(self) -> str:
        unmatched = f"{len(self.unmatched_source):,} and {len(self.unmatched_target):,} unmatched"
        return f"<Result of {len(self.pairs):,} pairs, {unmatched}>"

    def _repr_html_(self) -> str:
        return self.pairs._repr_html_() + f"<pre>{display.escape(self.summary)}</pre>"

    @property
    def collections(self) -> tuple[Collection, Collection]:
        """The two inputs, from which texts can be read again."""
        return self._run.corpora[0].collection, self._run.corpora[1].collection

    @cached_property
    def model(self) -> DocumentModel:
        return self._run.model()

    @cached_property
    def dictionary(self) -> Dictionary:
        """The translations that the pairs bear out. A model keeps only those of common words."""
        return self._run.dictionary()

    def explain(self, source_id: Any, target_id: Any) -> list[Support]:
        """The words that speak for any two documents being a pair, strongest first."""
        return self.explain_all([(source_id, target_id)])[0]

    def explain_all(self, pairs: Iterable[Sequence[Any]]) -> list[list[Support]]:
        """As `explain`, for rows of two ids. After a partitioned run this is much quicker."""
        rows: tuple[list[int], list[int]] = [], []
        for pair in pairs:
            for side, name in enumerate(("source", "target")):
                if (row := self._rows[side].get(str(pair[side]))) is None:
                    raise InputError(f"no {name} document has the id {pair[side]!r}")
                rows[side].append(row)
        return self._run.explain(np.array(rows[0], np.int32), np.array(rows[1], np.int32))

    def write(
        self, path: StrPath | None, *, format: str | None = None, with_text: bool = False
    ) -> None:
        """Write the pairs; None is standard output. docs/formats.md lists the formats."""
        ends = self._edges.rows, self._edges.cols
        ids: list[Any] = self._ids(*ends)
        columns = Pairs(ids[0], ids[1], self._edges.scores, self._ranks).columns
        for name, corpus, rows in zip(("source", "target"), self._run.corpora, ends, strict=True):
            if pair_format(path, format) == "bitextor":
                columns[f"{name}_line"] = corpus.lines[rows]
            elif with_text:
                columns[f"{name}_text"] = texts_in_order(corpus.collection, columns[name])
        write_pairs(columns, path, format=format)

    def write_unmatched(self, path: StrPath | None) -> None:
        unmatched, left_out = [self.unmatched_source, self.unmatched_target], []
        for k, side in enumerate((self.summary.source, self.summary.target)):
            foreign = set(side.foreign)
            aside = [(key, "in a third language") for key in unmatched[k] if str(key) in foreign]
            unmatched[k] = [key for key in unmatched[k] if str(key) not in foreign]
            left_out.append([*aside, *self.collections[k].left_out])
        write_unmatched(unmatched[0], unmatched[1], path, left_out)

    def _ids(self, *rows: DocIds) -> list[Ids]:
        return [Ids(corpus.ids, own) for corpus, own in zip(self._run.corpora, rows, strict=True)]

    def _unmatched(self) -> list[Ids]:
        return self._ids(*self._edges.others(*map(len, self._run.corpora)))

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        return [{str(key): row for row, key in enumerate(c.ids)} for c in self._run.corpora]
