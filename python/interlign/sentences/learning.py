"""Self-training: a run's own alignment gives its translations, lengths, merges and gaps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.lexicon.bags import WORD, Frequencies, TermBags
from interlign.lexicon.em import expected_counts
from interlign.lexicon.priors import Matrix
from interlign.lexicon.table import TableConfig, TranslationTable, scale_rows
from interlign.nn import Weights
from interlign.ragged import Ragged
from interlign.sentences import rates
from interlign.sentences.config import SentenceConfig
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.sentences.model import COMPARABLE, WHOLE, Beads, SentenceModel, SideModel
from interlign.sentences.priors import TermLinkTable
from interlign.text.terms import Bags

# With nearly all of a sample paired, or most of a large one, another round has little to find.
_NEARLY_ALL, _MOST, _MANY_BEADS = 0.95, 0.85, 1000
_TRIAL_DOCUMENTS = 20
_MOST_EXPLAINED = 0.95  # No term is surer to be translated as expected.
_LEAST_PROBABILITY = 0.005  # A weaker link is not worth its time.


class Learner:
    def __init__(
        self,
        sides: Sequence[Featuriser],
        tables: Sequence[TermLinkTable],
        sample: Sequence[SentenceBatch],
        weights: Weights,
        config: SentenceConfig,
        threads: int,
    ) -> None:
        self._sides, self._sample, self._config, self._threads = sides, sample, config, threads
        self._network = weights.networks["comparable"]
        self._priors = [
            t.probabilities(weights.networks["links"], config.surest_link) for t in tables
        ]
        self._frequencies = list(map(_frequencies, sides, sample))

    def trial(self, mode: str) -> tuple[float, SentenceModel, Beads]:
        """The first ratio of lengths that fits the first documents best, its model and its beads.

        A path is sought in every one of them, however few its anchors.
        """
        config, sample = replace(self._config, least_anchored=0), self._sample
        few = [replace(b, documents=b.documents[: _TRIAL_DOCUMENTS + 1]) for b in sample]
        starts = ((r, self.estimate(Beads.none(), r, config)) for r in rates.first_ratios(sample))
        trials = ((ratio, model, self._align(model, few, mode)) for ratio, model in starts)
        return max(trials, key=lambda trial: trial[2].log_ratio)

    def learn(self, mode: str) -> SentenceModel:
        """Align the sample by the priors, learn from its confident beads, and repeat."""
        sample, (ratio, model, trial) = self._sample, self.trial(mode)
        config = model.config
        if np.sum(trial.kinds == COMPARABLE) > _TRIAL_DOCUMENTS / 2:
            config = replace(self._config, first_optimism=0)
            model = self.estimate(Beads.none(), ratio, config)
        done = trial if len(trial.kinds) == len(sample[0].documents) - 1 else None
        most = np.minimum(*(np.diff(batch.documents) for batch in sample)).sum()
        for _ in range(config.rounds):
            beads, done = done or self._align(model, sample, mode), None
            model = self.estimate(beads, ratio, config)
            found = self._confident(beads).sum()
            if found == 0 or found >= min(_NEARLY_ALL * most, max(_MOST * most, _MANY_BEADS)):
                break
        return model

    def estimate(self, beads: Beads, first_ratio: float, config: SentenceConfig) -> SentenceModel:
        """The M step. Without any aligned document it gives the first model."""
        sample = self._sample
        sure, in_order = beads.select(self._confident(beads)), beads.select(beads.in_order)
        doubt = 1.0
        if len(beads.kinds):
            whole = float(np.mean(beads.kinds == WHOLE))
            doubt = whole / (1 + len(sure.scores) / config.annealing_beads)
        priors = [p * np.float32(1 - doubt * (1 - config.first_trust)) for p in self._priors]
        translations = _translations(sample, sure, priors, self._frequencies, config, self._threads)
        for table in translations:
            table.data[table.data < _LEAST_PROBABILITY] = 0
            table.eliminate_zeros()
        sides = [
            SideModel(
                _for_kernel(translations[1 - side].T.tocsr()),
                1 - translations[side].sum(axis=1),
                self._frequencies[side],
                self._sides[side].is_number,
                *rates.shape_weights(sample[side], in_order, side, config),
            )
            for side in (0, 1)
        ]
        ratio, spread = rates.length_model(sample, sure, first_ratio, config)
        return SentenceModel(
            sides,
            rates.size_weights(sample, in_order, ratio, config),
            *rates.boundary_weights(sample, sure, config),
            rates.gap_models(sample, in_order, doubt * config.first_optimism, config),
            ratio,
            spread,
            self._network,
            config,
        )

    def _align(self, model: SentenceModel, batches: Sequence[SentenceBatch], mode: str) -> Beads:
        """Without moved sentences, since gaps are counted between a path's beads."""
        return model.align(batches, "path_or_comparable" if mode == "auto" else mode, self._threads)

    def _confident(self, beads: Beads) -> NDArray[np.bool_]:
        least = np.where(beads.in_order, self._config.confident, self._config.confident_unordered)
        return beads.scores >= least


def _for_kernel(matrix: Matrix) -> Matrix:
    """With the index types that the kernel reads, so that no call copies them."""
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64)
    return matrix


def _frequencies(side: Featuriser, sample: SentenceBatch) -> NDArray[np.float32]:
    counts = np.bincount(sample.terms.ids, minlength=len(side.terms))
    return np.asarray(np.maximum(counts, 1) / (counts.sum() + 1000), np.float32)


def _translations(
    sample: Sequence[SentenceBatch],
    beads: Beads,
    priors: Sequence[Matrix],
    frequencies: Sequence[NDArray[np.float32]],
    config: SentenceConfig,
    threads: int,
) -> list[Matrix]:
    """By the document aligner's EM, with each bead as a pair of documents."""
    if not len(beads.scores):
        return list(priors)
    matrices = []
    for batch, starts, sizes, prior in zip(sample, beads.starts, beads.sizes, priors, strict=True):
        spans = np.column_stack([batch.terms.offsets[starts], batch.terms.offsets[starts + sizes]])
        terms = Ragged(batch.terms.ids, spans.ravel()).select(2 * np.arange(len(starts)))
        ones = np.ones(len(terms.ids), bool)
        bags = sparse.csr_array(
            (ones, terms.ids, terms.offsets), shape=(len(terms), prior.shape[0])
        )
        bags.sum_duplicates()
        matrices.append(bags)
    # A sentence pair that recurs, such as a footer, would prove that all its words go together.
    keys = sum(m @ np.sqrt(np.arange(m.shape[1]) + np.pi * k) for k, m in enumerate(matrices, 1))
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    sides = [_term_bags(m[distinct], own) for m, own in zip(matrices, frequencies, strict=True)]
    pairs = np.arange(len(distinct), dtype=np.int32), np.ones(len(distinct), np.float32)

    learned = []
    for side, prior in enumerate(priors):
        support = np.full(prior.shape[0], config.term_prior_beads, np.float32)
        table = TranslationTable(prior, support, *pairs, sides[side], sides[1 - side])
        counts = expected_counts(table, TableConfig(), threads)
        counts.counts.data[:] = np.maximum(counts.counts.data - config.left_out_count, 0)
        counts.totals[:] = np.maximum(counts.totals - config.left_out_count, 0)
        rows = table.updated(counts).probabilities
        learned.append(scale_rows(rows, 1 / np.maximum(rows.sum(axis=1) / _MOST_EXPLAINED, 1)))
    return learned


def _term_bags(matrix: Matrix, frequencies: NDArray[np.float32]) -> TermBags:
    """With the statistics that EM reads: each term's chance in a bead of the usual size."""
    lengths, terms = np.diff(matrix.indptr).astype(np.float32), matrix.shape[1]
    ids, offsets = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64)
    rates, sizes = frequencies * (lengths.mean() + 1), (lengths + 1) / (lengths.mean() + 1)
    return TermBags(
        bags=Bags(np.ones(len(ids), np.uint32), ids, offsets, terms),
        kinds=np.full(terms, WORD, np.uint8),
        rates=rates,
        sizes=np.column_stack([sizes, sizes]),
        idf_sums=lengths,
        frequencies=Frequencies(Ragged(ids, offsets).counts(terms), len(lengths)),
        prior_rates=rates,
    )
