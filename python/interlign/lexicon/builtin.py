"""The built-in lexicon: for each language, its words and their English translations.

training/lexicon builds the files from LaBSE; docs/languages.md has the method.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.io.languages import UNKNOWN

FOLDER = Path(__file__).with_name("data")
PIVOT = "en"
WEIGHT_LEVELS = 15
RANK_STEPS = 2  # A word's rank by frequency is stored as round(RANK_STEPS * log2(rank)).

# Languages that are written nearly as another is.
_STAND_INS = {"nb": "no", "nn": "no", "cnr": "sr", "yue": "zh", "arz": "ar", "rn": "rw"}


@dataclass(frozen=True)
class WordList:
    lines: bytes
    """The words, normalised, a line each."""
    ranks: NDArray[np.float32]
    """Each word's rough rank by frequency, from 1."""
    english: "sparse.csr_array[np.float32]"
    """Words by English lemmas, with weights up to 1. English words have their own lemma."""


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.npz")))


def covers(language: str) -> bool:
    return _STAND_INS.get(language, language) in languages()


def lacking(pair: tuple[str, str]) -> list[str]:
    """Those of the two languages that the lexicon does not have, for a run's summary."""
    return [language for language in dict.fromkeys(pair) if not covers(language)]


def links_languages(pair: tuple[str, str]) -> bool:
    return pair[0] != pair[1] and UNKNOWN not in pair and not lacking(pair)


@lru_cache(maxsize=4)
def word_list(language: str) -> WordList:
    with np.load(FOLDER / f"{_STAND_INS.get(language, language)}.npz") as file:
        offsets = np.concatenate([[0], np.cumsum(file["counts"])]).astype(np.int32)
        lemmas = file["high"].astype(np.int32) << 8 | file["low"]
        weights = file["weights"] / np.float32(WEIGHT_LEVELS)
        shape = len(offsets) - 1, int(file["lemma_count"])
        return WordList(
            file["words"].tobytes(),
            np.exp2(file["ranks"] / np.float32(RANK_STEPS)),
            sparse.csr_array((weights, lemmas, offsets), shape=shape),
        )
