"""The built-in lexicon and the user's dictionaries as glossaries (cpp/words/glossary.hpp)."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.io.dictionaries import Dictionary
from interlign.lexicon import builtin
from interlign.text.tokens import tokenise
from interlign.text.words import from_lines, normalise, to_lines
from interlign.words.arrays import Floats, SparseTable
from interlign.words.bitext import offsets_of

# A word of any language is in a class as far as it translates these.
WORD_CLASSES = [
    "the a an",
    "in on at by for with from into about as over under between through during after before",
    "of to",
    "be is are was were been am has have had do does did will would shall should can could may must",
    "i you he she it we they me him us them there",
    "my your his her its our their this that these those",
    "and or but if because which who when while",
]
# English lemmas are numbered below this; a dictionary's glosses are hashes from it up.
_FIRST_HASH, GLOSS_IDS = 1 << 18, 1 << 24
_LONGEST_PHRASE = 4

log = logging.getLogger("interlign")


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
    source, target = ((_builtin(code),) if builtin.covers(code) else () for code in languages)
    return source, target


@lru_cache(maxsize=8)
def _builtin(language: str) -> Glossary:
    listed = builtin.word_list(language)
    matrix = listed.english
    columns, offsets = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64)
    table = SparseTable(matrix.data, columns, offsets, GLOSS_IDS)
    return Glossary(listed.lines, table, listed.ranks.astype(np.float32), _classes())


@cache
def _classes() -> NDArray[np.uint8]:
    english, words = builtin.word_list(builtin.PIVOT), _core.text.StringTable()
    words.add(english.lines)
    classes = np.zeros(english.english.shape[1], np.uint8)
    for number, members in enumerate(WORD_CLASSES, 1):
        rows = words.find(to_lines(members.split()))
        classes[english.english.indices[english.english.indptr[rows[rows >= 0]]]] = number
    return classes


def with_dictionaries(
    glossaries: Glossaries, dictionaries: Sequence[Dictionary], tokens: Sequence[list[str]]
) -> Glossaries:
    """Add dictionaries, each turned round if the sides' `tokens` show it the wrong way."""
    for dictionary in dictionaries:
        columns = [_words(dictionary.source), _words(dictionary.target)]
        listed = [{word for entry in column for word in entry} for column in columns]
        seen = [set(from_lines(normalise(to_lines(own)))) for own in tokens]
        straight, turned = (
            sum(len(listed[s] & seen[s ^ k]) ** 0.5 for s in (0, 1)) for k in (0, 1)
        )
        if turned > straight:
            log.info(f"{dictionary.name} runs from target to source, so it was turned round")
            columns.reverse()
        source, target = _glossaries(columns, dictionary.weight)
        glossaries = (*glossaries[0], source), (*glossaries[1], target)
    return glossaries


def _words(entries: list[str]) -> list[list[str]]:
    """The normalised words of each entry. One of a script without spaces is a single word."""
    cut = [
        [entry] if entry.isalpha() else list(filter(_is_word, tokenise(entry))) for entry in entries
    ]
    words = iter(from_lines(normalise(to_lines(word for entry in cut for word in entry))))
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
