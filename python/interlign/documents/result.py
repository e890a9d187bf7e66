"""What align() returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from interlign.documents.edges import Edges
from interlign.documents.explanation import Support, explain
from interlign.documents.methods.base import Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared
from interlign.documents.summary import Summary
from interlign.errors import InputError
from interlign.io.collections import Collection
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


@dataclass(repr=False, eq=False)
class Result:
    pairs: Pairs
    unmatched_source: list[Any]
    unmatched_target: list[Any]
    summary: Summary
    all_scores: NDArray[np.float64]
    """Those of the pairs, and of the pairs that the minimum score turned away."""
    _edges: Edges
    _prepared: Prepared
    _outcome: Outcome

    def __repr__(self) -> str:
        unmatched = f"{len(self.unmatched_source):,} and {len(self.unmatched_target):,} unmatched"
        return f"<Result of {len(self.pairs):,} pairs, {unmatched}>"

    def _repr_html_(self) -> str:
        return self.pairs._repr_html_() + f"<pre>{display.escape(self.summary)}</pre>"

    @property
    def collections(self) -> tuple[Collection, Collection]:
        """The two inputs, from which texts can be read again."""
        return self._prepared.corpora[0].collection, self._prepared.corpora[1].collection

    @cached_property
    def model(self) -> DocumentModel:
        return self._outcome.model()

    def explain(self, source_id: Any, target_id: Any) -> list[Support]:
        """The words that speak for any two documents being a pair, strongest first."""
        documents = []
        for name, key, known in zip(
            ("source", "target"), (source_id, target_id), self._documents, strict=True
        ):
            if str(key) not in known:
                raise InputError(f"no {name} document has the id {key!r}")
            documents.append(known[str(key)])
        if min(documents) < 0:
            return []
        return explain(
            self._prepared,
            self._outcome.tables or self._prepared.priors,
            (documents[0], documents[1]),
        )

    def write(
        self, path: StrPath | None, *, format: str | None = None, with_text: bool = False
    ) -> None:
        """Write the pairs; None is standard output. docs/formats.md lists the formats."""
        columns = self.pairs.columns
        ends = self._edges.rows, self._edges.cols
        for name, corpus, rows in zip(
            ("source", "target"), self._prepared.corpora, ends, strict=True
        ):
            if pair_format(path, format) == "bitextor":
                columns[f"{name}_line"] = corpus.lines[rows]
            elif with_text:
                texts = corpus.collection.texts(columns[name])
                columns[f"{name}_text"] = [texts[key] for key in columns[name]]
        write_pairs(columns, path, format=format)

    def write_unmatched(self, path: StrPath | None) -> None:
        left_out = [collection.left_out for collection in self.collections]
        write_unmatched(self.unmatched_source, self.unmatched_target, path, left_out)

    @cached_property
    def _documents(self) -> list[dict[str, int]]:
        """For each side, the document of each id; -1 for empty documents and copies."""
        found = []
        for corpus, index in zip(self._prepared.corpora, self._prepared.indexes, strict=True):
            documents = np.full(len(corpus), -1)
            documents[index.members.ids] = index.member_documents
            found.append(dict(zip(map(str, corpus.ids), documents.tolist(), strict=True)))
        return found
