"""An invented corpus with known links, for a fit that needs no data and no encoder."""

import numpy as np

from interlign.words.arrays import WordLinks
from training.words.corpora import Corpus
from training.words.labels import as_links


def toy_corpus(size: int = 150) -> tuple[Corpus, WordLinks]:
    """A word's translation has one more letter, and neighbours change places at random."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abdefgiklmnoprstu"), 5)) for _ in range(200)]
    lines, grids = [], []
    for length in random.integers(4, 14, size):
        source = random.choice(words, length, replace=False)
        order = np.argsort(np.arange(length) + random.uniform(0, 3, length))
        lines.append(f"{' '.join(source)} ||| {' '.join(word + 'a' for word in source[order])}")
        grids.append(np.eye(length)[:, order])
    return Corpus("toy", ("und", "und"), lines, size), as_links(grids)
