"""Learning: translations from the likely pairs of a round."""

from dataclasses import dataclass

import numpy as np

from interlign.documents.config import AutoConfig
from interlign.documents.edges import Edges
from interlign.documents.evidence.stats import CorpusStats
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map
from interlign.lexicon.em import expected_counts
from interlign.lexicon.table import ExpectedCounts, Parameters, TranslationTable

Tables = tuple[TranslationTable, TranslationTable]


@dataclass
class AdaptedLexicon:
    """What the default method keeps of a run."""

    learned: tuple[ExpectedCounts, ExpectedCounts]
    stats: CorpusStats
    pairs: float

    def applied_to(self, priors: Tables) -> Tables:
        forward, backward = (
            prior.updated(counts.widened(prior.probabilities.shape))
            for prior, counts in zip(priors, self.learned, strict=True)
        )
        return forward, backward


def learn(
    priors: Tables, pairs: Edges, stats: CorpusStats, config: AutoConfig, threads: int
) -> tuple[AdaptedLexicon, Tables]:
    """The tables remember their pairs, so that each document can be scored without its own."""
    pairs = pairs[pairs.scores > config.least_learning_score]
    sizes = [np.minimum(prior.source.idf_sums / 4, 128) for prior in priors]
    work = float((sizes[0][pairs.rows] * sizes[1][pairs.cols]).sum())
    excess = max(len(pairs) / config.most_learning_pairs, work / config.most_learning_work)
    pairs = pairs[:: int(excess) + 1]

    def one_way(side: int) -> tuple[ExpectedCounts, TranslationTable]:
        own = np.arange(len(pairs), dtype=np.int32), pairs.scores.astype(np.float32)
        prior = Parameters(priors[side].probabilities, priors[side].support, *own)
        prior = prior.between(paired[side], paired[1 - side])
        counts = expected_counts(prior, config.table, max(threads // 2, 1))
        return counts, priors[side].paired(ends[side], ends[1 - side], pairs.scores).updated(counts)

    with stage("Learning translations"):
        ends = pairs.rows, pairs.cols
        paired = [prior.source.select(rows) for prior, rows in zip(priors, ends, strict=True)]
        forward, backward = parallel_map(one_way, (0, 1), threads)
    adapted = AdaptedLexicon((forward[0], backward[0]), stats, float(pairs.scores.sum()))
    return adapted, (forward[1], backward[1])


def with_pseudo_labels(pairs: Edges, documents: int, config: AutoConfig) -> Edges:
    count = int(min(config.pseudo_label_share * documents, config.most_pseudo_labels))
    best, weights = np.argsort(-pairs.scores, kind="stable")[:count], pairs.scores.copy()
    weights[best] = np.maximum(weights[best], config.pseudo_label_weight)
    return Edges(pairs.rows, pairs.cols, weights)
