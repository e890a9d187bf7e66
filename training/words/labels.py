"""Model-labelled links: the encoder's choices, as a probability for each pair of tokens."""

from pathlib import Path
from typing import Any

import numpy as np

from interlign.nn import sigmoid
from interlign.words.arrays import WordLinks
from interlign.words.bitext import offsets_of
from training.words.corpora import Corpus
from training.words.encoder import attention


def model_labels(corpus: Corpus, cache: Path) -> WordLinks:
    """The encoder runs only if `cache` lacks its result."""
    lines, path = corpus.lines[: corpus.labelled], cache / f"{corpus.name}.npy"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, np.hstack([a.reshape(2, -1) for a in attention(lines)]).astype(np.float16))
    rest, grids = np.load(path).astype(np.float32), []
    for line in lines:
        source, target = (side.split() for side in line.split("|||"))
        own, rest = np.hsplit(rest, [len(source) * len(target)])
        grids.append(_probabilities(source, target, *own.reshape(2, len(source), -1)))
    if rest.size:
        raise ValueError(f"{path} is of other text; delete it")
    return as_links(grids)


def as_links(grids: list[Any]) -> WordLinks:
    places = [np.argwhere(grid > 0.02).astype(np.int32) for grid in grids]
    values = np.concatenate([grid[grid > 0.02] for grid in grids], dtype=np.float32)
    sources, targets = np.vstack(places).T.copy()
    return WordLinks(offsets_of(list(map(len, places))), sources, targets, values)


def _probabilities(source: list[str], target: list[str], forward: Any, backward: Any) -> Any:
    """A soft grow-diag (Koehn, Och and Marcu 2003), whose six constants suit the dev pairs."""
    mean = np.sqrt(forward * backward)
    around = np.pad(mean, 1)
    # A token without a link joins its neighbour's partner: compounds, particles and phrases.
    attachment = np.maximum(
        (1 - mean.max(axis=1, keepdims=True)) * np.maximum(around[:-2, 1:-1], around[2:, 1:-1]),
        (1 - mean.max(axis=0)) * np.maximum(around[1:-1, :-2], around[1:-1, 2:]),
    )
    diagonal = np.max([around[:-2, :-2], around[2:, 2:], around[:-2, 2:], around[2:, :-2]], axis=0)
    is_word = [np.array([token[0].isalnum() for token in side]) for side in (source, target)]
    best_of = 1.0 * (mean == mean.max(axis=0)) + (mean == mean.max(axis=1, keepdims=True))
    log_odds = 0.7 * np.log((forward + 0.01) * (backward + 0.01)) + 1.1 * best_of - 0.3
    return sigmoid(
        log_odds + 1.8 * attachment + 0.8 * diagonal - 2.5 * (is_word[0][:, None] != is_word[1])
    )
