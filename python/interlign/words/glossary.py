"""The built-in lexicon and the user's dictionaries as glossaries (cpp/words/glossary.hpp)."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.io.dictionaries import Dictionary
from interlign.lexicon import builtin
from interlign.ragged import Ragged
from interlign.text.terms import Terms
from interlign.text.tokens import tokenise
from interlign.text.words import from_lines, normalise, split, to_lines
from interlign.words.arrays import Floats, SparseTable, owners
from interlign.words.bitext import offsets_of

# A word of any language is in a class as far as it translates these.
WORD_CLASSES = [
    "the a an",
    "in on at by for with from into about as over under between through during after before",
    "of to",
    "be is are was were been am has have had do does did "
    "will would shall should can could may must",
    "i you he she it we they me him us them there",
    "my your his her its our their this that these those",
    "and or but if because which who when while",
]
# English lemmas are numbered below this; a dictionary's glosses are hashes from it up.
_FIRST_HASH, GLOSS_IDS = 1 << 18, 1 << 24
_LONGEST_PHRASE = 4
_ACCENTS, _ACCENTED_SHARE, _UNACCENTED_WEIGHT = re.compile("[\u0300-\u036f]"), 0.05, 0.7
_SYNONYM_WEIGHT, _LEAST_SYNONYM = 0.6, 0.15


@dataclass(frozen=True, eq=False)
class Glossary:
    lines: bytes
    """Normalised words, a line each."""
    glosses: SparseTable
    ranks: Floats
    classes: NDArray[np.uint8]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.lines, self.glosses, self.ranks, self.classes)

    @cached_property
    def index(self) -> "_core.words.Glossary":
        return _core.words.Glossary(self.lines, self.glosses, self.ranks, self.classes)


Glossaries = tuple[tuple[Glossary, ...], tuple[Glossary, ...]]
NO_GLOSSARIES: Glossaries = (), ()


def builtin_glossaries(languages: Sequence[str]) -> Glossaries:
    """One language without the other still tells which words are common, and their classes."""
    source, target = (
        _builtin(code, other if code == builtin.PIVOT else code) if builtin.covers(code) else ()
        for code, other in (languages, languages[::-1])
    )
    return source, target


@lru_cache(maxsize=8)
def _builtin(language: str, other: str) -> tuple[Glossary, ...]:
    """English words also get the lemmas that `other` translates alike."""
    listed, glosses = builtin.word_list(language), _english(language)
    if other != language and builtin.covers(other):
        related, lemmas = _synonyms(_english(other)), glosses.columns
        related = _select_rows(related, lemmas)
        glosses = related._replace(offsets=related.offsets[glosses.offsets])
    ranks = listed.ranks.astype(np.float32)
    own = Glossary(
        _one_spelling(listed.lines), glosses._replace(width=GLOSS_IDS), ranks, _classes()
    )
    # Much text is typed without its accents.
    decomposed = unicodedata.normalize("NFD", own.lines.decode())
    bare, words = _ACCENTS.sub("", decomposed).split("\n"), decomposed.split("\n")
    rows = [k for k, word in enumerate(bare) if word != words[k] and word.isascii()]
    if len(rows) < _ACCENTED_SHARE * len(words):
        return (own,)
    glosses = _select_rows(own.glosses, np.array(rows))
    glosses = glosses._replace(values=glosses.values * np.float32(_UNACCENTED_WEIGHT))
    return Glossary(to_lines(bare[k] for k in rows), glosses, ranks[rows], own.classes), own


def _one_spelling(lines: bytes) -> bytes:
    """Romanian is written with cedillas as often as with commas below."""
    return lines.replace("ş".encode(), "ș".encode()).replace("ţ".encode(), "ț".encode())


def keys_of(words: Iterable[str]) -> bytes:
    """The words as glossaries list them."""
    return _one_spelling(normalise(to_lines(words)))


def _select_rows(table: SparseTable, rows: NDArray[np.integer]) -> SparseTable:
    found = Ragged(np.arange(len(table.values), dtype=np.int32), table.offsets).select(rows)
    return SparseTable(
        table.values[found.ids], table.columns[found.ids], found.offsets, table.width
    )


def _english(language: str) -> SparseTable:
    listed = builtin.word_list(language)
    columns, offsets = listed.lemmas.astype(np.int32), listed.offsets.astype(np.int64)
    return SparseTable(listed.weights, columns, offsets, listed.lemma_count)


def _synonyms(glosses: SparseTable) -> SparseTable:
    """Lemmas by lemmas: 1 on the diagonal, and elsewhere a share of their columns' cosine."""
    lemmas, size = glosses.columns, glosses.width
    values = glosses.values / np.sqrt(np.bincount(lemmas, glosses.values**2) + 1e-3)[lemmas]
    entries = Ragged(np.arange(len(lemmas), dtype=np.int32), glosses.offsets).select(glosses.rows())
    first, second = owners(entries.offsets), entries.ids
    products = values[first] * values[second] * (first != second) * _SYNONYM_WEIGHT
    kept, diagonal = products > _LEAST_SYNONYM / 4, np.arange(size)
    counter = _core.words.PairCounter()
    counter.add(lemmas[first[kept]], lemmas[second[kept]], products[kept].astype(np.float32))
    counter.add(diagonal.astype(np.int32), diagonal.astype(np.int32), np.ones(size, np.float32))
    table = SparseTable(*counter.table(size, size))
    return table.select(table.values > _LEAST_SYNONYM)


@cache
def _classes() -> NDArray[np.uint8]:
    words = _core.text.StringTable()
    words.add(builtin.word_list(builtin.PIVOT).lines)
    lemmas = _english(builtin.PIVOT)
    classes = np.zeros(lemmas.width, np.uint8)
    for number, members in enumerate(WORD_CLASSES, 1):
        rows = words.find(to_lines(members.split()))
        classes[lemmas.columns[lemmas.offsets[rows[rows >= 0]]]] = number
    return classes


def with_dictionaries(
    glossaries: Glossaries,
    dictionaries: Sequence[Dictionary],
    tokens: Sequence[list[str]],
    languages: Sequence[str],
) -> Glossaries:
    """Add dictionaries, each turned round if the sides' `tokens` show it the wrong way."""
    from interlign.lexicon.priors import dictionary_links  # It imports SciPy.

    seen = _core.text.StringTable(), _core.text.StringTable()
    for table, own in zip(seen, tokens, strict=True):
        table.add(normalise(split(own).strings))
    for dictionary in dictionaries:
        # As in the other aligners, this gives each side its column, and warns of a bad fit.
        terms = Terms(languages[0], stemmed=False), Terms(languages[1], stemmed=False)
        dictionary_links(dictionary, terms, seen)
        first = normalise(split(dictionary.source, whole_runs=False).strings)
        columns = [_words(dictionary.source), _words(dictionary.target)]
        if (terms[0].find_words(first) < 0).any():
            columns.reverse()
        source, target = _glossaries(columns, dictionary.weight)
        glossaries = (*glossaries[0], source), (*glossaries[1], target)
    return glossaries


def _words(entries: list[str]) -> list[list[str]]:
    """The normalised words of each entry. One of a script without spaces is a single word."""
    cut = [
        [entry] if entry.isalpha() else list(filter(_is_word, tokenise(entry))) for entry in entries
    ]
    words = iter(from_lines(keys_of(word for entry in cut for word in entry)))
    return [[next(words) for _ in entry] for entry in cut]


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


def _glossaries(columns: list[list[list[str]]], weights: Floats) -> list[Glossary]:
    """A target word is its own gloss. The words of a phrase share its weight."""
    highest: dict[str, float] = {}
    keys, least = list(map(" ".join, columns[0])), min(float(weights.max(initial=0)), 1) or 1
    for key, weight in zip(keys, weights.tolist(), strict=True):
        highest[key] = max(highest.get(key, least), weight)
    rows: list[dict[str, dict[int, float]]] = [{}, {}]
    for source, target, key, weight in zip(*columns, keys, weights.tolist(), strict=True):
        if 0 < len(source) * len(target) <= _LONGEST_PHRASE:
            share = weight / highest[key] / (len(source) * len(target)) ** 0.5
            for translation in target:
                gloss = _FIRST_HASH + zlib.crc32(translation.encode()) % (GLOSS_IDS - _FIRST_HASH)
                rows[1][translation] = {gloss: 1}
                for row in (rows[0].setdefault(word, {}) for word in source):
                    row[gloss] = max(row.get(gloss, 0), share)
    glossaries = []
    for own in rows:
        values = np.array([value for row in own.values() for value in row.values()], np.float32)
        ids = np.array([gloss for row in own.values() for gloss in row], np.int32)
        table = SparseTable(values, ids, offsets_of(list(map(len, own.values()))), GLOSS_IDS)
        glossaries.append(
            Glossary(to_lines(own), table, np.zeros(len(own), np.float32), np.zeros(0, np.uint8))
        )
    return glossaries
