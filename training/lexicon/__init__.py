"""Builds interlign/lexicon/data from LaBSE and word lists; docs/languages.md has the method.

It needs the extra `training`, and Debian's tesseract-ocr with the packages in word_lists.TESSERACT.
Vectors are cached in INTERLIGN_CACHE (3 GB), so a second build takes no encoding.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interlign.lexicon.vectors import unit
from training.lexicon import linking

Language = tuple[str, list[str], linking.Neighbours]
Sources = tuple[linking.English, NDArray[np.float32], Iterator[Language]]


def build(output: Path, *, toy: bool) -> None:
    (folder := output / "lexicon" / "data").mkdir(parents=True, exist_ok=True)
    english, vectors, languages = _toy_sources() if toy else _sources()
    linking.write_english(folder, english, vectors)
    for language, words, neighbours in languages:
        links = linking.link(words, english, neighbours)
        linking.write(folder / f"{language}.npz", words, links, english.lemmas.max() + 1)


def _sources() -> Sources:
    from training.lexicon.labse import Labse
    from training.lexicon.neighbours import find_neighbours
    from training.lexicon.word_lists import SIZES, WordLists, foreign_words

    cache = Path(os.environ.get("INTERLIGN_CACHE", Path.home() / ".cache" / "interlign"))
    tessdata = Path(os.environ.get("TESSDATA_PREFIX", "/usr/share/tesseract-ocr/5/tessdata"))
    labse = Labse(cache / "labse-words")
    word_list = WordLists(labse, tessdata)
    vectors = labse.encode(english := word_list("en"))

    def languages() -> Iterator[Language]:
        for language in list(SIZES)[1:]:
            words = word_list(language)
            print(f"{language}: {len(words):,} words", flush=True)
            yield language, words, find_neighbours(labse.encode(words), vectors)

    return linking.English(english, np.array(foreign_words(english))), vectors, languages()


def _toy_sources() -> Sources:
    """Made-up words under the codes en and ru; the k-th of each are translations."""
    random = np.random.default_rng(0)
    english, foreign = (
        [a + b + c for a in first for b in second for c in first]
        for first, second in (("bfkmptvz", "aiou"), ("бфкптвзж", "аиоу"))
    )
    vectors = unit(random.normal(size=(len(english), 160)))
    cosines = unit(vectors + random.normal(0, 0.04, vectors.shape)) @ vectors.T
    nearest = []
    for side in (cosines, cosines.T):
        ids = np.argsort(-side, axis=1)[:, :12]
        nearest += [ids, np.take_along_axis(side, ids, 1)]
    languages = iter([("ru", foreign, linking.Neighbours(*nearest))])
    return linking.English(english, np.zeros(len(english), bool)), vectors, languages
