"""Expectation maximisation for a translation table, from pairs of bags."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import documents as core
from interlign.lexicon.priors import Matrix
from interlign.lexicon.table import ExpectedCounts, TableConfig, TranslationTable


def expected_counts(prior: TranslationTable, config: TableConfig, threads: int) -> ExpectedCounts:
    """From the table's pairs: add the translations that co-occurrence suggests, then run EM."""
    shape = prior.probabilities.shape
    proposals = sparse.csr_array(core.propose_translations(prior, threads), shape=shape)
    # As one complex matrix, the two line up on the union of their entries.
    both: Any = prior.probabilities + 1j * proposals.astype(np.complex64)
    given, rows = both.data.real, np.repeat(np.arange(shape[0]), np.diff(both.indptr))

    def on_edges(values: NDArray[np.floating]) -> Matrix:
        return sparse.csr_array((values.astype(np.float32), both.indices, both.indptr), shape=shape)

    probabilities = np.maximum(given, both.data.imag / 2)
    for _ in range(config.em_steps):
        counts, totals = core.count_translations(
            replace(prior, probabilities=on_edges(probabilities)), threads
        )
        counts = np.where(given > 0, counts, np.maximum(counts - config.discount, 0))
        probabilities = (counts + given * prior.support[rows]) / (prior.support + totals)[rows]
    seen = on_edges(counts)
    seen.eliminate_zeros()
    return ExpectedCounts(seen, totals)
