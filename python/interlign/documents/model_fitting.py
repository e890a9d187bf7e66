"""Makes a model from a finished run."""

import numpy as np

from interlign.documents.config import AutoConfig
from interlign.documents.edges import Edges
from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.explanation import learned_dictionary
from interlign.documents.learn import AdaptedLexicon, learn
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared
from interlign.documents.subspace import RANK, Projection, Weighting, shared_subspace
from interlign.execution.progress import stage
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.table import scale_rows
from interlign.options.align import MatchOptions

# Bounds on the memory of the default method's subspace.
_SUBSPACE_WORDS, _SUBSPACE_PAIRS = 30_000, 50_000


def fit_auto_model(
    prepared: Prepared,
    pairs: Edges,
    stats: CorpusStats,
    given: DocumentModel | None,
    options: MatchOptions,
) -> DocumentModel:
    if given:
        return given
    config = prepared.config or AutoConfig()
    adapted, _ = learn(prepared.priors, pairs, stats, config, prepared.threads)
    with stage("Subspace"):
        return make_model("auto", prepared, _subspace(prepared, pairs, options), adapted)


def make_model(
    method: str,
    prepared: Prepared,
    projections: tuple[Projection, Projection],
    adapted: AdaptedLexicon | None = None,
) -> DocumentModel:
    frequencies = prepared.bags[0].frequencies, prepared.bags[1].frequencies
    nothing = Dictionary([], [], np.empty(0, np.float32))
    learned = learned_dictionary(prepared, adapted) if adapted else nothing
    return DocumentModel(
        method, prepared.terms, prepared.entries, frequencies, projections, adapted, learned
    )


def _subspace(
    prepared: Prepared, pairs: Edges, options: MatchOptions
) -> tuple[Projection, Projection]:
    """The paper's subspace, from the default method's pairs."""
    pairs = pairs[pairs.scores > 0.5]
    pairs = pairs[:: len(pairs) // _SUBSPACE_PAIRS + 1]
    weightings, vectors = [], []
    for side, rows in zip(prepared.bags, (pairs.rows, pairs.cols), strict=True):
        found = side.frequencies.counts[: side.first_sound]
        ranked = np.argsort(-found, kind="stable")[: np.count_nonzero(found)]
        size = len(ranked) if options.vocabulary == "all" else options.vocabulary
        terms = np.sort(ranked[: int(size or _SUBSPACE_WORDS)])
        idf = np.log((side.frequencies.documents + 1) / found[terms])
        weightings.append(Weighting(terms.astype(np.int32), idf.astype(np.float32), True))
        vectors.append(weightings[-1](side.bags.select(rows).counts()))
    factors = [vectors[0].T, scale_rows(vectors[1], pairs.scores)]
    u, v = shared_subspace(
        factors,
        options.rank or RANK,
        refinements=options.refine or 0,
        seed=options.seed,
        threads=prepared.threads,
    )
    return Projection(weightings[0], u), Projection(weightings[1], v)
