"""What a run has learned, in a form that serves new documents and can be saved."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.corpus.corpus import Corpus
from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.learn import AdaptedLexicon
from interlign.documents.subspace import Projection, Weighting
from interlign.errors import InputError
from interlign.execution.threads import thread_count
from interlign.io.archive import Archive, read_archive, write_archive
from interlign.io.collections import open_collection
from interlign.io.dictionaries import Dictionary
from interlign.io.files import StrPath
from interlign.lexicon.bags import Frequencies
from interlign.lexicon.priors import TermLinks
from interlign.lexicon.table import ExpectedCounts
from interlign.text.languages import detect_languages
from interlign.text.sounds import SOUND_TERMS
from interlign.text.terms import Bagger, Terms
from interlign.text.words import TOKENISER_VERSION, normalise, split, to_lines

KIND, FORMAT_VERSION = "document", 1
SIDES = ("source", "target")

# Shares of a collection's commonest words that a model knows, and how many it takes to judge.
_LEAST_KNOWN, _TURNING_LEAD, _ENOUGH_WORDS = 0.1, 1.1, 200
_USUAL = 0.01  # A word in fewer of its documents may stem from a stray foreign one.

_log = logging.getLogger("interlign")


@dataclass(repr=False, eq=False)
class DocumentModel:
    """Embeds documents with transform(), and aligns new batches as `align(..., model=model)`."""

    method: str
    terms: tuple[Terms, Terms]
    entries: TermLinks
    frequencies: tuple[Frequencies, Frequencies]
    projections: tuple[Projection, Projection]
    adapted: AdaptedLexicon | None
    dictionary: Dictionary
    """The translations that the run's pairs bear out; empty for the paper's methods."""

    @property
    def languages(self) -> tuple[str, str]:
        return self.terms[0].language, self.terms[1].language

    def __repr__(self) -> str:
        return f"<DocumentModel {self.method}, {self.languages[0]} to {self.languages[1]}>"

    def turned(self) -> "DocumentModel":
        """The same model, from its target language to its source language."""
        known, entries, words = self.adapted, self.entries, self.dictionary
        return DocumentModel(
            self.method,
            self.terms[::-1],
            TermLinks(entries.target, entries.source, entries.weight),
            self.frequencies[::-1],
            self.projections[::-1],
            known and AdaptedLexicon(known.learned[::-1], known.stats.turned(), known.pairs),
            Dictionary(words.target, words.source, words.weight),
        )

    def facing(self, corpora: tuple[Corpus, Corpus]) -> "DocumentModel":
        """The model, turned if the collections' words show it the wrong way."""
        words = [corpus.commonest(corpus.texts.counts(len(corpus.words))) for corpus in corpora]
        straight, turned = (
            list(map(_known_share, terms, words)) for terms in (self.terms, self.terms[::-1])
        )
        model = self
        if min(turned) > max(_TURNING_LEAD * min(straight), _LEAST_KNOWN):
            _log.info("the model runs from target to source, so it was turned round")
            model, straight = self.turned(), turned
        for side, detected in enumerate(detect_languages(*words)):
            language = model.languages[side]
            # Neighbouring languages are detected for each other, but share most of their words.
            foreign = (
                detected not in (language, "und") and model._usual_share(side, words[side]) < 0.5
            )
            if len(words[side]) >= _ENOUGH_WORDS and (foreign or straight[side] < _LEAST_KNOWN):
                raise InputError(
                    f"{corpora[side].collection.name}: the model is for another language "
                    f"({language}), and knows too few of the words here"
                )
        return model

    def _usual_share(self, side: int, words: dict[str, int]) -> float:
        seen = self.frequencies[side]
        usual = seen.counts > _USUAL * seen.documents
        usual[(self.entries.source, self.entries.target)[side]] = True
        return _known_share(self.terms[side], words, usual)

    def transform(
        self, texts: Any, side: str = "source", *, threads: int | None = None
    ) -> NDArray[np.float32]:
        """A row of unit length for each document; zeros for one with no known word.

        `texts` is anything that align() takes as a collection, except that a string is a path.
        """
        if side not in SIDES:
            raise InputError(f"side must be source or target, not {side!r}")
        terms, project = self.terms[SIDES.index(side)], self.projections[SIDES.index(side)]
        threads = thread_count(threads)
        parts = [np.empty((0, project.matrix.shape[1]), np.float32)]
        if isinstance(texts, Sequence) and not isinstance(texts, str) and not texts:
            return parts[0]
        collection = open_collection(texts, name="texts", language=terms.language)
        for batch in collection.batches(need_ids=False):
            cut = split(batch.texts)
            words = normalise(cut.strings)
            bags = Bagger(terms, words, terms.table.find(terms.stems(words)))(cut.texts, threads)
            vectors = project(bags.counts(), threads)
            parts.append(vectors if isinstance(vectors, np.ndarray) else vectors.toarray())
        return np.concatenate(parts)

    def save(self, path: StrPath) -> None:
        """docs/formats.md describes the file; load() opens it."""
        meta: dict[str, Any] = {
            "method": self.method,
            "tokeniser": TOKENISER_VERSION,
            "languages": self.languages,
            "documents": [side.documents for side in self.frequencies],
            "learned_pairs": self.adapted and self.adapted.pairs,
        }
        arrays: dict[str, Any] = {}
        for column in ("source", "target", "weight"):
            arrays[f"entries.{column}"] = getattr(self.entries, column)
            arrays[f"dictionary.{column}"] = getattr(self.dictionary, column)
        for number, side in enumerate(SIDES):
            projection = self.projections[number]
            arrays[f"{side}.terms"] = np.frombuffer(self.terms[number].lines(), np.uint8)
            arrays |= _stored(f"{side}.frequencies", self.frequencies[number].counts)
            arrays[f"{side}.vocabulary"] = projection.weighting.terms
            arrays[f"{side}.idf"] = projection.weighting.idf
            arrays |= _stored(f"{side}.projection", projection.matrix)
            if projection.centre is not None:
                arrays[f"{side}.centre"] = projection.centre
            if self.adapted:
                arrays |= _stored(f"{side}.seen", self.adapted.learned[number].counts)
                arrays |= _stored(f"{side}.chances", self.adapted.learned[number].totals)
                arrays["style"] = self.adapted.stats.sums
        write_archive(path, KIND, FORMAT_VERSION, meta, arrays)


def _known_share(
    terms: Terms, words: dict[str, int], among: NDArray[np.bool_] | None = None
) -> float:
    counts = {word: count for word, count in words.items() if not word.isdigit()}
    found = terms.table.find(terms.stems(to_lines(counts)))
    known = found >= 0 if among is None else (found >= 0) & among[found]
    return float(np.fromiter(counts.values(), int)[known].sum() / max(sum(counts.values()), 1))


def load_model(path: StrPath) -> DocumentModel:
    archive = read_archive(path, KIND, FORMAT_VERSION)
    try:
        if archive.meta["tokeniser"] != TOKENISER_VERSION:
            raise InputError(f"{path}: the model splits words as a newer interlign does; upgrade")
        model = _restore(archive)
        _check_numbers(model)
        return model
    except (KeyError, IndexError, TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path}: the model is damaged ({error})") from None


def _restore(archive: Archive) -> DocumentModel:
    meta, arrays = archive.meta, archive.arrays
    auto = meta["method"] == "auto"
    terms, frequencies, projections, learned = [], [], [], []
    for side, language, documents in zip(SIDES, meta["languages"], meta["documents"], strict=True):
        terms.append(Terms(language, stemmed=auto))
        terms[-1].table.add(arrays[f"{side}.terms"].tobytes())
        frequencies.append(Frequencies(_loaded(f"{side}.frequencies", arrays), documents))
        weighting = Weighting(arrays[f"{side}.vocabulary"], arrays[f"{side}.idf"], auto)
        matrix = _loaded(f"{side}.projection", arrays)
        projections.append(Projection(weighting, matrix, arrays.get(f"{side}.centre")))
        if auto:
            learned.append(
                ExpectedCounts(_loaded(f"{side}.seen", arrays), _loaded(f"{side}.chances", arrays))
            )
    entries, dictionary = (
        [arrays[f"{name}.{column}"] for column in ("source", "target", "weight")]
        for name in ("entries", "dictionary")
    )
    adapted = None
    if auto:
        adapted = AdaptedLexicon(
            (learned[0], learned[1]), CorpusStats(arrays["style"]), meta["learned_pairs"]
        )
    return DocumentModel(
        meta["method"],
        (terms[0], terms[1]),
        TermLinks(*entries),
        (frequencies[0], frequencies[1]),
        (projections[0], projections[1]),
        adapted,
        Dictionary(*dictionary),
    )


def _check_numbers(model: DocumentModel) -> None:
    """The core trusts term numbers and the sizes of arrays."""
    if model.adapted and model.adapted.stats.sums.shape != CorpusStats.none().sums.shape:
        raise ValueError("its stats has the wrong size")
    for side, ends in enumerate((model.entries.source, model.entries.target)):
        count, weighting = len(model.terms[side]), model.projections[side].weighting
        sizes = [len(model.frequencies[side].counts)]
        if model.adapted:
            own, other = model.adapted.learned[side], model.adapted.learned[1 - side]
            sizes += [len(own.totals), own.counts.shape[0], other.counts.shape[1]]
        numbers = np.concatenate([ends, weighting.terms])
        if set(sizes) != {count + SOUND_TERMS} or ((numbers < 0) | (numbers >= count)).any():
            raise ValueError("its terms do not add up")


def _stored(name: str, values: Any) -> dict[str, Any]:
    """A dense matrix as it is; a sparse one, or a vector by term, without its zeros."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return {name: np.ascontiguousarray(values)}
    entries = sparse.coo_array(values)
    parts = {"values": entries.data, "places": entries.coords, "shape": entries.shape}
    return {f"{name}.{part}": np.asarray(array) for part, array in parts.items()}


def _loaded(name: str, arrays: dict[str, Any]) -> Any:
    if name in arrays:
        return arrays[name]
    values, places, shape = (arrays[f"{name}.{part}"] for part in ("values", "places", "shape"))
    entries = sparse.coo_array((values, tuple(places)), shape=tuple(shape))
    return entries.toarray() if len(shape) == 1 else entries.tocsr()
