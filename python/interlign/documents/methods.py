"""Each method as a configuration of the stages: from features to scored pairs and a model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from interlign.documents import paper
from interlign.documents.edges import Edges
from interlign.documents.features import Features
from interlign.documents.lexicon import Direction
from interlign.documents.model import DocumentModel
from interlign.documents.rounds import Aligner, Knowledge
from interlign.documents.settings import Settings
from interlign.documents.spelling import learned_dictionary
from interlign.documents.subspace import Projection, Weighting, scale_rows, shared_subspace
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.priors import Matrix, link_matrix

# Bounds on the memory of the default method's subspace.
_SUBSPACE_WORDS, _SUBSPACE_PAIRS = 30_000, 50_000


@dataclass
class Outcome:
    edges: Edges
    """Between entrants: a matching or, with `top`, candidates."""
    directions: Callable[[], tuple[Direction, Direction]]
    model: Callable[[], DocumentModel]


def run_auto(
    features: Features, model: DocumentModel | None, settings: Settings, runner: Runner
) -> Outcome:
    aligner = Aligner(features.priors, features.reaches, runner, model.knowledge if model else None)
    pairs = aligner.match()
    edges = pairs if settings.top is None or not len(pairs) else aligner.rank(settings.top)

    def make_model() -> DocumentModel:
        knowledge, _ = aligner.learn(pairs)
        with stage("Subspace"):
            projections = _subspace(features, pairs, settings)
        return _model(features, settings, projections, knowledge)

    return Outcome(edges, lambda: aligner.directions, lambda: model or make_model())


def run_complete(
    features: Features,
    model: DocumentModel | None,
    training: Callable[[], tuple[Matrix, Matrix]],
    settings: Settings,
) -> Outcome:
    """The paper's methods, which solve the complete graph."""
    threads, reaches = features.threads, features.reaches if settings.fields else None
    counts = features.sides[0].bags.counts(), features.sides[1].bags.counts()
    if not all(map(len, features.sides)):
        raise InputError(f"the method {settings.method} found no document with words to compare")
    source, target = (paper.choose_vocabulary(side, settings.vocabulary) for side in counts)
    dictionary = link_matrix([features.entries], (counts[0].shape[1], counts[1].shape[1]))
    dictionary = dictionary[source.terms][:, target.terms]

    if model is not None:
        projections = model.projections
    elif settings.method in ("cca", "opca"):
        from interlign.documents.supervised import fit_supervised

        with stage("Training"):
            projections = fit_supervised((source, target), training(), settings, threads)
    elif not dictionary.nnz:
        raise InputError(
            f"the method {settings.method} needs a dictionary that fits these languages, and no "
            "entry joins a word of the source to a word of the target"
        )
    elif settings.method == "paper":
        projections = paper.interlingual(
            (source, target), counts, dictionary, reaches, settings, threads
        )
    else:
        projections = paper.word_by_word((source, target), dictionary)

    vectors = (project(side, threads) for project, side in zip(projections, counts, strict=True))
    edges = paper.match_vectors(next(vectors), next(vectors), reaches, settings.top, threads)
    return Outcome(
        edges,
        lambda: features.priors,
        lambda: model or _model(features, settings, projections, None),
    )


def _model(
    features: Features,
    settings: Settings,
    projections: tuple[Projection, Projection],
    knowledge: Knowledge | None,
) -> DocumentModel:
    frequencies = features.sides[0].frequencies, features.sides[1].frequencies
    learned = (
        learned_dictionary(features, knowledge)
        if knowledge
        else Dictionary([], [], np.empty(0, np.float32))
    )
    return DocumentModel(
        settings.method,
        features.terms,
        features.entries,
        frequencies,
        projections,
        knowledge,
        learned,
    )


def _subspace(
    features: Features, pairs: Edges, settings: Settings
) -> tuple[Projection, Projection]:
    """The paper's subspace, from the default method's pairs."""
    pairs = pairs[pairs.scores > 0.5]
    pairs = pairs[:: len(pairs) // _SUBSPACE_PAIRS + 1]
    weightings, vectors = [], []
    for side, rows in zip(features.sides, (pairs.rows, pairs.cols), strict=True):
        found = side.frequencies.counts[: side.first_sound]
        ranked = np.argsort(-found, kind="stable")[: np.count_nonzero(found)]
        size = len(ranked) if settings.vocabulary == "all" else settings.vocabulary
        terms = np.sort(ranked[: int(size or _SUBSPACE_WORDS)])
        idf = np.log((side.frequencies.documents + 1) / found[terms])
        weightings.append(Weighting(terms.astype(np.int32), idf.astype(np.float32), True))
        vectors.append(weightings[-1](side.bags.select(rows).counts()))
    factors = [vectors[0].T, scale_rows(vectors[1], pairs.scores)]
    u, v = shared_subspace(
        factors,
        settings.rank,
        refinements=settings.refine,
        seed=settings.seed,
        threads=features.threads,
    )
    return Projection(weightings[0], u), Projection(weightings[1], v)
