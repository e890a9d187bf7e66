"""What a run has learned, in a form that serves new documents and can be saved."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import text as core
from interlign.corpus.corpus import Corpus
from interlign.documents.learn import AdaptedLexicon
from interlign.documents.subspace import Projection
from interlign.errors import InputError
from interlign.io.dictionaries import Dictionary
from interlign.io.files import StrPath
from interlign.lexicon.bags import Frequencies
from interlign.lexicon.builtin import UNLISTED_RANK, Ranks
from interlign.lexicon.priors import TermLinks, join_links, link_matrix, overrule
from interlign.lexicon.table import scale_rows
from interlign.lexicon.vectors import (
    ConceptTable,
    Dense,
    by_kind,
    by_length,
    encode_collection,
    unit,
    zipf_idf,
)
from interlign.text.languages import confusable, guess_languages
from interlign.text.terms import Bagger, Terms
from interlign.text.words import TOKENISER_VERSION, normalise, split, to_lines

KIND = "document"
SIDES = ("source", "target")

# The share of a collection's commonest words that a model must know, and how many are enough.
_LEAST_KNOWN, _ENOUGH_WORDS = 0.1, 200
# A word in fewer of its documents, or of a higher rank, may stem from a stray foreign text.
_USUAL_SHARE, _USUAL_RANK = 0.01, 2000
_TURNING_NATS = 0.2  # For each word.
_CHARACTERS_TO_DETECT = 2000

# Saved models depend on these.
_LINK_POWER, _LINK_SUPPORT, _COUNT_WEIGHT = 2, 10.0, 2.0
_SUBSPACE = 0.6, -0.6

_log = logging.getLogger("interlign")


@dataclass(repr=False, eq=False)
class DocumentModel:
    """Embeds documents with transform(), and aligns new batches as `align(..., model=model)`."""

    method: str
    terms: tuple[Terms, Terms]
    entries: TermLinks
    """Those of the user's dictionaries."""
    built_in: TermLinks
    ranks: tuple[Ranks, Ranks]
    topic_rows: tuple[NDArray[np.int32], NDArray[np.int32]]
    topics: NDArray[np.int8]
    """These four copy the built-in lexicon, so that a later one changes no result."""
    frequencies: tuple[Frequencies, Frequencies]
    projections: tuple[Projection, Projection]
    adapted: AdaptedLexicon | None
    dictionary: Dictionary
    """The translations that the run's pairs bear out; empty for the paper's methods."""
    gloss_size: int = 0
    """The dimensions that come before the subspace's; see lexicon/vectors.py."""
    tokeniser: int = TOKENISER_VERSION

    @property
    def languages(self) -> tuple[str, str]:
        return self.terms[0].language, self.terms[1].language

    @property
    def dimensions(self) -> int:
        return self.gloss_size + int(self.projections[0].matrix.shape[1])

    def __repr__(self) -> str:
        return f"<DocumentModel {self.method}, {self.languages[0]} to {self.languages[1]}>"

    def turned(self) -> "DocumentModel":
        """The same model, from its target language to its source language."""
        known = self.adapted
        return replace(
            self,
            terms=self.terms[::-1],
            entries=self.entries.turned(),
            built_in=self.built_in.turned(),
            ranks=self.ranks[::-1],
            topic_rows=self.topic_rows[::-1],
            frequencies=self.frequencies[::-1],
            projections=self.projections[::-1],
            adapted=known
            and replace(known, learned=known.learned[::-1], stats=known.stats.turned()),
            dictionary=self.dictionary.turned(),
        )

    def facing(self, corpora: tuple[Corpus, Corpus]) -> "DocumentModel":
        """The model, turned if the collections' words show it the wrong way."""
        words = [
            {w: n for w, n in c.commonest(c.texts.counts(len(c.words))).items() if w[:1].isalpha()}
            for c in corpora
        ]

        def mean(values: NDArray[Any], side: int, counts: dict[str, int]) -> float:
            found = values[self.terms[side].find_words(to_lines(counts))]
            return float(found @ np.fromiter(counts.values(), float) / max(sum(counts.values()), 1))

        costs = [[mean(self._idf[side], side, counts) for side in (0, 1)] for counts in words]
        turn = costs[0][1] + costs[1][0] + 2 * _TURNING_NATS < costs[0][0] + costs[1][1]
        guesses = guess_languages(corpora[0].sample(), corpora[1].sample())
        for corpus, counts, guess, side in zip(
            corpora, words, guesses, (1, 0) if turn else (0, 1), strict=True
        ):
            seen, language = self.frequencies[side], self.languages[side]
            known = np.arange(len(self.terms[side]) + 1) < len(self.terms[side])
            usual = known & (seen.counts[: len(known)] > _USUAL_SHARE * seen.documents)
            usual[:-1] |= self.ranks[side] < _USUAL_RANK
            usual[(self.entries.source, self.entries.target)[side]] = True
            other = guess.code != "und" and not confusable(guess.code, language)
            # A model of few documents and no lexicon holds hardly any words.
            strange = mean(known, side, counts) < _LEAST_KNOWN and len(known) > _ENOUGH_WORDS
            if len(counts) >= _ENOUGH_WORDS and (
                strange or (other and mean(usual, side, counts) < 0.5)
            ):
                raise InputError(
                    f"{corpus.collection.name}: the model is for another language "
                    f"({language}), and knows too few of the words here"
                )
        if turn:
            _log.info("the model runs from target to source, so it was turned round")
        return self.turned() if turn else self

    def transform(
        self,
        texts: Any,
        side: Literal["source", "target"] | None = None,
        *,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """A row of unit length for each document; zeros for one with no known word.

        `texts` is anything that align() takes as a collection, except that a string is a path.
        Without `side`, each text's words decide which of the two languages it is in.
        """
        if side not in (None, *SIDES):
            raise InputError(f"side must be source or target, not {side!r}")

        def encode(batch: Sequence[str]) -> Dense:
            if side is None:
                return by_kind(self._sides(batch), batch, self._encode)
            return self._encode(SIDES.index(side), batch)

        language = self.languages[side == "target"]
        return encode_collection(texts, encode, self.dimensions, language, threads)

    def save(self, path: StrPath) -> None:
        """docs/formats.md describes the file; load() opens it."""
        from interlign.documents.model_file import save_model

        save_model(self, path)

    def _sides(self, texts: Sequence[str]) -> list[int]:
        """Naive Bayes: the side on which a text's words are commoner."""
        cut = split([text[:_CHARACTERS_TO_DETECT] for text in texts])
        words = normalise(cut.strings)
        source, target = (
            cut.texts.sums(idf[terms.find_words(words)])
            for idf, terms in zip(self._idf, self.terms, strict=True)
        )
        return list((target < source).astype(int).tolist())

    def _encode(self, side: int, texts: Sequence[str]) -> Dense:
        project = self.projections[side]
        if not self.gloss_size:
            cut, terms = split(texts, version=self.tokeniser), self.terms[side]
            words = normalise(cut.strings)
            bags = Bagger(terms, words, terms.find_words(words))(cut.texts)
            vectors = project(bags.counts(), 1)
            return vectors if isinstance(vectors, np.ndarray) else vectors.toarray()
        vectors, bags, lengths = self._glossaries[side](texts, self.gloss_size)
        subspace = np.asarray(project(bags.counts(), 1)) * by_length(_SUBSPACE, lengths)[:, None]
        return unit(np.hstack([vectors, subspace]) * (bags.terms.lengths > 0)[:, None])

    @cached_property
    def _idf(self) -> list[Dense]:
        """For each side, of each term and then of an unknown word."""
        idfs = []
        for ranks, seen in zip(self.ranks, self.frequencies, strict=True):
            counts = seen.counts[: len(ranks)]
            here = len(counts) - np.searchsorted(np.sort(counts), counts)
            # The geometric mean of a term's ranks in the run and, if it is listed, in the lexicon.
            listed = np.where((ranks < UNLISTED_RANK) | (counts == 0), ranks, here)
            mean = np.sqrt(np.where(counts > 0, np.minimum(here, listed), listed) * listed)
            idfs.append(zipf_idf(np.append(mean, UNLISTED_RANK)))
        return idfs

    @cached_property
    def _glossaries(self) -> list[ConceptTable]:
        """The concepts are both sides' terms. A term stands for itself and its translations."""
        shape = len(self.terms[0]), len(self.terms[1])
        prior = join_links([self.entries, overrule(self.built_in, self.entries)])
        priors = link_matrix([prior], shape).power(_LINK_POWER)
        glossaries, topics = [], self.topics.astype(np.float32)
        for near, far, links in ((0, 1, priors), (1, 0, priors.T.tocsr())):
            if self.adapted:
                learned = self.adapted.learned[near]
                counts = learned.counts[: shape[near], : shape[far]]
                support = _LINK_SUPPORT + learned.totals[: shape[near]]
                links = scale_rows(_LINK_SUPPORT * links + _COUNT_WEIGHT * counts, 1 / support)
            own, other = np.sqrt(self._idf[near][:-1]), np.sqrt(self._idf[far][:-1])
            links.data *= other[links.indices]
            glosses = scale_rows(sparse.hstack([sparse.diags_array(own), links], "csr"), own)
            hashes = core.hash_lines(self.terms[near].lines() + self.terms[far].lines())
            rows = np.concatenate([self.topic_rows[near], self.topic_rows[far]])
            glossaries.append(
                ConceptTable(self.terms[near], self._idf[near], glosses, hashes, rows, topics)
            )
        return glossaries
