"""Retrieval: the sparse graph of candidate pairs."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from interlign.documents.edges import DocIds, Edges
from interlign.documents.rounds import Retriever, Round


def retrieve(state: Round, retrievers: Sequence[Retriever]) -> Edges:
    """The distinct candidates of all retrievers, in order of row and then column, scored 0."""
    return as_candidates(state, (ends for retriever in retrievers for ends in retriever(state)))


def as_candidates(state: Round, found: Iterable[tuple[DocIds, DocIds]]) -> Edges:
    rows, cols = map(np.concatenate, zip(*found, strict=True))
    shape = len(state.prepared.bags[0]), len(state.prepared.bags[1])
    graph = sparse.csr_array((np.ones(len(rows), bool), (rows, cols)), shape=shape).tocoo(False)
    return Edges(graph.row, graph.col, np.zeros(graph.nnz, np.float32))
