"""Document models on disk. docs/formats.md describes both formats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.learn import AdaptedLexicon
from interlign.documents.model import KIND, SIDES, DocumentModel
from interlign.documents.subspace import Projection, Weighting
from interlign.errors import InputError
from interlign.io.archive import Archive, read_archive, write_archive
from interlign.io.dictionaries import Dictionary
from interlign.io.files import StrPath
from interlign.lexicon.bags import Frequencies
from interlign.lexicon.builtin import UNLISTED_RANK
from interlign.lexicon.priors import TermLinks
from interlign.lexicon.table import ExpectedCounts
from interlign.lexicon.vectors import MOST_DIMENSIONS
from interlign.options.align import MatchOptions
from interlign.text.sounds import SOUND_TERMS
from interlign.text.stem_rules import AffixTrie, StemRules
from interlign.text.terms import Terms
from interlign.text.words import TOKENISER_VERSION

FORMAT_VERSION = 2
_COLUMNS = ("source", "target", "weight")


def save_model(model: DocumentModel, path: StrPath) -> None:
    meta: dict[str, Any] = {
        "method": model.method,
        "tokeniser": model.tokeniser,
        "languages": model.languages,
        "stemmed": model.terms[0].stemmed,
        "documents": [side.documents for side in model.frequencies],
        "learned_pairs": model.adapted and model.adapted.pairs,
        "gloss_size": model.gloss_size,
    }
    arrays: dict[str, Any] = {
        f"{name}.{column}": getattr(getattr(model, name), column)
        for name in ("entries", "built_in", "dictionary")
        for column in _COLUMNS
    }
    arrays["topics"] = model.topics
    if model.adapted:
        arrays["stats"], arrays["stats.names"] = model.adapted.stats.sums, CorpusStats.names
    for number, side in enumerate(SIDES):
        terms, projection = model.terms[number], model.projections[number]
        own: dict[str, Any] = {
            "terms": np.frombuffer(terms.lines(), np.uint8),
            "ranks": model.ranks[number],
            "topic_rows": model.topic_rows[number],
            "vocabulary": projection.weighting.terms,
            "idf": projection.weighting.idf,
            **_stored("frequencies", model.frequencies[number].counts),
            **_stored("projection", projection.matrix),
        }
        if projection.centre is not None:
            own["centre"] = projection.centre
        if model.adapted:
            own |= _stored("seen", model.adapted.learned[number].counts)
            own |= _stored("chances", model.adapted.learned[number].totals)
        if rules := terms.rules:
            own |= {"accented": list(rules.accented), "endings": rules.endings}
            own["cuts"] = np.array(rules.cuts, np.int32)
            for name, trie in (("prefixes", rules.prefixes), ("suffixes", rules.suffixes)):
                own |= {f"{name}.hashes": trie.hashes, f"{name}.classes": trie.classes}
        arrays |= {f"{side}.{name}": array for name, array in own.items()}
    write_archive(path, KIND, FORMAT_VERSION, meta, arrays)


def _stored(name: str, values: Any) -> dict[str, Any]:
    """A dense matrix as it is; a sparse one, or a vector by term, without its zeros."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return {name: np.ascontiguousarray(values)}
    entries = sparse.coo_array(values)
    parts = {"values": entries.data, "places": entries.coords, "shape": entries.shape}
    return {f"{name}.{part}": np.asarray(array) for part, array in parts.items()}


def load_model(path: StrPath) -> DocumentModel:
    archive = read_archive(path, KIND, FORMAT_VERSION)
    try:
        if _whole(archive.meta["tokeniser"], 2**31) > TOKENISER_VERSION:
            raise InputError(f"{path}: the model splits words as a newer interlign does; upgrade")
        return _restore(_from_format_1(archive) if archive.version == 1 else archive)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: the model is damaged ({error})") from None


def _from_format_1(archive: Archive) -> Archive:
    """It has no lexicon, no rules for stems, and only the subspace for vectors."""
    meta = archive.meta | {"stemmed": archive.meta["method"] == "auto", "gloss_size": 0}
    arrays = dict(archive.arrays)
    arrays |= {f"built_in.{name}": arrays[f"entries.{name}"][:0] for name in _COLUMNS}
    for side in SIDES:
        count = np.count_nonzero(arrays[f"{side}.terms"] == ord("\n"))
        arrays[f"{side}.ranks"] = np.full(count, UNLISTED_RANK, np.float32)
        arrays[f"{side}.topic_rows"] = np.full(count, -1, np.int32)
    arrays["topics"] = np.empty((1, 0), np.int8)
    if "style" in arrays:
        arrays["stats"] = CorpusStats.from_format_1(arrays.pop("style")).sums
        arrays["stats.names"] = list(CorpusStats.names)
    return Archive(FORMAT_VERSION, meta, arrays)


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def _whole(value: Any, most: int) -> int:
    _require(type(value) is int and 0 <= value <= most, f"number {value!r:.20}")
    return int(value)


class _Members:
    """Hands out a file's arrays, checked. The core trusts types, term numbers and sizes."""

    def __init__(self, arrays: dict[str, Any], prefix: str = "") -> None:
        self._arrays, self._prefix = arrays, prefix

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._arrays

    def array(
        self, name: str, dtype: Any, *shape: int | None, least: float = 0, below: float = 1e30
    ) -> NDArray[Any]:
        """None in `shape` allows any size."""
        array = self._arrays[self._prefix + name]
        fits = isinstance(array, np.ndarray) and array.ndim == len(shape)
        fits = fits and all(n in (None, size) for n, size in zip(shape, array.shape, strict=True))
        fits = fits and (array.dtype.kind == "f") == (np.dtype(dtype).kind == "f")
        fits = fits and (
            not array.size or least <= array.min().item() <= array.max().item() < below
        )
        _require(fits, self._prefix + name)
        return np.asarray(array, dtype)

    def strings(self, name: str, count: int | None = None) -> list[str]:
        strings = self._arrays[self._prefix + name]
        fits = isinstance(strings, list) and count in (None, len(strings))
        _require(fits and all(type(s) is str and "\n" not in s for s in strings), name)
        return list(strings)

    def sparse(self, name: str, dtype: Any, *shape: int, least: float = 0) -> Any:
        _require(self.array(f"{name}.shape", int, None).tolist() == list(shape), name)
        values = self.array(f"{name}.values", dtype, None, least=least, below=1e15)
        places = self.array(f"{name}.places", np.int32, len(shape), len(values), below=max(shape))
        entries = sparse.coo_array((values, tuple(places)), shape=shape)
        return entries.toarray() if len(shape) == 1 else entries.tocsr()

    def links(self, name: str, sizes: list[int]) -> TermLinks:
        weight = self.array(f"{name}.weight", np.float32, None, below=1e3)
        source, target = (
            self.array(f"{name}.{side}", np.int32, len(weight), below=size)
            for side, size in zip(SIDES, sizes, strict=True)
        )
        return TermLinks(source, target, weight)


def _terms(own: _Members, language: Any, stemmed: Any) -> Terms:
    _require(type(language) is str and type(stemmed) is bool, "language")
    terms, lines = Terms(language, stemmed=stemmed), own.array("terms", np.uint8, None).tobytes()
    terms.table.add(lines.decode().encode())
    _require(terms.lines() == lines, "terms")
    if "cuts" in own:
        cuts = own.array("cuts", np.int32, None, below=1e3).tolist()
        tries = []
        for name, count in (("prefixes", 1e3), ("suffixes", len(cuts))):
            hashes = own.array(f"{name}.hashes", np.uint64, None)
            classes = own.array(f"{name}.classes", np.int32, len(hashes), below=count)
            tries.append(AffixTrie(hashes, classes, from_end=name == "suffixes"))
        _require(cuts, "cuts")
        accented, endings = "".join(own.strings("accented")), own.strings("endings", len(cuts))
        terms.rules = StemRules(accented, tries[0], tries[1], cuts, endings)
    return terms


def _projection(own: _Members, term_count: int, log_counts: bool) -> Projection:
    vocabulary = own.array("vocabulary", np.int32, None, below=term_count)
    idf = own.array("idf", np.float32, len(vocabulary), least=-1e3, below=1e3)
    if "projection" in own:
        matrix = own.array("projection", np.float32, len(idf), None, least=-1e15, below=1e15)
    else:
        columns = int(own.array("projection.shape", int, 2, below=2**24)[1])
        matrix = own.sparse("projection", np.float32, len(idf), columns, least=-1e15)
    centre = None
    if "centre" in own:
        centre = own.array("centre", np.float32, matrix.shape[1], least=-1e15, below=1e15)
    return Projection(Weighting(vocabulary, idf, log_counts), matrix, centre)


def _restore(archive: Archive) -> DocumentModel:
    meta, members = archive.meta, _Members(archive.arrays)
    methods = next(option.choices for option in MatchOptions.declared() if option.name == "method")
    _require(meta["method"] in methods, "method")
    _require(isinstance(meta["languages"], list), "languages")
    auto = meta["method"] == "auto"
    sides = [_Members(archive.arrays, f"{side}.") for side in SIDES]
    terms = [
        _terms(own, language, meta["stemmed"])
        for own, language in zip(sides, meta["languages"], strict=True)
    ]
    sizes = list(map(len, terms))
    with_sounds = [size + SOUND_TERMS for size in sizes]
    topics = members.array("topics", np.int8, None, None, least=-128, below=128)
    ranks, rows, frequencies, projections, learned = [], [], [], [], []
    for side, (own, documents) in enumerate(zip(sides, meta["documents"], strict=True)):
        ranks.append(own.array("ranks", np.float32, sizes[side], least=1))
        rows.append(own.array("topic_rows", np.int32, sizes[side], least=-1, below=len(topics)))
        counts = own.sparse("frequencies", np.int64, with_sounds[side])
        frequencies.append(Frequencies(counts, _whole(documents, 2**48)))
        _require(counts.max() <= documents, "frequencies")
        projections.append(_projection(own, sizes[side], auto))
        if auto:
            seen = own.sparse("seen", np.float32, with_sounds[side], with_sounds[1 - side])
            totals = own.sparse("chances", np.float32, with_sounds[side])
            learned.append(ExpectedCounts(seen, totals))
    adapted = None
    if auto:
        names = archive.arrays["stats.names"]
        sums = members.array("stats", np.float64, len(names), least=-1e30)
        stats = CorpusStats.named(dict(zip(names, sums, strict=True)))
        _require(0 <= meta["learned_pairs"] < 1e15 and stats.counts.min() >= 0, "count of pairs")
        adapted = AdaptedLexicon((learned[0], learned[1]), stats, meta["learned_pairs"])
    weights = members.array("dictionary.weight", np.float32, None)
    source, target = (members.strings(f"dictionary.{side}", len(weights)) for side in SIDES)
    model = DocumentModel(
        meta["method"],
        (terms[0], terms[1]),
        members.links("entries", sizes),
        members.links("built_in", sizes),
        (ranks[0], ranks[1]),
        (rows[0], rows[1]),
        topics,
        (frequencies[0], frequencies[1]),
        (projections[0], projections[1]),
        adapted,
        Dictionary(source, target, weights, "learned dictionary"),
        _whole(meta["gloss_size"], MOST_DIMENSIONS * auto),
        tokeniser=meta["tokeniser"],
    )
    _require(projections[0].matrix.shape[1] == projections[1].matrix.shape[1], "projections")
    _require(len(topics) and (not model.gloss_size or model.gloss_size > topics.shape[1]), "topics")
    _require(
        not model.gloss_size or ("source.projection" in members and "target.projection" in members),
        "projections",
    )
    return model
