"""From nearest neighbours to weighted links, and the files that hold them."""

import io
import itertools
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from interlign.lexicon import builtin
from interlign.lexicon.priors import TermLinks, link_matrix
from interlign.lexicon.vectors import unit
from interlign.text.terms import Terms
from interlign.text.words import from_lines, normalise, to_lines


@dataclass
class Neighbours:
    """For each word, some words of the other language and their cosines, best first."""

    english: NDArray[np.int32]
    english_cosines: NDArray[np.float32]
    foreign: NDArray[np.int32]
    foreign_cosines: NDArray[np.float32]


# These were chosen on game dialogue; see docs/languages.md.
CSLS_NEIGHBOURS = 10
# The links that a foreign and an English word choose, by its rank over the length of the
# foreign list. Common words have many uses.
RANKS, LINKS = (0.07, 0.3, 0.8, 3), ((9, 5, 3, 3), (8, 3, 1, 0))
# A word and its translation are about equally common: the cost of each nat between their ranks.
RANK_GAP, RANK_OFFSET = 0.09, 300
# LaBSE sees a word as nearest to itself, and the English list holds foreign words such as `und`.
SAME_SPELLING, NOT_ENGLISH = 0.15, 0.3
# weight = sigmoid(SLOPE (score - MIDPOINT)) exp(-RIVALRY (the score's lag behind the best))
MIDPOINT, SLOPE, RIVALRY = -0.1, 7.0, 3.0
LEAST_WEIGHT = 0.1
TOPIC_LEMMAS, TOPICS = 20_000, 128


@dataclass
class English:
    words: list[str]
    foreign: NDArray[np.bool_]
    """Words that are far commoner in another language."""

    @cached_property
    def lemmas(self) -> NDArray[np.int32]:
        """Words with one stem share a number. The commonest come first."""
        return Terms("en").add_words(normalise(to_lines(self.words)))


def link(words: list[str], english: English, neighbours: Neighbours) -> TermLinks:
    """Link words to lemmas by CSLS (Conneau et al. 2017): 2 cos(x, y) - r(x) - r(y)."""
    ids = neighbours.english, neighbours.foreign
    cosines = neighbours.english_cosines, neighbours.foreign_cosines
    means = [side[:, :CSLS_NEIGHBOURS].mean(axis=1) for side in cosines]
    numbers = {word.casefold(): k for k, word in enumerate(english.words)}
    same = np.array([numbers.get(word.casefold(), -1) for word in words])
    found, best = [], []
    for near in (0, 1):
        own = np.arange(len(ids[near]))[:, None]
        x, y = np.broadcast_arrays(*((own, ids[0]), (ids[1], own))[near])
        score = 2 * cosines[near] - means[0][x] - means[1][y]
        score -= RANK_GAP * np.abs(np.log((x + RANK_OFFSET) / (y + RANK_OFFSET)))
        score -= SAME_SPELLING * (same[x] == y) + NOT_ENGLISH * english.foreign[y]
        places = np.argsort(np.argsort(-score, axis=1, kind="stable"), axis=1)
        chosen = places < np.interp(own / len(words), RANKS, LINKS[near]).round()
        found.append((x[chosen], y[chosen], score[chosen]))
        best.append(score.max(axis=1))
    x, y, score = map(np.concatenate, zip(*found, strict=True))
    lag = (np.minimum(best[0][x], best[1][y]) - score).clip(0)
    weight = expit(SLOPE * (score - MIDPOINT)) * np.exp(-RIVALRY * lag)
    kept = weight >= LEAST_WEIGHT
    return TermLinks(x[kept], english.lemmas[y[kept]], weight[kept].astype(np.float32))


def traditional_forms(words: list[str]) -> list[list[str]]:
    """Each Chinese word, then its spellings in the traditional characters of Big5."""
    from wordfreq.chinese import SIMPLIFIED_MAP

    variants = defaultdict(list)
    for point, simplified in sorted(SIMPLIFIED_MAP.items()):
        if b"\xa4" <= chr(point).encode("big5", "ignore") < b"\xc7":  # The common characters.
            variants[simplified].append(chr(point))
    for simplified, others in variants.items():
        if b"\xa4" <= simplified.encode("big5", "ignore") < b"\xc7":
            others.append(simplified)
    spellings = (itertools.product(*(variants.get(c, c) for c in word)) for word in words)
    return [
        [word, *map("".join, itertools.islice(forms, 4))]
        for word, forms in zip(words, spellings, strict=True)
    ]


def write(
    path: Path, words: list[str], links: TermLinks, lemma_count: int, **more: NDArray
) -> None:
    """Sorted words and separate planes of bytes compress best. The bytes depend on no clock."""
    forms = traditional_forms(words) if path.stem == "zh" else [[word] for word in words]
    origin = np.repeat(np.arange(len(words)), list(map(len, forms)))
    spelled = from_lines(normalise(to_lines(itertools.chain.from_iterable(forms))))
    distinct, first = np.unique(np.array(spelled, object), return_index=True)
    matrix = link_matrix([links], (len(words), lemma_count))
    linked = (np.diff(matrix.indptr)[origin[first]] > 0) & (distinct != "")
    rows = origin[first[linked]]
    matrix = sparse.csr_array(matrix[rows])
    lines = to_lines(distinct[linked])
    strings = builtin.split_entries(lines).strings
    stems = zip(strings.splitlines(), Terms(path.stem).stems(strings).splitlines(), strict=True)
    cuts = [len(w) - len(stem) if w.startswith(stem) else builtin.IRREGULAR for w, stem in stems]
    arrays = {
        "words": np.frombuffer(lines, np.uint8),
        "cuts": np.array(cuts, np.uint8),
        "ranks": np.rint(builtin.RANK_STEPS * np.log2(rows + 1)).astype(np.uint8),
        "counts": np.diff(matrix.indptr).astype(np.uint16),
        "high": (matrix.indices >> 8).astype(np.uint8),
        "low": matrix.indices.astype(np.uint8),
        "weights": np.rint(matrix.data * builtin.WEIGHT_LEVELS).astype(np.uint8),
        "lemma_count": np.array(lemma_count, np.int32),
        **more,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in arrays.items():
            np.save(member := io.BytesIO(), array)
            info = zipfile.ZipInfo(f"{name}.npy")
            archive.writestr(info, member.getvalue(), zipfile.ZIP_DEFLATED, 9)
    (partial := path.with_suffix(".part")).write_bytes(content.getvalue())
    partial.replace(path)


def _lemma_vectors(english: English, vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """The mean of each lemma's words by frequency, whitened, in steps of half a deviation."""
    words = np.arange(len(vectors))
    shares = sparse.csr_array((1 / (words + 100), (english.lemmas, words)))[:TOPIC_LEMMAS]
    means = unit(shares @ unit(vectors - vectors.mean(axis=0)))
    variances, basis = np.linalg.eigh(means.T @ means)
    whitened = unit(means @ (basis[:, -TOPICS:] / np.sqrt(variances[-TOPICS:])))
    return np.rint(2 * whitened / whitened.std()).astype(np.int8)


def write_english(folder: Path, english: English, vectors: NDArray[np.float32]) -> None:
    count = len(english.words)
    own = TermLinks(np.arange(count, dtype=np.int32), english.lemmas, np.ones(count, np.float32))
    write(
        folder / "en.npz",
        english.words,
        own,
        english.lemmas.max() + 1,
        vectors=_lemma_vectors(english, vectors),
    )
