"""What mine() returns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.ids import Ids
from interlign.corpus.shuffle import Shuffled
from interlign.documents.edges import Edges
from interlign.documents.result import Pairs
from interlign.io.files import StrPath
from interlign.io.writers import display
from interlign.io.writers.formats import output_format
from interlign.io.writers.pairs import write_pairs
from interlign.io.writers.table import TABLE_FORMATS, write_table
from interlign.mining.routing import Aside, Routes
from interlign.sentences.result import SentenceAlignment

NO_PARTNER = "no partner"
CAUSES = {
    Aside.LANGUAGE: "another language",
    Aside.FALLBACK: "untranslated copy",
    Aside.EDITION: "another regional edition",
    Aside.FORMAT: "copy in another format",
    Aside.REPEAT: "repeated short text",
    Aside.EMPTY: "no text",
}


@dataclass(repr=False, eq=False)
class MinedPair:
    """What was found for one pair of languages."""

    documents: Pairs
    sentences: SentenceAlignment
    all_scores: NDArray[np.float64]
    """Those of the document pairs, and of the pairs that the minimum score turned away."""
    rows: Edges
    """The document pairs as positions in the input."""

    @classmethod
    def of(
        cls, ids: Sequence[Any], rows: Edges, all_scores: Any, sentences: SentenceAlignment
    ) -> "MinedPair":
        source, target = (list(Ids(ids, ends)) for ends in (rows.rows, rows.cols))
        return cls(Pairs(source, target, rows.scores), sentences, all_scores, rows)

    def __repr__(self) -> str:
        return f"<{len(self.documents):,} document pairs, {len(self.sentences):,} sentence pairs>"


class MiningResult(Mapping[str, MinedPair]):
    """By language pair, as the files are named: `result["en-de"]`."""

    def __init__(
        self, pages: Shuffled, routes: Routes, languages: list[str], pairs: list[MinedPair]
    ) -> None:
        self.pages, self.routes, self.languages = pages, routes, languages
        self._pairs = dict(zip(pair_names(languages), pairs, strict=True))

    def __getitem__(self, name: str) -> MinedPair:
        if name not in self._pairs:
            raise KeyError(f"{name!r} is not one of {', '.join(self)}")
        return self._pairs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    def __repr__(self) -> str:
        return f"<MiningResult {self._pairs}>"

    def _repr_html_(self) -> str:
        rows = [(name, len(pair.documents), len(pair.sentences)) for name, pair in self.items()]
        return display.table(["languages", "document pairs", "sentence pairs"], rows)

    def unpaired_rows(self) -> NDArray[np.intp]:
        paired = np.zeros(len(self.pages), bool)
        for pair in self.values():
            paired[pair.rows.rows] = paired[pair.rows.cols] = True
        return np.flatnonzero(~paired)

    def unmatched(self) -> Iterator[tuple[Any, str, str]]:
        """The id, the language and the cause of each page or file that is in no pair."""
        rows = self.unpaired_rows()
        codes, places = self.routes.codes[rows].tolist(), self.routes.places[rows].tolist()
        for key, code, place in zip(Ids(self.pages.ids, rows), codes, places, strict=True):
            yield key, code, CAUSES.get(place, NO_PARTNER)
        yield from ((key, "", cause) for key, cause in self.pages.collection.left_out)

    def other_languages(self) -> Counter[str]:
        return Counter(sorted(self.routes.codes[self.routes.rows(Aside.LANGUAGE)].tolist()))

    def write(self, folder: StrPath, *, format: str = "tsv") -> None:
        """Write each pair's two files into a folder that exists."""
        for name, pair in self.items():
            documents, sentences = file_names(name, format)
            write_pairs(pair.documents.columns, Path(folder, documents))
            pair.sentences.write(Path(folder, sentences), format=format)

    def write_unmatched(self, path: StrPath) -> None:
        columns = list(map(list, zip(*self.unmatched(), strict=True))) or [[], [], []]
        format = output_format(path, None, TABLE_FORMATS)
        write_table(["id", "language", "cause"], [columns], path, format)


def pair_names(languages: Sequence[str]) -> list[str]:
    return [f"{languages[0]}-{other}" for other in languages[1:]]


def file_names(pair: str, format: str) -> tuple[str, str]:
    """Those of the documents and of the sentences; for moses, the beginning of two names."""
    return f"{pair}.documents.tsv", pair if format == "moses" else f"{pair}.{format}"
