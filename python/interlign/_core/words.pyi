from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Integers = NDArray[np.int32]
_Table = tuple[_Floats, _Integers, NDArray[np.int64], int]
_Edges = tuple[NDArray[np.int64], _Integers, _Integers, _Floats]
_Texts = Sequence[tuple[NDArray[np.int64], _Integers, NDArray[np.uint8]]]
_Named = tuple[Any, ...]

JUMPS: int
JUMP_CLASSES: int
DIAGONALS: int
PAPER_FEATURES: int
HMM_FEATURES: int
FEATURES: tuple[str, ...]

class AlignmentModel:
    ibm1: ClassVar[AlignmentModel]
    ibm2: ClassVar[AlignmentModel]
    hmm: ClassVar[AlignmentModel]

class Parameters:
    def __init__(
        self, links: Sequence[_Table], sides: Sequence[_Named], diagonals: _Floats, threads: int, /
    ) -> None: ...

class Expectation:
    def __init__(self, parameters: Parameters, model: AlignmentModel, /) -> None: ...
    def add(self, texts: _Texts, threads: int, /) -> None: ...
    def links(self) -> _Table: ...
    def diagonals(self) -> _Floats: ...
    def side(self, side: int, /) -> tuple[_Floats, _Floats, _Floats]: ...

class Glossary:
    def __init__(
        self, lines: bytes, glosses: _Table, ranks: _Floats, classes: NDArray[np.uint8], /
    ) -> None: ...
    def annotate(self, lines: bytes, forms: NDArray[np.uint8], /) -> None: ...

class PairCounter:
    def add(self, rows: _Integers, columns: _Integers, counts: _Floats, /) -> None: ...
    def table(self, rows: int, columns: int, /) -> _Table: ...

class BitextStatistics:
    def __init__(
        self, parameters: Parameters, dice: _Table, profiles: Sequence[_Floats], /
    ) -> None: ...
    def score(
        self,
        texts: _Texts,
        stages: Sequence[_Named],
        every_link: bool,
        floor: float,
        threads: int,
        /,
    ) -> _Edges: ...
    def describe(
        self, texts: _Texts, stages: Sequence[_Named], every_link: bool, threads: int, /
    ) -> _Edges: ...

def forms(
    tokens: list[str], spellings: list[str], terms: _Integers, capitalised: NDArray[np.bool_], /
) -> NDArray[np.uint8]: ...
def dice(
    texts: _Texts, view: int, sizes: Sequence[int], least: float, threads: int, /
) -> _Table: ...
def regroup(table: _Table, groups: Sequence[_Integers], sizes: Sequence[int], /) -> _Table: ...
def neighbouring_edges(edges: _Edges, /) -> _Integers: ...
def decode(
    texts: _Texts, edges: _Edges, scores: _Floats, terms: Sequence[_Named], threads: int, /
) -> NDArray[np.uint8]: ...
def pharaoh_lines(links: _Edges, probabilities: _Floats, /) -> str: ...
