"""One language's words and their prefixes, numbered from the commonest."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from interlign import _core
from interlign.words.arrays import Floats, Forms, Integers
from interlign.words.glossary import Glossary, keys_of

# The views after the word itself: this many letters of its spelling in ASCII.
PREFIXES = (5, 3)


def word_of(token: str) -> str:
    return unicodedata.normalize("NFC", token.lower())


def spelling_of(word: str) -> str:
    if word.isascii():
        return word
    # Soft signs and the like come out as apostrophes, which would use up a prefix.
    spelling = anyascii(word).lower()
    return spelling.replace("'", "") or spelling or word


class WordVocabulary:
    """Each view has one term more than it has strings, which stands for all unknown ones."""

    def __init__(self, words: list[str], spellings: list[str], frequency: Floats) -> None:
        self.words, self.spellings, self.frequency = words, spellings, frequency
        self._numbers = [dict(zip(words, range(len(words)), strict=True))]
        self.groups: list[Integers] = [np.arange(len(words) + 1, dtype=np.int32)]
        for length in PREFIXES:
            numbers: dict[str, int] = {}
            terms = [numbers.setdefault(spelling[:length], len(numbers)) for spelling in spellings]
            self._numbers.append(numbers)
            self.groups.append(np.array([*terms, len(numbers)], np.int32))
        self.sizes = [len(numbers) + 1 for numbers in self._numbers]

    @classmethod
    def of(cls, tokens: Sequence[str], counts: NDArray[np.int64]) -> "WordVocabulary":
        totals: dict[str, int] = {}
        for word, count in zip(map(word_of, tokens), counts.tolist(), strict=True):
            totals[word] = totals.get(word, 0) + count
        words = sorted(sorted(totals), key=totals.__getitem__, reverse=True)
        frequency = np.array([*map(totals.__getitem__, words), 0], np.float32)
        return cls(words, list(map(spelling_of, words)), frequency)

    def count_known(self, tokens: Sequence[str]) -> int:
        return len(self._numbers[0].keys() & map(word_of, tokens))

    def forms(self, tokens: list[str], glossaries: Sequence[Glossary] = ()) -> Forms:
        """What the core needs to know about each of these distinct tokens."""
        unknown, known = len(self.words), self._numbers[0]
        words = list(map(word_of, tokens))
        terms = [[known.get(word, unknown) for word in words]]
        spellings = [
            spelling_of(word) if number == unknown else self.spellings[number]
            for word, number in zip(words, terms[0], strict=True)
        ]
        for length, numbers in zip(PREFIXES, self._numbers[1:], strict=True):
            terms.append([numbers.get(spelling[:length], len(numbers)) for spelling in spellings])
        capitalised = np.array([token[:1].isupper() for token in tokens], bool)
        forms = _core.words.forms(tokens, spellings, np.array(terms, np.int32), capitalised)
        lines = keys_of(words) if glossaries else b""
        for glossary in glossaries:
            glossary.index.annotate(lines, forms)
        return forms
